import functools
import json

import numpy as np
import pytest

from gridfound_agents.cli import main
from gridfound_agents.network.pay import Pay
from gridfound_agents.review import (
    decisions,
    document,
    grading,
    read_review,
    reasons,
    review,
    steps,
    win_chances,
)
from gridfound_env import Game, Replay
from gridfound_env.game.game import engine_of
from review.test_decisions import until
from runs.helpers import FIXTURES
from search.helpers import network, positions

TABLE = ("frontier", "cooperative", "systems", "broker")


@functools.cache
def overbid(seed=1):
    """Seat 0 lets its bid climb at a lot, though its rivals have no cash."""
    game = Game(seed, rules={"quarters": 1, "starting_cash_by_seat": [5000, 0, 0, 0]})
    moment = until(game, "land_auction").moment
    game.command(0, "bid", price=3000)
    game.tick(None)
    events = game.listen()
    replay = Replay.of(until(game, "over"), ("a person", *TABLE[1:]))
    price = next(each["price"] for each in events if each["event"] == "land_sale")
    return replay, moment, price, review(replay, worlds=32)


def test_a_ruinous_bid_costs_about_what_was_overpaid():
    _, moment, price, found = overbid()
    lots = [each for each in found["decisions"] if each["kind"] == "lot"][:2]
    assert lots[0]["moment"] == moment and lots[0]["played"] == "Bid up to 3,000"
    # The reserve of 250 would have bought it. The loss is charged once, though it had two chances.
    assert price == 1750
    # Lowering the bid at the last beat saves 1,000. The reviewer may not find all of the rest.
    assert lots[1]["regret"] == pytest.approx(1000, abs=100)
    assert 0 < lots[0]["regret"] <= price - 250 - 1000
    worst = max(lots, key=lambda each: each["regret"])
    assert worst["mistake"] and "more cash" in worst["reason"]


def test_a_reason_tells_the_weightiest_sure_differences_once_each():
    def outlook(land, cash, power, cuts, valuation):
        def fact(about, words, credits, values):
            return reasons.Fact(about, words, credits, np.resize(values, 16))

        parcels = fact("land", "{n} {fewer} parcel{s}", 900, land)
        soon = [parcels, fact("cash", "{n} {less} cash", 1, cash), fact("power", "", 70, power)]
        later = [parcels, fact("idle", "{n} {fewer} power cut{s}", -200, cuts)]
        sums = [fact("valuation", "a valuation {n} {lower}", 1, valuation)]
        facts = reasons.Facts(reasons.SOON, soon), reasons.Facts(reasons.AT_THE_END, later, sums)
        return reasons.Outlook(np.zeros(16), *facts)

    # The power differs by 1 on average, which its noise could explain.
    effects = reasons.effects_of(outlook(2, 900, 9, 3, 5000), outlook(3, 648, [1, 19], 1, 5404))
    assert reasons.reason(effects) == (
        "Right away, the better order means 1 more parcel, but 250 less cash. "
        "By the end, it means 2 fewer power cuts and a valuation 400 higher."
    )


def test_a_reason_tells_later_prices_and_a_glut():
    def outlook(output, later_prices):
        worlds = engine_of(Game(0)).games.repeat(16)
        worlds["district"]["founders"]["usual_output"][:, 0] = output
        worlds["district"]["price"] = later_prices
        later = reasons.consequences(worlds, np.zeros((16, 4)), 0, reasons.AT_THE_END)
        return reasons.Outlook(np.zeros(16), reasons.holdings(worlds, 0, [15, 15, 45, 81]), later)

    played = outlook([0, 0, 9, 3], [15, 15, 58, 101])
    better = outlook([0, 2, 4, 6], [15, 16, 98, 101])
    assert [(each["what"], each["gain"]) for each in reasons.effects_of(played, better)] == [
        ("3 more compute a quarter (price 81, later 100)", True),
        ("2 more power a quarter (price 15)", True),
        ("5 less hardware a quarter (price 45, later 60)", False),
        ("its hardware selling for 40 more a unit", True),
    ]


def test_only_a_regret_beyond_its_noise_is_a_mistake():
    grades = review(Replay.record(TABLE, 3, rules={"quarters": 2}), worlds=16)["decisions"]
    for each in grades:
        low, high = each["regret_ci"]
        assert low <= each["regret"] <= high
        assert each["mistake"] == (low > 0 and each["regret"] >= 100) == bool(each["reason"])
    assert {each["kind"] for each in grades} == {"grant", "lot", "shift", "market"}
    assert any(each["regret"] < 0 for each in grades)


