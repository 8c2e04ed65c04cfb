"""Scoring each parcel: `direction · relu(weight @ parcel + shift)`, and its gradient.

On a CPU the layer's outputs would cost more to store than to work out, and four in five of its
inputs are zero. So one kernel does it all in registers, and the gradient works it out again.
"""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from gridfound_env.compiling.bits import members
from gridfound_env.compiling.jit import jit, kernel
from gridfound_env.compiling.records import Floats, Indices
from gridfound_env.core.board import CELLS

from . import vectors
from .features import PARCEL_ACTIONS
from .parcels_numpy import PARCEL_WIDTH
from .vectors import add, if_positive, nonzero, spread, store, times, times_add, total


def add_scores_in_torch(logits: Tensor, parcels: Tensor, weight: Tensor, queries: Tensor) -> Tensor:
    """`logits`, with the scores added in every row. A query is a shift and a direction."""
    shift, direction = queries[:, None].split(PARCEL_WIDTH, dim=2)
    logits[:, PARCEL_ACTIONS] += ((parcels @ weight.T + shift).relu_() * direction).sum(2)
    return logits


class _Scores(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any,
        logits: Tensor,
        picking: Indices,
        parcels: Floats,
        weight: Tensor,
        queries: Tensor,
    ) -> Tensor:
        context.mark_dirty(logits)
        context.given = picking, parcels, _array(weight.T).ravel(), _array(queries)
        _kernels(parcels.shape[2])[0](logits.detach().numpy(), *context.given)
        return logits

    @staticmethod
    def backward(context: Any, *pulls: Tensor) -> tuple[Tensor, None, None, Tensor, Tensor]:
        _, parcels, weight, queries = context.given
        on_weight, on_queries = np.zeros_like(weight), np.empty_like(queries)
        _kernels(parcels.shape[2])[1](_array(pulls[0]), *context.given, on_weight, on_queries)
        by_output = torch.from_numpy(on_weight.reshape(-1, PARCEL_WIDTH).T)
        return pulls[0], None, None, by_output, torch.from_numpy(on_queries)


# The same on a CPU, in the rows `picking` alone.
add_scores = _Scores.apply


def _array(values: Tensor) -> Floats:
    return values.detach().contiguous().numpy()


@functools.cache
def _kernels(parcel_size: int) -> list[Any]:
    load, load_parcel = vectors.loader(PARCEL_WIDTH), vectors.loader(parcel_size)
    first = PARCEL_ACTIONS.start

    @jit
    def layer(parcel: Floats, weight: Floats, shift: Any) -> Any:
        hidden = shift
        for column in members(nonzero(load_parcel(parcel, 0))):
            row = load(weight, column * PARCEL_WIDTH)
            hidden = times_add(spread(parcel[column], row), row, hidden)
        return hidden

    def forward(
        logits: Floats, picking: Indices, parcels: Floats, weight: Floats, queries: Floats
    ) -> None:
        for index in range(len(picking)):
            shift, direction = load(queries[index], 0), load(queries[index], PARCEL_WIDTH)
            for cell in range(CELLS):
                hidden = layer(parcels[index, cell], weight, shift)
                score = total(if_positive(hidden, times(hidden, direction)))
                logits[picking[index], first + cell] += score

    def backward(
        pulls: Floats,
        picking: Indices,
        parcels: Floats,
        weight: Floats,
        queries: Floats,
        on_weight: Floats,
        on_queries: Floats,
    ) -> None:
        for index in range(len(picking)):
            shift, direction = load(queries[index], 0), load(queries[index], PARCEL_WIDTH)
            on_shift = on_direction = spread(0, shift)
            for cell in range(CELLS):
                parcel = parcels[index, cell]
                hidden = layer(parcel, weight, shift)
                pull = if_positive(hidden, spread(pulls[picking[index], first + cell], hidden))
                on_hidden = times(pull, direction)
                on_shift = add(on_shift, on_hidden)
                on_direction = times_add(pull, hidden, on_direction)
                for column in members(nonzero(load_parcel(parcel, 0))):
                    value, place = spread(parcel[column], hidden), column * PARCEL_WIDTH
                    store(on_weight, place, times_add(value, on_hidden, load(on_weight, place)))
            store(on_queries[index], 0, on_shift)
            store(on_queries[index], PARCEL_WIDTH, on_direction)

    names = "scoring", "vectors", "parcels_numpy"
    sources = [Path(__file__).with_name(f"{name}.py") for name in names]
    return [kernel(f, f"network.{f.__name__}{parcel_size}", sources) for f in (forward, backward)]
