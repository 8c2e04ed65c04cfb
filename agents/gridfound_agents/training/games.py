"""The games in training. Every seat that Python plays moves in lockstep, in one batch."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.batch.kernel import HOLD, LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.board import SEATS

from .config import Config, teacher_pilot
from .league import League

# Evaluation keeps below this.
FIRST_TRAINING_SEED = 2**63
# About a full charter's turns.
STAGGER_TURNS = 600


class Decisions(NamedTuple):
    streams: Indices  # one seat of one game each
    observations: Floats
    masks: Mask


class Games:
    """Call `decisions`, then `step` with an action for each. Charters share the games equally."""

    def __init__(self, config: Config, league: League, rng: np.random.Generator) -> None:
        self._league, self._rng = league, rng
        self._teacher, self._win_bonus = teacher_pilot(config), config.win_bonus
        count = config.games // len(config.charters)
        self._batches = [
            SeatedBatch(each, count, [None] * SEATS, True) for each in config.settings()
        ]
        self._seated = np.zeros((len(self._batches), count), np.int64)
        self.streams = self._seated.size * SEATS
        self._observations, self._masks = self._batches[0].buffers(self.streams)
        self._rows: list[Indices] = []
        for index in range(len(self._batches)):
            self._deal(index, np.arange(count))

    def stagger(self) -> tuple[Floats, Mask]:
        """Play each game a different way in, so that a rollout holds every quarter.

        Returns a sample of what was seen on the way.
        """
        turns = np.repeat(self._rng.integers(STAGGER_TURNS, size=self._seated.size), SEATS)
        observations, masks = [], []
        for turn in range(STAGGER_TURNS):
            if turn % 31 == 1:
                seen = self.decisions(self.streams)
                observations.append(seen.observations.copy())
                masks.append(seen.masks.copy())
            streams = self._find_rows(self.streams)
            self.step(np.where(turns[streams] > turn, self.advice(), HOLD), counted=False)
        return np.concatenate(observations), np.concatenate(masks)

    def decisions(self, most: int) -> Decisions:
        """The seats left out wait for the next call, which also reuses the arrays."""
        streams, start = self._find_rows(most), 0
        for tables, rows in zip(self._batches, self._rows, strict=True):
            part = slice(start, start := start + len(rows))
            buffers = self._observations[part].ravel(), self._masks[part].ravel()
            tables.kernels.observe(tables.games, rows, *buffers)
        return Decisions(streams, self._observations[:start], self._masks[:start])

    def _find_rows(self, most: int) -> Indices:
        self._rows, streams = [], []
        for index, tables in enumerate(self._batches):
            rows = np.flatnonzero(tables.deciding & (tables.lanes["pilots"] == LEARNER))[:most]
            self._rows.append(rows)
            streams.append(rows + index * tables.chosen.size)
            most -= len(rows)
        return np.concatenate(streams)

    def advice(self) -> NDArray[np.int64]:
        """The teacher's action in each of the latest decisions."""
        pairs = zip(self._batches, self._rows, strict=True)
        return np.concatenate([tables.suggest(rows, self._teacher) for tables, rows in pairs])

    def step(self, actions: Indices, counted: bool = True) -> tuple[Floats, NDArray[np.bool_]]:
        """Every stream's reward, and whether its game ended."""
        rewards, ended, start = [], [], 0
        for index, (tables, rows) in enumerate(zip(self._batches, self._rows, strict=True)):
            tables.chosen[:] = HOLD
            if tables.players:
                tables.ask_players()
            tables.chosen.ravel()[rows] = actions[start : (start := start + len(rows))]
            if tables.run(tables.settings.reward, Autoreset.OFF.value):
                lanes = np.flatnonzero(tables.ended)
                self._settle(index, lanes, counted)
                self._deal(index, lanes)
            rewards.append(tables.rewards)
            ended.append(tables.ended)
        return np.concatenate(rewards).ravel(), np.repeat(np.concatenate(ended), SEATS)

    def _settle(self, index: int, lanes: Indices, counted: bool) -> None:
        tables = self._batches[index]
        winners = tables.lanes["account"]["standing"]["leader"][lanes]
        tables.rewards[lanes, winners] += self._win_bonus
        if counted:
            won = tables.lanes["pilots"][lanes, winners] == LEARNER
            for table, result in zip(self._seated[index, lanes], won, strict=True):
                self._league.record(table, bool(result))

    def _deal(self, index: int, lanes: Indices) -> None:
        tables = self._batches[index]
        self._seated[index, lanes] = drawn = self._league.draw(len(lanes), self._rng)
        for lane, table in zip(lanes, drawn, strict=True):
            tables.seat(self._league.tables[table].seats, lane)
        seeds: Any = self._rng.integers(FIRST_TRAINING_SEED, 2**64, len(lanes), np.uint64)
        tables.queue(seeds, lanes)
