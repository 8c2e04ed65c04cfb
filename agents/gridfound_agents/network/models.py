"""A network as the trainer sees it, and a user's torch module as one."""

import inspect
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.core.board import CELLS
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.imports import blaming, from_anywhere, import_object

from .features import Inputs, MadeFor
from .player import Tensors

MAX_MEMORY = 2**16
# A matrix with a side shorter than this is too thin to count as a hidden layer.
LEAST_HIDDEN = 32


class Outputs(NamedTuple):
    logits: Tensor  # [decision, action], before the mask
    values: Tensor
    memory: Tensor  # [decision, value], with no values if the network has no memory


class Model:
    """`encode` does the part of the work that is not learned, so that it is done only once."""

    made_for: MadeFor
    module: nn.Module
    # Values for each decision and each parcel in what `encode` gives, and values remembered.
    summary_size: int
    parcel_size = 0
    memory_size = 0
    device = torch.device("cpu")

    def encode(self, observations: Floats, masks: Mask, room: Inputs | None = None) -> Inputs:
        """NumPy arrays, written at the start of `room`'s."""
        raise NotImplementedError

    def __call__(self, inputs: Inputs, masks: Mask, memory: Tensor, critic: bool = True) -> Outputs:
        """Without `critic`, the values may be left empty."""
        raise NotImplementedError

    def hidden_matrices(self) -> list[str]:
        """The names of the parameters that Muon suits."""
        raise NotImplementedError

    def twin(self) -> "Model":
        """Another of the same kind and shape, with new weights."""
        raise NotImplementedError

    def calibrate(self, observations: Floats, masks: Mask) -> None:
        """Before it first learns, a network is shown a sample of decisions."""

    def rescale(self, observations: Floats, masks: Mask) -> None:
        """Make room for the values in this sample, if the network clips its inputs."""

    def to(self, device: torch.device) -> "Model":
        self.device = device
        self.module.to(device)
        return self

    def copy(self) -> "Model":
        with torch.random.fork_rng([]):
            twin = self.twin().to(self.device)
        twin.module.load_state_dict(self.module.state_dict())
        return twin

    def blank_memory(self, rows: int) -> Tensor:
        return torch.zeros(rows, self.memory_size, device=self.device)

    def tensors(self) -> Tensors:
        state = self.module.state_dict()
        return {name: value.float().cpu().numpy().copy() for name, value in state.items()}

    def load(self, tensors: Tensors) -> None:
        own = {name: tuple(value.shape) for name, value in self.module.state_dict().items()}
        given = {name: value.shape for name, value in tensors.items()}
        for name in own | given:
            if own.get(name) != given.get(name):
                raise ValueError(
                    f"the stored weights do not fit the network: its {name} is "
                    f"{own.get(name, 'missing')}, and theirs is {given.get(name, 'missing')}"
                )
        self.module.load_state_dict({name: torch.tensor(each) for name, each in tensors.items()})


class UserModel(Model):
    """`Class(observation_size, action_count)`, whose every answer is checked.

    `address` is where to find `name`, if not from the working folder.
    """

    def __init__(self, made_for: MadeFor, name: str, address: str | None = None) -> None:
        self.made_for, self.name, self.address = made_for, name, from_anywhere(address or name)
        self.summary_size = made_for.ruleset.observation.size
        self._actions = len(made_for.ruleset.action_names)
        make = import_object(self.address)
        with blaming(f"cannot make the network {name} from (observation_size, action_count)"):
            self.module = make(self.summary_size, self._actions)
        if not isinstance(self.module, nn.Module):
            raise ValueError(f"the network {name} must be a torch.nn.Module")
        if not any(each.requires_grad for each in self.module.parameters()):
            raise ValueError(f"the network {name} has no parameters to train")
        size = getattr(self.module, "memory_size", None) or 0
        self.memory_size = whole(size, f"the memory_size of {name}", 0, MAX_MEMORY)
        if not self.memory_size and _needs_memory(self.module):
            raise ValueError(f"the network {name} takes a memory, so give it a memory_size")
        self.module.eval()

    def encode(self, observations: Floats, masks: Mask, room: Inputs | None = None) -> Inputs:
        shape = len(observations), self.summary_size
        if np.shape(observations) != shape:
            raise ValueError(
                f"observations must be shaped (rows, {shape[1]}), not {np.shape(observations)}"
            )
        kept = np.empty(shape, np.float32) if room is None else room.summaries[: shape[0]]
        kept[:] = observations
        return Inputs(kept, np.empty(0, np.int64), np.empty((0, CELLS, 0), np.float32))

    def __call__(self, inputs: Inputs, masks: Mask, memory: Tensor, critic: bool = True) -> Outputs:
        # Copies, since the module may change them in place.
        given = [torch.tensor(each, device=self.device) for each in (inputs.summaries, masks != 0)]
        rows = len(masks)
        shapes = {"logits": (rows, self._actions), "values": (rows,)}
        if self.memory_size:
            shapes["memory"] = rows, self.memory_size
        with blaming(f"the network {self.name} failed"):
            answer = (
                self.module(*given, memory.clone()) if self.memory_size else self.module(*given)
            )
        if not isinstance(answer, tuple | list) or len(answer) != len(shapes):
            raise ValueError(f"the network {self.name} must return ({', '.join(shapes)})")
        logits, values, *new = map(self._checked, shapes, shapes.values(), answer)
        return Outputs(logits, values, new[0] if new else memory)

    def _checked(self, what: str, shape: tuple[int, ...], given: Any) -> Tensor:
        found = tuple(given.shape) if isinstance(given, Tensor) else type(given).__name__
        if found != shape:
            raise ValueError(
                f"the network {self.name} must return {what} in a tensor of shape {shape} for "
                f"{shape[0]} rows, not {found}"
            )
        # A module may mask its own logits with minus infinity.
        extreme = given.detach().amax(1) if what == "logits" else given.detach()
        if not extreme.isfinite().all():
            raise ValueError(f"the network {self.name} returned NaN or infinity in its {what}")
        return given.float()

    def hidden_matrices(self) -> list[str]:
        return [
            f"{prefix}.{name}".lstrip(".")
            for prefix, layer in self.module.named_modules()
            if not isinstance(layer, nn.Embedding)
            for name, each in layer.named_parameters(recurse=False)
            if each.ndim == 2 and min(each.shape) >= LEAST_HIDDEN and len(each) != self._actions
        ]

    def twin(self) -> Model:
        return UserModel(self.made_for, self.name, self.address)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.made_for, self.name, self.address, self.tensors())


def _needs_memory(module: nn.Module) -> bool:
    memory = inspect.signature(module.forward).parameters.get("memory")
    return memory is not None and memory.default is memory.empty


def _rebuilt(made_for: MadeFor, name: str, address: str, tensors: Tensors) -> UserModel:
    model = UserModel(made_for, name, address)
    model.load(tensors)
    return model
