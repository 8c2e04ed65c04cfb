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


def vector(games: int, counting_games: bool = False, **settings: Any) -> Trial:
    """Only `step` is timed. The learner's uniform legal actions are drawn between steps."""
    env: Any = gymnasium.make_vec("Gridfound-v0", num_envs=games, **settings)
    env.reset(seed=0)
    learner = env.unwrapped._learner

    def trial() -> tuple[int, float]:
        steps, seconds = 0, 0.0
        for _ in range(STEPS_A_TRIAL):
            actions = learner.batch.suggest(learner.rows(), RANDOM)
            # The step after a game's end only deals the next one.
            playing = learner.batch.deciding.any(axis=1)
            start = time.perf_counter()
            ended = env.step(actions)[2]
            seconds += time.perf_counter() - start
            steps += int((ended if counting_games else playing).sum())
        return steps, seconds

    return trial


def fine(features: gridfound_env.RegulatorFeatures) -> Any:
    fines = np.minimum(50 * features.shortages, features.cash)
    return fines.mean(axis=1, keepdims=True) - fines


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
            "vector_256_two_threads": partial(vector, 256, threads=2),
            "vector_2560": partial(vector, 2560),
            "vector_2560_two_threads": partial(vector, 2560, threads=2),
            "classic": partial(vector, 256, charter="classic-standard"),
            "regulated": partial(vector, 256, regulator=fine),
            "vector_games": partial(vector, 256, True),
            "treaty_games": partial(vector, 256, True, treaties=True),
            "self_play": partial(self_play, True),
            "self_play_acting_only": partial(self_play, False),
            "bare_copy": bare_copy,
            "scripted_games": scripted_games,
        }
    )
