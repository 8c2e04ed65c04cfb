"""Ways to learn. Each module holds its config, its whole loop, and an `ALGORITHM` made of them."""

import importlib
from typing import Any

from gridfound_env.plumbing.checks import choose

from ..runs import Algorithm

# The module of each value of the key `trainer`. The first is the default.
TRAINERS = {"gridfound": "ppo", "mappo": "mappo", "psro": "psro", "sb3": "sb3"}


def algorithm_named(trainer: str | None) -> Algorithm[Any]:
    try:
        name = next(iter(TRAINERS)) if trainer is None else choose(trainer, TRAINERS, "trainer")
    except ValueError as error:
        advice = "An algorithm of your own is begun by its `train`, and goes on with resume=True"
        raise ValueError(f"{error}. {advice}") from None
    return importlib.import_module(f".{TRAINERS[name]}", __name__).ALGORITHM
