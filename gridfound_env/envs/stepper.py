"""Stepping and observing a batch of tables, on one thread or several."""

import functools
from typing import Any

import numpy as np

from ..core.batch import DEFERRED, HOLD, Autoreset, Watch
from ..core.board import SEATS
from ..core.checks import whole
from ..core.crew import Crew, crew_size
from ..core.records import Floats, Mask
from ..tables import Tables

MAX_THREADS = 256


class Stepper:
    """Games do not depend on one another, so neither do results on the thread count."""

    def __init__(self, tables: Tables, watch: Watch, threads: object) -> None:
        self._tables, self._watch = tables, watch.value
        count = len(tables.games)
        self._shape = (count,) if watch == Watch.LEARNER else (count, SEATS)
        self._threads = crew_size(whole(threads, "threads", 1, MAX_THREADS), count)
        self._crew: Crew | None = None

    def observe(self) -> tuple[Floats, Mask]:
        """Fresh observations and masks. No game moves, since every decision is held."""
        tables = self._tables
        vectors, masks = tables.buffers(*self._shape)
        rewards, ended = tables.rewards.copy(), tables.ended.copy()
        tables.chosen[:] = HOLD
        tables.run(DEFERRED, Autoreset.OFF.value, (self._watch, vectors.ravel(), masks.ravel()))
        tables.rewards[:], tables.ended[:] = rewards, ended
        return vectors, masks

    def step(self, autoreset: int) -> tuple[int, Floats, Mask]:
        """How many games ended, and fresh observations and masks."""
        tables = self._tables
        if not tables.is_compiled:
            return tables.step(autoreset), *self.observe()
        vectors, masks = tables.buffers(*self._shape)
        watching = self._watch, vectors.ravel(), masks.ravel()
        if self._threads == 1:
            return tables.run(tables.settings.reward, autoreset, watching), vectors, masks
        if self._crew is None or not self._crew.is_ready:
            self._crew = Crew(self._threads, len(tables.games))
        self._crew.share(functools.partial(tables.run, tables.settings.reward, autoreset, watching))
        return int(np.count_nonzero(tables.ended)), vectors, masks

    def close(self) -> None:
        if self._crew is not None:
            self._crew.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_crew": None}
