"""Small sets held in one integer, and the 64-bit arithmetic that Python and machines differ on."""

from collections.abc import Iterator

from .compiler import native
from .jit import jit

NONE = -1


@native
def bit(member: int) -> int:
    """The set that holds only `member`."""
    return 1 << int(member)


@native
def count(items: int) -> int:
    return int(items).bit_count()


@native
def lowest(items: int) -> int:
    """The smallest member of a set that is not empty."""
    return (int(items) & -int(items)).bit_length() - 1


@native
def members(items: int) -> Iterator[int]:
    """The members of a set, in rising order."""
    items = int(items)
    while items:
        yield lowest(items)
        items &= items - 1


@native
def multiply_add(a: int, b: int, c: int) -> int:
    """`a * b + c`, wrapped to a signed 64-bit integer."""
    return (int(a) * int(b) + int(c) + 2**63) % 2**64 - 2**63


@native
def shift_right(word: int, places: int) -> int:
    """Shift a signed 64-bit integer, filling with zeros."""
    return (int(word) % 2**64) >> int(places)


@jit
def has(items: int, member: int) -> bool:
    return items & bit(member) != 0


@jit
def clamp(value: int, low: int, high: int) -> int:
    return min(max(value, low), high)


@jit
def toward(value: int, target: int, stride: int) -> int:
    return clamp(target, value - stride, value + stride)
