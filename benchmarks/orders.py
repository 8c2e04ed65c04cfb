"""Orders beside actions: a seat's decisions in a quick game, and games a second of self-play.

Only `batch_env`'s steps are timed, with their observations. The choices are recorded first.
"""

import argparse
import time
from statistics import median
from typing import Any

import numpy as np

import gridfound_env
from gridfound_agents.weights import load_policy

GAMES, STEPS = 256, 1500


def record(player: Any, orders: bool) -> tuple[list[Any], float]:
    """Each step's choices, and the mean decisions of a seat in a whole game."""
    batch = gridfound_env.batch_env(GAMES, orders=orders)
    step, steps, asked, whole = batch.reset(seed=0), [], np.zeros(GAMES), []
    for _ in range(STEPS):
        steps.append(batch.suggest(player if isinstance(player, str) else "random"))
        if not isinstance(player, str):
            steps[-1][step.acting] = player(step.observations[step.acting], step.masks[step.acting])
        asked += step.acting.mean(axis=1)
        step = batch.step(steps[-1])
        whole += asked[step.terminated].tolist()
        asked[step.terminated] = 0
    return steps, float(np.mean(whole))


def games_a_second(steps: list[Any], orders: bool) -> float:
    batch = gridfound_env.batch_env(GAMES, orders=orders)
    batch.reset(seed=0)
    start = time.perf_counter()
    ended = np.array([batch.step(actions).terminated for actions in steps])
    seconds = time.perf_counter() - start
    # Each lane's unfinished game counts for its share, by the length of its finished ones.
    last = len(ended) - ended[::-1].argmax(axis=0)
    return float((ended.sum(axis=0) * len(ended) / last).sum() / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", help="a run that was trained on orders")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    for name, *players in (
        ("random", "random", "random"),
        ("sensible", "veteran", load_policy(given.run)),
    ):
        plays = [record(player, bool(orders)) for orders, player in enumerate(players)]
        rates = [
            [games_a_second(steps, bool(orders)) for orders, (steps, _) in enumerate(plays)]
            for _ in range(given.rounds)
        ]
        actions, orders = map(median, zip(*rates, strict=True))
        print(
            f"{name} play: {plays[1][1]:.0f} orders a seat against {plays[0][1]:.0f} actions; "
            f"{orders:,.0f} games a second against {actions:,.0f} ({orders / actions:.2f}×)"
        )


if __name__ == "__main__":
    main()
