"""`--compare` takes a stored result of the same games, and refuses any other."""

import contextlib
import json
import random
import shutil
from pathlib import Path

import pytest

from arena import players
from arena.players import SHORT
from arena.test_command import Page
from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_agents.reports.sheets import sheets
from gridfound_env.plumbing.imports import NamedFunction

FIXTURES = Path(__file__).parents[1] / "fixtures"
FEW = {"games": 12, **SHORT}
RIVAL = "def act(observations, masks):\n    return masks.argmax(axis=1)\n"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("baseline", "games"),
    [
        ("random", FEW),
        (["systems", "random", "frontier"], FEW),
        ("random", {"suite": FIXTURES / "suite-v1.toml"}),
    ],
    ids=["one player", "runs", "suite"],
)
def test_it_gives_what_playing_the_baseline_again_would(baseline, games):
    earlier = evaluate(baseline, compare=["cooperative"], json="base.json", **games)
    results = evaluate("broker", compare=["base.json", baseline, earlier], **games)
    from_file, played, from_dict = results["compared"]
    assert from_file == played | {"stored": "base.json"} == from_dict | {"stored": "base.json"}
    assert results["sources"]["base.json"]["sha256"]


def test_the_command_plays_no_game_for_it_and_never_replaces_it(capsys):
    Path("bot.py").write_text(RIVAL.replace("argmax", "argmin"))
    game = "--games 8 --workers 1 --rule quarters=1"
    assert main(f"evaluate --policy bot.py:act {game} --json base.json".split()) == 0
    Path("bot.py").unlink()
    command = f"evaluate --policy broker --compare base.json {game} --rule depot_spread=15"
    assert main(f"{command} --csv a.csv --by-quarter b.csv --report a.html".split()) == 0
    out, err = capsys.readouterr()
    assert "Beside bot.py:act" in out and "note: in base.json: bot.py:act chose" in err
    assert len(Path("a.csv").read_text().splitlines()) == 1 + 8
    assert "bot.py:act" in Page("a.html").plotted()
    assert main(f"{command} --json base.json".split()) == 2
    assert main(["evaluate", "--policy", "base.json"]) == 2
    err = capsys.readouterr().err
    assert "named twice" in err and "goes after --compare" in err


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"seed": 1}, "--seed 0, and this evaluation has 1"),
        ({"games": 8}, "--games 12, and this evaluation has 8"),
        ({"rules": {"quarters": 2}}, "rules quick, quarters=1, and .* quick, quarters=2"),
        ({"beat": 4}, "has quick, beat=4"),
        ({"regulator": players.fine}, "regulator=fine"),
        ({"charter": "full"}, "tables quick, and this evaluation has full"),
        ({"opponents": ["broker", "systems", "frontier"]}, "opponents systems, broker, frontier"),
        ({"suite": "standard"}, "tables quick, and"),
        ({"talk": "mute"}, "--talk open"),
        ({"sweep": {"beat": [5, 4]}}, "beat=4"),
    ],
)
def test_one_of_other_games_is_refused_before_any_is_played(other, message):
    evaluate("random", json="base.json", **FEW)
    with pytest.raises(ValueError, match=f"base.json is of other games: .*{message}"):
        evaluate(players.raises, compare=["base.json"], **FEW | other)


@pytest.mark.parametrize("edited", ["rival.py", "tax.py"])
def test_rivals_and_regulators_are_known_by_their_contents(edited):
    def games(folder):
        regulator = NamedFunction(f"{folder}/tax.py:tax")
        return {"opponents": [f"{folder}/rival.py:act"], "regulator": regulator, **FEW}

    Path("old").mkdir()
    Path("old/rival.py").write_text(RIVAL)
    Path("old/tax.py").write_text("def tax(features):\n    return 0 * features.cash\n")
    evaluate("random", json="base.json", **games("old"))
    shutil.copytree("old", "new")
    assert evaluate("broker", compare=["base.json"], **games("new"))["compared"][0]["difference"]
    Path("new", edited).write_text(Path("new", edited).read_text() + "# edited")
    with pytest.raises(ValueError, match="is of other games"):
        evaluate("broker", compare=["base.json"], **games("new"))


@pytest.mark.parametrize("name", ["evaluation-v1.json", "evaluation-1.2.json"])
def test_the_results_of_each_release_can_be_compared_with(name):
    stored = json.loads((FIXTURES / name).read_text())
    games = {key: stored[key] for key in ("games", "seed", "opponents")} | stored["settings"]
    results = evaluate("frontier", compare=[FIXTURES / name, stored["policy"]], **games)
    found, paired = (each["difference"] for each in results["compared"])
    assert found["mean_valuation"] == results["mean_valuation"] - stored["mean_valuation"]
    if "seed_errors" in stored:
        assert found["mean_valuation_ci"] == pytest.approx(paired["mean_valuation_ci"])
        return
    assert any("not paired" in note for note in results["notes"])
    ours, theirs = (
        each["mean_valuation_ci"][1] - each["mean_valuation"] for each in (results, stored)
    )
    reach = found["mean_valuation_ci"][1] - found["mean_valuation"]
    assert reach == pytest.approx((ours**2 + theirs**2) ** 0.5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"complete": False}, "it is incomplete"),
        ({"format": "gridfound-mix"}, r"not a GRIDFOUND evaluation result.*file\.py:object"),
        ({"version": 2}, "newer than this release"),
        ({"reliability": float("nan")}, "Out of range"),
    ],
)
def test_one_that_is_not_a_whole_evaluation_is_refused(change, message):
    Path("base.json").write_text(json.dumps(evaluate("random", **FEW) | change))
    with pytest.raises(ValueError, match=message):
        evaluate(players.raises, compare=["base.json"], **FEW)


def test_a_damaged_one_is_used_or_refused_but_never_crashes():
    text, luck, used = json.dumps(evaluate(["random", "systems"], **FEW)), random.Random(0), 0
    for _ in range(150):
        part = whole = json.loads(text)
        while True:
            key = luck.choice(list(part) if isinstance(part, dict) else range(len(part)))
            if not (part[key] and isinstance(part[key], dict | list)) or luck.random() < 0.2:
                break
            part = part[key]
        part[key] = luck.choice([None, -1, 0, "x", [], {}, [1]])
        if luck.random() < 0.4:
            del part[key]
        with contextlib.suppress(ValueError):
            used += bool(list(sheets(evaluate("broker", compare=[whole], **FEW))))
    assert 0 < used < 150
