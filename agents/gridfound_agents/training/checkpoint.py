"""All that a run needs in order to go on, in one file, so that it is never half written."""

import dataclasses
import json
from pathlib import Path
from typing import Any

import torch

from ..network.player import Tensors
from ..tensor_files import read_tensors, write_tensors
from .evaluation import Score
from .ppo import LeaguePPO

MAX_BYTES = 2**31


def save_checkpoint(path: Path, model: LeaguePPO, scores: list[Score]) -> None:
    pool, league = model.league.state()
    groups: dict[str, Tensors] = {"network": model.network.tensors()}
    groups |= {f"snapshot{place}": tensors for place, tensors in enumerate(pool)}
    for name, _, state in _optimizer_states(model):
        groups[name] = {key: value.cpu().numpy() for key, value in state.items()}
    tensors = {f"{name}/{key}": group[key] for name, group in groups.items() for key in group}
    about = {
        "config": dataclasses.asdict(model.config),
        "steps": model.num_timesteps,
        "snapshots": len(pool),
        "league": league,
        "scores": scores,
        "trend": model.potential and model.potential.trend.tolist(),
    }
    write_tensors(path, "checkpoint", tensors, about)


def load_checkpoint(path: Path, model: LeaguePPO) -> list[Score]:
    """Put a fresh model in the saved state, and return the scores so far."""
    tensors, about = read_tensors(path, "checkpoint", MAX_BYTES)
    config = json.loads(json.dumps(dataclasses.asdict(model.config)))
    if edited := [key for key, value in about["config"].items() if config.get(key) != value]:
        raise ValueError(f"the config beside {path} has been edited: restore {', '.join(edited)}")

    def group(name: str) -> Tensors:
        return {key.split("/")[1]: tensors[key] for key in tensors if key.startswith(f"{name}/")}

    model.num_timesteps = about["steps"]
    model.network.load(group("network"))
    if model.potential is not None:
        model.potential.trend[:] = about["trend"]
    pool = [group(f"snapshot{place}") for place in range(about["snapshots"])]
    model.league.restore(pool, about["league"])
    for name, device, state in _optimizer_states(model):
        state |= {key: torch.tensor(value, device=device) for key, value in group(name).items()}
    return [Score(*row) for row in about["scores"]]


def _optimizer_states(model: LeaguePPO) -> list[tuple[str, torch.device, dict[str, Any]]]:
    names = {weights: name for name, weights in model.network.named_parameters()}
    return [
        (names[weights], weights.device, optimizer.state[weights])
        for optimizer in model.optimizers
        for group in optimizer.param_groups
        for weights in group["params"]
    ]
