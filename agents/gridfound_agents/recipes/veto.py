"""Training a learner out of one kind of action, wherever its teacher would not take one."""

from collections.abc import Mapping

import torch
from torch import Tensor


def veto_loss(vetoed: Tensor, batch: Mapping[str, Tensor], logits: Tensor) -> Tensor:
    """The mean of -log P(no vetoed action), which is 0 where the teacher takes one.

    It leaves the odds among the other actions alone, so it can be far stronger than the pull.
    """
    rows = batch["mask"][:, vetoed].any(1) & ~vetoed[batch["advice"]]
    legal = logits[rows].where(batch["mask"][rows], -torch.inf)
    return (legal.logsumexp(1) - legal.where(~vetoed, -torch.inf).logsumexp(1)).sum() / len(logits)
