"""A round's luck, and the bell-shaped variation of outputs, smithore and plots for sale."""

import numpy as np

from ..compiling.jit import jit
from ..core.chance import luck, uniform
from .state import State

WIDEST = 4
# Chances in 100,000 of -4 to +4, for amplitudes 0, 1 and 2.
ODDS = np.array(
    [
        [0, 0, 0, 0, 100_000, 0, 0, 0, 0],
        [0, 0, 105, 16_063, 67_664, 16_063, 105, 0, 0],
        [13, 562, 6_248, 24_303, 37_748, 24_303, 6_248, 562, 13],
    ]
)
_AT_MOST = ODDS.cumsum(axis=1)


@jit
def round_luck(game: State, purpose: int, subject: int = 0, ordinal: int = 0) -> int:
    return luck(game.secrets.seed, game.colony.round_number, purpose, subject, ordinal)


@jit
def variation(word: int, amplitude: int) -> int:
    draw, value = uniform(word, 1, 100_000), -WIDEST
    for index in range(2 * WIDEST):
        value += 1 if draw > _AT_MOST[amplitude, index] else 0
    return value
