"""The default network for orders in NumPy, so that its weights play on the base install."""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Floats, Mask
from gridfound_env.core.yields import GOODS

from .features import PARCEL_ACTIONS
from .made_for import MadeFor
from .parcels_numpy import linear
from .tensor_files import Tensors

TORCH_MODULE = "gridfound_agents.network.orders:OrdersNetwork"
PARCEL_WIDTH = 16
BLOCKS = "block_1", "block_2"
# A new network seldom gives these. Self-play would first learn to live off partners who accept
# anything, and to take a shift's quick credits before it found what prospecting is for.
RARE_VERBS = "offer", "accept", "list", "move", "scrap", "refit", "packet", "pitch", "punt"
RARE_LOGIT = -4.0


class Heads(NamedTuple):
    """How an order's logit is made from the last layer's outputs.

    That of a quote or an offer is the sum of one output for each of its parts, such as the side,
    the price and the amount, so what is learned about one carries over to the others. Each good
    has its own parts.
    """

    trading: slice  # the orders that are given only in a market
    parts: Floats  # [part, one of those orders]. A first column is for `pass`
    prior: Floats  # the parts' first biases: passing, buying and selling are equally likely
    plain_prior: Floats  # those of the other orders, the parcels aside


@functools.cache
def heads_of(made_for: MadeFor) -> Heads:
    names = made_for.interface.action_names
    trading = slice(names.index("withdraw") + 1, names.index("accept:previous") + 1)
    words = [name.split(":") for name in ("pass", *names[trading])]
    held = [{(verb,), *((verb, *each) for each in enumerate(terms))} for verb, *terms in words]
    kinds = sorted(set().union(*held))
    parts = np.array([[kind in each for each in held] for kind in kinds], np.float32)
    prior = RARE_LOGIT * np.isin([kind[0] for kind in kinds], RARE_VERBS) - np.log(parts.sum(1))
    prior *= [len(kind) == 1 for kind in kinds]
    others = names[0], *names[PARCEL_ACTIONS.stop : trading.start], *names[trading.stop :]
    rare = [name.split(":")[0] in RARE_VERBS or name.endswith(":at") for name in others]
    return Heads(trading, parts, prior.astype(np.float32), RARE_LOGIT * np.array(rare, np.float32))


def layer_sizes(made_for: MadeFor, width: int) -> dict[str, tuple[int, int]]:
    """Each linear layer's inputs and outputs."""
    layout, heads = made_for.interface.observation, heads_of(made_for)
    return {
        "first": (layout.size - layout.blocks["parcels"].stop, width),
        **dict.fromkeys(BLOCKS, (width, width)),
        "plain": (width, len(heads.plain_prior)),
        "trading": (width, GOODS * len(heads.parts)),
        "query": (width, 2 * PARCEL_WIDTH),
        "parcel": (layout.shapes["parcels"][1], PARCEL_WIDTH),
        "value": (width, 1),
    }


def shapes(made_for: MadeFor, width: int) -> dict[str, tuple[int, ...]]:
    sizes = layer_sizes(made_for, width)
    found: dict[str, tuple[int, ...]] = dict.fromkeys(("mean", "gain"), sizes["first"][:1])
    for name, (inputs, outputs) in sizes.items():
        found |= {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}
    return found


def logits(made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> NDArray[Any]:
    layout, heads = made_for.interface.observation, heads_of(made_for)
    hidden = _trunk(made_for, tensors, seen)
    plain = linear(tensors, "plain", hidden)
    by_good = linear(tensors, "trading", hidden).reshape(len(seen), GOODS, -1)
    trading = (layout.feature(seen, "market", "good")[:, None] @ by_good)[:, 0] @ heads.parts
    scores = np.zeros_like(plain, shape=layout.block(seen, "parcels").shape[:2])
    if len(picking := np.flatnonzero(masks[:, PARCEL_ACTIONS].any(axis=1))):
        query = linear(tensors, "query", hidden[picking])
        rows = linear(tensors, "parcel", layout.block(seen[picking], "parcels"))
        rows = np.maximum(rows + query[:, None, :PARCEL_WIDTH], 0)
        scores[picking] = (rows @ query[:, PARCEL_WIDTH:, None])[..., 0]
    before, after = np.split(plain[:, 1:], [heads.trading.start - PARCEL_ACTIONS.stop], axis=1)
    return np.hstack([plain[:, :1] + trading[:, :1], scores, before, trading[:, 1:], after])


def values(made_for: MadeFor, tensors: Tensors, seen: Floats, masks: Mask) -> NDArray[Any]:
    return linear(tensors, "value", _trunk(made_for, tensors, seen))[:, 0]


def _trunk(made_for: MadeFor, tensors: Tensors, seen: Floats) -> NDArray[Any]:
    summaries = seen[:, made_for.interface.observation.blocks["parcels"].stop :]
    hidden = np.maximum(
        linear(tensors, "first", (summaries - tensors["mean"]) * tensors["gain"]), 0
    )
    for block in BLOCKS:
        hidden = hidden + np.maximum(linear(tensors, block, hidden), 0)
    return hidden
