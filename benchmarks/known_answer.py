"""PPO on the known deal, as it is and with each of some planted bugs. It draws the docs' curve."""

import argparse
import contextlib
import time
from collections import defaultdict
from pathlib import Path
from unittest import mock

import numpy as np
import torch
from matplotlib.figure import Figure

from gridfound_agents import known_answer
from gridfound_agents.algorithms import ppo
from gridfound_agents.config import CONFIGS
from gridfound_agents.learn.rollout import ENDED
from gridfound_agents.network.playing import NetworkPolicy
from gridfound_agents.reports.plots import COLOURS, GRID, write_picture
from gridfound_agents.runs import Run
from gridfound_env.plumbing.documents import read_toml

CURVE = Path(__file__).parents[1] / "docs" / "images" / "known-answer.png"
set_targets, objective = ppo.set_targets, ppo.objective


def in_targets(before=None, after=None):
    """A bug that spoils the rollout before its advantages are worked out, or after."""

    def spoiled(rollout, run, critic_lambda):
        before and before(rollout)
        found = set_targets(rollout, run, critic_lambda)
        after and after(rollout)
        return found

    return {"set_targets": spoiled}


def in_loss(batch=lambda batch: {}, **schedule):
    """A bug that changes a minibatch's columns, or the schedule."""

    def spoiled(given, logits, values, config, now):
        return objective(given | batch(given), logits, values, config, now._replace(**schedule))

    return {"objective": spoiled}


def end_every_step(rollout):
    rollout["next"][rollout.complete] = ENDED


def never_end(rollout):
    latest = {}
    for row in reversed(range(len(rollout["next"]))):
        stream = rollout["stream"][row]
        if rollout["next"][row] == ENDED:
            rollout["next"][row] = latest.get(stream, ENDED)
        latest[stream] = row


def pay_late(rollout):
    rewards, linked = rollout["reward"].copy(), rollout["next"] >= 0
    rollout["reward"] = np.zeros_like(rewards)
    rollout["reward"][rollout["next"][linked]] = rewards[linked]


def forget_values(rollout):
    rollout["target"] = rollout["advantage"]


NO_BUG = "None"
BUGS = {
    NO_BUG: {},
    "Advantages have the wrong sign": in_loss(lambda b: {"advantage": -b["advantage"]}),
    "Advantages are shuffled apart from their rows": in_loss(
        lambda b: {"advantage": b["advantage"].roll(1)}
    ),
    "No reward reaches an earlier step": in_targets(end_every_step),
    "Rewards are paid one step late": in_targets(pay_late),
    "Values are bootstrapped across a game's end": in_targets(never_end),
    "The critic is fitted to the advantages": in_targets(after=forget_values),
    "The update ignores the mask": in_loss(lambda b: {"mask": torch.ones_like(b["mask"])}),
    "The entropy bonus has the wrong sign": in_loss(entropy=-0.02),
    "The ratio is clipped only at 0 and 2": {"clip": 1.0},
}


def train(seed, bug):
    """The mean return in each rollout, the greedy return, and the first value."""
    keys = {key: value for key, value in bug.items() if key == "clip"}
    preset = read_toml(CONFIGS / "known-answer.toml", "preset", dict)
    patches, returns = {key: bug[key] for key in bug.keys() - keys.keys()}, []
    targets = patches.get("set_targets", set_targets)
    # Each seat's first game was begun before training.
    so_far = defaultdict(lambda: np.nan)

    def noting(rollout, *rest):
        finished = []
        for row in rollout.complete:
            stream = rollout["stream"][row]
            so_far[stream] += rollout["reward"][row]
            if rollout["next"][row] == ENDED:
                finished.append(so_far[stream])
                so_far[stream] = 0
        returns.append(np.nanmean(finished))
        return targets(rollout, *rest)

    config = ppo.Config.of(preset, keys, {"seed": seed, "evaluate_every": preset["steps"]})
    with (
        contextlib.closing(Run(config)) as run,
        mock.patch.multiple(ppo, **patches | {"set_targets": noting}),
    ):
        ppo.learn(run)
    steps = config.rollout * np.arange(1, len(returns) + 1)
    return (steps, returns), *played(NetworkPolicy(run.model, greedy=True))


def played(policy):
    """A policy's return, and the value that it gives the first position."""
    env = known_answer.make_env()
    (seen, _), total, values, is_over = env.reset(), 0.0, [], False
    while not is_over:
        odds, (value,) = policy.explain(seen["observation"][None], seen["action_mask"][None])
        seen, reward, is_over, *_ = env.step(odds.argmax())
        total, values = total + reward, [*values, value]
    return total, values[0]


def verdicts(total, value):
    """Whether the return is the best, and whether the critic knows it."""
    best = known_answer.BEST_RETURN
    return abs(total - best) < 1e-4, abs(value - best) < known_answer.VALUE_TOLERANCE


def draw(curves):
    figure = Figure((8, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(known_answer.BEST_RETURN, color="#333333", linestyle="--", label="The best return")
    for colour, (name, runs) in zip(COLOURS, curves.items(), strict=False):
        for number, run in enumerate(runs):
            label = "Correct PPO" if name == NO_BUG else name
            axes.plot(*run, color=colour, linewidth=1, label=None if number else label)
    axes.set(xlabel="Steps", title="Mean return in training. A line for each seed.", xlim=0)
    axes.grid(color=GRID)
    figure.legend(loc="outside right upper")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--figure", default=CURVE)
    parser.add_argument("--search", action="store_true", help="also try every way to play")
    arguments, curves = parser.parse_args(), {}
    torch.set_num_threads(1)
    if arguments.search:
        start = time.process_time()
        print(known_answer.solve(), f"in {time.process_time() - start:.0f} CPU-seconds")
    print("| Planted bug | Returns | First values | Runs that pass | CPU-seconds a run |")
    for name, bug in BUGS.items():
        start = time.process_time()
        curves[name], totals, values = zip(*(train(s, bug) for s in arguments.seeds), strict=True)
        passed = sum(all(each) for each in map(verdicts, totals, values))
        shown = (", ".join(f"{each:.2f}" for each in row) for row in (totals, values))
        seconds = (time.process_time() - start) / len(totals)
        print(f"| {name} | {' | '.join(shown)} | {passed} | {seconds:.1f} |", flush=True)
    write_picture(arguments.figure, draw, dict(list(curves.items())[:4]))


if __name__ == "__main__":
    main()
