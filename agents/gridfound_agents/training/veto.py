"""Training a learner out of one kind of action, wherever its teacher would not take one."""

import functools

import numpy as np
import torch
from torch import Tensor

from gridfound_env.compiling.records import Indices, Mask


@functools.cache
def actions_of(verb: str, names: tuple[str, ...]) -> Mask:
    return np.array([name.partition(":")[0] == verb for name in names])


def veto_loss(logits: Tensor, masks: Mask, advice: Indices, vetoed: Mask) -> Tensor:
    """The mean of -log P(no vetoed action), which is 0 where the teacher takes one.

    It leaves the odds among the other actions alone, so it can be far stronger than the pull.
    """
    rows = np.flatnonzero(masks[:, vetoed].any(axis=1) & ~vetoed[advice])

    def total(counted: Mask) -> Tensor:
        counts = torch.from_numpy(counted).to(logits.device)
        return logits[rows].where(counts, -torch.inf).logsumexp(1)

    legal = masks[rows] != 0
    return (total(legal) - total(legal & ~vetoed)).sum() / len(logits)
