"""Threads that share a step. Here there may be more of them than cores, to provoke races."""

import gc
import threading

import numpy as np
import pytest

from envs.helpers import assert_same
from gridfound_env import batch_env
from gridfound_env.batch import stepper
from gridfound_env.batch.threads import ThreadPool, join, leave, next_game
from gridfound_env.compiling.bits import NONE

TABLE = [None, "systems", None, "random"]
BRIEF = {"beat": 10, "rules": {"quarters": 1}}


@pytest.fixture(autouse=True)
def any_number_of_cores(monkeypatch):
    monkeypatch.setattr(stepper, "pool_size", lambda threads, games: threads)


def started(games, threads):
    env = batch_env(games, TABLE, threads=threads, **BRIEF)
    env.reset(seed=3)
    return env


@pytest.mark.parametrize(("games", "threads"), [(1, 2), (7, 3), (64, 2), (61, 5)])
def test_a_pool_plays_what_one_thread_does(games, threads):
    alone, together, endings = started(games, 1), started(games, threads), 0
    for _ in range(150):
        actions = alone.suggest("random")
        step = alone.step(actions)
        assert_same(together.step(actions), step)
        endings += len(step.results)
    assert endings >= games


@pytest.mark.parametrize("games", [1, 4, 5, 18, 23])
@pytest.mark.parametrize("size", [2, 3])
def test_the_caller_takes_every_game_once_if_its_helpers_are_late(games, size):
    pool, taken, late = ThreadPool(size, games), [], threading.Event()

    def work(member):
        if member[2]:
            late.wait()
        join(member)
        index, played = NONE, 0
        while (index := next_game(member, index, games)) != NONE:
            taken.append(index)
            played += 1
        leave(member, played, games)

    pool.run(work)
    late.set()
    pool.close()
    assert taken == list(range(games))


def test_an_interrupted_step_leaves_no_thread_and_the_next_one_works(monkeypatch):
    before, env = set(threading.enumerate()), started(16, 2)
    run = env._batch.run_share

    def interrupted(*arguments):
        if threading.current_thread() is threading.main_thread():
            raise KeyboardInterrupt
        return run(*arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(env._batch, "run_share", interrupted)
        env.step(env.suggest("broker"))
    assert set(threading.enumerate()) <= before
    alone = started(16, 1)
    alone.step(alone.suggest("broker"))
    actions = alone.suggest("broker")
    assert_same(env.step(actions), alone.step(actions))


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_a_helper_that_fails_is_an_error_and_not_a_hang():
    with pytest.raises(RuntimeError, match="a thread failed"):
        ThreadPool(2, 8).run(lambda member: member[2] and 1 / 0)


@pytest.mark.parametrize("closed", [True, False])
def test_helpers_end_with_their_environment(closed):
    before, env = set(threading.enumerate()), started(16, 3)
    env.step(np.zeros((16, 4), int))
    helpers = set(threading.enumerate()) - before
    assert len(helpers) == 2
    if closed:
        env.close()
    else:
        del env
        gc.collect()
    assert not any(helper.is_alive() for helper in helpers)
