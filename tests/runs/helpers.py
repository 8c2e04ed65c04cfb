"""Tiny runs and weights for the training tests."""

import csv
import signal
from pathlib import Path

import numpy as np

import gridfound_env
from gridfound_agents.algorithms import ppo
from gridfound_agents.cli import main
from gridfound_agents.config import CONFIGS
from gridfound_agents.network.made_for import MadeFor
from gridfound_agents.network.parcels_numpy import shapes
from gridfound_agents.network.player import TrainedPolicy
from gridfound_agents.network.tensor_files import read_tensors
from gridfound_agents.runs import Run
from gridfound_agents.runs.checkpoint import MAX_BYTES
from gridfound_env.game.rulesets import ruleset_of
from gridfound_env.plumbing.documents import read_toml

FIXTURES = Path(__file__).parents[1] / "fixtures"
NETWORKS = Path(__file__).with_name("own.py")
SHORT = {"width": 8, "games": 16, "rollout": 512, "batch": 256, "game": {"rules": {"quarters": 1}}}
SMALL = SHORT | {"steps": 1024, "opponents": "mixed", "evaluation_games": 4}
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


def preset(name):
    return read_toml(CONFIGS / f"{name}.toml", "preset", dict)


def run_of(**keys):
    """A run that writes nothing."""
    return Run(ppo.Config.of(keys))


def figures_of(run, **seams):
    """Train it, and return each update's figures."""
    record, logged = run.record, []
    run.record = lambda steps, figures: (logged.append(figures), record(steps, figures))
    ppo.learn(run, **seams)
    return logged


def interrupt_at(monkeypatch, steps):
    """Press Ctrl-C during the update that reaches `steps`."""
    record = Run.record

    def interrupted(run, made, figures):
        if run.log and run.steps + made == steps:
            signal.raise_signal(signal.SIGINT)
        record(run, made, figures)

    monkeypatch.setattr(Run, "record", interrupted)


def raises(error):
    def fail(*_, **__):
        raise error

    return fail


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def checkpoint(run):
    return read_tensors(run / "checkpoint.safetensors", "checkpoint", MAX_BYTES)


def scores(run):
    with (run / "scores.csv").open() as file:
        return list(csv.DictReader(file))


def random_policy(greedy=True, width=8, charter="quick", seed=0):
    rng, made_for = np.random.default_rng(seed), MadeFor(charter)
    tensors = {n: rng.normal(0, 0.3, s).astype("f4") for n, s in shapes(made_for, width).items()}
    return TrainedPolicy(made_for, tensors, width, greedy)


def decisions(charter="quick", steps=150):
    """Observations and masks from every phase of two scripted games."""
    batch = gridfound_env.batch_env(2, charter=charter)
    step, seen = batch.reset(0), []
    for _ in range(steps):
        seen.append((step.observations[step.acting], step.masks[step.acting]))
        step = batch.step(batch.suggest(ruleset_of(charter).profiles[0]))
    return tuple(np.concatenate(part) for part in zip(*seen, strict=True))
