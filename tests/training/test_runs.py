import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

from gridfound_agents.cli import main
from gridfound_agents.network.tensor_files import read_tensors
from gridfound_agents.training import evaluation
from gridfound_agents.training import scores as scores_module
from gridfound_agents.training.checkpoint import MAX_BYTES, read_checkpoint
from gridfound_agents.training.devices import find_device
from gridfound_agents.training.folder import RunFolder, SeedsFolder
from gridfound_agents.training.games import Games
from gridfound_agents.training.run import Run
from gridfound_agents.training.team import ALONE
from gridfound_agents.training.trainer import Trainer
from gridfound_agents.weights import load_policy
from gridfound_env.plumbing.notices import Notice
from training.helpers import FIXTURES, NETWORKS, TINY, checkpoint, interrupt_at, scores, train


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


def best_steps(run):
    return read_tensors(run / "policy.safetensors", "weights", MAX_BYTES)[1]["training"]["steps"]


def test_the_best_weights_outlast_worse_ones_and_a_resume(tmp_path, monkeypatch):
    rates = iter([0.2, 0.6, 0.3, 0.5])
    monkeypatch.setattr(evaluation, "play", lambda *_: np.full(5, 4 * next(rates)))
    interrupt_at(monkeypatch, 3072)
    assert train(tmp_path, "--set", "evaluate_every=1024") == 130
    assert train(tmp_path, "--resume") == 0
    assert best_steps(tmp_path / "run") == 2048


def test_the_best_weights_must_also_hold_their_own_in_the_league(tmp_path, monkeypatch):
    # By step: wins at the fixed table; then the learner's and the holder's at the league's one.
    rates = iter([0.5, *(0.8, 0.2, 0.6), *(0.4, 0.9, 0.6), *(0.5, 0.7, 0.9)])
    monkeypatch.setattr(evaluation, "play", lambda *_: np.full(5, 4 * next(rates)))
    interrupt_at(monkeypatch, 2048)
    keys = "evaluate_every=1024", "league_weight=0.5", "pool=1"
    assert train(tmp_path, *(f"--set={key}" for key in keys)) == 130
    assert best_steps(tmp_path / "run") == 1024
    assert train(tmp_path, "--resume") == 0
    assert best_steps(tmp_path / "run") == 3072


def test_imitation_ppo_and_self_play_each_learn(tmp_path):
    def valuation(*keys):
        keys += "greedy=false", "evaluation_games=64", "self_play=0", "snapshots=0", "width=32"
        keys += ("checkpoint_every=1e9",)
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        return float(scores(tmp_path / "run")[-1]["valuation"])

    untrained = valuation("teacher=none", "steps=512", "learning_rate=0")
    assert valuation("steps=16_000", "imitation_steps=16_000") > untrained + 200
    assert valuation("steps=24_000", "teacher=none", "learning_rate=0.01") > untrained + 200
    alone = "opponents=self", "teacher=none", "reward=wealth"
    untrained = valuation(*alone, "steps=512", "learning_rate=0")
    assert valuation(*alone, "steps=40_000", "learning_rate=0.01") > untrained + 200


def test_in_a_drill_the_reward_teaches_the_actor_nothing(tmp_path):
    def actor(*keys):
        keys += "imitation_steps=0", "steps=1024", "self_play=0", "snapshots=0", "opponents=broker"
        assert train(tmp_path, "--overwrite", *(f"--set={key}" for key in keys)) == 0
        return load_policy(tmp_path / "run/latest.safetensors").tensors["logits.weight"]

    def moved(*keys):
        return abs(actor("reward=wealth", *keys) - actor("reward=win", *keys)).max()

    assert moved("drill=broker") < 0.1 * moved()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((), "already holds a run"),
        (("--resume", "--seed", 3), "has seed = 0, not 3"),
        (("--overwrite", "--exploit", "brokr"), "Did you mean 'broker'"),
        (("--overwrite", "--init", "broker"), "init must be weights"),
        (("--overwrite", "--device", "gpu"), "unknown device 'gpu'"),
        (("--overwrite", "--set", "pool=0"), "pool must be"),
        (("--overwrite", "--set", "drill=veteran"), "that seats veteran"),
        (("--overwrite", "--set", "veto=acept"), "Did you mean 'accept'"),
        (("--overwrite", "--set", "veto=accept", "--set", "pull=0"), "veto needs a teacher"),
        (("--overwrite", "--seeds", 2), "holds a single run"),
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
    folder = RunFolder(copy / "run")
    before = read_checkpoint(folder.checkpoint, folder.config())
    after = Run(folder.config(), ALONE, torch.device("cpu"), before).state()
    np.testing.assert_equal(after.tensors, before.tensors)
    assert json.loads(json.dumps(after.about)).items() <= before.about.items()
    assert {"actor_1.weight/momentum", "logits.weight/exp_avg_sq"} <= set(before.tensors)


def test_ctrl_c_saves_and_resuming_ends_at_the_total_on_fresh_games(tmp_path, monkeypatch):
    deal, seeds = Games._deal, []

    def recorded(games, index, lanes):
        deal(games, index, lanes)
        seeds.extend(games._batches[index].lanes["seed"][lanes])

    interrupt_at(monkeypatch, 2560)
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
        patch.setattr(Trainer, "advance", raises(SystemError))
        train(copy, *arguments, "--overwrite")
    np.testing.assert_equal(load_policy(run).tensors, weights)
    # As if the kill had come sooner still.
    for name in ("checkpoint", "latest", "policy"):
        (run / f"{name}.safetensors").unlink()
    assert train(copy, *arguments, "--resume") == 0
    np.testing.assert_equal(load_policy(run).tensors, weights)


