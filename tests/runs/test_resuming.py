import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gridfound_agents.algorithms import ppo
from gridfound_agents.algorithms.ppo import Config
from gridfound_agents.cli import main
from gridfound_agents.learn.games import Games
from gridfound_agents.runs import Run
from gridfound_agents.runs.checkpoint import read_checkpoint
from gridfound_agents.runs.folder import RunFolder
from gridfound_agents.runs.log import RunLog
from gridfound_agents.weights import load_policy
from runs.helpers import (
    NETWORKS,
    TINY,
    checkpoint,
    contents,
    interrupt_at,
    raises,
    scores,
    train,
)


def test_a_checkpoint_restores_the_optimisers_and_the_league(copy):
    folder = RunFolder(copy / "run")
    before = read_checkpoint(folder.checkpoint, config := folder.config(Config))
    ppo.learn(run := Run(config, start=before))
    after = run.checkpoint()
    np.testing.assert_equal(after.tensors, before.tensors)
    assert before.tensors["optimiser/actor_1.weight/momentum"].any()
    assert before.tensors["optimiser/logits.weight/exp_avg_sq"].any()
    assert "league/snapshot1/logits.bias" in before.tensors


def test_ctrl_c_saves_and_resuming_ends_at_the_total_on_fresh_games(tmp_path, monkeypatch):
    deal, seeds = Games._deal, []

    def recorded(games, index, lanes):
        deal(games, index, lanes)
        # A rehearsal has fewer games, and learns nothing that is kept.
        if games.streams == 16 * 4:
            seeds.extend(games.batches[index].lanes["seed"][lanes])

    interrupt_at(monkeypatch, 2560)
    monkeypatch.setattr(Games, "_deal", recorded)
    assert train(tmp_path, "--steps", 4000, "--set", "checkpoint_every=1e9") == 130
    assert checkpoint(tmp_path / "run")[1]["steps"] == 2560
    assert train(tmp_path, "--resume") == 0
    tensors, about = checkpoint(tmp_path / "run")
    assert about["steps"] == 4000
    assert (
        tensors["optimiser/logits.bias/step"] > 7 * 2
    )  # the full rollouts of both parts, in two batches
    assert [row["steps"] for row in scores(tmp_path / "run")] == ["1024", "4000"]
    assert len(set(seeds)) == len(seeds)


# It dies with no clean-up, as under `kill -9`, when its second checkpoint is about to be renamed.
DIES = """
import os, sys
from gridfound_agents.cli import main

def die(event, arguments):
    is_checkpoint = event == "os.rename" and str(arguments[1]).endswith("checkpoint.safetensors")
    if is_checkpoint and os.path.exists(arguments[1]):
        os._exit(9)

sys.addaudithook(die)
main(sys.argv[1:])
"""


def test_a_killed_run_goes_on(tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY)
    run = tmp_path / "run"
    command = ["train", "--config", str(tmp_path / "tiny.toml"), "--out", str(run)]
    command += ["--steps", "10000"]
    assert subprocess.run([sys.executable, "-c", DIES, *command]).returncode == 9
    assert checkpoint(run)[1]["steps"] < 10000
    assert [name for name in os.listdir(run) if ".part." in name]
    assert logged_steps(run) == [512]
    # Logs are read in the order of the second in their names, and a new process takes longer.
    (events,) = (run / "tensorboard").iterdir()
    events.rename(events.with_name("events.out.tfevents.0"))
    assert main([*command, "--resume"]) == 0
    assert logged_steps(run) == [*range(512, 10000, 512), 10000]
    assert checkpoint(run)[1]["steps"] == 10000
    assert not [name for name in os.listdir(run) if ".part." in name]


def test_a_run_that_has_lost_its_checkpoint_is_not_started_again(copy, capsys):
    (copy / "run/checkpoint.safetensors").unlink()
    before = contents(copy / "run")
    assert train(copy, "--resume") == 2
    assert "checkpoint.safetensors is missing" in capsys.readouterr().err
    assert contents(copy / "run") == before


def test_a_run_that_replaces_its_own_start_and_rival_survives_a_kill(copy, monkeypatch):
    run = copy / "run"
    weights = load_policy(run).tensors
    arguments = "--init", run, "--exploit", run, "--steps", 512, "--set", "learning_rate=0"
    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(RunLog, "record", raises(SystemError))
        train(copy, *arguments, "--overwrite")
    np.testing.assert_equal(load_policy(run).tensors, weights)
    # As if the kill had come sooner still.
    for name in ("checkpoint", "latest", "policy"):
        (run / f"{name}.safetensors").unlink()
    assert train(copy, *arguments, "--resume") == 0
    np.testing.assert_equal(load_policy(run).tensors, weights)


@pytest.mark.parametrize("rival", ["runs/a", "mine.py:first"])
def test_a_moved_project_resumes_from_anywhere(finished, tmp_path, monkeypatch, rival):
    shutil.copytree(finished / "run", tmp_path / "old/runs/a")
    shutil.copy(NETWORKS, tmp_path / "old/mine.py")
    monkeypatch.chdir(tmp_path / "old")
    interrupt_at(monkeypatch, 512)
    assert train(tmp_path / "old", "--exploit", rival, "--steps", 1024) == 130
    monkeypatch.chdir(tmp_path)
    new = (tmp_path / "old").rename(tmp_path / "new")
    assert train(new, "--resume") == 0
    assert train(new, "--resume", "--exploit", f"new/{rival}") == 0
    assert train(new, "--resume", "--exploit", finished / "run") == 2


def test_a_rival_that_has_changed_is_refused_unless_allowed(tmp_path, monkeypatch, capsys):
    shutil.copy(NETWORKS, tmp_path / "mine.py")
    assert train(tmp_path, "--exploit", f"{tmp_path}/mine.py:first", "--steps", 512) == 0
    with (tmp_path / "mine.py").open("a") as file:
        file.write("# edited")
    assert train(tmp_path, "--resume") == 2
    assert "set GRIDFOUND_ALLOW_CHANGED=1" in capsys.readouterr().err
    monkeypatch.setenv("GRIDFOUND_ALLOW_CHANGED", "1")
    assert train(tmp_path, "--resume") == 0
    assert "has changed since it was recorded" in capsys.readouterr().err


def test_a_run_that_stopped_before_any_evaluation_points_to_its_latest_weights(
    tmp_path, monkeypatch
):
    interrupt_at(monkeypatch, 512)
    assert train(tmp_path) == 130
    with pytest.raises(ValueError, match=r"before its first evaluation: name .*latest"):
        load_policy(tmp_path / "run")


def logged_steps(run):
    events = EventAccumulator(str(run / "tensorboard")).Reload()
    return [each.step for each in events.Scalars("train/value_loss")]
