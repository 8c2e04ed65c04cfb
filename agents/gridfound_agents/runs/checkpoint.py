"""All that a run needs in order to go on, in one file, so that it is never half written."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import torch

from gridfound_env.plumbing.documents import from_stored

from ..network.models import load_into, tensors_of
from ..network.tensor_files import Tensors, read_tensors, under, write_tensors
from .config import Config
from .older import upgraded
from .scores import Validation

# The largest weights, with their optimiser and two full pools, take half of this.
MAX_BYTES = 2**33
# What a checkpoint can hold, besides anything with `tensors` and `load`.
KEPT = np.ndarray | torch.Tensor | torch.nn.Module | torch.optim.Optimizer


class RunState(msgspec.Struct):
    """How far a run has come."""

    steps: int = 0
    scores: list[Validation] = []
    best_steps: int | None = None
    met: list[str] = []  # every player that the weights have met, in this run or an earlier one


class Checkpoint(NamedTuple):
    tensors: Tensors  # named `part/name`
    progress: RunState


def write_checkpoint(path: Path, checkpoint: Checkpoint, config: Config) -> None:
    about = {"config": config.as_data(), **msgspec.to_builtins(checkpoint.progress)}
    write_tensors(path, "checkpoint", checkpoint.tensors, about)


def read_checkpoint(path: Path, config: Config) -> Checkpoint:
    tensors, about = read_tensors(path, "checkpoint", MAX_BYTES)
    now = json.loads(json.dumps(config.as_data()))
    if edited := [key for key, value in about["config"].items() if now.get(key) != value]:
        raise ValueError(f"the config beside {path} has been edited: restore {', '.join(edited)}")
    if about["version"] == 1:
        tensors, about = upgraded(tensors, about, config)
    return Checkpoint(tensors, from_stored(about, RunState))


def saved(part: Any) -> Tensors:
    if isinstance(part, np.ndarray | torch.Tensor):
        values = part if isinstance(part, np.ndarray) else part.numpy(force=True)
        if values.dtype.kind in "iu":
            # A file holds only float32, which would round a count above 16 million.
            return {"bits": values.astype(np.int64).ravel().view(np.float32)}
        return {"values": values}
    if isinstance(part, torch.optim.Optimizer):
        held = ((name, each) for name, state in _states(part) for each in state.items())
        return {f"{n}/{key}": torch.as_tensor(value).numpy(force=True) for n, (key, value) in held}
    return tensors_of(part) if isinstance(part, torch.nn.Module) else part.tensors()


def restore(part: Any, tensors: Tensors) -> None:
    if isinstance(part, np.ndarray | torch.Tensor):
        stored = tensors["bits"].view(np.int64) if "bits" in tensors else tensors["values"]
        if isinstance(part, np.ndarray):
            part[...] = stored.reshape(part.shape)
        else:
            part.detach().copy_(torch.tensor(stored).reshape(part.shape))
    elif isinstance(part, torch.optim.Optimizer):
        for name, state in _states(part):
            state |= {key: torch.tensor(value) for key, value in under(name, tensors).items()}
        # This moves each to its parameter's device.
        part.load_state_dict(part.state_dict())
    else:
        load_into(part, tensors) if isinstance(part, torch.nn.Module) else part.load(tensors)


def _states(optimiser: torch.optim.Optimizer) -> list[tuple[str, dict[str, Any]]]:
    weights = [each for group in optimiser.param_groups for each in group["params"]]
    names = [name for group in optimiser.param_groups for name in group.get("param_names", ())]
    return [(names[n] if names else str(n), optimiser.state[w]) for n, w in enumerate(weights)]
