"""Keyed chance: no draw depends on how many draws came before it."""

from ..compiling.bits import NONE, members, multiply_add, shift_right
from ..compiling.jit import jit

# SplitMix64's constants, as signed integers.
_STRIDE = 0x9E3779B97F4A7C15 - 2**64
_FIRST = 0xBF58476D1CE4E5B9 - 2**64
_SECOND = 0x94D049BB133111EB - 2**64
_DRAW_BITS = 40


@jit
def mix(word: int, index: int) -> int:
    """Entry `index` of the SplitMix64 stream that starts at `word`."""
    word = multiply_add(int(index) + 1, _STRIDE, word)
    word = multiply_add(word ^ shift_right(word, 30), _FIRST, 0)
    word = multiply_add(word ^ shift_right(word, 27), _SECOND, 0)
    return word ^ shift_right(word, 31)


@jit
def luck(seed: int, quarter: int, purpose: int, subject: int = 0, ordinal: int = 0) -> int:
    """The random word for one purpose. `subject` is a seat or parcel; `ordinal` counts repeats."""
    key = int(quarter) | int(purpose) << 8 | int(subject) << 16 | int(ordinal) << 24
    return mix(mix(seed, 0), key)


@jit
def uniform(word: int, low: int, high: int) -> int:
    """An integer from `low` to `high`, ends included."""
    return low + (shift_right(word, 64 - _DRAW_BITS) * (int(high) - int(low) + 1) >> _DRAW_BITS)


@jit
def happens(word: int, chances: int, out_of: int) -> bool:
    return uniform(word, 1, out_of) <= chances


@jit
def pick(word: int, items: int) -> int:
    """A uniform member of a set, or NONE. Each member has its own luck, whatever the others."""
    best, highest = NONE, -1
    for member in members(items):
        priority = shift_right(mix(word, member), 1)
        if priority > highest:
            best, highest = member, priority
    return best


@jit
def next_seed(seed: int) -> int:
    """The seed of the game after an autoreset.

    The top bit is set, which keeps it apart from the seeds that evaluation uses. The last two bits
    count up, which rotates a learner's seat.
    """
    return (mix(seed, 1) | -0x7FFFFFFFFFFFFFFF - 1) & ~3 | ((int(seed) & 3) + 1) & 3
