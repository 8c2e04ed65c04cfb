"""A torch module as training sees it: a default network, or a user's."""

import inspect
import pkgutil
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.imports import blaming, from_anywhere, import_object
from gridfound_env.plumbing.notices import notice

from .devices import fastest_dtype
from .made_for import MadeFor
from .player import default_network
from .tensor_files import Tensors

MAX_MEMORY = 2**16
# A matrix with a side shorter than this is too thin to count as a hidden layer.
LEAST_HIDDEN = 32
# A user's network is shown no more at once than it might be in a minibatch.
SAMPLED_ROWS = 1024


class ModelOutputs(NamedTuple):
    logits: Tensor  # [decision, action], before the mask
    values: Tensor
    memory: Tensor  # [decision, value], with no values if the network has no memory


class Model:
    """The default network for a game, with new weights. `module` is the plain torch module.

    The module stays in eval mode, so that it answers alike when it acts and when it learns.
    """

    memory_size = 0
    device = torch.device("cpu")

    def __init__(self, made_for: MadeFor, width: int = 128) -> None:
        self.made_for, self.width = made_for, width
        make = pkgutil.resolve_name(default_network(made_for).TORCH_MODULE)
        self.module: Any = make(made_for, width).eval()

    def __call__(
        self, observations: Tensor, masks: Tensor, memory: Tensor | None = None, critic: bool = True
    ) -> ModelOutputs:
        """Without `critic`, the values may be left empty."""
        nothing = observations[:, :0]
        if critic or not hasattr(self.module, "action_logits"):
            return ModelOutputs._make((*self.module(observations, masks), nothing))
        return ModelOutputs(self.module.action_logits(observations, masks), nothing, nothing)

    def inputs(self, observations: ArrayLike, masks: ArrayLike) -> tuple[Tensor, Tensor]:
        """Observations in float32 and boolean masks, on the model's device."""
        seen = torch.from_numpy(np.require(observations, np.float32, ["C", "W"]))
        if seen.shape[1:] != (size := self.made_for.interface.observation.size,):
            raise ValueError(f"observations must be shaped (rows, {size}), not {(*seen.shape,)}")
        legal = torch.from_numpy(np.require(masks, bool, ["C", "W"]))
        return seen.to(self.device), legal.to(self.device)

    def hidden_matrices(self) -> list[str]:
        """The names of the parameters that Muon suits."""
        return [f"{layer}.weight" for layer in self.module.hidden_layers]

    def calibrate(self, observations: Tensor, masks: Tensor) -> None:
        """Show a new network a sample of decisions, before it first learns."""
        self.module.calibrate(observations, masks)

    def to(self, device: torch.device) -> "Model":
        self.device, self.module.dtype = device, fastest_dtype(device)
        self.module.to(device)
        return self

    def copy(self) -> "Model":
        """Another model, made from the weights as they would be stored."""
        with torch.random.fork_rng([]):
            twin = self._twin().to(self.device)
        twin.load(self.tensors())
        return twin

    def _twin(self) -> "Model":
        return Model(self.made_for, self.width)

    def blank_memory(self, rows: int) -> Tensor:
        return torch.zeros(rows, self.memory_size, device=self.device)

    def tensors(self) -> Tensors:
        return tensors_of(self.module)

    def load(self, tensors: Tensors) -> None:
        load_into(self.module, tensors)


