"""`--delegate`: other players take parts of the game in the tested seats."""

import hashlib
import json
from pathlib import Path

import pytest

from arena.players import Adviser, Recurrent, seeded
from envs.test_orders import Ordering
from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_agents.language.reader import read
from gridfound_agents.shipped import champion
from gridfound_env import Replay, TextPlayer

SHORT = {"rules": {"quarters": 2}, "games": 8}
CLASSIC = {"charter": "classic-beginner", "games": 4}
PHASES = {
    "land": {"grant", "land_auction"},
    "shift": {"shift"},
    "market": {"declaration", "market"},
}
PLAY = ("win_rate", "mean_valuation", "rivals_valuation", "behaviour", "illegal_actions")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def play(results):
    return [results[key] for key in PLAY]


def run(command):
    return main(["evaluate", "--rule", "quarters=2", "--workers", "1", *command.split()])


class Witness:
    """Plays as a script, or passes in one part, and keeps what it is shown."""

    def __init__(self, script="broker", idle=()):
        self.script, self.idle = script, idle
        self.phases, self.events, self.starts, self.closed = set(), {}, [], 0

    def act(self, game, seat, game_id, episode_start, events):
        self.phases.add(phase := game.view(seat)["phase"])
        self.events.setdefault(game_id, []).extend(json.dumps(each) for each in events)
        self.starts += [game_id] * episode_start
        events.clear()
        return 0 if phase in self.idle else game.suggest(seat, self.script)

    def close(self):
        self.closed += 1


@pytest.mark.parametrize(
    ("player", "twin", "settings"),
    [
        ("broker", Adviser(), SHORT),
        (Adviser(), "broker", SHORT),
        ("champion", champion(), SHORT),
        (Ordering(), Ordering(), SHORT),
        (Ordering(), Ordering(), SHORT | {"treaties": True}),
        (seeded, lambda seen, masks, seeds: seeded(seen, masks, seeds), CLASSIC),
    ],
)
def test_a_part_that_is_delegated_to_the_players_twin_changes_nothing(player, twin, settings):
    alone = play(evaluate(player, **settings))
    for part in PHASES:
        assert play(evaluate(player, delegate={part: twin}, **settings)) == alone


def test_a_part_that_is_delegated_to_the_player_itself_changes_nothing():
    for player, settings in ((Recurrent(), SHORT), ("computer", CLASSIC)):
        results = evaluate(player, delegate={"shift": player}, compare=[player], **settings)
        assert play(results) == play(results["compared"][0])
        assert results["compared"][0]["difference"]["mean_valuation"] == 0


@pytest.mark.parametrize(
    ("other", "settings"),
    [("veteran", SHORT), ("champion", SHORT), (Ordering(), SHORT), ("classic-champion", CLASSIC)],
)
def test_whoever_is_given_every_part_plays_its_own_game(other, settings):
    results = evaluate("random", delegate=dict.fromkeys(PHASES, other), compare=[other], **settings)
    assert play(results) == play(results["compared"][0])


@pytest.mark.parametrize("weak", PHASES)
def test_a_weakness_that_is_planted_in_one_part_is_found_there(weak):
    values, few = [None, *(f"{part}=broker" for part in PHASES)], SHORT | {"games": 4}
    results = evaluate(Witness(idle=PHASES[weak]), sweep={"delegate": values}, **few)
    assert [point["value"] for point in results["points"]] == values
    for part, point in zip(PHASES, results["points"][1:], strict=True):
        assert (point["change"]["mean_valuation"] != 0) == (part == weak)
        assert (play(point) == play(evaluate("broker", **few))) == (part == weak)


@pytest.mark.parametrize(
    ("script", "settings"),
    [("broker", SHORT | {"treaties": True, "games": 4}), ("computer", CLASSIC | {"games": 1})],
)
def test_each_is_asked_only_in_its_part_and_hears_the_whole_game(script, settings):
    alone, holder, *others = (Witness(script) for _ in range(5))
    evaluate(alone, **settings)
    evaluate(holder, delegate=dict(zip(PHASES, others, strict=True)), **settings)
    assert holder.phases == alone.phases & {"talk"}
    for phases, each in zip(PHASES.values(), others, strict=True):
        assert each.phases == phases & alone.phases
        assert sorted(each.starts) == sorted(alone.starts) and each.closed == 1
        for game, heard in each.events.items():
            assert heard and heard == alone.events[game][: len(heard)]


