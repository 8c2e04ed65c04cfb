"""One step down the gradient, which the workers share: Muon for hidden layers, Adam for the rest.

Muon is momentum whose every step is made nearly orthogonal. `torch.optim.Muon` always works in
bfloat16, which is very slow on a CPU that lacks it, and cannot share out its work.
"""

from typing import Any

import torch
from torch import Tensor

from ..network.models import Model
from .devices import fastest_dtype
from .team import Team

MOMENTUM = 0.9
WEIGHT_DECAY = 0.1
# Newton-Schulz steps. Each is the odd quintic nearest to 1 on the range that the last one leaves,
# so that three take any singular value from 0.007 to 1 to within 0.41 of 1.
QUINTICS = ((8.1369, -23.4039, 16.9721), (3.7684, -2.7616, 0.5243), (2.9243, -2.15, 0.4576))
# Scales a step to the size of a typical Adam step, so that one rate serves both.
ADAM_STEP = 0.2
# At the full rate, each step of the critic's last layer would jolt every value at once.
VALUE_WEIGHTS, VALUE_RATE_SHARE = "value.weight", 0.1


class Optimiser:
    """Gradients build up in one flat tensor, so that one message shares them."""

    def __init__(self, model: Model, team: Team, muon: bool = True) -> None:
        self._team, self._dtype = team, fastest_dtype(model.device)
        named = {name: each for name, each in model.module.named_parameters() if each.requires_grad}
        self._gradients, parts = _flat(list(named.values()))
        for weights, part in zip(named.values(), parts, strict=True):
            weights.grad = part

        hidden = [name for name in model.hidden_matrices() if muon and name in named]
        # The costliest first, so that dealing them out in turn is fair.
        hidden.sort(key=lambda name: -named[name].numel() * min(named[name].shape))
        self._matrices = {name: named.pop(name) for name in hidden}
        self._momenta = {name: torch.zeros_like(each) for name, each in self._matrices.items()}
        self._all_directions, self._directions = _flat(list(self._matrices.values()))

        self._others = dict(named)
        slow = [named.pop(VALUE_WEIGHTS)] if VALUE_WEIGHTS in named else []
        groups: Any = [
            {"params": list(named.values()), "share": 1},
            {"params": slow, "share": VALUE_RATE_SHARE},
        ]
        self._adam = torch.optim.Adam(groups, betas=(0.9, 0.99), eps=1e-7, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> bool:
        """Use and clear the gradients. False, with no change, if any worker's are not finite."""
        if self._team.size > 1:
            self._team.total(self._gradients).div_(self._team.size)
        if is_finite := bool(self._gradients.sum().isfinite()):
            for group in self._adam.param_groups:
                group["lr"] = rate * group["share"]
            self._adam.step()
            if self._matrices:
                self._muon(rate)
        self._gradients.zero_()
        return is_finite

    def _muon(self, rate: float) -> None:
        self._all_directions.zero_()
        for index, (name, matrix) in enumerate(self._matrices.items()):
            gradient: Any = matrix.grad
            momentum = self._momenta[name].lerp_(gradient, 1 - MOMENTUM)
            if index % self._team.size == self._team.rank:
                ahead = gradient.lerp(momentum, MOMENTUM).to(self._dtype)
                self._directions[index].copy_(orthogonal(ahead))
        self._team.total(self._all_directions)
        for matrix, direction in zip(self._matrices.values(), self._directions, strict=True):
            matrix.mul_(1 - rate * WEIGHT_DECAY)
            matrix.sub_(direction, alpha=rate * ADAM_STEP * max(matrix.shape) ** 0.5)

    def states(self) -> dict[str, dict[str, Tensor]]:
        """By parameter. Adam's are live, and empty before its first step."""
        adam = {name: self._adam.state[each] for name, each in self._others.items()}
        return adam | {name: {"momentum": each} for name, each in self._momenta.items()}


def orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with each singular value brought near to 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for step, (a, b, c) in enumerate(QUINTICS):
        gram = matrix @ matrix.T
        if step == 0:
            # A closer bound on the largest singular value, with room for rounding.
            bound = 1.02 * float(gram.norm()) + 1e-12
            matrix, gram = matrix.mul_(bound**-0.5), gram.div_(bound)
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        matrix = factor @ matrix
    return matrix


def _flat(tensors: list[Any]) -> tuple[Tensor, list[Tensor]]:
    """Zeros, and a view of them in the shape of each tensor."""
    sizes = [each.numel() for each in tensors]
    whole = tensors[0].new_zeros(sum(sizes)) if tensors else torch.zeros(0)
    parts = whole.split(sizes) if tensors else ()
    return whole, [part.view_as(each) for part, each in zip(parts, tensors, strict=True)]
