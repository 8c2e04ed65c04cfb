"""All that a run needs in order to go on, in one file, so that it is never half written."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import torch

from ..network.player import Tensors
from ..network.tensor_files import read_tensors, write_tensors
from .config import Config
from .evaluation import Judge
from .trainer import Learner

MAX_BYTES = 2**31


class State(NamedTuple):
    """Tensors are named `group/name`."""

    tensors: Tensors
    about: dict[str, Any]


def state_of(learner: Learner, judge: Judge) -> State:
    groups, league = learner.league.state()
    groups["network"] = learner.model.tensors()
    if judge.best is not None:
        groups["best"] = judge.best.tensors()
    for name, state in learner.optimiser_states().items():
        groups[_group_of(name)] = {key: value.cpu().numpy() for key, value in state.items()}
    tensors = {f"{name}/{key}": group[key] for name, group in groups.items() for key in group}
    about = {
        "config": learner.config.as_data(),
        "steps": learner.steps,
        "snapshots": len(learner.league.snapshots.members),
        "league": league,
        "scores": judge.scores,
        "best_steps": judge.best_steps,
        "trend": learner.potential and learner.potential.trend.tolist(),
        "charges": learner.payments.charges.tolist(),
    }
    return State(tensors, about)


def restore(state: State, learner: Learner, judge: Judge) -> None:
    """Put a fresh learner and judge in this state."""
    about, model = state.about, learner.model
    groups: dict[str, Any] = defaultdict(dict)
    for key, value in state.tensors.items():
        group, _, name = key.partition("/")
        groups[group][name] = value
    learner.steps = about["steps"]
    model.load(groups["network"])
    if learner.potential is not None:
        learner.potential.trend[:] = about["trend"]
    learner.payments.charges[:] = about.get("charges", 0)
    learner.league.restore(groups, about["league"], model)
    for name, held in learner.optimiser_states().items():
        for key, value in groups[_group_of(name)].items():
            tensor = torch.tensor(value, device=model.device)
            held.setdefault(key, tensor).copy_(tensor)
    judge.restore(about["scores"], about.get("best_steps"))
    if groups["best"]:
        judge.best = model.copy()
        judge.best.load(groups["best"])


def _group_of(parameter: str) -> str:
    """A user's bare parameter could have the name of another group."""
    return parameter if "." in parameter else f".{parameter}"


def write_checkpoint(path: Path, state: State) -> None:
    write_tensors(path, "checkpoint", *state)


def read_checkpoint(path: Path, config: Config) -> State:
    state = State(*read_tensors(path, "checkpoint", MAX_BYTES))
    now = json.loads(json.dumps(config.as_data()))
    if edited := [key for key, value in state.about["config"].items() if now.get(key) != value]:
        raise ValueError(f"the config beside {path} has been edited: restore {', '.join(edited)}")
    return state