def test_a_grade_rests_on_nothing_that_was_hidden():
    replay = Replay.record(TABLE, 2, rules={"quarters": 1})
    settings = steps.unregulated(engine_of(replay.game()).settings)
    real = decisions.decisions_of(settings, steps.taken_apart(replay, 0)[0], True)

    def redealt(position):
        game = position is not None and decisions.trial_of(settings, position).redeal(0, 9)
        return engine_of(game).games if game else None

    other = [x._replace(position=redealt(x.position), outcome=redealt(x.outcome)) for x in real]
    first, second = (
        list(grading.Grader(grading.Guide("pioneer"), settings, [""] * 4, 0, 16).grades(each))
        for each in (real, other)
    )
    assert first == second and any(each["regret"] for each in first)


def test_a_windfall_is_luck_of_about_its_size():
    rules = {"quarters": 2, "event_percent": 100}
    for seed in range(20):
        game = Game(seed, rules=rules)
        events = game.listen()
        until(game, "over")
        gifts = [e for e in events if e["event"] == "personal_event" and e["quarter"] == 2]
        if gift := next((each for each in gifts if each["credits"] > 100), None):
            break
    luck = review(Replay.of(game), gift["seat"], network(critic=False), 16)["luck"]
    own = next(e for e in luck if e["quarter"] == 2 and e["what"].endswith(f"seat {gift['seat']}"))
    # Some other event might have come instead, a little better or worse than none.
    assert own["credits"] == pytest.approx(gift["credits"], rel=0.5)
    assert [each["kind"] for each in luck].count("production") == 2


@pytest.mark.parametrize("settings", [{"treaties": True}, {"beat": 1, "regulator": [[9, 0, 0, 0]]}])
def test_any_play_at_any_table_is_reviewed(settings):
    replay = Replay.record(["random"] * 4, 5, rules={"quarters": 1}, **settings)
    found = review(replay, 2, worlds=16)
    assert len(found["decisions"]) > 4
    assert found["chances"][-1]["chances"] == np.eye(4)[replay.result.winner].tolist()


def test_a_models_exact_quotes_are_what_it_played():
    replay = Replay.record(["reader", *TABLE[1:]], 3, rules={"quarters": 2})
    played = " ".join(each["played"] for each in review(replay, worlds=16)["decisions"])
    sales = [m.arguments for m in replay.moves if (m.seat, m.name) == (0, "sell")]
    assert f"at {sales[0]['price']} or more" in played and "Build " in played


def test_a_long_game_that_is_not_over_is_graded_so_far():
    assert review(Replay.of(Game(0)))["decisions"] == []
    found = review(Replay.of(until(Game(0, charter="full"), "declaration")), worlds=16)
    assert found["decisions"][0]["kind"] == "grant" and found["decisions"][0]["worlds"] == 16


def test_chances_add_up_favour_the_rich_and_see_no_secrets():
    games = [game for game, _ in positions(quarters=2)][::6]
    chances = win_chances(games, 1)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    np.testing.assert_allclose(win_chances([game.redeal(1, 3) for game in games], 1), chances)
    rich = Game(0, rules={"quarters": 1, "starting_cash_by_seat": [500, 500, 9000, 500]})
    assert win_chances([rich], 0)[0, 2] > 0.9


def test_what_cannot_be_reviewed_is_refused():
    classic = Game(0, charter="classic-beginner")
    for call, cause in (
        (lambda: review(Replay.of(classic)), "the charter classic-beginner has none"),
        (lambda: win_chances([classic], 0), "for the charters quick and full"),
        (lambda: win_chances(Game(0), 0), "a list of Games"),
        (lambda: review("game.json"), "made from a Replay"),
        (lambda: review(Replay.of(Game(0)), 4), "seat must be"),
        (lambda: review(Replay.of(Game(0)), reviewer="magnate"), "plays by actions"),
        (lambda: review(Replay.of(Game(0)), reviewer=network(pay=Pay("win"))), "the reward win"),
    ):
        with pytest.raises(ValueError, match=cause):
            call()


def test_the_command_writes_what_the_function_returns(tmp_path, capsys):
    replay, _, _, found = overbid()
    replay.save(file := tmp_path / "game.json")
    outputs = "--json", str(tmp_path / "review.json"), "--out", str(tmp_path / "game.html")
    assert main(["review", str(file), "--worlds", "32", *outputs]) == 0
    assert read_review(tmp_path / "review.json") == found == json.loads(json.dumps(found))
    assert (tmp_path / "game.html").exists() and "\n1. Quarter 1, " in capsys.readouterr().out
    for words, cause in (
        (["--json", str(file)], "is named twice"),
        (["--out", str(tmp_path / "game.mp4")], "file type"),
        (["--view", "1", *outputs], "--view 1 needs --seat 1"),
        (["--view", "0"], "add --out"),
    ):
        assert main(["review", str(file), *words]) == 2 and cause in capsys.readouterr().err


@pytest.mark.parametrize("version", range(1, document.VERSION + 1))
def test_the_stored_samples_open_whole(version):
    file = FIXTURES / f"review-v{version}.json"
    assert read_review(file) == json.loads(file.read_text())
