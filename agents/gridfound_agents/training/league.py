"""Who the learner meets: fixed opponents, snapshots of its past, and itself."""

from typing import Any, NamedTuple

import numpy as np

from gridfound_env.core.board import SEATS
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.players.lookup import as_player, find_player
from gridfound_env.players.protocols import Player

from ..network.player import Tensors, TrainedPolicy
from .config import MIXED, SELF, Config

# The share of a table's win rate that one game replaces.
SMOOTHING = 0.002
# Keeps a table that always loses in the draw.
LEAST_LOSSES = 0.05


class Table(NamedTuple):
    name: str
    seats: list[Player | None]  # None is the learner


def opponent_tables(config: Config) -> list[Table]:
    """The config's tables, with the learner first."""
    ruleset, tables = config.settings()[0].ruleset, []
    players: dict[str, Player | None] = {}
    for names in config.opponents:
        mixed = len(names) == 1 and names[0].lower() == MIXED
        rivals = ruleset.default_opponents if mixed else names * ((SEATS - 1) // len(names))
        for name in set(rivals) - set(players):
            players[name] = None if name.lower() == SELF else _opponent(name, ruleset)
        tables.append(Table("+".join(names), [None, *(players[name] for name in rivals)]))
    return tables


def _opponent(name: str, ruleset: Ruleset) -> Player:
    player = find_player(name, ruleset)
    if isinstance(player.policy, TrainedPolicy):
        # Twice as fast, and training has no need of the last digit.
        tensors = player.policy.tensors
        player.policy.tensors = {name: tensors[name].astype(np.float32) for name in tensors}
    return player


class League:
    """Draws a table for each new game, favouring those at which the learner loses."""

    def __init__(self, config: Config, opponents: list[Table]) -> None:
        self._config, self._ruleset = config, config.settings()[0].ruleset
        # The opponents' tables, then self-play, then one for each snapshot.
        self.tables = [*opponents, Table("self-play", [None] * SEATS)]
        self._self_play = len(opponents)
        self.win_rates = np.zeros(len(self.tables) + config.pool)
        self._games = np.zeros(len(self.win_rates), np.int64)
        self._pool: list[TrainedPolicy] = []
        self._snapshots_taken = 0

    @property
    def is_open(self) -> bool:
        """Whether snapshots and self-play have joined the fixed opponents."""
        return self._snapshots_taken > 0

    def draw(self, count: int, rng: np.random.Generator) -> Any:
        odds = np.maximum(1 - self.win_rates[: len(self.tables)], LEAST_LOSSES)
        odds **= self._config.favour
        fixed, snapshots = odds[: self._self_play], odds[self._self_play + 1 :]
        odds[self._self_play] = self._config.self_play * self.is_open
        snapshots *= self._config.snapshots / (snapshots.sum() or 1)
        fixed *= max(1 - odds[self._self_play :].sum(), 0) / fixed.sum()
        return rng.choice(len(odds), count, p=odds / odds.sum())

    def record(self, table: int, won: bool) -> None:
        self._games[table] += 1
        weight = max(1 / self._games[table], SMOOTHING)
        self.win_rates[table] += weight * (won - self.win_rates[table])

    def recent_win_rates(self) -> dict[str, float]:
        """At each table that has finished a game, and has somebody else to beat."""
        return {
            table.name: float(self.win_rates[index])
            for index, table in enumerate(self.tables)
            if self._games[index] and any(table.seats)
        }

    def wants_snapshot(self, steps: int) -> bool:
        """The first one opens the league, once imitation is over."""
        config = self._config
        start = max(config.league_start, config.imitation_steps)
        due = start + self._snapshots_taken * config.snapshot_every
        return config.self_play + config.snapshots > 0 and steps >= due

    def add_snapshot(self, tensors: Tensors) -> None:
        """A full pool gives up the snapshot that the learner beats most often."""
        self._snapshots_taken += 1
        first = self._self_play + 1
        if len(self._pool) < self._config.pool:
            self._seat_snapshot(tensors)
            place = len(self._pool) - 1
        else:
            place = int(self.win_rates[first:].argmax())
            self._pool[place].tensors = tensors
        self.win_rates[first + place], self._games[first + place] = 0.5, 0

    def _seat_snapshot(self, tensors: Tensors) -> None:
        self._pool.append(TrainedPolicy(tensors, self._config.charters[0], greedy=False))
        name = f"snapshot-{len(self._pool)}"
        player = as_player(self._pool[-1], name, self._ruleset)
        # Two seats each, so that half of the network's work yields samples.
        self.tables.append(Table(name, [None, player, None, player]))

    def state(self) -> tuple[list[Tensors], dict[str, Any]]:
        records = {"win_rates": self.win_rates.tolist(), "games": self._games.tolist()}
        return [each.tensors for each in self._pool], records | {"taken": self._snapshots_taken}

    def restore(self, pool: list[Tensors], records: dict[str, Any]) -> None:
        for tensors in pool:
            self._seat_snapshot(tensors)
        self.win_rates[:], self._games[:] = records["win_rates"], records["games"]
        self._snapshots_taken = records["taken"]
