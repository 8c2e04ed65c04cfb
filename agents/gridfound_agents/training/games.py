"""The games in training. Every seat that Python plays moves in lockstep, in one batch."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.batch.kernel import HOLD, LEARNER, Autoreset
from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import call_reward
from gridfound_env.game.rollouts import pilot_of
from gridfound_env.players.protocols import Player
from gridfound_env.plumbing.imports import blaming

from .config import FIRST_TRAINING_SEED, Config
from .league import League
from .payments import Payments

# About a full charter's turns.
STAGGER_TURNS = 600


class Decisions(NamedTuple):
    streams: Indices  # one seat of one game each
    observations: Floats
    masks: Mask


class Games:
    """Call `decisions`, then `step` with an action for each. Each charter has `count` games."""

    def __init__(
        self,
        config: Config,
        count: int,
        league: League,
        payments: Payments,
        teacher: Player | None,
        rng: np.random.Generator,
    ) -> None:
        self._league, self._payments, self._teacher, self._rng = league, payments, teacher, rng
        self._batches = [
            SeatedBatch(each, count, [None] * SEATS, True) for each in config.settings()
        ]
        self._seated = np.zeros((len(self._batches), count), np.int64)
        self.streams = self._seated.size * SEATS
        self._observations, self._masks = self._batches[0].buffers(self.streams)
        self._rows: list[Indices] = []
        # [charter, table]: the games that have ended, and how many were won and certified.
        self._tally = np.zeros((3, len(self._batches), len(league.tables)))
        for index, tables in enumerate(self._batches):
            if teacher is not None:
                tables.admit(teacher)
            self._deal(index, np.arange(count))

    def stagger(self) -> tuple[Floats, Mask]:
        """Play each game a different way in, so that a rollout holds every quarter.

        Returns a sample of what was seen on the way. A teacher that is not scripted would be slow,
        so a scripted founder stands in for it.
        """
        ruleset = self._batches[0].settings.ruleset
        stand_in = "random" if self._teacher is None else ruleset.default_table[-1]
        pilot = None if self._teacher is None else self._teacher.pilot
        pilot = pilot_of(ruleset, stand_in) if pilot is None else pilot
        turns = np.repeat(self._rng.integers(STAGGER_TURNS, size=self._seated.size), SEATS)
        observations, masks = [], []
        for turn in range(STAGGER_TURNS):
            if turn % 31 == 1:
                seen = self.decisions(self.streams)
                observations.append(seen.observations.copy())
                masks.append(seen.masks.copy())
            streams = self._find_rows(self.streams)
            self.step(np.where(turns[streams] > turn, self._scripted(pilot), HOLD))
        self.take_tally()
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

    def drilled(self, streams: Indices) -> NDArray[np.bool_]:
        return self._league.drills[self._seated.ravel()[streams // SEATS]]

    def advice(self) -> Indices:
        """The teacher's action in each of the latest decisions."""
        assert self._teacher is not None
        if self._teacher.pilot is not None:
            return self._scripted(self._teacher.pilot)
        pairs = zip(self._batches, self._rows, strict=True)
        return np.concatenate(
            [tables.advise(self._teacher, rows) for tables, rows in pairs if len(rows)]
        )

    def _scripted(self, pilot: int) -> Indices:
        pairs = zip(self._batches, self._rows, strict=True)
        return np.concatenate([tables.suggest(rows, pilot) for tables, rows in pairs])

    def step(self, actions: Indices) -> tuple[Floats, NDArray[np.bool_]]:
        """Every stream's reward, and whether its game ended."""
        rewards, ended, start = [], [], 0
        for index, (tables, rows) in enumerate(zip(self._batches, self._rows, strict=True)):
            tables.chosen[:] = HOLD
            if tables.players:
                tables.ask_players()
            tables.chosen.ravel()[rows] = actions[start : (start := start + len(rows))]
            endings = tables.run(tables.settings.reward, Autoreset.OFF.value)
            rewards.append(self._paid(index))
            ended.append(tables.ended)
            if endings:
                lanes = np.flatnonzero(tables.ended)
                self._count(index, lanes)
                self._deal(index, lanes)
        return np.concatenate(rewards).ravel(), np.repeat(np.concatenate(ended), SEATS)

    def _paid(self, charter: int) -> Floats:
        tables = self._batches[charter]
        rewards, accounts = tables.rewards, tables.lanes["account"]
        if (function := tables.settings.reward_function) is not None:
            with blaming(f"the reward {function.__name__} failed"):
                rewards = call_reward(function, accounts)
        self._payments.add_to(rewards, charter, accounts, tables.ended)
        return rewards

    def _count(self, index: int, lanes: Indices) -> None:
        finished = self._batches[index].lanes[lanes]
        standing = finished["account"]["standing"]
        won = finished["pilots"][np.arange(len(lanes)), standing["leader"]] == LEARNER
        for counts, amounts in zip(self._tally, (1, won, standing["certified"] != 0), strict=True):
            np.add.at(counts[index], self._seated[index, lanes], amounts)

    def take_tally(self) -> NDArray[np.float64]:
        """Games, wins and certified districts since the last call, each by charter and table."""
        tally, self._tally = self._tally, np.zeros_like(self._tally)
        return tally

    def _deal(self, index: int, lanes: Indices) -> None:
        tables = self._batches[index]
        self._seated[index, lanes] = drawn = self._league.draw(len(lanes), self._rng)
        for table in np.unique(drawn):
            tables.seat(self._league.tables[table].seats, lanes[drawn == table])
        seeds: Any = self._rng.integers(FIRST_TRAINING_SEED, 2**64, len(lanes), np.uint64)
        tables.queue(seeds, lanes)

    def close(self) -> None:
        for tables in self._batches:
            tables.close()