def raises(error):
    def fail(*_, **__):
        raise error

    return fail


def test_locked_scores_do_not_stop_a_run_and_are_written_later(tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        locked = PermissionError("cannot write scores.csv: it is open elsewhere")
        patch.setattr(scores_module, "write_atomically", raises(locked))
        assert train(tmp_path, "--steps", 2048) == 0
    assert "it is open elsewhere. Training goes on" in capsys.readouterr().err
    assert checkpoint(tmp_path / "run")[1]["steps"] == 2048
    assert train(tmp_path, "--resume") == 0
    assert [row["steps"] for row in scores(tmp_path / "run")] == ["1024", "2048"]


@pytest.mark.parametrize("as_released", [False, True])
@pytest.mark.parametrize("rival", ["runs/a", "mine.py:first"])
def test_a_moved_project_resumes_from_anywhere(finished, tmp_path, monkeypatch, rival, as_released):
    shutil.copytree(finished / "run", tmp_path / "old/runs/a")
    shutil.copy(NETWORKS, tmp_path / "old/mine.py")
    monkeypatch.chdir(tmp_path / "old")
    interrupt_at(monkeypatch, 512)
    assert train(tmp_path / "old", "--exploit", rival, "--steps", 1024) == 130
    monkeypatch.chdir(tmp_path)
    new = (tmp_path / "old").rename(tmp_path / "new")
    if as_released:
        about = json.loads((new / "run/run.json").read_text())
        del about["sources"]
        (new / "run/run.json").write_text(json.dumps(about))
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


def test_a_card_that_torch_counts_but_cannot_use(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", raises(RuntimeError("no kernel image")))
    with pytest.raises(ValueError, match=r"cuda:0 but cannot use it \(no kernel image"):
        find_device("cuda")
    with pytest.warns(Notice, match="training is on the CPU"):
        assert find_device("auto") == torch.device("cpu")


@pytest.mark.skipif(not hasattr(os, "sysconf"), reason="it stands in for sysconf")
def test_a_rollout_that_memory_cannot_hold_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": 4096, "SC_PHYS_PAGES": 2**18}.get)
    assert train(tmp_path, "--set", "rollout=1e6", "--steps", "1e7") == 2
    assert "a rollout of 1,000,000 steps is too large for memory" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_seeds_are_runs_of_their_own_on_one_curve(finished, tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        interrupt_at(patch, 4096)
        assert train(tmp_path, "--seeds", 2) == 130
    assert train(tmp_path) == 2
    assert "a run for each of several seeds" in capsys.readouterr().err
    assert main(["train", "--out", str(tmp_path / "run"), "--resume"]) == 0
    first, second = (load_policy(tmp_path / f"run/seed-{n}/latest.safetensors") for n in (0, 1))
    np.testing.assert_equal(first.tensors, load_policy(finished / "run/latest.safetensors").tensors)
    assert not np.allclose(first.tensors["actor_1.weight"], second.tensors["actor_1.weight"])
    assert [row["seed"] for row in scores(tmp_path / "run")] == ["0", "0", "1", "1"]
    assert (tmp_path / "run/curve.png").read_bytes().startswith(b"\x89PNG")


@pytest.fixture
def group(finished, tmp_path):
    for seed in (0, 1):
        shutil.copytree(finished / "run", tmp_path / f"run/seed-{seed}")
    (tmp_path / "run/seeds.json").write_text('{"version": 1, "seeds": [0, 1]}')
    return tmp_path / "run"


@pytest.mark.parametrize("read", ["seed-0", "seed-1"])
def test_every_seed_keeps_what_it_reads_from_the_seeds_that_are_replaced(group, read):
    weights = (group / read / "policy.safetensors").read_bytes()
    given = "--init", group / read, "--exploit", group / read, "--steps", 512
    assert train(group.parent, *given, "--seeds", 2, "--overwrite") == 0
    for seed in (0, 1):
        config = RunFolder(group / f"seed-{seed}").config()
        for name in (config.init, config.opponents[0][0]):
            assert Path(config.where(name)).read_bytes() == weights


def test_no_seed_is_replaced_while_another_is_in_use(group, capsys):
    before = contents(group / "seed-0")
    with RunFolder(group / "seed-1").claimed():
        assert train(group.parent, "--seeds", 2, "--overwrite") == 2
    assert "another process is training" in capsys.readouterr().err
    assert contents(group / "seed-0") == before


def test_a_seed_that_begins_from_changed_weights_is_refused(
    finished, tmp_path, monkeypatch, capsys
):
    first = shutil.copy(finished / "run/policy.safetensors", tmp_path / "first.safetensors")
    with monkeypatch.context() as patch:
        interrupt_at(patch, 512)
        assert train(tmp_path, "--seeds", 2, "--init", first, "--steps", 1024) == 130
    shutil.copy(tmp_path / "run/seed-0/latest.safetensors", first)
    assert train(tmp_path, "--resume") == 2
    assert "first.safetensors has changed since it was recorded" in capsys.readouterr().err


def test_without_ffmpeg_a_filmed_run_does_not_begin(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", "no-such-ffmpeg")
    assert train(tmp_path, "--video") == 2
    assert "videos need ffmpeg" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


def test_the_stored_folder_of_seeds_opens():
    assert SeedsFolder(FIXTURES / "seeds-v1").seeds() == [0, 1, 2]