class UserModel(Model):
    """A user's `Class(observation_size, action_count)`, whose answers are checked.

    `address` is where to find `name`, if not from the working folder.
    """

    def __init__(self, made_for: MadeFor, name: str, address: str | None = None) -> None:
        self.made_for, self.name, self.address = made_for, name, from_anywhere(address or name)
        size = made_for.interface.observation.size
        self._actions = len(made_for.interface.action_names)
        make = import_object(self.address)
        with blaming(f"cannot make the network {name} from (observation_size, action_count)"):
            self.module = make(size, self._actions)
        if not isinstance(self.module, nn.Module):
            raise ValueError(f"the network {name} must be a torch.nn.Module")
        if {each.dtype for each in self.module.parameters() if each.requires_grad} != {torch.float}:
            raise ValueError(f"the network {name} must have parameters to train, all in float32")
        remembered = getattr(self.module, "memory_size", None) or 0
        self.memory_size = whole(remembered, f"the memory_size of {name}", 0, MAX_MEMORY)
        memory = inspect.signature(self.module.forward).parameters.get("memory")
        if not self.memory_size and memory and memory.default is memory.empty:
            raise ValueError(f"the network {name} takes a memory, so give it a memory_size")
        self._freeze_behaviour()
        if any(map(nn.parameter.is_lazy, self.module.parameters())):
            self(torch.zeros(2, size), torch.ones(2, self._actions, dtype=torch.bool))

    def _freeze_behaviour(self) -> None:
        for layer in self.module.eval().modules():
            # cuDNN gives a recurrent layer no gradient in eval mode.
            if isinstance(layer, nn.RNNBase):
                layer.train().dropout = 0

    def __call__(
        self, observations: Tensor, masks: Tensor, memory: Tensor | None = None, critic: bool = True
    ) -> ModelOutputs:
        rows, given = len(masks), [observations, masks]
        memory = self.blank_memory(rows) if memory is None else memory
        shapes = {"logits": (rows, self._actions), "values": (rows,)}
        if self.memory_size:
            shapes["memory"], given = (rows, self.memory_size), [*given, memory]
        with blaming(f"the network {self.name} failed"):
            # Copies, since the module may change them in place.
            answer = self.module(*(each.clone() for each in given))
        if not isinstance(answer, tuple | list) or len(answer) != len(shapes):
            raise ValueError(f"the network {self.name} must return ({', '.join(shapes)})")
        logits, values, *new = map(self._checked, shapes, shapes.values(), answer)
        return ModelOutputs(logits, values, new[0] if new else memory)

    def _checked(self, what: str, shape: tuple[int, ...], given: Any) -> Tensor:
        found = tuple(given.shape) if isinstance(given, Tensor) else type(given).__name__
        if found != shape:
            raise ValueError(
                f"the network {self.name} must return {what} in a tensor of shape {shape} for "
                f"{shape[0]} rows, not {found}"
            )
        # A module may mask its own logits with minus infinity. The optimiser checks an update.
        extreme = given.detach().amax(1) if what == "logits" else given.detach()
        if not (torch.is_grad_enabled() or extreme.isfinite().all()):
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

    @torch.no_grad()
    def calibrate(self, observations: Tensor, masks: Tensor) -> None:
        """Take batch statistics from the sample, and check that stored weights would play alike."""

        def answers_alike(model: Model) -> bool:
            pairs = zip(model(observations, masks), usual, strict=True)
            return all(torch.allclose(*pair, atol=1e-4, rtol=1e-3) for pair in pairs)

        every = -(-len(masks) // SAMPLED_ROWS)
        observations, masks = observations[::every], masks[::every]
        usual = self(observations, masks)
        with torch.enable_grad(), blaming(f"the network {self.name} has no gradient"):
            logits, values, _ = self(observations[:2], masks[:2])
            trained = [each for each in self.module.parameters() if each.requires_grad]
            torch.autograd.grad(logits.sum() + values.sum(), trained, allow_unused=True)
        if not answers_alike(self):
            notice(
                f"the network {self.name} answers at random even in eval mode, so part of each "
                "update will be clipped for nothing. Draw noise only if self.training"
            )
            return
        if not answers_alike(self.copy()):
            raise ValueError(
                f"the network {self.name} answers differently once its weights are stored and "
                "loaded. Keep all that it draws at random in parameters or persistent buffers, "
                "and only numbers that float32 can hold"
            )
        for layer in self.module.train().modules():
            if hasattr(layer, "running_mean"):
                layer.momentum = 1.0
        if not answers_alike(self):
            notice(
                f"the network {self.name} has a part that is random or depends on its batch. It "
                "acts and learns in eval mode: dropout is off, and batch statistics are fixed"
            )
        self._freeze_behaviour()

    def to(self, device: torch.device) -> Model:
        self.device = device
        self.module.to(device)
        return self

    def _twin(self) -> Model:
        return UserModel(self.made_for, self.name, self.address)

    def __reduce__(self) -> tuple[Any, ...]:
        return UserModel, (self.made_for, self.name, self.address), self.tensors()

    __setstate__ = Model.load


def tensors_of(module: nn.Module) -> Tensors:
    """A copy of a module's parameters and buffers, in float32."""
    state = module.state_dict()
    for name, value in state.items():
        if not torch.is_tensor(value) or value.is_complex():
            raise ValueError(f"weights hold only real tensors, and the network's {name} is not one")
    return {name: value.float().numpy(force=True).copy() for name, value in state.items()}


def load_into(module: nn.Module, tensors: Tensors) -> None:
    own = {name: tuple(value.shape) for name, value in module.state_dict().items()}
    given = {name: value.shape for name, value in tensors.items()}
    for name in own | given:
        if own.get(name) != given.get(name):
            raise ValueError(
                f"the stored weights do not fit the network: its {name} is "
                f"{own.get(name, 'missing')}, and theirs is {given.get(name, 'missing')}"
            )
    module.load_state_dict({name: torch.tensor(each) for name, each in tensors.items()})
