"""What a page's file holds."""

import dataclasses
import json
import re
from collections import Counter

import pytest

from gridfound_env import Game, Replay
from gridfound_env.page import write_page
from gridfound_env.page.document import story_of
from page.games import SEED, TABLE, events_of, play_on, review_of, story_in, talkative


def marks_of(story):
    """How many of each lane fall in each quarter."""
    marked = [line for line in story["log"] if line["mark"]]
    return Counter((line["mark"], story["frames"][line["frame"]]["quarter"]) for line in marked)


def words_of(story, numbers):
    for kind, _, *style in (story["strokes"][number] for number in numbers):
        if kind == "layer":
            yield from words_of(story, style[0])
        elif kind == "text":
            yield style[-1]


def test_a_full_game_is_under_two_megabytes_and_its_timeline_tells_it(tmp_path):
    replay = Replay.record(["veteran", "random", "broker", "frontier"], 3, charter="full")
    write_page(replay, path := tmp_path / "game.html")
    assert path.stat().st_size < 2_000_000
    story, events = story_in(path), events_of(replay)
    assert story["views"] == [None, 0, 1, 2, 3]
    lanes = {
        "Sales": lambda e: e["event"] in ("land_sale", "contract"),
        "Incidents": lambda e: e.get("incident") not in (None, "none"),
        "Shortages": lambda e: e.get("coolant_short") or e.get("power_short"),
    }
    expected = Counter((n, e["quarter"]) for n, marks in lanes.items() for e in events if marks(e))
    assert {lane for lane, _ in expected} == set(lanes)
    assert marks_of(story) == expected

    valuation, margin = ([points[-1][1] for _, points in c["curves"]] for c in story["charts"])
    assert tuple(valuation) == replay.result.valuations
    assert margin[0] == round(valuation[0] - sum(valuation[1:]) / 3)
    [reliability] = story["strips"]
    assert reliability["curves"][0][1][-1][1] == replay.result.reliability < 100

    deals = (re.match(r"\w+ (?:buys|sells) (\d+) ", line["text"]) for line in story["log"])
    units = sum(int(deal[1]) for deal in deals if deal)
    assert units == sum(event["event"] == "trade" for event in events) > 0
    frames = [line["frame"] for line in story["log"]]
    assert frames == sorted(frames)
    assert "Rivals' mean" in words_of(story, story["frames"][-1]["pictures"][0])


def test_a_broken_pledge_is_marked_and_a_kept_one_is_not():
    game = Game(seed=0, treaties=True, rules={"quarters": 1})
    game.play(0, "pledge:build:power")
    game.command(1, "pledge", term="peace", rival=0)
    while not game.is_over:
        game.play(game.to_act[0], "pass")
    log = story_of(Replay.of(game), 3, ())["log"]
    assert [line["text"] for line in log if line["mark"] == "Broken pledges"] == [
        "Mira broke: build power"
    ]
    assert any(line["text"].startswith("Jun kept") for line in log)


def test_classic_players_who_do_nothing_go_short_of_food():
    game = Game(seed=0, charter="classic-standard")
    while game.view(0)["quarter"] < 4 and not game.is_over:
        game.play(game.to_act[0], "pass")
    story = story_of(Replay.of(game), 0, ())
    # Each starts with 4 food, and needs 3 a round.
    hungry = [quarter for (lane, quarter) in marks_of(story).elements() if lane == "Shortages"]
    assert 1 not in hungry and hungry.count(2) >= 3
    assert not story["strips"] and story["period"] == "Round"


def test_a_game_that_has_not_begun_has_one_frame():
    assert len(story_of(Replay.of(Game()), None, ())["frames"]) == 1


