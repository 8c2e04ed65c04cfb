"""An algorithm of a user's, with a central critic."""

import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pytest
import torch

from docs.pages import ROOT, blocks
from gridfound_agents import learn, runs
from gridfound_agents.cli import main
from runs.helpers import SMALL, checkpoint, interrupt_at
from waiting import PATIENCE

KEYS = {key: value for key, value in SMALL.items() if key != "batch"}


@dataclass
class Config(runs.Config):
    critic_width: int = 4


def fit_a_critic(run):
    size, width = run.config.made_for.interface.state.size, run.config.critic_width
    critic = torch.nn.Sequential(torch.nn.Linear(size, width), torch.nn.Linear(width, 1))
    adam, updates = torch.optim.Adam(critic.parameters()), np.zeros(1)
    run.keep(critic=critic, adam=adam, updates=updates)
    experience = run.experience()
    while steps := run.next_rollout():
        experience.collect(steps, {"state": learn.Decisions.states})
        for batch in experience.minibatches(256):
            adam.zero_grad()
            (critic(batch["state"])[:, 0] - batch["reward"]).square().mean().backward()
            adam.step()
        updates += 1
        run.record(steps, {})


def test_what_it_keeps_is_restored_and_only_it_resumes_its_run(tmp_path, monkeypatch, capsys):
    algorithm = runs.Algorithm("critic", Config, fit_a_critic)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        interrupt_at(patch, 512)
        algorithm.train(KEYS, tmp_path, critic_width="3")
    first = checkpoint(tmp_path)[0]["critic/0.weight"]
    assert main(["train", "--out", str(tmp_path), "--resume"]) == 2
    assert "unknown trainer 'critic'" in capsys.readouterr().err
    algorithm.train(out=tmp_path, resume=True)
    tensors = checkpoint(tmp_path)[0]
    assert (tensors["updates/values"].item(), tensors["adam/0/step"].item()) == (2, 4)
    # Each of Adam's steps moves a weight by about its rate.
    assert first.shape[0] == 3 and 0 < abs(tensors["critic/0.weight"] - first).max() < 0.003


def test_the_recipe_runs_in_two_workers_from_a_script_with_no_guard(tmp_path):
    (recipe,) = blocks(ROOT / "docs/architecture.md", "python")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/a2c.py").write_text(recipe.replace("overwrite=True", "workers=2"))
    (tmp_path / "argparse.py").write_text("raise SystemError")
    subprocess.run([sys.executable, "scripts/a2c.py"], cwd=tmp_path, check=True, timeout=PATIENCE)
    tensors, about = checkpoint(tmp_path / "runs/a2c")
    assert (about["steps"], about["config"]["trainer"]) == (4096, "a2c")
    assert tensors["optimiser/logits.bias/step"] == 2


def test_an_algorithm_that_ends_early_leaves_a_run_that_can_go_on(tmp_path):
    algorithm = runs.Algorithm("brief", Config, lambda run: run.record(run.next_rollout()))
    assert checkpoint(algorithm.train(KEYS, tmp_path))[1]["steps"] == 512
    assert checkpoint(algorithm.train(out=tmp_path, resume=True))[1]["steps"] == 1024
