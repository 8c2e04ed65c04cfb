"""Our side of the comparison: the quick charter, observations and masks included."""

import itertools
import time
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from timing import Trial, aec_random_play, serve, timed

import gridfound_env
from gridfound_env.core.pilots import RANDOM

PROFILES = ["cooperative", "systems", "broker", "frontier"]
# About a game's worth, so that every phase has its share in a trial.
STEPS_A_TRIAL = 200


def vector(games: int, threads: int = 1, charter: str = "quick") -> Trial:
    """Only `step` is timed. The learner's uniform legal actions are drawn between steps."""
    env: Any = gymnasium.make_vec("Gridfound-v0", num_envs=games, threads=threads, charter=charter)
    env.reset(seed=0)
    learner = env.unwrapped._learner

    def trial() -> tuple[int, float]:
        steps, seconds = 0, 0.0
        for _ in range(STEPS_A_TRIAL):
            actions = learner.batch.suggest(learner.rows(), RANDOM)
            # The step after a game's end only deals the next one.
            steps += int(learner.batch.deciding.any(axis=1).sum())
            start = time.perf_counter()
            env.step(actions)
            seconds += time.perf_counter() - start
        return steps, seconds

    return trial


def self_play(observe_idle: bool) -> Trial:
    """Counts the decisions of four learner seats."""
    env = gridfound_env.batch_env(256, observe_idle=observe_idle)
    acting = env.reset(seed=0).acting

    def trial() -> tuple[int, float]:
        nonlocal acting
        decisions, seconds = 0, 0.0
        for _ in range(STEPS_A_TRIAL):
            actions, decisions = env.suggest("random"), decisions + int(acting.sum())
            start = time.perf_counter()
            acting = env.step(actions).acting
            seconds += time.perf_counter() - start
        return decisions, seconds

    return trial


def bare_copy() -> Trial:
    source = np.ones((256, gridfound_env.Game().layout.size), np.float32)
    return timed(lambda: sum(len(source.copy()) for _ in range(STEPS_A_TRIAL)))


def scripted_games() -> Trial:
    env, seeds = gridfound_env.batch_env(256, PROFILES, autoreset=False), itertools.count(0, 256)

    def play() -> int:
        env.reset(seed=next(seeds))
        return len(env.step(np.zeros((256, 4), int)).results)

    return timed(play)


if __name__ == "__main__":
    serve(
        {
            "aec": lambda: aec_random_play(gridfound_env.env()),
            "vector_256": partial(vector, 256),
            "vector_256_two_threads": partial(vector, 256, 2),
            "vector_2560": partial(vector, 2560),
            "vector_2560_two_threads": partial(vector, 2560, 2),
            "classic": partial(vector, 256, charter="classic-standard"),
            "self_play": partial(self_play, True),
            "self_play_acting_only": partial(self_play, False),
            "bare_copy": bare_copy,
            "scripted_games": scripted_games,
        }
    )
