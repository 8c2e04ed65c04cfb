"""`gridfound track`, on a ladder of two short tables."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from gridfound_agents import track
from gridfound_agents.algorithms import ppo
from gridfound_agents.arena import evaluate, workers
from gridfound_agents.cli import main
from gridfound_agents.track import rows, scoring
from runs.helpers import FIXTURES

STORED = FIXTURES / "track-v1.json"
BASELINES = "ippo", "mappo", "psro", "sb3-orders"
SHORT_LADDER = """
score = "certified_win_rate"
settings = { rules = { quarters = 1, certification_valuation = 7000 } }
[[tables]]
name = "weak"
opponents = ["random", "random", "random"]
[[tables]]
name = "shared"
opponents = ["random"]
"""
SMALL = ["--steps", "2560", "--games", "8", "--workers", "1"]
# Its checkpoints are words. It plays the first legal order early on, and the last later.
BOT = """
def load(checkpoint):
    late = int(checkpoint.split("-")[1]) > 2000
    def policy(observations, masks):
        return masks.shape[1] - 1 - masks[:, ::-1].argmax(1) if late else masks.argmax(1)
    policy.orders = True
    return policy
"""


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    keys = {"width": 8, "games": 8, "rollout": 256, "batch": 256, "evaluation_games": 4}
    keys |= {"steps": 2560, "milestone_every": 256, "charters": "quick", "rules": {"quarters": 1}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gridfound_agents.runs.scores._draw_curve", lambda *_: None)
        return ppo.train("ippo", tmp_path_factory.mktemp("runs") / "mine", seeds=2, **keys)


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("short.toml").write_text(SHORT_LADDER)
    Path("bot.py").write_text(BOT)
    monkeypatch.setattr(scoring, "LADDER", tmp_path / "short.toml")
    monkeypatch.setattr(rows, "SHIPPED", tmp_path / "baselines")
    return tmp_path


def edited(file, change=lambda row: None, **keys):
    change(row := json.loads(STORED.read_text()) | keys)
    Path(file).write_text(json.dumps(row))
    return file


def test_each_point_is_what_evaluate_gives_those_weights(trained, here, capsys):
    outputs = ["--json", "row.json", "--figure", "curves.png", "--marl-eval", "marl.json"]
    assert main(["track", str(trained), *SMALL, *outputs]) == 0
    row, said = track.read_row("row.json"), capsys.readouterr()
    assert (row.name, [run.seed for run in row.runs]) == ("mine", [0, 1])
    assert row.terms.steps == list(range(256, 2561, 256))
    for point, run, seed in ((2, 0, 3), (2, 1, 13), (9, 1, 0)):
        weights = trained / f"seed-{run}/milestones/{row.terms.steps[point]}.safetensors"
        result = evaluate(weights, suite="short.toml", games=8, seed=seed)
        assert row.runs[run].sha256[point] == result["weights_sha256"][str(weights)]
        for measure in rows.MEASURES:
            expected = [table[measure] for table in result["tables"]]
            assert row.scores(measure)[point, run] == pytest.approx(expected, abs=1e-6)
    assert row.scores("win_rate").any()
    assert "mine has 2 of the track's 5 seeds" in said.err
    assert str(trained) not in Path("row.json").read_text() + said.err
    assert Path("curves.png").read_bytes().startswith(b"\x89PNG")
    last = json.loads(Path("marl.json").read_text())["gridfound"]["weak"]["mine"]["run_1"]["step_9"]
    assert (last["step_count"], last["win_rate"]) == (2560, [row.runs[1].win_rate[9][0]])


def test_any_librarys_checkpoints_are_named_by_a_pattern(here):
    row = track.score("bot.py:load:{seed}-{steps}", name="bot", seeds=[7], steps=2560, games=8)
    for point, checkpoint, seed in ((0, "7-256", 1), (9, "7-2560", 0)):
        result = evaluate(f"bot.py:load:{checkpoint}", suite="short.toml", games=8, seed=seed)
        assert row.runs[0].win_rate[point] == pytest.approx(
            [t["win_rate"] for t in result["tables"]], abs=1e-6
        )
    assert row.runs[0].win_rate[0] != row.runs[0].win_rate[9]


def test_a_row_says_if_its_steps_were_actions(here):
    Path("plain.py").write_text(BOT.replace("orders = True", "orders = False"))
    for file, count in (("bot.py", 0), ("plain.py", 1)):
        row = track.score(f"{file}:load:0-{{steps}}", name="bot", seeds=[0], steps=10, games=1)
        assert sum("bot plays by actions" in note for note in row.notes) == count


def test_a_stopped_scoring_plays_only_what_is_left(trained, here, monkeypatch):
    real, played = workers.play_chunk, []

    def play(*given):
        if len(played) == 15 and not Path("go on").exists():
            raise KeyboardInterrupt
        played.append(given)
        return real(*given)

    monkeypatch.setattr(workers, "play_chunk", play)
    command = ["track", str(trained / "seed-1"), *SMALL, "--json", "row.json"]
    assert main(command) == 130 and not Path("row.json").exists()
    Path("go on").touch()
    assert main(command) == 0
    assert len(played) == 10 * 2 and not list(here.glob(".*"))


def test_the_stored_row_opens_and_stands_beside_the_packages_own(here, capsys):
    row = track.read_row(STORED)
    assert row.scores().shape == (10, len(row.runs), 14)
    rows.SHIPPED.mkdir()
    shutil.copy(STORED, rows.SHIPPED)
    edited("baselines/old.json", lambda row: row["terms"].update(seed=1), name="old")

    def win_all(row):
        for run in row["runs"]:
            run["certified_win_rate"] = [[1] * 14] * 10

    assert main(["track", edited("better.json", win_all)]) == 0
    said = capsys.readouterr()
    (line,) = [each for each in said.out.splitlines() if " over " in each]
    assert f"{row.name} over {row.name} (shipped)" in line
    assert "old is left out, since it is of other games" in said.err
    assert main(["track", "better.json", "--alone"]) == 0
    assert "shipped" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda row: row["terms"]["games"].__setitem__(9, 7), "has the games"),
        (lambda row: row["terms"]["rivals"].__setitem__(6, "warden 00"), "other has warden 00"),
        (lambda row: row["terms"]["rules"].__setitem__(0, "slow"), "has the rules quick"),
        (lambda row: row["runs"][0]["win_rate"].pop(), "it lacks scores"),
        (lambda row: row["runs"][0]["win_rate"][0].__setitem__(0, 55), "<= 1.0"),
        (lambda row: row.update(version=2), "newer than this release"),
        (lambda row: row.update(format="gridfound-evaluation"), "not a GRIDFOUND row"),
        (lambda row: row.update(name="a\x1b[2J"), "printable characters"),
        (lambda row: row.update(name=track.read_row(STORED).name.upper()), "two rows are called"),
    ],
)
def test_a_row_of_other_games_or_a_damaged_one_is_refused(here, capsys, change, cause):
    assert main(["track", str(STORED), edited("other.json", change, name="other")]) == 2
    assert cause in capsys.readouterr().err


def test_marl_eval_is_not_given_methods_with_unlike_numbers_of_runs(here, capsys):
    more = edited("more.json", lambda row: row["runs"].append(row["runs"][0]), name="more")
    assert main(["track", str(STORED), more, "--marl-eval", "marl.json"]) == 2
    assert "as many runs of each method" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "name a method to score"),
        ("nowhere", "neither a folder that `gridfound train` made"),
        ("RUNS", "no weights of step 1,000,000. Train with steps = 10_000_000 and milestone_every"),
        ("RUNS --steps 2560 --seeds 3", "has no run of the seed 3"),
        ("RUNS STORED --steps 2560", "cannot be compared"),
        ("RUNS --steps 2560 --json RUNS/seed-0/milestones/256.safetensors", "is named twice"),
        ("RUNS --steps 2560 --json no/row.json", "there is no folder"),
        ("RUNS RUNS/seed-0", "are both to be scored"),
        ("bot.py:load:0-{steps}", "give one with --name"),
        ("bot.py:load:0-{steps} --name a", "has no {seed}"),
        ("STORED --json row.json", "--json is for a method to score"),
        ("STORED --figure curves.pdf", "writes a PNG"),
    ],
)
def test_bad_requests_are_refused_before_any_game(trained, here, capsys, monkeypatch, words, cause):
    monkeypatch.setattr(workers, "play_chunk", None)
    words = [w.replace("RUNS", str(trained)).replace("STORED", str(STORED)) for w in words.split()]
    assert main(["track", *words]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('init = ""', 'init = "pioneer"', "is from scratch"),
        ("imitation_steps = 0", "imitation_steps = 9", "is from scratch"),
        ("exploiters = 0.0", "exploiters = 0.1", "its budget does not count"),
        ("\nsteps = 2560", "\nsteps = 5120", "no weights of step 3,072. Finish it with --resume"),
    ],
)
def test_a_run_that_is_not_on_the_tracks_terms_is_refused(trained, here, old, new, cause):
    config = shutil.copytree(trained / "seed-0", here / "run") / "config.toml"
    config.write_text(config.read_text().replace(old, new))
    with pytest.raises(ValueError, match=cause):
        track.score("run", steps=5120)


def test_stored_rows_are_of_the_games_that_the_ladder_has_today(tmp_path):
    (tmp_path / "bot.py").write_text(BOT)
    today = scoring.Scoring(f"{tmp_path}/bot.py:load:0-{{steps}}", "any", [0]).blank.terms
    # The sample has a smaller budget.
    sample = track.read_row(STORED).terms
    assert msgspec.structs.replace(sample, steps=today.steps, games=today.games) == today
    shipped = {
        row.name: (row.terms, [run.seed for run in row.runs]) for row in track.shipped_rows()
    }
    assert shipped == dict.fromkeys(BASELINES, (today, [0, 1, 2, 3, 4]))


def test_make_track_trains_and_scores_each_baseline():
    command = ["make", "--dry-run", "--always-make", "track", f"VENV={sys.prefix}"]
    planned = subprocess.check_output(command, cwd=Path(__file__).parents[2], text=True)
    for name in BASELINES:
        assert f"train --config {name} --seeds 5 --out runs/track/{name} --resume" in planned
        assert f"track runs/track/{name} --json runs/track/{name}.json" in planned