def test_what_only_others_know_changes_nothing_in_a_seats_file(tmp_path):
    opened = play_on(Game(SEED), lambda view: view["phase"] == "market" and view["quarter"] == 2)
    good, (_, prompts) = opened.view(0)["market"]["good"], talkative()

    def page(seat, price, whisper, player, reply):
        game = opened.copy()
        game.command(1, "buy", price=price, quantity=1)
        game.say(1, whisper, to=2)
        while game.to_act:
            game.play(game.to_act[0], "pass", skip=False)
        game.tick(1)
        replay = Replay.of(game, ["mine", player, "c", "d"], chat=True)
        turns = [prompts[0]._replace(seat=1, reply=reply)]
        write_page(replay, path := tmp_path / "game.html", seat=seat, prompts=turns)
        return path.read_bytes()

    one, other = (100, f"I need {good}", "a", "yes"), (120, "Sell me some", "b", "no")
    assert page(0, *one) == page(0, *other)
    # Each of those does show to someone who may see it.
    usual = page(1, *one)
    for changed in range(len(one)):
        assert page(1, *one[:changed], other[changed], *one[changed + 1 :]) != usual


@pytest.mark.parametrize("charter", ["quick", "classic-tournament"])
def test_a_seats_file_is_drawn_from_its_own_view_and_lacks_the_seed(charter, tmp_path, monkeypatch):
    table = TABLE if charter == "quick" else ["computer"] * 4
    whole = Replay.record(table, SEED, charter=charter)
    replay = Replay.of(whole.game(whole.moment // 5), table)
    asked, view = set(), Game.view
    monkeypatch.setattr(Game, "view", lambda game, seat: asked.add(seat) or view(game, seat))
    write_page(replay, path := tmp_path / "game.html", seat=2)
    story = story_in(path)
    assert asked == {2} and story["views"] == [2]
    assert all(2 in line["seen_by"] for line in story["log"])
    assert str(SEED) not in json.dumps(story) + path.read_text(encoding="utf-8")


def test_each_prompt_stands_at_its_moment_or_else_at_the_start_of_its_quarter():
    replay, prompts = talkative()
    undated = [each._replace(moment=None, seat=1) for each in prompts]
    story = story_of(replay, None, prompts + undated)

    def frames(seat):
        lines = (line for line in story["log"] if line["details"] and line["about"] == [seat])
        return [story["frames"][line["frame"]] for line in lines]

    assert [frame["moment"] for frame in frames(0)] == [each.moment for each in prompts]
    alone = story_of(replay, 0, prompts)["log"]
    assert [line["topic"] for line in alone if line["topic"]][:4] == ["Prompts"] * 2 + ["Chat"] * 2
    starts = {frame["quarter"]: frame for frame in reversed(story["frames"])}
    assert frames(1) == [starts[each.quarter] for each in prompts]


def test_bad_requests_write_nothing(tmp_path):
    replay, _ = talkative()
    with pytest.raises(ValueError, match="seat"):
        write_page(replay, tmp_path / "game.html", seat=4)
    with pytest.raises(ValueError, match="made from a Replay"):
        write_page(dataclasses.asdict(replay), tmp_path / "game.html")
    assert not list(tmp_path.iterdir())


def test_a_reviewed_page_ends_on_the_gap_that_its_verdict_names():
    replay = Replay.record(TABLE, SEED, rules={"quarters": 1})
    worths = replay.result.valuations
    review = review_of(replay) | {"seat": worths.index(min(worths)), "decisions": [], "luck": []}
    story, gap = story_of(replay, None, (), review), f"{max(worths) - min(worths):,}"
    said = list(words_of(story, story["frames"][-1]["pictures"][0]))
    assert f"ends last, {gap} credits behind" in story["review"]["result"]
    assert " beat " in said[0] and said[said.index("Valuation") + 3] == f"+{gap}"


def test_a_review_must_be_of_this_game_and_of_the_pages_own_seat(tmp_path):
    replay, _ = talkative()
    with pytest.raises(ValueError, match="not of this replay"):
        write_page(replay, tmp_path / "a.html", review=review_of(replay) | {"moment": 7})
    with pytest.raises(ValueError, match="seat 1's page cannot hold what seat 0 knew"):
        write_page(replay, tmp_path / "a.html", seat=1, review=review_of(replay))
