import csv
import json
import os
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch

from gridfound_agents.cli import main
from gridfound_agents.tensor_files import read_tensors
from gridfound_agents.training import run as run_module
from gridfound_agents.training.checkpoint import MAX_BYTES, load_checkpoint, save_checkpoint
from gridfound_agents.training.folder import RunFolder
from gridfound_agents.training.games import Games
from gridfound_agents.training.league import League, opponent_tables
from gridfound_agents.training.ppo import LeaguePPO
from gridfound_agents.weights import load_policy
from training.helpers import FIXTURES, TINY, train


def checkpoint(run):
    return read_tensors(run / "checkpoint.safetensors", "checkpoint", MAX_BYTES)


def scores(run):
    with (run / "scores.csv").open() as file:
        return list(csv.DictReader(file))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("une séance")
    assert train(folder) == 0
    return folder


@pytest.fixture
def copy(finished, tmp_path):
    shutil.copytree(finished / "run", tmp_path / "run")
    return tmp_path


def test_a_run_folder_holds_the_whole_run(finished):
    run = finished / "run"
    assert [row["steps"] for row in scores(run)] == ["1024", "4096"]
    assert json.loads((run / "run.json").read_text())["torch"] == torch.__version__
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    (events,) = (run / "tensorboard").iterdir()
    assert b"held_back_win_rate/quick-mixed" in events.read_bytes()
    tensors, about = checkpoint(run)
    assert (about["steps"], about["snapshots"]) == (4096, 2)
    latest = load_policy(run / "latest.safetensors").tensors
    assert all((value == tensors[f"network/{name}"]).all() for name, value in latest.items())


def test_one_seed_gives_one_run(finished, tmp_path):
    weights = "run/latest.safetensors"
    assert train(tmp_path) == 0
    assert (tmp_path / weights).read_bytes() == (finished / weights).read_bytes()
    assert train(tmp_path, "--overwrite", "--seed", 1) == 0
    first, second = (load_policy(each / weights).tensors for each in (tmp_path, finished))
    assert not np.allclose(first["actor_1.weight"], second["actor_1.weight"])


def test_the_best_weights_outlast_worse_ones(tmp_path, monkeypatch):
    real, rates = run_module.score, {1024: 0.2, 2048: 0.6, 3072: 0.3, 4096: 0.5}
    monkeypatch.setattr(run_module, "score", lambda *a: real(*a)._replace(win_rate=rates[a[-1]]))
    assert train(tmp_path, "--set", "evaluate_every=1024") == 0
    _, about = read_tensors(tmp_path / "run/policy.safetensors", "weights", MAX_BYTES)
    assert about["training"]["steps"] == 2048


def test_imitation_and_ppo_each_learn(tmp_path):
    def valuation(*keys):
        keys += "greedy=false", "evaluation_games=64", "self_play=0", "snapshots=0", "width=32"
        keys += ("checkpoint_every=1e9",)
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        return float(scores(tmp_path / "run")[-1]["valuation"])

    untrained = valuation("teacher=none", "steps=512", "learning_rate=0")
    assert valuation("steps=16_000", "imitation_steps=16_000") > untrained + 200
    assert valuation("steps=24_000", "teacher=none", "learning_rate=0.01") > untrained + 200


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "already holds a run"),
        (("--resume", "--seed", 3), "has seed = 0, not 3"),
        (("--overwrite", "--exploit", "brokr"), "Did you mean 'broker'"),
        (("--overwrite", "--init", "broker"), "init must be weights"),
        (("--overwrite", "--device", "gpu"), "unknown device 'gpu'"),
        (("--overwrite", "--set", "pool=0"), "pool must be"),
    ],
)
def test_a_refused_command_leaves_the_run_alone(copy, capsys, arguments, cause):
    before = contents(copy / "run")
    assert train(copy, *arguments) == 2
    assert cause in capsys.readouterr().err
    assert contents(copy / "run") == before


def test_files_that_are_not_a_runs_are_kept(tmp_path, capsys):
    (tmp_path / "run").mkdir()
    for name in ("notes.txt", "policy.safetensors"):
        (tmp_path / "run" / name).write_text("mine")
    assert train(tmp_path, "--resume") == 2
    assert "would replace policy.safetensors" in capsys.readouterr().err
    assert train(tmp_path, "--overwrite", "--steps", 512) == 0
    assert (tmp_path / "run/notes.txt").read_text() == "mine"


