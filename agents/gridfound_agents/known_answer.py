"""A deal so small that every way to play it can be tried: a check on any learner."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gridfound_env.batch.kernel import HOLD, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Indices
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import CREDITS_PER_POINT
from gridfound_env.game.settings import Settings
from gridfound_env.plumbing.documents import read_toml

from .config import CONFIGS

# What `solve` finds, under the `wealth` reward with no discount.
BEST_RETURN = 0.87
# How near to that a trained critic should value the first position.
VALUE_TOLERANCE = 0.05
# Few enough that their games stay in the processor's cache.
LANES = 256


class Deal(NamedTuple):
    """One game against scripted rivals, who sit in order after the learner's seat, `seed % 4`."""

    seed: int
    rivals: Sequence[str]
    settings: dict[str, Any]


class Solution(NamedTuple):
    best_return: float
    orders: list[str]  # one way to it
    next_best_return: float | None
    orders_tried: int


def known_deal() -> Deal:
    """The one that the preset `known-answer` trains on."""
    keys = read_toml(CONFIGS / "known-answer.toml", "preset", dict[str, Any])
    (seed,), (charter,), (rivals,) = keys["deals"], keys["charters"], keys["opponents"]
    return Deal(seed, rivals, {"charter": charter, "reward": keys["reward"], **keys["game"]})


class _OneDeal(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: gymnasium.Env[Any, Any], seed: int) -> None:
        super().__init__(env)
        self._seed = seed

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> Any:
        return self.env.reset(seed=self._seed, options=options)


def make_env(**options: Any) -> gymnasium.Env[Any, Any]:
    """A Gymnasium env in which every reset, whatever its seed, begins the known deal.

    `options` are those of `gymnasium.make`, such as `mask_in`.
    """
    seed, rivals, settings = known_deal()
    seated: dict[str, Any] = {"opponents": rivals, "seat": seed % SEATS}
    return _OneDeal(gymnasium.make("GridfoundOrders-v0", **seated, **settings, **options), seed)


def solve() -> Solution:
    """Try every legal order in every position of the known deal. It needs no PyTorch."""
    return search(known_deal())


def search(deal: Deal) -> Solution:
    """Nothing is pruned, and positions are merged only if they are the same, byte for byte.

    The `wealth` reward adds up to the gain in valuation, so a game's return is read from its end.
    """
    tree, ways, count = _Tree(deal), dict[int, Indices](), 0
    # One opening at a time, which bounds the memory.
    for opening in np.flatnonzero(tree.masks(tree.root)).tolist():
        count += _explore(tree, opening, ways)
    best, *rest = sorted(ways, reverse=True)
    names = [tree.names[order] for order in ways[best]]
    second = rest[0] / CREDITS_PER_POINT if rest else None
    return Solution(best / CREDITS_PER_POINT, names, second, count)


def _explore(tree: "_Tree", opening: int, ways: dict[int, Indices]) -> int:
    """Breadth first. Adds a way to each gain that `ways` lacks, and returns the orders tried."""
    positions, paths, count = tree.root, np.zeros((1, 0), int), 0
    parents, orders = np.zeros(1, int), np.array([opening])
    while len(orders):
        count += len(orders)
        paths, following = np.column_stack([paths[parents], orders]), dict[bytes, int]()
        for first in range(0, len(orders), LANES):
            edges = np.arange(first, min(first + LANES, len(orders)))
            games, ended, gains = tree.play(positions[parents[edges]], orders[edges])
            following |= zip(games[~ended].tolist(), edges[~ended].tolist(), strict=True)
            for gain, edge in zip(gains[ended].tolist(), edges[ended].tolist(), strict=True):
                if gain not in ways:
                    ways[gain] = paths[edge].copy()
        positions = np.frombuffer(bytearray().join(following), tree.root.dtype)
        paths = paths[list(following.values())]
        parents, orders = np.nonzero(tree.masks(positions))
    return count


class _Tree:
    """Steps from any position of a deal. A position is a game's bytes."""

    def __init__(self, deal: Deal) -> None:
        settings, self._seat = Settings(**deal.settings), deal.seed % SEATS
        self.names = settings.interface.action_names
        batch = self._batch = SeatedBatch(settings, LANES, [None, *deal.rivals], rotate=True)
        batch.reset([deal.seed] * LANES)
        self._games, self._lanes = (
            each.view((np.void, each.itemsize)) for each in (batch.games, batch.lanes)
        )
        self.root, self._first_lane = self._games[:1].copy(), self._lanes[:1].copy()
        self._valuations = batch.lanes["account"]["standing"]["valuation"][:, self._seat]
        self._start = int(self._valuations[0])

    def masks(self, positions: NDArray[Any]) -> NDArray[Any]:
        found = []
        for part in np.split(positions, range(LANES, len(positions), LANES)):
            self._games[: len(part)] = part
            found.append(self._batch.observe(np.arange(len(part)) * SEATS + self._seat)[1])
        return np.concatenate(found)

    def play(self, positions: NDArray[Any], orders: Indices) -> tuple[Any, Any, Any]:
        """For each: the next position, whether the game has ended, and the gain in credits."""
        batch, used = self._batch, slice(len(orders))
        self._games[used], self._lanes[:], batch.chosen[:] = positions, self._first_lane, HOLD
        batch.chosen[used, self._seat] = orders
        batch.step(Autoreset.OFF.value)
        return self._games[used], batch.ended[used], self._valuations[used] - self._start
