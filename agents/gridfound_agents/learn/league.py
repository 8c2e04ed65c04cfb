"""Who the learner meets: fixed opponents, itself, and pools of frozen networks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.records import Indices
from gridfound_env.core.board import SEATS
from gridfound_env.players.protocols import Player

from ..network.models import Model
from ..network.playing import NetworkPolicy
from ..network.tensor_files import Tensors, under

# The share of a table's win rate that one game replaces.
SMOOTHING = 0.002
# Keeps a table that always loses in the draw.
LEAST_LOSSES = 0.05


class Seating(NamedTuple):
    """Who sits at one of the league's tables."""

    name: str
    seats: list[Player | None]  # None is the learner


@dataclass
class Pool:
    """Frozen networks of one kind, such as snapshots. Each has a table with the learner."""

    kind: str
    share: float  # of the games
    every: int  # steps between new members
    size: int
    seats: tuple[int, ...]  # those that a member takes
    members: list[Model] = field(default_factory=list)
    taken: int = 0
    # Each place's odds, if an algorithm sets them. Otherwise they follow the learner's losses.
    odds: NDArray[np.float64] | None = None


class League:
    """The sampler of tables: it draws one for each new game, and records the results.

    A table's odds are the learner's losing rate there, to the power `favour`. Self-play and the
    pools get their shares from the step `start`.
    """

    def __init__(
        self,
        model: Model,
        fixed: Sequence[Seating],
        pools: Sequence[Pool] = (),
        self_play: float = 0.0,
        favour: float = 1.0,
        start: int = 0,
    ) -> None:
        self.fixed, self.pools, self.steps = fixed, {pool.kind: pool for pool in pools}, 0
        self._model, self._self_play, self._favour, self._start = model, self_play, favour, start
        # A pool's tables have no seats until they are filled.
        self.tables, self._places = [*fixed, Seating("self-play", [None] * SEATS)], {}
        for pool in pools:
            self._places[pool.kind] = slice(len(self.tables), len(self.tables) + pool.size)
            self.tables += [Seating("", [])] * pool.size
        self.win_rates, self._games = np.zeros((2, len(self.tables)))
        self._odds: NDArray[np.float64] | None = None

    def pool_tables(self) -> list[Seating]:
        return [table for table in self.tables[len(self.fixed) + 1 :] if table.seats]

    def tables_of(self, kind: str) -> list[Seating]:
        """One for each member of this pool."""
        return self.tables[self._places[kind]][: len(self.pools[kind].members)]

    def draw(self, count: int, rng: np.random.Generator) -> Indices:
        if self._odds is None:
            self._odds = self.shares().cumsum()
        return self._odds.searchsorted(rng.random(count) * self._odds[-1], "right")

    def shares(self) -> NDArray[np.float64]:
        """Of the games, by table. An empty pool's share goes to the fixed tables, or self-play."""
        odds = np.maximum(1 - self.win_rates, LEAST_LOSSES) ** self._favour
        odds *= [bool(table.seats) for table in self.tables]
        fixed, rest = odds[: len(self.fixed)], odds[len(self.fixed) :]
        rest[0] = self._self_play * (self.steps >= self._start)
        for kind, places in self._places.items():
            if (given := self.pools[kind].odds) is not None:
                odds[places] = given
            odds[places] *= self.pools[kind].share / (odds[places].sum() or 1)
        if rest[0] and self._self_play + sum(each.share for each in self.pools.values()) > 1 - 1e-9:
            rest[0] += 1 - rest.sum()
        fixed *= max(1 - rest.sum(), 0) / fixed.sum()
        return odds

    def own_tables(self) -> NDArray[np.bool_]:
        """Those at which the learner holds most seats, or all if it never will."""
        own = np.array([table.seats.count(None) > SEATS // 2 for table in self.tables])
        pooled = any(pool.share and len(pool.seats) == 1 for pool in self.pools.values())
        return own if self._self_play or pooled or own[: len(self.fixed)].any() else own | True

    def record(self, steps: int, games: NDArray[np.float64], wins: NDArray[np.float64]) -> None:
        """How many more games have ended at each table by this step, and the learner's wins."""
        self._games += games
        weight = np.maximum(games / np.maximum(self._games, 1), 1 - (1 - SMOOTHING) ** games)
        self.win_rates += weight * (wins / np.maximum(games, 1) - self.win_rates)
        self.steps, self._odds = steps, None

    def recent_win_rates(self) -> dict[str, float]:
        """At each table that has finished a game, and has somebody else to beat."""
        rows = zip(self.tables, self._games, self.win_rates.tolist(), strict=True)
        return {table.name: rate for table, games, rate in rows if games and any(table.seats)}

    def is_due(self, kind: str) -> bool:
        """Whether it is time for a new member of this pool."""
        return self.steps >= self._start + self.pools[kind].taken * self.pools[kind].every

    def add(self, kind: str, model: Model) -> None:
        """Freeze a copy of `model`. A full pool gives up the member most often beaten."""
        pool, places = self.pools[kind], self._places[kind]
        is_full = len(pool.members) == pool.size
        place = int(self.win_rates[places].argmax()) if is_full else len(pool.members)
        self._seat(pool, place, model.tensors())
        self.win_rates[places][place], self._games[places][place] = 0.5, 0
        pool.taken += 1

    def _seat(self, pool: Pool, place: int, tensors: Tensors) -> None:
        if place == len(pool.members):
            pool.members.append(self._model.copy())
            name = f"{pool.kind}-{place + 1}"
            player = NetworkPolicy(pool.members[place], greedy=False).seated(name)
            seats = [player if seat in pool.seats else None for seat in range(SEATS)]
            self.tables[self._places[pool.kind].start + place] = Seating(name, seats)
        pool.members[place].load(tensors)
        self._odds = None

    def tensors(self) -> Tensors:
        taken = np.array([pool.taken for pool in self.pools.values()])
        return {"win_rates": self.win_rates, "games": self._games, "taken": taken} | {
            f"{kind}{place}/{name}": value
            for kind, pool in self.pools.items()
            for place, member in enumerate(pool.members)
            for name, value in member.tensors().items()
        }

    def load(self, tensors: Tensors) -> None:
        self.win_rates[:], self._games[:] = tensors["win_rates"], tensors["games"]
        for pool, taken in zip(self.pools.values(), tensors["taken"], strict=True):
            pool.taken = int(taken)
            for place in range(min(pool.taken, pool.size)):
                self._seat(pool, place, under(f"{pool.kind}{place}", tensors))