def test_the_result_says_who_played_each_part_and_workers_agree(capsys):
    Path("mine.py").write_text("def act(seen, masks):\n    return masks.argmax(axis=1)\n")
    command = "--policy broker --delegate MARKET=mine.py:act --delegate land=champion --games 8"
    assert run(f"{command} --json a.json --csv a.csv --by-quarter q.csv --replays games") == 0
    results, name = json.loads(Path("a.json").read_text()), "broker (land: champion, market: "
    digests = [
        hashlib.sha256(Path(e).read_bytes()).hexdigest() for e in (champion.weights, "mine.py")
    ]
    assert results["policy"] == "broker" and results["delegates"] == {
        "land": {"player": "champion", "sha256": digests[0]},
        "market": {"player": "mine.py:act", "sha256": digests[1]},
    }
    assert name in capsys.readouterr().out and name in Path("a.csv").read_text()
    assert any(each.startswith(name) for each in Replay.load("games/best.replay.json").players)
    assert run(f"{command} --json b.json --workers 2") == 0
    assert play(json.loads(Path("b.json").read_text())) == play(results)
    # A stored result keeps its delegates, and an output may not replace one of them.
    assert run("--policy broker --games 8 --compare a.json") == 0
    assert f"Beside {name}" in capsys.readouterr().out
    assert run(f"{command} --csv mine.py") == 2


def test_a_suite_and_several_runs_are_paired_run_by_run():
    Path("suite.toml").write_text(
        'version = 1\n[[tables]]\nname = "a"\nopponents = ["broker", "broker", "broker"]\n'
        '[[tables]]\nname = "b"\nopponents = ["systems"]\n'
    )
    runs, land = ["champion", "random"], {"land": "veteran"}
    results = evaluate(runs, suite="suite.toml", delegate=land, compare=[runs], **SHORT)
    swept = evaluate(runs, suite="suite.toml", sweep={"delegate": [None, land]}, **SHORT)
    assert results["compared"][0]["difference"] == swept["points"][1]["change"]
    assert [each["policy"] for each in results["runs"]] == runs


def test_two_text_players_in_one_seat_are_counted_apart():
    alone = evaluate(TextPlayer(read), games=1, rules={"quarters": 1})["text_players"]["TextPlayer"]
    results = evaluate(
        TextPlayer(read),
        delegate={"land": TextPlayer(read)},
        games=1,
        rules={"quarters": 1},
        transcripts="turns.jsonl",
    )
    turns = [json.loads(line)["metadata"] for line in Path("turns.jsonl").read_text().splitlines()]
    land = sum(each["question"] in ("grant", "lot") for each in turns)
    counts = [each["prompts"] for each in results["text_players"].values()]
    assert counts == [land, alone["prompts"] - land] and land
    assert [each["moment"] for each in turns] == sorted(each["moment"] for each in turns)


def test_render_plays_the_same_delegated_game():
    results = evaluate("random", delegate="shift=veteran", games=1, rules={"quarters": 1})
    words = f"--policy random --delegate shift=veteran --seed {results['seeds'][0]} --seat 0"
    assert main(f"render {words} --rule quarters=1 --out a.png --save-replay a.json".split()) == 0
    assert Replay.load("a.json").result.valuations[0] == results["mean_valuation"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("--policy broker --delegate veteran", "like land=veteran"),
        ("--policy broker --delegate land=", "like land=veteran"),
        ("--policy broker --delegate lands=veteran", "'land'"),
        ("--policy broker --delegate land=veteren", "'veteran'"),
        ("--policy broker --delegate land=veteran --delegate Land=random", "twice"),
        ("--policy broker --delegate land=classic-champion", "was made for"),
        ("--policy broker --delegate land=random --sweep delegate=none,shift=random", "swept"),
        ("--mix broker random --delegate land=veteran", "goes with --policy"),
    ],
)
def test_a_bad_delegation_is_refused_with_its_cause(command, cause, capsys):
    assert run(command) == 2
    assert cause in capsys.readouterr().err


def test_a_computers_seat_cannot_be_shared():
    with pytest.raises(ValueError, match="cannot be shared"):
        evaluate("computer", delegate={"land": "random"}, **CLASSIC)
