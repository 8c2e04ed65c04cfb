"""The worked study and the talk experiment run from their pages alone, at a small size."""

import json
import runpy
import shutil
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import gridfound_env
from docs.pages import ROOT, commands
from gridfound_agents.cli import main

SMALLER = {
    # Such weights have learned nothing, and say something only if they sample.
    "train": "--rule quarters=2 --steps 400 --set games=4 --set rollout=200 --set batch=100 "
    "--set evaluation_games=4 --set greedy=false",
    "evaluate": "--rule quarters=2 --games 2 --workers 1 --review 0",
}
fine = runpy.run_path(str(ROOT / "examples" / "fine.py"))["fine"]


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Run a page's commands, and return the points of the sweep that they write."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def run(page, results):
        for _, *words in commands(ROOT / "docs" / page):
            assert main([*words, *SMALLER[words[0]].split()]) == 0
        return json.loads(Path(results).read_text())["points"]

    return run


def games_of(method):
    """Each run's settings, once it is known to be one of three selfish runs from nothing."""
    files = [Path(run["policy"], "config.toml") for run in method["runs"]]
    configs = [tomllib.loads(file.read_text()) for file in files]
    assert [each["seed"] for each in configs] == [0, 1, 2]
    for each in configs:
        assert each["game"]["orders"] and each["teacher"] == "none" and not each.get("init")
        assert each["reward"] == "wealth" and not each["shortage_charge"]
    return [each["game"] for each in configs]


def test_the_study_compares_three_fined_runs_with_three_free_ones(follow):
    free, fined = follow("worked-study.md", "study.json")
    assert "regulator" not in free["settings"]
    assert fined["settings"]["regulator"] == "examples/fine.py:fine"
    assert all("regulator" in game for game in games_of(fined))
    assert not any("regulator" in game for game in games_of(fined["compared"][0]))


def test_the_talk_experiment_mutes_and_shuffles_three_runs_that_speak_by_orders(follow):
    points = follow("talk.md", "talk.json")
    assert all(game["treaties"] for game in games_of(points[0]))
    spoke = {p["value"]: any(each["made"] for each in p["pledges"].values()) for p in points}
    assert spoke == {"open": True, "mute": False, "shuffle": True}
    assert not any(point["illegal_actions"] for point in points)


def test_the_fine_takes_what_a_founder_can_pay_and_hands_it_back_equally():
    seen = SimpleNamespace(shortages=np.array([[2, 3, 0, 0]]), cash=np.array([[5000, 200, 0, 0]]))
    assert fine(seen).tolist() == [[300 - 1000, 300 - 200, 300, 300]]


def test_a_learner_of_orders_is_paid_a_regulators_transfers():
    def returns(**settings):
        batch = gridfound_env.batch_env(
            1, orders=True, reward="wealth", rules={"quarters": 2}, **settings
        )
        step, total = batch.reset(0), np.zeros(4)
        while not step.terminated[0]:
            step = batch.step(step.masks.argmax(axis=-1))
            total += step.rewards[0]
        return total

    # The first is the same for all, or the seats would change ranks and play another game.
    transfers = np.array([[100, 100, 100, 100], [200, 0, 0, -130]])
    paid = returns(regulator=lambda seen: transfers[seen.quarter[:, 0] - 1]) - returns()
    assert paid == pytest.approx([0.3, 0.1, 0.1, -0.03], abs=1e-5)
