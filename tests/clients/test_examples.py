"""Each example runs for real. They set `strict=True`, so one masked-out action would stop them."""

import re
import runpy
import sys
from pathlib import Path

import pytest
import torch

from gridfound_agents.arena import evaluate

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run_example(tmp_path, monkeypatch, capsys):
    """Run a file as a script, in this process, and return each (games, mean) that it prints."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        assert re.search(r'strict(=|": )True', (EXAMPLES / name).read_text())
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        found = re.findall(r"(\d+) games, mean \w+ (-?[\d.]+)", capsys.readouterr().out)
        return [(int(games), float(mean)) for games, mean in found]

    return run


def scored(policy, **options):
    return evaluate(policy, ["random"] * 3, games=16, strict=True, **options)


def test_batch_ppo_learns_to_beat_random_play(run_example):
    assert run_example("batch_ppo.py", "--updates", "16", "--games", "32")
    results = evaluate(f"{EXAMPLES}/batch_ppo.py:Trained", ["random"] * 3, games=200, strict=True)
    assert results["win_rate_ci"][0] > 0.25


def test_batch_ppo_credits_a_decision_with_its_own_seats_pay_in_its_own_game():
    example = runpy.run_path(str(EXAMPLES / "batch_ppo.py"))

    def steps(*values):
        return torch.tensor(values).reshape(-1, 1, 1)

    # One seat acts at steps 0, 2 and 4. Its game ends at step 3, and another begins.
    acting = steps(True, False, True, False, True)
    ended = steps(False, False, False, True, False)[..., 0]
    rewards, values = steps(1.0, 2, 4, 8, 16), steps(10.0, 0, 20, 0, 30)
    found = example["advantages_of"](rewards, values, acting, ended, torch.tensor([[40.0]]))
    second, third = 4 + 8 - 20, 16 + 40 - 30
    first = 1 + 2 + 20 - 10 + example["TRACE"] * second
    assert found[acting].tolist() == pytest.approx([first, second, third])


def test_supersuit_trains_an_archive_that_can_be_scored(run_example):
    [(games, _)] = run_example("supersuit_sb3.py", "--steps", "6000", "--games", "2")
    assert games >= 2
    assert scored("supersuit_sb3.zip", trust_pickle=True)["games"] == 16


@pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested")
def test_torchrl_trains_on_whole_games_and_can_be_scored(run_example):
    [(games, _)] = run_example("torchrl_ppo.py", "--batches", "1")
    assert games >= 1
    assert scored(f"{EXAMPLES}/torchrl_ppo.py:Trained")["games"] == 16


def test_rllib_trains_on_two_nodes_and_can_be_scored(run_example, ray_cluster, monkeypatch):
    monkeypatch.setattr("ray.tune.trainable.trainable.DEFAULT_STORAGE_PATH", str(Path.cwd()))
    arguments = "--address", ray_cluster.address, "--runners", "2", "--iterations", "1"
    [(games, _)] = run_example("rllib_ppo.py", *arguments)
    assert games >= 2
    assert scored(f"{EXAMPLES}/rllib_ppo.py:Trained")["games"] == 16
