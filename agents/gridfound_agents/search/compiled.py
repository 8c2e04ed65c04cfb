"""The default network for orders as one kernel, in which a playout spends most of its time.

It takes a row at a time and skips the inputs that are zero. So it is several times as fast as the
NumPy twin, and a row's answer never depends on its batch.
"""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.jit import jit, kernel
from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.yields import GOODS
from gridfound_env.district.orders.features import OBSERVATION
from gridfound_env.district.orders.spec import ORDERS

from ..network import orders_numpy, vectors
from ..network.features import PARCEL_ACTIONS
from ..network.orders_numpy import BLOCKS, PARCEL_WIDTH, heads_of
from ..network.player import TrainedPolicy
from ..network.vectors import add, if_positive, spread, store, times, times_add, total

# A layer's outputs are made this many at a time.
TILE = 64
_CACHE_LINE = 64
_load, _load_parcel = vectors.loader(TILE), vectors.loader(PARCEL_WIDTH)
_SUMMARIES, _PARCEL_SIZE = OBSERVATION.blocks["parcels"].stop, OBSERVATION.shapes["parcels"][1]
_GOOD = int(OBSERVATION.feature(np.arange(OBSERVATION.size), "market", "good")[0])
_FIRST_PARCEL, _PAST_PARCELS = PARCEL_ACTIONS.start, PARCEL_ACTIONS.stop
# A head's outputs begin with a zero and the value. Outside a market, the query follows.
_VALUE, _OWN = 1, 2
# An order's logit is the sum of at most this many of them.
_TERMS = 4
_NO_DRAWS = np.empty(0)


class Layers(NamedTuple):
    """A layer is `[tile, input, output]`, with its bias as a last input."""

    first: Floats
    blocks: Floats
    heads: Floats  # for each good's market, and then for outside one
    parcel: Floats
    terms: Indices  # [head, order, term]: places among the head's outputs


class CompiledNetwork:
    def __init__(self, policy: TrainedPolicy) -> None:
        tensors, heads = policy.tensors, heads_of(policy.made_for)

        def layer(name: str) -> NDArray[Any]:
            return np.vstack([tensors[f"{name}.weight"].T, tensors[f"{name}.bias"]])

        first = layer("first")
        first[:-1] *= tensors["gain"][:, None]
        first[-1] -= tensors["mean"] @ first[:-1]
        own = [*np.split(layer("trading"), GOODS, axis=1), layer("query")]
        room = max(each.shape[1] for each in own)
        outputs = [
            [0 * layer("value"), layer("value"), _padded(each, room), layer("plain")]
            for each in own
        ]
        terms = np.zeros((GOODS + 1, len(policy.made_for.interface.action_names), _TERMS), np.int32)
        plain = np.r_[0, _PAST_PARCELS : heads.trading.start, heads.trading.stop : terms.shape[1]]
        terms[:, plain, -1] = _OWN + room + np.arange(len(plain))
        for order, parts in zip(np.r_[0, heads.trading], heads.parts.T, strict=True):
            terms[:GOODS, order, : np.count_nonzero(parts)] = _OWN + np.flatnonzero(parts)
        self._layers = Layers(
            _aligned(_tiled(first)),
            _aligned([_tiled(layer(name)) for name in BLOCKS]),
            _aligned([_tiled(np.hstack(each)) for each in outputs]),
            _aligned(layer("parcel").ravel()),
            terms,
        )
        widest = TILE * max(len(self._layers.first), self._layers.heads.shape[1])
        self._room = max(widest, len(first), terms.shape[1])

    def __call__(
        self, observations: Floats, masks: Mask, draws: NDArray[np.float64] | None
    ) -> tuple[Indices, Floats]:
        """Each row's order and the critic's value. With no `draws`, the order is the likeliest."""
        layers, rows = self._layers, len(masks)
        orders, values = np.empty(rows, np.int64), np.empty(rows, np.float32)
        scratch = np.empty((3, self._room), np.float32), np.empty(self._room, np.int64)
        draws = _NO_DRAWS if draws is None else draws
        _decide(*layers, observations, masks, draws, *scratch, orders, values)
        return orders, values


