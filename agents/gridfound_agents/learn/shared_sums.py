"""Sums over the workers of one machine, through memory that they share.

gloo passes each sum through threads of its own. Where every core has a worker, those wait for a
core, and a worker that they wake may be put on its neighbour's: a second worker then gains little.
"""

import os
import time
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Each worker adds up every other's part. With more than this, gloo's ring is less work.
MOST_WORKERS = 16
SLOT_BYTES = 2**22
# How long a worker keeps its core while it waits, if it has one to itself.
SPIN_SECONDS = 0.02


def make_slots(path: str, size: int) -> None:
    with open(path, "wb") as file:
        file.truncate(2 * size * SLOT_BYTES)


class SharedSums:
    """The leader has a pipe to each other worker in `pipes`, and each of those has its end."""

    def __init__(self, path: str, rank: int, size: int, pipes: Sequence[Connection]) -> None:
        # Two sets take turns, so that a fast worker never overwrites what a slow one is reading.
        self._slots = np.asarray(np.memmap(path, np.uint8, "r+", shape=(2, size, SLOT_BYTES)))
        self._rank, self._pipes = rank, pipes
        self._spin = SPIN_SECONDS if size <= (os.cpu_count() or 1) else 0

    def total(self, values: NDArray[Any]) -> None:
        """Replace a flat array with its sum, which is the same to the last bit in every worker."""
        room = SLOT_BYTES // values.itemsize
        for start in range(0, len(values), room):
            part, self._slots = values[start : start + room], self._slots[::-1]
            slots = self._slots[0].view(values.dtype)[:, : len(part)]
            slots[self._rank] = part
            self._meet()
            slots.sum(axis=0, out=part)

    def _meet(self) -> None:
        """Return once all have called this. A worker that has ended raises EOFError or OSError."""
        if self._rank:
            self._pipes[0].send_bytes(b"")
        until = time.perf_counter() + self._spin
        for pipe in self._pipes:
            while time.perf_counter() < until and not pipe.poll():
                pass
            pipe.recv_bytes()
        for pipe in () if self._rank else self._pipes:
            pipe.send_bytes(b"")
