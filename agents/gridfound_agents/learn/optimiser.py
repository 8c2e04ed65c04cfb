"""One step down the gradient that the workers share: Muon for hidden layers, Adam for the rest.

Muon is momentum whose every step is made nearly orthogonal. `torch.optim.Muon` always works in
bfloat16, which is very slow on a CPU that lacks it. Adam shares the momentum, and so is here too.
"""

from typing import Any

import torch
from torch import Tensor, nn

from ..network.devices import fastest_dtype
from ..network.models import Model
from ..network.tensor_files import Tensors
from .group import ALONE, ProcessGroup

MOMENTUM, SQUARES_KEPT = 0.9, 0.99
WEIGHT_DECAY = 0.1
# Newton-Schulz steps. Each is the odd quintic nearest to 1 on the range that the last one leaves,
# so that three take any singular value from 0.007 to 1 to within 0.41 of 1.
QUINTICS = ((8.1369, -23.4039, 16.9721), (3.7684, -2.7616, 0.5243), (2.9243, -2.15, 0.4576))
# Scales a step to the size of a typical Adam step, so that one rate serves both.
ADAM_STEP = 0.2
# At the full rate, each step of the critic's last layer would jolt every value at once.
VALUE_WEIGHTS, VALUE_RATE_SHARE = "value.weight", 0.1


class Optimiser:
    """Muon and Adam for a model, or Adam alone for any other module.

    Gradients build up in one flat tensor, so that one message averages them over the workers.
    """

    def __init__(
        self, network: Model | nn.Module, group: ProcessGroup = ALONE, muon: bool = True
    ) -> None:
        module = network.module if isinstance(network, Model) else network
        hidden = network.hidden_matrices() if muon and isinstance(network, Model) else []
        named = {name: each for name, each in module.named_parameters() if each.requires_grad}
        # Adam's come first.
        self._weights: dict[str, Any] = {
            name: named[name] for name in sorted(named, key=hidden.__contains__)
        }
        self._head_rate = getattr(module, "head_rate", 1) if hidden else 1
        self._group, self._hidden, first = group, hidden, next(iter(named.values()))
        self._dtype, self._count = fastest_dtype(first.device), torch.zeros(())
        size = sum(each.numel() for each in named.values())
        self._gradient, self._mean, self._square, self._step = first.new_zeros(4, size)
        self._adam = slice(size - sum(named[name].numel() for name in hidden if name in named))
        self._means, self._steps = self._by_name(self._mean), self._by_name(self._step)
        self._gradients = self._by_name(self._gradient)
        self._gather()

    def _gather(self) -> None:
        """Put each gradient in the flat tensor, as it is already unless `zero_grad` was called."""
        for name, weights in self._weights.items():
            if weights.grad is not (part := self._gradients[name]):
                weights.grad = part.zero_() if weights.grad is None else part.copy_(weights.grad)

    def _by_name(self, flat: Tensor) -> dict[str, Tensor]:
        parts = flat.split([each.numel() for each in self._weights.values()])
        return {
            n: part.view_as(self._weights[n]) for n, part in zip(self._weights, parts, strict=True)
        }

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Use and clear the gradients. If any worker's are not finite, no weight changes."""
        self._gather()
        gradient, adam = self._gradient, self._adam
        if self._group.size > 1:
            self._group.total(gradient).div_(self._group.size)
        if not gradient.sum().isfinite():
            raise ValueError(
                "training diverged: the gradient holds NaN or infinity. Lower the rates, or check "
                "the network and the reward"
            )
        count = float(self._count.add_(1))
        self._mean.lerp_(gradient, 1 - MOMENTUM)
        square = self._square[adam].lerp_(gradient[adam].square(), 1 - SQUARES_KEPT)
        spread = square.div(1 - SQUARES_KEPT**count).sqrt_().add_(1e-7)
        torch.div(self._mean[adam], spread.mul_(1 - MOMENTUM**count), out=self._step[adam])
        for name, weights in self._weights.items():
            if name in self._hidden:
                ahead = weights.grad.lerp(self._means[name], MOMENTUM).to(self._dtype)
                size = rate * ADAM_STEP * max(weights.shape) ** 0.5
                weights.mul_(1 - rate * WEIGHT_DECAY).sub_(orthogonal(ahead), alpha=size)
            else:
                share = VALUE_RATE_SHARE if name == VALUE_WEIGHTS else self._head_rate
                weights.sub_(self._steps[name], alpha=rate * share)
        gradient.zero_()

    def _state(self) -> dict[str, Any]:
        """Under the names that torch's optimisers use."""
        state: dict[str, Any] = {}
        for name, square in self._by_name(self._square).items():
            adam = {"exp_avg": self._means[name], "exp_avg_sq": square, "step": self._count}
            held = {"momentum": self._means[name]} if name in self._hidden else adam
            state |= {f"{name}/{key}": value for key, value in held.items()}
        return state

    def tensors(self) -> Tensors:
        return {name: each.numpy(force=True).copy() for name, each in self._state().items()}

    def load(self, tensors: Tensors) -> None:
        state = self._state()
        for name, value in tensors.items():
            state[name].copy_(torch.tensor(value))


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with each singular value brought near to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    gram = matrix @ matrix.T
    # A closer bound on the largest singular value, with room for rounding.
    bound = 1.02 * gram.norm() + 1e-12
    matrix, gram = matrix.mul_(bound**-0.5), gram.div_(bound)
    # For a wide matrix it is cheaper to multiply the steps together first, but not in bfloat16.
    is_wide = matrix.shape[1] > 1.5 * len(matrix) and matrix.dtype == torch.float32
    factors: list[Tensor] = []
    for step, (a, b, c) in enumerate(QUINTICS):
        if step:
            gram = factors[-1] @ gram @ factors[-1] if is_wide else matrix @ matrix.T
        factors.append(torch.addmm(gram, gram, gram, beta=b, alpha=c))
        factors[-1].diagonal().add_(a)
        matrix = matrix if is_wide else factors[-1] @ matrix
    return torch.linalg.multi_dot([*reversed(factors), matrix]) if is_wide else matrix
