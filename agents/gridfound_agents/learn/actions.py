"""The distribution over a decision's legal actions: drawing from it, and what a loss reads of it.

Three actions in four are masked out, so on a CPU kernels visit only the rest, at a tenth of the
cost of torch's masked softmax. On any other device the tensors stay where they are.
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


def _read(logits: Floats, masks: Mask, actions: Indices, results: Floats, work: Any) -> None:
    """For each row: its entropy, how many actions are legal, and its actions' log probabilities."""
    legal, logs, shares = work
    for row in range(len(logits)):
        count = _softmax(logits[row], masks[row], legal[row], logs[row], shares[row])
        entropy = np.float32(0)
        for place in range(count):
            entropy -= shares[row, place] * logs[row, place]
            for which in range(actions.shape[1]):
                if legal[row, place] == actions[row, which]:
                    results[row, 2 + which] = logs[row, place]
        results[row, 0], results[row, 1] = entropy, count


def _backward(actions: Indices, results: Floats, grads: Floats, out: Floats, work: Any) -> None:
    legal, logs, shares = work
    for row in range(len(actions)):
        on_actions = np.float32(0)
        for which in range(actions.shape[1]):
            on_actions += grads[row, 2 + which]
            out[row, actions[row, which]] += grads[row, 2 + which]
        for place in range(int(results[row, 1])):
            weight = on_actions + grads[row, 0] * (logs[row, place] + results[row, 0])
            out[row, legal[row, place]] -= shares[row, place] * weight


_draw = kernel(_draw, "actions.draw", (Path(__file__),))
_read = kernel(_read, "actions.read", (Path(__file__),))
_backward = kernel(_backward, "actions.backward", (Path(__file__),))


def _work(rows: int, actions: int) -> tuple[Any, Floats, Floats]:
    shape = rows, actions + 1
    return np.empty(shape, np.int16), np.empty(shape, np.float32), np.empty(shape, np.float32)


def _array(values: Tensor) -> Any:
    return values.detach().contiguous().numpy()


def draw_actions(
    logits: Tensor, masks: Tensor, rng: np.random.Generator, imposed: Indices | None = None
) -> tuple[Indices, Floats]:
    """Actions and their log probabilities. Where `imposed` is not negative, it is the action."""
    actions = np.full(len(masks), -1) if imposed is None else imposed.copy()
    log_probs, draws = np.empty(len(masks), np.float32), rng.random(len(masks), np.float32)
    if not logits.is_cpu:
        return draw_in_torch(logits, masks, draws, actions)
    _draw(_array(logits), _array(masks), draws, actions, log_probs, _work(1, masks.shape[1]))
    return actions, log_probs


def entropy_and_log_probs(logits: Tensor, masks: Tensor, *actions: Tensor) -> tuple[Tensor, ...]:
    """Each row's entropy, then its log probability of each of these legal actions."""
    read = _Compiled.apply if logits.is_cpu else read_in_torch
    entropy, _, *log_probs = read(logits, masks, torch.stack(actions, 1)).unbind(1)
    return entropy, *log_probs


def draw_in_torch(
    logits: Tensor, masks: Tensor, draws: Floats, imposed: Indices
) -> tuple[Any, Any]:
    logs = logits.masked_fill(~masks, -torch.inf).log_softmax(1)
    running = logs.exp().cumsum(1, dtype=torch.float64)
    drawn = (running <= running.new_tensor(draws)[:, None] * running[:, -1:]).sum(1)
    given = drawn.new_tensor(imposed)
    actions = drawn.where(given < 0, given)
    log_probs = logs.gather(1, actions[:, None])[:, 0].clamp(min=float(LOWEST))
    return actions.numpy(force=True), log_probs.numpy(force=True)


def read_in_torch(logits: Tensor, masks: Tensor, actions: Tensor) -> Tensor:
    logs = logits.masked_fill(~masks, -torch.inf).log_softmax(1)
    floored = logs.nan_to_num(torch.nan, neginf=float(LOWEST))
    entropy = -(logs.exp() * floored).sum(1, keepdim=True)
    return torch.cat([entropy, masks.sum(1, keepdim=True), floored.gather(1, actions)], 1)


class _Compiled(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, logits: Tensor, masks: Tensor, actions: Tensor) -> Tensor:
        results = np.zeros((len(masks), 2 + actions.shape[1]), np.float32)
        context.kept = _array(actions), results, _work(*masks.shape), masks.shape
        _read(_array(logits), _array(masks), *context.kept[:3])
        return torch.tensor(results)

    @staticmethod
    def backward(context: Any, *grads: Tensor) -> tuple[Tensor, None, None]:
        actions, results, work, shape = context.kept
        out = np.zeros(shape, np.float32)
        _backward(actions, results, _array(grads[0]), out, work)
        return torch.from_numpy(out), None, None
