"""The distribution over a decision's legal actions: drawing from it, and what the loss reads of it.

Three actions in four are masked out, so these kernels visit only the rest. They cost a tenth of
torch's masked softmax.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gridfound_env.compiling.jit import jit, kernel
from gridfound_env.compiling.records import Floats, Indices, Mask

# An action this far below the best is as good as never drawn, and `exp` is slow further down.
LOWEST = np.float32(-60)


@jit
def _softmax(logits: Floats, mask: Mask, legal: Indices, logs: Floats, shares: Floats) -> int:
    """List the legal actions, with each one's log probability and probability. Returns how many."""
    count = 0
    for action in range(len(mask)):
        legal[count] = action
        count += mask[action] != 0
    top = np.float32(-np.inf)
    for place in range(count):
        logs[place] = logits[legal[place]]
        top = logs[place] if logs[place] > top else top
    total = np.float32(0)
    for place in range(count):
        gap = logs[place] - top
        logs[place] = LOWEST if gap < LOWEST else gap
        shares[place] = math.exp(logs[place])
        total += shares[place]
    shift, scale = math.log(total), np.float32(1) / total
    for place in range(count):
        logs[place] -= shift
        shares[place] *= scale
    return count


def _draw(
    logits: Floats, masks: Mask, draws: Floats, actions: Indices, log_probs: Floats, work: Any
) -> None:
    """Draw each action that is negative, and give the log probability of all."""
    legal, logs, shares = work
    for row in range(len(logits)):
        count = _softmax(logits[row], masks[row], legal[0], logs[0], shares[0])
        left, place = draws[row], 0
        while place < count - 1:
            left -= shares[0, place]
            if legal[0, place] == actions[row] or (actions[row] < 0 and left < 0):
                break
            place += 1
        actions[row], log_probs[row] = legal[0, place], logs[0, place]


def _read(logits: Floats, masks: Mask, pairs: Indices, results: Floats, work: Any) -> None:
    """For each row: the log probabilities of its two actions, its entropy, its legal count."""
    legal, logs, shares = work
    for row in range(len(logits)):
        count = _softmax(logits[row], masks[row], legal[row], logs[row], shares[row])
        entropy = np.float32(0)
        for place in range(count):
            entropy -= shares[row, place] * logs[row, place]
            for which in range(2):
                if legal[row, place] == pairs[row, which]:
                    results[row, which] = logs[row, place]
        results[row, 2], results[row, 3] = entropy, count


def _differentiate(
    pairs: Indices, results: Floats, pulls: Floats, gradient: Floats, work: Any
) -> None:
    legal, logs, shares = work
    for row in range(len(pairs)):
        both, spread, entropy = pulls[row, 0] + pulls[row, 1], pulls[row, 2], results[row, 2]
        for place in range(int(results[row, 3])):
            weight = both + spread * (logs[row, place] + entropy)
            gradient[row, legal[row, place]] = -shares[row, place] * weight
        for which in range(2):
            gradient[row, pairs[row, which]] += pulls[row, which]


_draw = kernel(_draw, "network.draw", (Path(__file__),))
_read = kernel(_read, "network.read", (Path(__file__),))
_differentiate = kernel(_differentiate, "network.differentiate", (Path(__file__),))


def _work(rows: int, actions: int) -> tuple[Any, Floats, Floats]:
    shape = rows, actions + 1
    return np.empty(shape, np.int16), np.empty(shape, np.float32), np.empty(shape, np.float32)


def _on_cpu(values: Tensor) -> Floats:
    return values.detach().cpu().contiguous().numpy()


def draw_actions(
    logits: Tensor, masks: Mask, rng: np.random.Generator, imposed: Indices | None = None
) -> tuple[Indices, Floats]:
    """Actions and their log probabilities. Where `imposed` is not negative, it is the action."""
    rows = len(masks)
    actions = np.full(rows, -1) if imposed is None else imposed.copy()
    log_probs, draws = np.empty(rows, np.float32), rng.random(rows, np.float32)
    _draw(_on_cpu(logits), masks, draws, actions, log_probs, _work(1, masks.shape[1]))
    return actions, log_probs


def assess(
    logits: Tensor, masks: Mask, actions: Indices, advice: Indices
) -> tuple[Tensor, Tensor, Tensor]:
    """The log probabilities of two legal actions in each row, and its entropy, with gradients."""
    results = _Assessment.apply(logits, masks, np.stack([actions, advice], 1))
    return results[:, 0], results[:, 1], results[:, 2]


class _Assessment(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, masks: Mask, pairs: Indices) -> Tensor:
        results, work = np.zeros((len(masks), 4), np.float32), _work(*masks.shape)
        _read(_on_cpu(logits), masks, pairs, results, work)
        context.kept = pairs, results, work, masks.shape
        return torch.tensor(results, device=logits.device)

    @staticmethod
    def backward(context: Any, *pulls: Tensor) -> tuple[Tensor, None, None]:
        pairs, results, work, shape = context.kept
        gradient = np.zeros(shape, np.float32)
        _differentiate(pairs, results, _on_cpu(pulls[0]), gradient, work)
        return torch.from_numpy(gradient).to(pulls[0].device), None, None
