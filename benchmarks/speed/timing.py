"""What both sides of the speed comparison share. It needs nothing but Python."""

import json
import random
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

# Does some work, and returns how many steps or games that was and the seconds that count.
Trial = Callable[[], tuple[int, float]]


def timed(work: Callable[[], int]) -> Trial:
    def trial() -> tuple[int, float]:
        start = time.perf_counter()
        return work(), time.perf_counter() - start

    return trial


def aec_random_play(env: Any) -> Trial:
    """The usual PettingZoo loop over one game, with uniform legal actions."""
    rng = random.Random(0)

    def play() -> int:
        steps = 0
        env.reset(seed=rng.randrange(2**31))
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            legal = observation["action_mask"].nonzero()[0]
            env.step(int(legal[int(rng.random() * len(legal))]))
            steps += 1
        return steps

    return timed(play)


def serve(trials: Mapping[str, Callable[[], Trial]]) -> None:
    """Warm up the trial named on the command line, then print a rate for each line of input."""
    trial = trials[sys.argv[1]]()
    trial()
    print("ready", flush=True)
    for line in sys.stdin:
        units, seconds = 0, 0.0
        while seconds < float(line):
            done, took = trial()
            units, seconds = units + done, seconds + took
        print(json.dumps(units / seconds), flush=True)
