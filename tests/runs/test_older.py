"""Runs that earlier releases stopped part way go on, and their presets mean what they did."""

import json
import shutil

import numpy as np
import pytest

from gridfound_agents.algorithms import algorithm_named
from gridfound_agents.cli import main
from gridfound_agents.runs import Run
from gridfound_agents.runs.checkpoint import read_checkpoint
from gridfound_agents.runs.folder import RunFolder
from gridfound_agents.weights import load_policy, milestone
from runs.helpers import FIXTURES, checkpoint, preset, scores

RELEASED = FIXTURES / "runs-1.1"
PRESETS = json.loads((RELEASED / "presets.json").read_text())


@pytest.mark.parametrize(
    ("name", "last", "total"),
    [("league", ".", 3072), ("seeds", "seed-1", 1536), ("sb3", ".", 2048), ("own", ".", 2048)],
)
def test_a_run_of_1_1_goes_on(tmp_path, name, last, total):
    run = shutil.copytree(RELEASED, tmp_path / "project") / name
    before = scores(next(run.rglob("scores.csv")).parent)
    assert main(["train", "--out", str(run), "--resume", "--device", "cpu"]) == 0
    assert checkpoint(run / last)[1]["steps"] == total
    after = scores(run)
    assert [{key: row[key] for key in before[0]} for row in after[: len(before)]] == before
    assert after[-1]["steps"] == str(total)


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_of_1_1_sets_every_key_as_it_did(name):
    keys = {} if name == "defaults" else preset(name)
    config = algorithm_named(keys.get("trainer")).config.of(keys)
    assert PRESETS[name].items() <= json.loads(json.dumps(config.as_data())).items()


@pytest.mark.parametrize("name", ["run-v1", "checkpoint-v2"])
def test_a_run_of_each_format_goes_on(tmp_path, name):
    shutil.copytree(FIXTURES / name, tmp_path / "run")
    assert checkpoint(tmp_path / "run")[1]["steps"] == 2048
    assert main(["train", "--out", str(tmp_path / "run"), "--resume"]) == 0
    assert checkpoint(tmp_path / "run")[1]["steps"] == 4096


@pytest.mark.parametrize("name", ["mappo", "psro", "sb3-orders"])
def test_a_run_on_orders_goes_on_and_keeps_its_milestone(tmp_path, name):
    run = shutil.copytree(FIXTURES / "runs-1.2" / name, tmp_path / "run")
    kept = milestone(run, 1024).read_bytes()
    assert load_policy(milestone(run, 1024)).orders
    assert main(["train", "--out", str(run), "--resume", "--device", "cpu"]) == 0
    assert checkpoint(run)[1]["steps"] == 2048
    assert milestone(run, 1024).read_bytes() == kept


@pytest.mark.parametrize("name", ["league", "sb3", "own"])
def test_nothing_of_a_checkpoint_of_1_1_is_lost(name):
    folder, (old, about) = RunFolder(RELEASED / name), checkpoint(RELEASED / name)
    algorithm = algorithm_named(about["config"]["trainer"])
    config = folder.config(algorithm.config)
    run = Run(config, start=read_checkpoint(folder.checkpoint, config))
    run.asked_to_stop = lambda: True
    algorithm.learn(run)
    new, progress = run.checkpoint()
    for key, value in old.items():
        (found,) = {key, f"league/{key}", f"optimiser/{key.lstrip('.')}"} & set(new)
        np.testing.assert_array_equal(new[found], value)
    assert new["league/win_rates"].tolist() == about["league"]["win_rates"]
    assert new["charges/values"].tolist() == about["charges"]
    assert new["trend/values"].tolist() == (about["trend"] or [0] * 250)
    assert (progress.steps, progress.best_steps) == (about["steps"], about["best_steps"])