def _padded(layer: NDArray[Any], outputs: int) -> NDArray[Any]:
    return np.pad(layer, ((0, 0), (0, outputs - layer.shape[1])))


def _aligned(values: Any) -> Floats:
    """In float32, from the start of a cache line. A load across two lines takes twice as long."""
    values = np.asarray(values, np.float32)
    room = np.empty(values.size + _CACHE_LINE, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    room[start : start + values.size] = values.ravel()
    return room[start : start + values.size].reshape(values.shape)


def _tiled(layer: NDArray[Any]) -> list[NDArray[Any]]:
    tiles = math.ceil(layer.shape[1] / TILE)
    return np.split(_padded(layer, tiles * TILE), tiles, axis=1)


@jit
def _apply(layer: Floats, inputs: Floats, places: Indices, outputs: Floats) -> None:
    size, count = layer.shape[1] - 1, 0
    for place in range(size):
        places[count] = place
        count += inputs[place] != 0
    for tile in range(len(layer)):
        sums = _load(layer[tile, size], 0)
        for index in range(count):
            place = places[index]
            sums = times_add(spread(inputs[place], sums), _load(layer[tile, place], 0), sums)
        store(outputs, tile * TILE, sums)


@jit
def _parcel_score(parcel: Floats, features: Floats, head: Floats) -> float:
    hidden = add(_load_parcel(parcel, _PARCEL_SIZE * PARCEL_WIDTH), _load_parcel(head, _OWN))
    for column in range(_PARCEL_SIZE):
        weights = _load_parcel(parcel, column * PARCEL_WIDTH)
        hidden = times_add(spread(features[column], hidden), weights, hidden)
    return total(if_positive(hidden, times(hidden, _load_parcel(head, _OWN + PARCEL_WIDTH))))


@jit
def _drawn(logits: Floats, count: int, best: int, draw: float) -> int:
    highest, running = logits[best], 0.0
    for index in range(count):
        running += math.exp(logits[index] - highest)
        logits[index] = running
    for index in range(count):
        if logits[index] > draw * running:
            return index
    return best


def _decide_rows(
    first: Floats,
    blocks: Floats,
    heads: Floats,
    parcel: Floats,
    terms: Indices,
    observations: Floats,
    masks: Mask,
    draws: NDArray[np.float64],
    scratch: Floats,
    places: Indices,
    orders: Indices,
    values: Floats,
) -> None:
    hidden, outputs, logits = scratch[0], scratch[1], scratch[2]
    for row in range(len(masks)):
        seen, head = observations[row], GOODS
        _apply(first, seen[_SUMMARIES:], places, outputs)
        for start in range(0, TILE * len(first), TILE):
            store(hidden, start, if_positive(_load(outputs, start), _load(outputs, start)))
        for block in range(len(blocks)):
            _apply(blocks[block], hidden, places, outputs)
            for start in range(0, TILE * len(first), TILE):
                active = if_positive(_load(outputs, start), _load(outputs, start))
                store(hidden, start, add(_load(hidden, start), active))
        for good in range(GOODS):
            head = good if seen[_GOOD + good] else head
        _apply(heads[head], hidden, places, outputs)
        count = best = 0
        for order in range(masks.shape[1]):
            places[count] = order
            count += masks[row, order] != 0
        highest = -np.inf
        for index in range(count):
            order, logit = places[index], 0.0
            if _FIRST_PARCEL <= order < _PAST_PARCELS:
                logit = _parcel_score(
                    parcel, seen[(order - _FIRST_PARCEL) * _PARCEL_SIZE :], outputs
                )
            for term in range(_TERMS):
                logit += outputs[terms[head, order, term]]
            logits[index] = logit
            if logit > highest:
                best, highest = index, logit
        orders[row] = places[_drawn(logits, count, best, draws[row]) if len(draws) else best]
        values[row] = outputs[_VALUE]


_SOURCES = [Path(each) for each in (__file__, vectors.__file__, orders_numpy.__file__)]
_decide = kernel(_decide_rows, "search.decide", [*_SOURCES, ORDERS.folder])
