"""Regret by kind of decision, over the games that an evaluation reviews."""

import pytest

from gridfound_agents.arena import evaluate, regrets
from gridfound_agents.cli import main
from gridfound_agents.review import review

SHORT = {"rules": {"quarters": 1}}


class Spendthrift:
    """Plays as `broker`, but pays ruinously for land."""

    def act(self, game, seat):
        bid = game.action_names.index("land:+1500")
        is_lot = game.view(seat)["phase"] == "land_auction"
        return bid if is_lot and bid in game.legal_actions(seat) else game.suggest(seat, "broker")


@pytest.fixture
def reviewed(monkeypatch):
    """Each replay that is reviewed, with its review."""
    seen = []

    def watched(replay, seat, **options):
        seen.append((replay, review(replay, seat, **options)))
        return seen[-1][1]

    monkeypatch.setattr(regrets, "review", watched)
    return seen


def test_regret_is_a_mean_over_the_tested_seats_of_distinct_seeds_and_finds_a_planted_fault(
    reviewed,
):
    results = evaluate(
        Spendthrift(), games=16, review=3, rules={"quarters": 2, "starting_cash": 3000}
    )
    assert [replay.seed for replay, _ in reviewed] == results["seeds"][:3]
    assert [(each["seat"], each["player"]) for _, each in reviewed] == [
        (seat, "Spendthrift") for seat in range(3)
    ]
    kinds, decisions = results["regret"]["kinds"], [d for _, e in reviewed for d in e["decisions"]]
    total = kinds.pop("all")
    assert total["regret"] == pytest.approx(sum(each["regret"] for each in decisions) / 3)
    assert total["regret"] == pytest.approx(sum(each["regret"] for each in kinds.values()))
    assert total["decisions"] == len(decisions) / 3 and results["regret"]["games"] == 3
    assert max(kinds, key=lambda kind: kinds[kind]["regret"]) == "lot"


def test_a_suite_spreads_the_reviews_over_the_tables_that_can_have_them(reviewed, tmp_path, capsys):
    quick = '[[tables]]\nname = "{}"\nopponents = {}\nsettings.rules.quarters = 1\n'
    classic = '[[tables]]\nname = "old"\nsettings.charter = "classic-beginner"\n'
    (suite := tmp_path / "a.toml").write_text(
        classic + quick.format("a", []) + quick.format("b", ["broker"])
    )
    command = f"evaluate --policy random --suite {suite} --games 1 --workers 1 --review 5"
    assert main(command.split()) == 0
    assert [replay.players.count("random") for replay, _ in reviewed] == [4, 3]
    assert "of the 2 that pioneer reviewed" in " ".join(capsys.readouterr().out.split())


def test_only_a_report_reviews_unasked_and_classic_is_refused_only_if_asked(tmp_path):
    assert "regret" not in evaluate("broker", games=4, **SHORT)
    classic = {"charter": "classic-beginner", "games": 1}
    assert "regret" not in evaluate("random", report=tmp_path / "a.html", **classic)
    with pytest.raises(ValueError, match="quick and full"):
        evaluate("random", review=1, **classic)
    with pytest.raises(ValueError, match="review"):
        evaluate("random", review=-1, **SHORT)


def test_the_scores_outlive_a_review_that_is_interrupted(monkeypatch):
    def stop(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(regrets, "review", stop)
    with pytest.raises(KeyboardInterrupt) as raised:
        evaluate("broker", games=4, review=1, **SHORT)
    assert raised.value.results == evaluate("broker", games=4, **SHORT)
