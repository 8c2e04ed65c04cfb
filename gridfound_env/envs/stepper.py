"""Stepping and observing a batch of tables, on one thread or several."""

import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..core.checks import whole
from ..core.kernels import Indices
from ..core.records import Floats, Mask
from ..lanes import ALL
from ..tables import Tables

MAX_THREADS = 256
# Given a part of the batch, the rows to observe there, numbered from that part's first game.
Rows = Callable[[slice], Indices]


class Stepper:
    """Games do not depend on one another, so neither do results on the thread count."""

    def __init__(self, tables: Tables, threads: object) -> None:
        self._tables = tables
        count = len(tables.games)
        parts = min(whole(threads, "threads", 1, MAX_THREADS), count)
        edges = [count * part // parts for part in range(parts + 1)]
        self._parts = [slice(*pair) for pair in itertools.pairwise(edges)]
        self._pool: ThreadPoolExecutor | None = None
        self._owner = os.getpid()

    def step(self, autoreset: int, rows: Rows, *shape: int) -> tuple[int, Floats, Mask]:
        """How many games ended, and fresh observations and masks shaped `[game, *shape, ...]`."""
        tables = self._tables
        vectors, masks = tables.buffers(len(tables.games), *shape)

        def observe(part: slice) -> None:
            buffers = vectors[part].ravel(), masks[part].ravel()
            tables.kernels.observe(tables.games[part], rows(part), *buffers)

        def work(part: slice) -> int:
            endings = tables.run(tables.settings.reward, autoreset, part)
            observe(part)
            return endings

        if len(self._parts) == 1 or not tables.is_compiled:
            endings = tables.step(autoreset)
            observe(ALL)
            return endings, vectors, masks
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
