"""Stepping and observing a batch of tables, on one thread or several."""

import itertools
import os
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..core.board import SEATS
from ..core.checks import whole
from ..core.kernels import DEFERRED, HOLD, Autoreset, Watch
from ..core.records import Floats, Mask
from ..lanes import ALL
from ..tables import Tables

MAX_THREADS = 256
# Extra games for the calling thread, which it plays while the others are still waking.
HEAD_START = 32


class Stepper:
    """Games do not depend on one another, so neither do results on the thread count."""

    def __init__(self, tables: Tables, watch: Watch, threads: object) -> None:
        self._tables, self._watch = tables, watch.value
        count = len(tables.games)
        self._shape = (count,) if watch == Watch.LEARNER else (count, SEATS)
        parts = min(whole(threads, "threads", 1, MAX_THREADS), count)
        ahead = min(HEAD_START, count // (4 * parts))
        edges = [0, *(ahead + (count - ahead) * part // parts for part in range(1, parts + 1))]
        self._parts = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._pool: ThreadPoolExecutor | None = None
        self._owner = os.getpid()

    def observe(self) -> tuple[Floats, Mask]:
        """Fresh observations and masks. No game moves, since every decision is held."""
        tables = self._tables
        vectors, masks = tables.buffers(*self._shape)
        rewards, ended = tables.rewards.copy(), tables.ended.copy()
        tables.chosen[:] = HOLD
        watching = self._watch, vectors.ravel(), masks.ravel()
        tables.run(DEFERRED, Autoreset.OFF.value, ALL, watching)
        tables.rewards[:], tables.ended[:] = rewards, ended
        return vectors, masks

    def step(self, autoreset: int) -> tuple[int, Floats, Mask]:
        """How many games ended, and fresh observations and masks."""
        tables = self._tables
        if not tables.is_compiled:
            return tables.step(autoreset), *self.observe()
        vectors, masks = tables.buffers(*self._shape)

        def work(part: slice) -> int:
            watching = self._watch, vectors[part].ravel(), masks[part].ravel()
            return tables.run(tables.settings.reward, autoreset, part, watching)

        if len(self._parts) == 1:
            return work(ALL), vectors, masks
        # A forked child inherits the pool but none of its threads.
        if self._pool is None or self._owner != os.getpid():
            self._pool, self._owner = ThreadPoolExecutor(len(self._parts) - 1), os.getpid()
        others = [self._pool.submit(work, part) for part in self._parts[1:]]
        return work(self._parts[0]) + sum(other.result() for other in others), vectors, masks

    def close(self) -> None:
        if self._pool is not None and self._owner == os.getpid():
            self._pool.shutdown()
        self._pool = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None}
