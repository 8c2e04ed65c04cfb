"""Rules that are drawn for each game, from its seed."""

import zlib
from collections.abc import Iterable, Sequence

import numpy as np

from ..compiling.jit import jit
from ..compiling.records import Indices, Records, set_field
from .chance import mix, uniform

# A row of draws: a 32-bit field's place in the record, a key, a count and then that many values.
PLACE, KEY, COUNT, VALUES = range(4)
NO_DRAWS = np.empty((0, VALUES), np.int64)
# Which of the streams that start at a game's seed. Luck has 0, and the next game's seed 1.
_STREAM = 2


def draws_of(fields: Iterable[tuple[str, int, Sequence[int]]]) -> Indices:
    """From (rule, byte offset, values). A rule's luck depends on its name, not on the others."""
    rows = [
        [offset // 4, zlib.crc32(rule.encode()), len(values), *values]
        for rule, offset, values in fields
    ]
    width = max(map(len, rows), default=VALUES)
    return np.array([row + [0] * (width - len(row)) for row in rows], np.int64).reshape(-1, width)


@jit
def draw_rules(games: Records, index: int, draws: Indices, seed: int) -> None:
    """Set the drawn rules of a record that awaits its deal."""
    for row in range(len(draws)):
        word = mix(mix(seed, _STREAM), draws[row, KEY])
        value = draws[row, VALUES + uniform(word, 0, draws[row, COUNT] - 1)]
        set_field(games, index, draws[row, PLACE], value)
