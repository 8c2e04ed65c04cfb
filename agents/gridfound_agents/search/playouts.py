"""Playouts: a network plays every seat of many worlds, and its critic values what is left."""

from typing import Any

import numpy as np

from gridfound_env.batch.arrays import ALL, GameArrays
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
_STAGE[Phase.HANDOFF : Phase.PRODUCTION + 1] = Phase.SHIFT
_NO_RESET = Autoreset.OFF.value


class Playouts:
    """Worlds that are played on in place, each on behalf of one seat.

    `pilots`, `[world, seat]`, puts scripts in rivals' seats. The network has those of LEARNER.
    """

    def __init__(
        self,
        guide: Guide,
        settings: Settings,
        worlds: Records,
        seats: Indices,
        pilots: Any = LEARNER,
    ) -> None:
        self._guide, self._seats = guide, seats
        self._interface = guide.interface(settings)
        self.batch = batch = GameArrays(settings.with_orders(True), len(worlds), worlds)
        batch.lanes["table"], batch.lanes["restart"] = pilots, Restart.TAKES_OVER
        batch.expect_pilot(int(np.max(pilots)))
        self.rows = np.arange(len(worlds)) * SEATS + seats
        district = worlds["district"]
        self._clock = district["quarter"], district["phase"], district["market"]["good"]
        # The stage that each world's `values` count from.
        self.opening = self.stages()
        self._is_own = np.arange(SEATS) == seats[:, None]
        self._seen, self._masks = buffers(self._interface, len(worlds) * SEATS)

    def play(self, rows: Any = (), orders: Any = ()) -> None:
        """Give these orders, and go on to the next questions."""
        batch = self.batch
        batch.chosen.fill(HOLD)
        batch.chosen.put(rows, orders)
        batch.run(batch.settings.reward, _NO_RESET)

    def play_rivals(self) -> None:
        """Until each world waits for its own seat alone."""
        while len(rows := np.flatnonzero(self.batch.deciding & ~self._is_own)):
            self.play(rows, self._decide(rows)[0])

    def _decide(self, rows: Indices) -> tuple[Indices, Any]:
        """The network's orders at these rows, and its critic's values."""
        games, seen, masks = self.batch.games, self._seen[: len(rows)], self._masks[: len(rows)]
        self._interface.kernels.observe(games, rows, seen.ravel(), masks.ravel())
        draws = None if self._guide.policy.greedy else self._draws(rows)
        return self._guide.decide(seen, masks, draws)

    def _draws(self, rows: Indices) -> Values:
        """Keyed by the world and the question, so that copies of a world draw alike."""
        games, lanes = self.batch.games, rows // SEATS
        question = self.stages(lanes) * 2**16 + games["district"]["tick"][lanes]
        question = (question * 8 + games["orders"]["step"].take(rows)) * SEATS + rows % SEATS
        word = mixed(games["secrets"]["seed"][lanes].view(np.uint64) ^ question.astype(np.uint64))
        return (word >> np.uint64(12)) / 2.0**52

    def stages(self, lanes: Any = ALL) -> Indices:
        quarter, phase, good = self._clock
        return quarter[lanes] * STAGES + _STAGE[phase[lanes], good[lanes]]

    def values(self, depth: int) -> Values:
        """`[world, stage]`: what the seat can expect in all, as each later stage opens for it.

        A world stops after `depth` stages, with its questions unanswered.
        """
        accounts = self.batch.lanes["account"]
        is_own, going = self._is_own.ravel(), np.ones_like(self._is_own)
        settled = accounts["standing"]["shortages"][self._is_own]
        reached, notes = np.zeros(len(self.rows), np.int64), []
        # As bytes, they are many times faster to pick from.
        standings = accounts["standing"].view((np.void, accounts.dtype["standing"].itemsize))
        while len(rows := np.flatnonzero(self.batch.deciding & going)):
            orders, critic = self._decide(rows)
            own = np.flatnonzero(is_own[rows])
            lanes = rows[own] // SEATS
            stages = np.minimum(self.stages(lanes) - self.opening[lanes], depth)
            if (is_new := stages > reached[lanes]).any():
                own, lanes, stages = own[is_new], lanes[is_new], stages[is_new]
                notes.append((lanes, stages, standings[lanes], self._seen[own], critic[own]))
                reached[lanes] = stages
                going[lanes[stages == depth]] = False
            playing = going.ravel()[rows]
            self.play(rows[playing], orders[playing])
        values = np.full((len(self.rows), depth + 1), np.nan)
        charter, guide = self.batch.settings.charter, self._guide
        if notes:
            lanes, stages, stood, seen, critic = map(np.concatenate, zip(*notes, strict=True))
            stood = stood.view(accounts.dtype["standing"])
            earned = guide.earned(charter, stood, self._seats[lanes], False, settled[lanes])
            values[lanes, stages] = earned + critic + guide.potential(seen)
        # A stage in which the seat was not asked takes the value of the next, or of the end.
        later = guide.earned(charter, accounts["standing"], self._seats, True, settled)
        for stage in range(depth, 0, -1):
            later = values[:, stage] = np.where(np.isnan(values[:, stage]), later, values[:, stage])
        return values[:, 1:]
