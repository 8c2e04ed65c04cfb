import json
import os

import numpy as np
import pytest
import torch

from gridfound_agents.algorithms import ppo
from gridfound_agents.network.devices import find_device
from gridfound_agents.runs import scores as scores_module
from gridfound_agents.runs.folder import RunFolder
from gridfound_agents.weights import load_policy, read_weights
from gridfound_env.plumbing.notices import Notice
from runs.helpers import SMALL, checkpoint, contents, raises, scores, train


def test_a_run_folder_holds_the_whole_run(finished):
    run = finished / "run"
    assert [row["steps"] for row in scores(run)] == ["1024", "4096"]
    assert json.loads((run / "run.json").read_text())["torch"] == torch.__version__
    assert (run / "curve.png").read_bytes().startswith(b"\x89PNG")
    (events,) = (run / "tensorboard").iterdir()
    assert b"held_back_win_rate/quick-mixed" in events.read_bytes()
    tensors, about = checkpoint(run)
    assert (about["steps"], tensors["league/taken"][0]) == (4096, 3)
    latest = load_policy(run / "latest.safetensors").tensors
    assert all((value == tensors[f"network/{name}"]).all() for name, value in latest.items())


def test_one_seed_gives_one_run(finished, tmp_path):
    weights = "run/latest.safetensors"
    assert train(tmp_path) == 0
    assert (tmp_path / weights).read_bytes() == (finished / weights).read_bytes()
    assert train(tmp_path, "--overwrite", "--seed", 1) == 0
    first, second = (load_policy(each / weights).tensors for each in (tmp_path, finished))
    assert not np.allclose(first["actor_1.weight"], second["actor_1.weight"])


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
        ("run.json", lambda data: data[:-9], "cut short"),
        (
            "run.json",
            lambda data: data.replace(b'"version": 1', b'"version": 2'),
            "format version 2",
        ),
        ("run.json", lambda data: data.replace(b"-v0", b"-v9"), "made for Gridfound-v9"),
        ("config.toml", lambda data: data.replace(b"pool = 2", b"pool = 3"), "restore pool"),
    ],
)
def test_a_spoilt_run_is_refused(copy, capsys, name, spoil, cause):
    path = copy / "run" / name
    path.write_bytes(spoil(path.read_bytes()))
    assert train(copy, "--resume") == 2
    assert cause in capsys.readouterr().err


def test_a_best_response_starts_from_weights_and_meets_only_its_target(finished, tmp_path):
    target = finished / "run"
    arguments = "--init", target, "--exploit", target, "--set", "width=4", "--steps", 512
    assert train(tmp_path, *arguments, "--set", "learning_rate=0") == 0
    assert [row["table"] for row in scores(tmp_path / "run")] == [str(target.resolve())]
    assert checkpoint(tmp_path / "run")[0]["league/taken"][0] == 0
    np.testing.assert_equal(load_policy(tmp_path / "run").tensors, load_policy(target).tensors)
    assert train(tmp_path, *arguments, "--set", "learning_rate=0", "--resume") == 0


def test_each_evaluation_can_be_filmed(tmp_path):
    assert train(tmp_path, "--video", "--steps", 512) == 0
    assert (tmp_path / "run/videos/000000000512.mp4").read_bytes()[4:8] == b"ftyp"


def test_without_ffmpeg_a_filmed_run_does_not_begin(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", "no-such-ffmpeg")
    assert train(tmp_path, "--video") == 2
    assert "videos need ffmpeg" in capsys.readouterr().err
    assert not (tmp_path / "run").exists()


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


def test_locked_scores_do_not_stop_a_run_and_are_written_later(tmp_path, monkeypatch, capsys):
    with monkeypatch.context() as patch:
        locked = PermissionError("cannot write scores.csv: it is open elsewhere")
        patch.setattr(scores_module, "write_atomically", raises(locked))
        assert train(tmp_path, "--steps", 2048) == 0
    assert "it is open elsewhere. Training goes on" in capsys.readouterr().err
    assert checkpoint(tmp_path / "run")[1]["steps"] == 2048
    assert train(tmp_path, "--resume") == 0
    assert [row["steps"] for row in scores(tmp_path / "run")] == ["1024", "2048"]


def test_python_trains_a_mapping_with_keys_over_it_and_tells_a_hook(tmp_path):
    logged = {}
    folder = ppo.train(SMALL, out=tmp_path / "a", steps=1.5e3, seed=1, log=logged.__setitem__)
    assert folder == tmp_path / "a"
    assert read_weights(folder / "latest.safetensors").training["seed"] == 1
    assert list(logged) == [512, 1024, 1500]
    assert logged[1500]["held_back_win_rate/quick-mixed"] == float(scores(folder)[-1]["win_rate"])
    assert ppo.train(out=folder, resume=True) == folder
    with pytest.raises(ValueError, match="Did you mean 'seed'"):
        ppo.train("smoke", out=folder, sead=1)


def test_a_held_out_rival_is_noted_and_its_pupils_remember_it(tmp_path):
    with pytest.warns(Notice, match="meet gouger in training, whom the suites hold out"):
        first = ppo.train(SMALL, tmp_path / "a", steps=64, opponents="gouger")
    with pytest.warns(Notice, match="meet gouger in training"):
        second = ppo.train(SMALL, tmp_path / "b", steps=64, init=first)
    assert "gouger" in read_weights(second / "policy.safetensors").training["met"]
