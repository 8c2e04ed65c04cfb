"""Stepping and observing a batch of games, on one thread or several."""

import functools
from typing import Any

import numpy as np

from ..compiling.records import Floats, Mask
from ..core.board import SEATS
from ..plumbing.checks import whole
from .kernel import DEFERRED, HOLD, Autoreset, Watch
from .seating import SeatedBatch
from .threads import ThreadPool, pool_size

MAX_THREADS = 256


class Stepper:
    """A seated batch and its threads. Results do not depend on how many there are."""

    def __init__(self, batch: SeatedBatch, watch: Watch, threads: object) -> None:
        self._batch, self._watch = batch, watch.value
        count = len(batch.games)
        self._shape = (count,) if watch == Watch.LEARNER else (count, SEATS)
        self._threads = pool_size(whole(threads, "threads", 1, MAX_THREADS), count)
        self._pool: ThreadPool | None = None

    def observe(self) -> tuple[Floats, Mask]:
        """Fresh observations and masks. No game moves, since every decision is held."""
        batch = self._batch
        vectors, masks = batch.buffers(*self._shape)
        rewards, ended = batch.rewards.copy(), batch.ended.copy()
        batch.chosen[:] = HOLD
        batch.run(DEFERRED, Autoreset.OFF.value, (self._watch, vectors.ravel(), masks.ravel()))
        batch.rewards[:], batch.ended[:] = rewards, ended
        return vectors, masks

    def step(self, autoreset: int) -> tuple[int, Floats, Mask]:
        """How many games ended, and fresh observations and masks."""
        batch = self._batch
        if not batch.is_compiled:
            return batch.step(autoreset), *self.observe()
        vectors, masks = batch.buffers(*self._shape)
        watching = self._watch, vectors.ravel(), masks.ravel()
        if self._threads == 1:
            return batch.run(batch.settings.reward, autoreset, watching), vectors, masks
        if self._pool is None or not self._pool.is_ready:
            self._pool = ThreadPool(self._threads, len(batch.games))
        step = batch.settings.reward, autoreset, watching, batch.settings
        self._pool.run(functools.partial(batch.run_share, *step))
        batch.regulate(*step)
        return int(np.count_nonzero(batch.ended)), vectors, masks

    def close(self) -> None:
        self._batch.close()
        if self._pool is not None:
            self._pool.close()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None}
