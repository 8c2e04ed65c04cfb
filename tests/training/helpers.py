"""Tiny runs and weights for the training tests."""

import csv
import signal
from pathlib import Path

import numpy as np
import torch

import gridfound_env
from gridfound_agents.cli import main
from gridfound_agents.network.features import Features
from gridfound_agents.network.player import TrainedPolicy, tensor_shapes
from gridfound_agents.network.tensor_files import read_tensors
from gridfound_agents.training.checkpoint import MAX_BYTES
from gridfound_agents.training.config import make_config
from gridfound_agents.training.run import Run
from gridfound_agents.training.team import ALONE
from gridfound_agents.training.trainer import Trainer
from gridfound_env.game.rulesets import ruleset_of

FIXTURES = Path(__file__).parents[1] / "fixtures"
NETWORKS = Path(__file__).with_name("own.py")
SHORT = {"width": 8, "games": 16, "rollout": 512, "batch": 256, "game": {"rules": {"quarters": 1}}}
TINY = """
steps = 4096
imitation_steps = 1024
width = 8
opponents = ["mixed"]
self_play = 0.25
snapshots = 0.5
snapshot_every = 1024
pool = 2
games = 16
rollout = 512
batch = 256
evaluate_every = 1e6
evaluation_games = 4
checkpoint_every = 512

[game]
rules = { quarters = 1 }
"""


def train(folder, *arguments, config=TINY):
    """Run `gridfound train` into `folder / "run"`, and return its exit status."""
    (folder / "tiny.toml").write_text(config)
    places = ["--config", str(folder / "tiny.toml"), "--out", str(folder / "run")]
    return main(["train", *places, "--device", "cpu", *map(str, arguments)])


def learner_of(**keys):
    return Run(make_config(keys), ALONE, torch.device("cpu")).learner


def interrupt_at(monkeypatch, steps):
    """Press Ctrl-C during the update that reaches `steps`."""
    advance = Trainer.advance

    def interrupted(learner):
        advance(learner)
        if learner.steps == steps:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Trainer, "advance", interrupted)


def checkpoint(run):
    return read_tensors(run / "checkpoint.safetensors", "checkpoint", MAX_BYTES)


def scores(run):
    with (run / "scores.csv").open() as file:
        return list(csv.DictReader(file))


def random_policy(greedy=True, width=8, charter="quick", seed=0):
    rng, shapes = np.random.default_rng(seed), tensor_shapes(Features(ruleset_of(charter)), width)
    tensors = {name: rng.normal(0, 0.3, shape).astype("f4") for name, shape in shapes.items()}
    return TrainedPolicy(tensors, charter, greedy)


def decisions(charter="quick", steps=150):
    """Observations and masks from every phase of two scripted games."""
    batch = gridfound_env.batch_env(2, charter=charter)
    step, seen = batch.reset(0), []
    for _ in range(steps):
        seen.append((step.observations[step.acting], step.masks[step.acting]))
        step = batch.step(batch.suggest(ruleset_of(charter).profiles[0]))
    return tuple(np.concatenate(part) for part in zip(*seen, strict=True))
