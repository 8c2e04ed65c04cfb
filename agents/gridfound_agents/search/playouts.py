"""Playouts: a network plays every seat of many worlds, and its critic values what is left."""

from typing import Any

import numpy as np

from gridfound_env.batch.arrays import GameArrays
from gridfound_env.batch.kernel import HOLD, LEARNER, Autoreset, Restart
from gridfound_env.compiling.records import Indices, Records
from gridfound_env.core.board import SEATS
from gridfound_env.core.interface import buffers
from gridfound_env.core.yields import GOODS
from gridfound_env.district.exchange import MARKET_ORDER
from gridfound_env.district.words import Phase
from gridfound_env.game.settings import Settings
from gridfound_env.players.asking import mixed

from .guide import Guide, Values

# A quarter's stages are its grants, its lots, its shifts and each market. Talk comes before them.
STAGES = Phase.DECLARATION + GOODS
_STAGE = np.full((len(Phase), GOODS), -1)
_STAGE[: Phase.DECLARATION] = np.arange(Phase.DECLARATION)[:, None]
_STAGE[Phase.DECLARATION : Phase.MARKET + 1] = Phase.DECLARATION + np.argsort(MARKET_ORDER)
_NO_RESET = Autoreset.OFF.value


class Playouts:
    """Worlds that are played on in place, each on behalf of one seat."""

    def __init__(self, guide: Guide, settings: Settings, worlds: Records, seats: Indices) -> None:
        self._guide, self._seats = guide, seats
        self._interface = guide.interface(settings)
        self.batch = batch = GameArrays(settings.with_orders(True), len(worlds), worlds)
        batch.lanes["table"], batch.lanes["restart"] = LEARNER, Restart.TAKES_OVER
        self.rows = np.arange(len(worlds)) * SEATS + seats
        district = worlds["district"]
        self._clock = district["quarter"], district["phase"], district["market"]["good"]
        self._first = self._stages(self.rows // SEATS)
        # Whose questions the network answers.
        self.answered = np.ones((len(worlds), SEATS), bool)
        self._seen, self._masks = buffers(self._interface, len(worlds) * SEATS)

    def play(self, rows: Indices, orders: Any) -> None:
        """Give these orders, and go on to the next questions."""
        batch = self.batch
        batch.chosen.fill(HOLD)
        batch.chosen.ravel()[rows] = orders
        batch.run(batch.settings.reward, _NO_RESET)

    def asked(self) -> Indices:
        return np.flatnonzero(self.batch.deciding & self.answered)

    def decide(self, rows: Indices) -> tuple[Indices, Any]:
        """The network's orders at these rows, and its critic's values."""
        games, seen, masks = self.batch.games, self._seen[: len(rows)], self._masks[: len(rows)]
        self._interface.kernels.observe(games, rows, seen.ravel(), masks.ravel())
        return self._guide.decide(
            seen, masks, None if self._guide.policy.greedy else self._draws(rows)
        )

    def _draws(self, rows: Indices) -> Values:
        """Keyed by the world and the question, so that copies of a world draw alike."""
        games, lanes = self.batch.games, rows // SEATS
        question = self._stages(lanes) * 2**16 + games["district"]["tick"][lanes]
        question = (question * 8 + games["orders"]["step"].take(rows)) * SEATS + rows % SEATS
        word = mixed(games["secrets"]["seed"][lanes].view(np.uint64) ^ question.astype(np.uint64))
        return (word >> np.uint64(12)) / 2.0**52

    def _stages(self, lanes: Indices) -> Indices:
        quarter, phase, good = self._clock
        return quarter[lanes] * STAGES + _STAGE[phase[lanes], good[lanes]]

    def values(self, depth: Any) -> Values:
        """`[world, stage]`: what the seat can expect in all, as each later stage opens for it.

        A world is played for `depth` stages, and later columns repeat its last.
        """
        accounts, depth = self.batch.lanes["account"], np.broadcast_to(depth, len(self.rows))
        is_own = np.zeros(self.answered.size, bool)
        is_own[self.rows] = True
        reached, notes = np.zeros(len(self.rows), np.int64), []
        standings = accounts["standing"].view((np.void, accounts.dtype["standing"].itemsize))
        while len(rows := self.asked()):
            orders, critic = self.decide(rows)
            own = np.flatnonzero(is_own[rows])
            lanes = rows[own] // SEATS
            stages = np.minimum(self._stages(lanes) - self._first[lanes], depth[lanes])
            if (is_new := stages > reached[lanes]).any():
                own, lanes, stages = own[is_new], lanes[is_new], stages[is_new]
                notes.append((lanes, stages, standings[lanes], self._seen[own], critic[own]))
                reached[lanes] = stages
                self.answered[lanes[stages == depth[lanes]]] = False
            playing = self.answered.ravel()[rows]
            self.play(rows[playing], orders[playing])
        values = np.full((len(self.rows), depth.max() + 1), np.nan)
        charter, guide = self.batch.settings.charter, self._guide
        if notes:
            lanes, stages, stood, seen, critic = map(np.concatenate, zip(*notes, strict=True))
            earned = guide.earned(
                charter, stood.view(accounts.dtype["standing"]), self._seats[lanes], False
            )
            values[lanes, stages] = earned + critic + guide.potential(seen)
        last = values[np.arange(len(values)), reached]
        ending = guide.earned(charter, accounts["standing"], self._seats, True)
        later = np.where(reached == depth, last, ending)
        # A stage in which the seat was not asked takes the value of the next in which it was.
        for stage in range(depth.max(), 0, -1):
            later = values[:, stage] = np.where(np.isnan(values[:, stage]), later, values[:, stage])
        return values[:, 1:]
