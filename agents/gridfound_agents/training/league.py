"""Who the learner meets: fixed opponents, itself, snapshots of its past, and its exploiters."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.core.board import SEATS
from gridfound_env.players.lookup import find_player
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.imports import trusting_code

from ..network.models import Model
from ..network.parcels import ParcelModel
from ..network.player import Tensors, TrainedPolicy
from ..network.playing import NetworkPolicy
from .config import MIXED, SELF, Config
from .devices import fastest_dtype

# The share of a table's win rate that one game replaces.
SMOOTHING = 0.002
# Keeps a table that always loses in the draw.
LEAST_LOSSES = 0.05


class Table(NamedTuple):
    name: str
    seats: list[Player | None]  # None is the learner


def opponent_tables(config: Config) -> list[Table]:
    """The config's tables, with the learner first."""
    ruleset, tables = config.made_for.ruleset, []
    players: dict[str, Player | None] = {}
    for names in config.opponents:
        mixed = len(names) == 1 and names[0].lower() == MIXED
        rivals = ruleset.default_opponents if mixed else names * ((SEATS - 1) // len(names))
        for name in rivals:
            if name not in players:
                players[name] = None if name.lower() == SELF else training_player(config, name)
        tables.append(Table("+".join(names), [None, *(players[name] for name in rivals)]))
    return tables


def training_player(config: Config, name: str) -> Player:
    """Trained weights are played as the learner's are. Training has no need of the last digit."""
    with trusting_code(config.trust_code):
        player = find_player(config.where(name), config.made_for.ruleset)
    if isinstance(trained := player.policy, TrainedPolicy):
        model = ParcelModel(trained.made_for, trained.width)
        model.module.dtype = fastest_dtype(model.device)
        model.load(trained.tensors)
        return NetworkPolicy(model, trained.greedy).seated(player.name)
    return player


@dataclass
class Pool:
    """Frozen networks of one kind. Their tables are the league's `places`."""

    kind: str
    share: float  # of the games
    every: int
    places: slice
    seating: Callable[[Player], list[Player | None]]
    members: list[Model] = field(default_factory=list)
    taken: int = 0


class League:
    """Draws a table for each new game, favouring those at which the learner loses."""

    def __init__(self, config: Config, opponents: list[Table]) -> None:
        self._config, self.fixed = config, opponents
        first, size = len(opponents) + 1, config.pool
        # Two seats each, so that half of the network's work yields samples.
        self.snapshots = Pool(
            "snapshot",
            config.snapshots,
            config.snapshot_every,
            slice(first, first + size),
            lambda player: [None, player, None, player],
        )
        # An exploiter has learned to be the one stranger at the table.
        self.exploiters = Pool(
            "exploiter",
            config.exploiters,
            config.exploiter_every,
            slice(first + size, first + 2 * size),
            lambda player: [None, None, None, player],
        )
        self.pools = self.snapshots, self.exploiters
        # The opponents' tables, then self-play, then each pool's, which have no seats until filled.
        self.tables = [*opponents, Table("self-play", [None] * SEATS), *[Table("", [])] * 2 * size]
        self.win_rates = np.zeros(len(self.tables))
        self.drills = np.zeros(len(self.tables), bool)
        self.drills[: len(config.opponents)] = [config.drill in each for each in config.opponents]
        self._games = np.zeros(len(self.tables), np.int64)
        self._odds: NDArray[np.float64] | None = None

    @property
    def is_open(self) -> bool:
        """Whether snapshots and self-play have joined the fixed opponents."""
        return self.snapshots.taken > 0

    def pool_tables(self) -> list[Table]:
        return [table for pool in self.pools for table in self.tables[pool.places] if table.seats]

    def draw(self, count: int, rng: np.random.Generator) -> Any:
        if self._odds is None:
            self._odds = self.shares().cumsum()
        return self._odds.searchsorted(rng.random(count) * self._odds[-1], "right")

    def shares(self) -> NDArray[np.float64]:
        """Of the games, by table. An empty pool's share goes to the fixed tables."""
        odds = np.maximum(1 - self.win_rates, LEAST_LOSSES) ** self._config.favour
        odds *= [bool(table.seats) for table in self.tables]
        fixed, rest = odds[: len(self.fixed)], odds[len(self.fixed) :]
        rest[0] = self._config.self_play * self.is_open
        for pool in self.pools:
            odds[pool.places] *= pool.share / (odds[pool.places].sum() or 1)
        fixed *= max(1 - rest.sum(), 0) / fixed.sum()
        return odds

    def own_tables(self) -> NDArray[np.bool_]:
        """Those at which the learner holds most seats, and so decides how the district fares.

        If the config has none, all count.
        """
        config = self._config
        own = np.array([table.seats.count(None) > SEATS // 2 for table in self.tables])
        has_any = config.self_play or config.exploiters or own[: len(self.fixed)].any()
        return own if has_any else np.ones_like(own)

    def record(self, games: NDArray[np.float64], wins: NDArray[np.float64]) -> None:
        """How many games have ended at each table, and how many the learner won."""
        self._games += games.astype(np.int64)
        weight = np.maximum(games / np.maximum(self._games, 1), 1 - (1 - SMOOTHING) ** games)
        self.win_rates += weight * (wins / np.maximum(games, 1) - self.win_rates)
        self._odds = None

    def recent_win_rates(self) -> dict[str, float]:
        """At each table that has finished a game, and has somebody else to beat."""
        return {
            table.name: float(self.win_rates[index])
            for index, table in enumerate(self.tables)
            if self._games[index] and any(table.seats)
        }

    def wants(self, pool: Pool, steps: int) -> bool:
        """The first snapshot opens the league, once imitation is over."""
        config = self._config
        start = max(config.league_start, config.imitation_steps)
        share = config.self_play + pool.share if pool is self.snapshots else pool.share
        return share > 0 and steps >= start + pool.taken * pool.every

    def add(self, pool: Pool, model: Model) -> None:
        """A full pool gives up the member that the learner beats most often."""
        pool.taken += 1
        if len(pool.members) < self._config.pool:
            self._seat(pool, model)
            place = len(pool.members) - 1
        else:
            place = int(self.win_rates[pool.places].argmax())
            pool.members[place].load(model.tensors())
        index = pool.places.start + place
        self.win_rates[index], self._games[index], self._odds = 0.5, 0, None

    def _seat(self, pool: Pool, model: Model) -> None:
        index = pool.places.start + len(pool.members)
        pool.members.append(model)
        name = f"{pool.kind}-{len(pool.members)}"
        player = NetworkPolicy(model, greedy=False).seated(name)
        self.tables[index] = Table(name, pool.seating(player))

    def state(self) -> tuple[dict[str, Tensors], dict[str, Any]]:
        groups = {
            f"{pool.kind}{place}": member.tensors()
            for pool in self.pools
            for place, member in enumerate(pool.members)
        }
        records = {"win_rates": self.win_rates.tolist(), "games": self._games.tolist()}
        return groups, records | {"taken": self.snapshots.taken, "trained": self.exploiters.taken}

    def restore(self, groups: dict[str, Tensors], records: dict[str, Any], like: Model) -> None:
        for pool in self.pools:
            while tensors := groups.get(f"{pool.kind}{len(pool.members)}"):
                self._seat(pool, member := like.copy())
                member.load(tensors)
        # The first release's checkpoints have no exploiters.
        known = len(records["games"])
        self.win_rates[:known], self._games[:known] = records["win_rates"], records["games"]
        self.snapshots.taken, self.exploiters.taken = records["taken"], records.get("trained", 0)
        self._odds = None
