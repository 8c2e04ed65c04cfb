"""Threads that share the games of one compiled call.

A step of a few hundred games takes little longer than waking a thread, so a helper that has done
its share watches for the next step for a moment before it sleeps. Every thread has its own run of
games, which stays in its processor's cache, and then takes what is left of the others'.
"""

import os
import queue
import threading
import time
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np

from ..compiling.bits import NONE
from ..compiling.compiler import IS_COMPILING, native
from ..compiling.jit import jit
from ..compiling.records import Indices

# Games are claimed this many at a time.
CLAIM = 4
# Looks at the other threads before giving up the processor: a fraction of a millisecond.
PATIENCE = 10_000
# A step's `shares` has a row for each thread and then a tally, far enough apart that no two are in
# one cache line.
ROW = 16
NEXT, STOP = 0, 1
FINISHED, STEP, SEEN = 0, 1, 2

# One thread's part in a step: the step's shares,
# the count of steps begun, and a place in the pool. The caller's is 0.
Share = tuple[Indices, Indices, int]
ALONE: Share = np.empty(0, np.int64), np.empty(0, np.int64), 0


@native
def add_atomically(counters: Indices, index: int, amount: int) -> int:
    """Returns what was there."""
    counters[index] += amount
    return counters[index] - amount


@native
def pause_and_read(counters: Indices, index: int) -> int:
    """Pause for an instant, then read what another thread may have written."""
    return counters[index]


@jit
def join(share: Share) -> None:
    """Calling the helpers from here, and not from Python, means that they find the GIL free."""
    shares, begun, place = share
    if len(shares) and place == 0:
        add_atomically(begun, 0, 1)


@jit
def next_game(share: Share, previous: int, games: int) -> int:
    """The game to play after `previous`, which is NONE at first. NONE when all are taken."""
    shares, _, place = share
    alone, following = len(shares) == 0, previous + 1
    if following < games and (alone or following % CLAIM):
        return following
    size = len(shares) // ROW - 1
    for offset in range(size):
        row = (place + offset) % size * ROW
        first = add_atomically(shares, row + NEXT, CLAIM)
        if first < shares[row + STOP]:
            return first
    return NONE


@jit
def leave(share: Share, played: int, games: int) -> None:
    """The caller waits for the last game, and a helper for the next step."""
    shares, begun, place = share
    if len(shares):
        tally = len(shares) - ROW
        add_atomically(shares, tally + FINISHED, played)
        for _ in range(PATIENCE):
            if place == 0 and pause_and_read(shares, tally + FINISHED) == games:
                shares[tally + SEEN] = 1
                return
            if place != 0 and pause_and_read(begun, 0) > shares[tally + STEP]:
                return


def pool_size(threads: int, games: int) -> int:
    """More threads than cores, or than claims, would only wait for one another."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(threads, cores or 1, -(-games // CLAIM)) if IS_COMPILING else 1


class ThreadPool:
    """The calling thread and `size - 1` helpers."""

    def __init__(self, size: int, games: int) -> None:
        self._process = os.getpid()
        self._begun = np.zeros(ROW, np.int64)
        edges = np.minimum(-(-games * np.arange(size + 1) // (size * CLAIM)) * CLAIM, games)
        self._shares = np.zeros((size + 1) * ROW, np.int64)
        self._shares[NEXT:-ROW:ROW], self._shares[STOP:-ROW:ROW] = edges[:-1], edges[1:]
        self._inboxes: list[queue.SimpleQueue[Any]] = [queue.SimpleQueue() for _ in range(size - 1)]
        self._helpers = [
            threading.Thread(target=_serve, args=(inbox,), daemon=True) for inbox in self._inboxes
        ]
        for helper in self._helpers:
            helper.start()
        self.close = weakref.finalize(self, _dismiss, self._inboxes, self._helpers)

    @property
    def is_ready(self) -> bool:
        """A forked child inherits the pool, but none of its threads."""
        return self.close.alive and self._process == os.getpid()

    def run(self, work: Callable[[Share], object]) -> None:
        """Call `work` on every thread, and return when all the games are played."""
        # A copy of its own, so that a helper that comes late finds nothing of a later step.
        shares = self._shares.copy()
        shares[STEP - ROW] = self._begun[0] + 1
        try:
            for place, inbox in enumerate(self._inboxes, 1):
                inbox.put((work, (shares, self._begun, place)))
            work((shares, self._begun, 0))
            # Only compiled code reads the tally in a way that orders it after the helpers' writes.
            while not shares[SEEN - ROW]:
                if not all(helper.is_alive() for helper in self._helpers):
                    raise RuntimeError("a thread failed while it was stepping the games")
                time.sleep(0)
                work((shares, self._begun, 0))
        except BaseException:
            # Such as Ctrl-C. No helper may go on playing behind the caller's back.
            self.close()
            raise


def _serve(inbox: "queue.SimpleQueue[Any]") -> None:
    while job := inbox.get():
        work, share = job
        work(share)
        # Asleep, it must keep nothing alive, or an environment could never be collected.
        del job, work, share


def _dismiss(inboxes: "list[queue.SimpleQueue[Any]]", helpers: list[threading.Thread]) -> None:
    for inbox in inboxes:
        inbox.put(None)
    for helper in helpers:
        if helper is not threading.current_thread():
            helper.join()
