"""An algorithm of a user's, with a central critic."""

import re
import signal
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
    assert re.search("unknown trainer 'critic'.*resume=True", capsys.readouterr().err)
    with pytest.raises(ValueError, match=r"already holds a run.*resume=True"):
        algorithm.train(KEYS, tmp_path)
    algorithm.train(out=tmp_path, resume=True)
    tensors = checkpoint(tmp_path)[0]
    assert (tensors["updates/values"].item(), tensors["adam/0/step"].item()) == (2, 4)
    # Each of Adam's steps moves a weight by about its rate.
    assert first.shape[0] == 3 and 0 < abs(tensors["critic/0.weight"] - first).max() < 0.003


def test_the_recipe_runs_in_two_workers_from_a_script_with_no_guard(tmp_path):
    (recipe,) = blocks(ROOT / "docs/tutorial.md", "python")
    recipe = recipe.replace("steps=1e6, overwrite=True", "steps=4096, workers=2")
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/a2c.py").write_text(recipe)
    (tmp_path / "argparse.py").write_text("raise SystemError")
    subprocess.run([sys.executable, "scripts/a2c.py"], cwd=tmp_path, check=True, timeout=PATIENCE)
    tensors, about = checkpoint(tmp_path / "runs/a2c")
    assert (about["steps"], about["config"]["trainer"]) == (4096, "a2c")
    assert {value.item() for name, value in tensors.items() if name.endswith("/step")} == {2}


def test_an_algorithm_that_ends_early_leaves_a_run_that_can_go_on(tmp_path):
    algorithm = runs.Algorithm("brief", Config, lambda run: run.record(run.next_rollout()))
    assert checkpoint(algorithm.train(KEYS, tmp_path))[1]["steps"] == 512
    assert checkpoint(algorithm.train(out=tmp_path, resume=True))[1]["steps"] == 1024


def test_sigterm_saves_a_scripts_run_with_its_exact_counts_and_tensors(tmp_path):
    found, logged = [], {}

    def count(run):
        counts, weight = np.zeros(1, int), torch.zeros((), requires_grad=True)
        run.keep(counts=counts, weight=weight)
        found.append((counts.item(), weight.item()))
        while steps := run.next_rollout():
            counts += 2**40 + 1
            weight.detach().add_(0.5)
            if run.log and not run.steps:
                signal.raise_signal(signal.SIGTERM)
            run.record(steps, {"weight": 2 * weight})

    algorithm = runs.Algorithm("count", Config, count)
    with pytest.raises(KeyboardInterrupt):
        algorithm.train(KEYS, tmp_path)
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    algorithm.train(out=tmp_path, resume=True, log=logged.__setitem__)
    assert found[-1] == (2**40 + 1, 0.5) and repr(logged[1024]["weight"]) == "2.0"


@pytest.mark.parametrize(
    ("preset", "keys", "loop", "cause"),
    [
        ("orders", {}, None, "the preset orders has keys that the trainer mine lacks: .*batch"),
        (KEYS, {"resum": True}, None, "Did you mean 'resume'"),
        (KEYS, {"order": True}, None, "Did you mean 'orders'"),
        (KEYS, {"critic_width": "wide"}, None, "critic_width must be a whole number, not 'wide'"),
        (KEYS, {}, lambda run: run.keep(count=0), "count cannot be kept, since its type is int"),
        (KEYS, {}, lambda run: run.record(1, {"loss": torch.ones(2)}), "loss must be one number"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, preset, keys, loop, cause):
    with pytest.raises(ValueError, match=cause):
        runs.Algorithm("mine", Config, loop).train(preset, tmp_path / "run", **keys)
    assert not (tmp_path / "run").exists()
