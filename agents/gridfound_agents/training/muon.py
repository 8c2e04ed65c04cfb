"""Muon: momentum whose every step is made nearly orthogonal.

`torch.optim.Muon` always works in bfloat16, which is very slow on a CPU that lacks it.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
WEIGHT_DECAY = 0.1
# Keller Jordan's quintic Newton-Schulz iteration.
COEFFICIENTS, ITERATIONS = (3.4445, -4.775, 2.0315), 5
# Scales a step to the size of a typical Adam step, so that one rate serves both.
ADAM_STEP = 0.2


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": 0.0})
        self._dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - MOMENTUM)
                direction = _orthogonal(matrix.grad.lerp(momentum, MOMENTUM).to(self._dtype))
                matrix.mul_(1 - group["lr"] * WEIGHT_DECAY)
                matrix.sub_(direction, alpha=group["lr"] * ADAM_STEP * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = COEFFICIENTS
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(ITERATIONS):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
