"""Spreading the chunks of some matches over this process, this machine or a Ray cluster."""

import contextlib
import functools
import os
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from typing import NamedTuple

import joblib

from gridfound_env.batch.seating import SeatedBatch
from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.checks import whole
from gridfound_env.plumbing.extras import needs
from gridfound_env.plumbing.notices import Notice, kept_notices, notice
from gridfound_env.plumbing.stopping import follow_parent

from .entrants import PackedEntrant
from .kept import KeptGames
from .matches import Chunk, Match
from .outcomes import Outcomes, joined
from .playing import play_chunk
from .waiting import Aside, side_by_side

MAX_WORKERS = 1024
# Work that one process would finish in this many seconds is not worth starting others for.
WORTH_SHARING = 5.0
TRIAL_SECONDS = 0.5


class Task(NamedTuple):
    """A chunk to play, and the index of its match."""

    match: int
    chunk: Chunk


class Done(NamedTuple):
    """A task's result."""

    match: int
    outcomes: Outcomes
    notices: Sequence[str] = ()  # that another process kept for this one to give


Finished = Generator[Done, None, None]


@dataclass(frozen=True)
class Workers:
    """Where games are played. A `count` of None uses every core once that seems worth it."""

    count: int | None = 1
    ray: str | None = None

    def __post_init__(self) -> None:
        if self.count is not None:
            object.__setattr__(self, "count", whole(self.count, "workers", 1, MAX_WORKERS))


class MatchRunner:
    """Plays matches, and keeps the games finished so far, which outlive an interruption."""

    def __init__(self, matches: Sequence[Match], kept: KeptGames | None = None) -> None:
        self.matches, self._kept = matches, kept
        self._parts: dict[Match, list[Outcomes]] = {match: [] for match in matches}

    def play(self, workers: Workers, on_games: Callable[[int], object] | None = None) -> None:
        def take(match: Match, outcomes: Outcomes) -> None:
            self._parts[match].append(outcomes)
            if on_games:
                on_games(len(outcomes["seed"]))

        tasks = []
        for index, match in enumerate(self.matches):
            for chunk in match.chunks():
                if found := self._kept and self._kept.load(match, chunk):
                    take(match, found)
                else:
                    tasks.append(Task(index, chunk))
        with contextlib.closing(_finish(self.matches, tasks, workers)) as finished:
            for index, outcomes, notices in finished:
                for each in notices:
                    notice(each)
                take(self.matches[index], outcomes)
                if self._kept:
                    self._kept.save(self.matches[index], outcomes)

    def outcomes(self) -> dict[Match, Outcomes]:
        return {match: joined(parts) for match, parts in self._parts.items() if parts}


def _finish(matches: Sequence[Match], tasks: Sequence[Task], workers: Workers) -> Finished:
    # The matches advance together, so that an interrupted suite has some games of each.
    waiting = deque(sorted(tasks, key=lambda task: int(task.chunk.numbers[0])))
    if limits := [each.concurrency for m in matches for each in m.text_players if each.waits]:
        yield from _play_side_by_side(matches, waiting, workers, min(limits))
        return
    if workers.ray is None:
        if workers.count != 1:
            _compile_for(matches)
        yield from _play_here(matches, waiting, workers.count)
    if not waiting:
        return
    packed = [tuple(entrant.packed for entrant in match.entrants) for match in matches]
    if workers.ray is not None:
        with needs("ray"):
            from .cluster import play_on_cluster

        yield from play_on_cluster(workers.ray, waiting, packed)
        return
    count = min(workers.count or joblib.cpu_count(), max(len(waiting), 2))
    following = {"initializer": follow_parent, "initargs": (os.getpid(),)}
    with joblib.parallel_config("loky", inner_max_num_threads=1, **following):
        pool = joblib.Parallel(count, return_as="generator_unordered", batch_size=1)
        finished = pool(joblib.delayed(play_task)(task, packed[task.match]) for task in waiting)
        try:
            # With `yield from`, joblib would be closed, and would complain, before the `finally`.
            for each in finished:  # noqa: UP028
                yield each
        except BrokenExecutor as error:
            raise ChildProcessError(
                "a worker process died, perhaps for want of memory or by a crash in a policy. "
                "Try fewer workers"
            ) from error
        finally:
            with warnings.catch_warnings(action="ignore"):
                finished.close()


def _compile_for(matches: Sequence[Match]) -> None:
    """Compile the rules here and once, rather than in every worker. It runs no user's code."""
    for match in matches:
        members = [member for each in match.entrants for member in each.player.members]
        for name in {"random", *(each.name for each in members if each.pilot is not None)}:
            batch = SeatedBatch(match.settings.changed(regulator=None), 1, [name] * SEATS)
            batch.reset([0])
            if any(each.shares_seat and each.name == name for each in members):
                batch.game(0).suggest(0, name)


def _play_here(matches: Sequence[Match], waiting: deque[Task], count: int | None) -> Finished:
    """Take tasks from `waiting` for as long as other processes are not wanted."""
    alone = (count or joblib.cpu_count()) == 1
    started, played = time.monotonic(), 0
    while waiting and (alone or count is None):
        spent = time.monotonic() - started
        tried = played and spent > TRIAL_SECONDS
        if not alone and tried and spent / played * len(waiting) > WORTH_SHARING:
            return
        index, chunk = waiting.popleft()
        yield Done(index, play_chunk(chunk, [each.player for each in matches[index].entrants]))
        played += 1


def _play_side_by_side(
    matches: Sequence[Match], waiting: deque[Task], workers: Workers, count: int
) -> Finished:
    if workers.ray is not None or (workers.count or 1) > 1:
        notice("a language model's games stay in this process, where its calls are counted")

    def play(task: Task, aside: Aside) -> Done:
        players = [entrant.player for entrant in matches[task.match].entrants]
        return Done(task.match, play_chunk(task.chunk, players, aside))

    yield from side_by_side(play, waiting, count)


def play_task(task: Task, packed: Sequence[PackedEntrant]) -> Done:
    with warnings.catch_warnings(action="ignore", category=Notice):
        # The parent has given those of loading already.
        players = [_unpacked(each) for each in packed]
        with kept_notices() as notices:
            return Done(task.match, play_chunk(task.chunk, players), notices)


_unpacked = functools.lru_cache(maxsize=64)(PackedEntrant.unpacked)
