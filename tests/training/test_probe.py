"""`gridfound exploit`, at a small budget."""

import csv
import json
import shutil
import tomllib
from pathlib import Path

import pytest

from arena.test_command import Page
from gridfound_agents.arena import evaluate
from gridfound_agents.cli import main
from gridfound_agents.reports.sheets import headline, sheets
from gridfound_agents.training.probe import exploit
from runs.helpers import interrupt_at

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEYS = "--set games=8 --set rollout=600 --set batch=200 --set evaluation_games=8"
SMALL = f"--steps 1200 --games 8 --rule quarters=1 {KEYS}"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(FIXTURES / "run-v1", "mine")


def run(words):
    return main(f"exploit {words} {SMALL}".split())


def config_of(folder):
    return tomllib.loads(Path(folder, "config.toml").read_text())


def test_weights_are_probed_from_themselves_and_from_imitation(capsys):
    assert run("mine --report a.html --csv a.csv") == 0
    folder = Path("runs/exploit-mine-quick")
    results = json.loads((folder / "exploit.json").read_text())
    own, imitation = (config_of(folder / start) for start in ("own", "imitation"))
    assert (own["init"], own["imitation_steps"]) == ("mine", 0)
    assert (imitation["init"], imitation["teacher"]) == ("", "frontier")
    for config in (own, imitation):
        assert (config["opponents"], config["self_play"]) == (["mine"], 0)
        assert (config["shaping"], config["learning_rate"], config["win_bonus"]) == (0.8, 0.0015, 1)

    scores = {}
    for start in results["starts"]:
        trained = folder / start["start"]
        again = evaluate(trained, ["mine"] * 3, games=8, rules={"quarters": 1})
        assert start["mean_valuation"] == again["mean_valuation"]
        scores[start["start"]] = again["win_rate"]
        with open(trained / "scores.csv", newline="") as file:
            rows = [(int(row["steps"]), float(row["win_rate"])) for row in csv.DictReader(file)]
        assert [(each["steps"], each["win_rate"]) for each in start["curve"]] == rows
    assert results["win_rate"] == scores[results["best_start"]] == max(scores.values())
    printed = capsys.readouterr().out.splitlines()[-1]
    assert "lower bound" in printed and "not the standard one" in printed
    assert (folder / "exploit.png").read_bytes().startswith(b"\x89PNG")
    assert "Steps of training" in Page("a.html").plotted()

    assert run("mine") == 2 and "--resume" in capsys.readouterr().err
    assert run("mine --resume --json again.json") == 0
    assert json.loads(Path("again.json").read_text())["starts"] == results["starts"]


def test_a_script_is_probed_from_a_copy_of_itself():
    small = {"games": 8, "rollout": 600, "batch": 200}
    results = exploit("broker", "out", steps=600, games=4, keys=small, rules={"quarters": 1})
    teachers = {
        each["start"]: config_of(f"out/{each['start']}")["teacher"] for each in results["starts"]
    }
    assert teachers == {"copy": "broker", "imitation": "frontier"}
    # Few final games do not make for few among which the best weights are picked.
    assert [(each["games"], each["curve"][0]["games"]) for each in results["starts"]] == [
        (4, 200)
    ] * 2


def test_a_probe_that_replaces_another_resumes_after_a_stop_in_its_first_start(monkeypatch):
    for start in ("own", "imitation"):
        shutil.copytree("mine", f"out/{start}")
    shutil.copy(FIXTURES / "exploit-v1.json", "out/exploit.json")
    with monkeypatch.context() as patch:
        interrupt_at(patch, 600)
        assert run("mine --out out --overwrite") == 130
    assert not Path("out/exploit.json").exists()
    assert run("mine --out out --resume") == 0
    assert config_of("out/imitation")["opponents"] == ["mine"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("champoin", "champion"),
        ("mine --set opponents=broker", "sets opponents itself"),
        ("mine --set shapping=1", "Did you mean 'shaping'"),
        ("mine --json mine/run.json", "named twice"),
        ("mine --json missing/a.json", "missing"),
        ("mine --out . --csv exploit.png", "named twice"),
        ("own --out . --overwrite", "name another --out"),
        ("reader --out . --transcripts exploit.png", "named twice"),
        ("mine --out=", "is empty"),
        ("classic-champion", "was made for"),
    ],
)
def test_a_mistake_is_refused_before_any_training(given, message, capsys):
    shutil.copytree("mine", "own")
    before = sorted(Path().rglob("*"))
    assert run(given) == 2
    assert message in capsys.readouterr().err
    assert sorted(Path().rglob("*")) == before


def test_a_stored_result_can_be_laid_out():
    stored = json.loads((FIXTURES / "exploit-v1.json").read_text())
    assert f"wins {stored['win_rate']:.1%}" in headline(stored)
    assert len(next(sheets(stored)).rows) == len(stored["starts"][0]["curve"])