def test_two_trainers_cannot_share_a_folder(copy, capsys):
    with RunFolder(copy / "run").claimed():
        assert train(copy, "--overwrite") == 2
    assert "another process is training" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("checkpoint.safetensors", lambda data: data[:-9], "truncated"),
        ("run.json", lambda data: data[:-9], "truncated"),
        ("run.json", lambda data: data.replace(b'"version": 1', b'"version": 2'), "is version 2"),
        ("run.json", lambda data: data.replace(b"-v0", b"-v9"), "made for Gridfound-v9"),
        ("config.toml", lambda data: data.replace(b"pool = 2", b"pool = 3"), "restore pool"),
    ],
)
def test_a_spoilt_run_is_refused(copy, capsys, name, spoil, cause):
    path = copy / "run" / name
    path.write_bytes(spoil(path.read_bytes()))
    assert train(copy, "--resume") == 2
    assert cause in capsys.readouterr().err


def test_a_checkpoint_restores_the_optimisers_and_the_league(copy):
    config = RunFolder(copy / "run").config()
    model = LeaguePPO(config, League(config, opponent_tables(config)), torch.device("cpu"))
    before = checkpoint(copy / "run")
    path = copy / "run/checkpoint.safetensors"
    save_checkpoint(path, model, load_checkpoint(path, model))
    np.testing.assert_equal(checkpoint(copy / "run"), before)
    assert {"actor_1.weight/momentum", "logits.weight/exp_avg_sq"} <= set(before[0])


def test_ctrl_c_saves_and_resuming_ends_at_the_total_on_fresh_games(tmp_path, monkeypatch):
    update, deal, seeds = LeaguePPO.train, Games._deal, []

    def interrupted(model):
        update(model)
        if model.num_timesteps == 2560:
            signal.raise_signal(signal.SIGINT)

    def recorded(games, index, lanes):
        deal(games, index, lanes)
        seeds.extend(games._batches[index].lanes["seed"][lanes])

    monkeypatch.setattr(LeaguePPO, "train", interrupted)
    monkeypatch.setattr(Games, "_deal", recorded)
    assert train(tmp_path, "--steps", 4000, "--set", "checkpoint_every=1e9") == 130
    assert checkpoint(tmp_path / "run")[1]["steps"] == 2560
    assert train(tmp_path, "--resume") == 0
    tensors, about = checkpoint(tmp_path / "run")
    assert about["steps"] == 4000
    assert tensors["logits.bias/step"] > 7 * 2  # the full rollouts of both parts, in two batches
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
    assert main([*command, "--resume"]) == 0
    assert checkpoint(run)[1]["steps"] == 10000
    assert not [name for name in os.listdir(run) if ".part." in name]


def test_the_stored_run_goes_on(tmp_path):
    shutil.copytree(FIXTURES / "run-v1", tmp_path / "run")
    assert checkpoint(tmp_path / "run")[1]["steps"] == 2048
    assert main(["train", "--out", str(tmp_path / "run"), "--resume"]) == 0
    assert checkpoint(tmp_path / "run")[1]["steps"] == 4096


def test_a_best_response_starts_from_weights_and_meets_only_its_target(finished, tmp_path):
    target = finished / "run"
    arguments = "--init", target, "--exploit", target, "--set", "width=4", "--steps", 512
    assert train(tmp_path, *arguments, "--set", "learning_rate=0") == 0
    assert [row["table"] for row in scores(tmp_path / "run")] == [str(target.resolve())]
    assert checkpoint(tmp_path / "run")[1]["snapshots"] == 0
    np.testing.assert_equal(load_policy(tmp_path / "run").tensors, load_policy(target).tensors)
    assert train(tmp_path, *arguments, "--set", "learning_rate=0", "--resume") == 0


def test_each_evaluation_can_be_filmed(tmp_path):
    assert train(tmp_path, "--video", "--steps", 512) == 0
    assert (tmp_path / "run/videos/000000000512.mp4").read_bytes()[4:8] == b"ftyp"
