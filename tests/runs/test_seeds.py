import shutil
from pathlib import Path

import numpy as np
import pytest

from gridfound_agents.algorithms.ppo import Config
from gridfound_agents.cli import main
from gridfound_agents.runs import folder
from gridfound_agents.runs.folder import RunFolder
from gridfound_agents.weights import load_policy
from runs.helpers import FIXTURES, contents, interrupt_at, scores, train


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
        config = RunFolder(group / f"seed-{seed}").config(Config)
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


def test_the_stored_folder_of_seeds_opens():
    assert RunFolder(FIXTURES / "seeds-v1").seeds() == [0, 1, 2]


@pytest.mark.parametrize("lost", ["seeds.json", "seed-0/run.json", "seed-1/config.toml"])
def test_seeds_that_were_killed_as_their_folders_were_made_go_on(tmp_path, monkeypatch, lost):
    write = folder.write_atomically

    def dying(path, text):
        if path == tmp_path / "run" / lost:
            raise SystemError
        write(path, text)

    with monkeypatch.context() as patch, pytest.raises(SystemError):
        patch.setattr(folder, "write_atomically", dying)
        train(tmp_path, "--seeds", 2, "--steps", 64)
    assert train(tmp_path, "--seeds", 2, "--steps", 64, "--resume") == 0
    assert [(row["seed"], row["steps"]) for row in scores(tmp_path / "run")] == [
        ("0", "64"),
        ("1", "64"),
    ]
