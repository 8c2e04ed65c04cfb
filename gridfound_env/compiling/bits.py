"""Small sets held in one integer, and the 64-bit arithmetic that Python and machines differ on."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, imputils
from numba.extending import lower_builtin, models, register_model

from .compiler import Lowering, register_native
from .jit import jit

NONE = -1
_WORD = ir.IntType(64)


def bit(member: int) -> int:
    """The set that holds only `member`."""
    return 1 << int(member)


def count(items: int) -> int:
    return int(items).bit_count()


def lowest(items: int) -> int:
    """The smallest member of a set that is not empty."""
    return (int(items) & -int(items)).bit_length() - 1


def members(items: int) -> Iterator[int]:
    """The members of a set, in rising order."""
    items = int(items)
    while items:
        yield lowest(items)
        items &= items - 1


def multiply_add(a: int, b: int, c: int) -> int:
    """`a * b + c`, wrapped to a signed 64-bit integer."""
    return (int(a) * int(b) + int(c) + 2**63) % 2**64 - 2**63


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


def _word_operation(function: Any, emit: Any) -> None:
    lower: Lowering = lambda context, builder, signature, args: emit(builder, *args)  # noqa: E731
    register_native(function, lambda *kinds: types.int64, lower)


def _trailing_zeros(builder: Any, word: Any) -> Any:
    return builder.cttz(word, cgutils.false_bit)


_word_operation(bit, lambda builder, member: builder.shl(_WORD(1), builder.and_(member, _WORD(63))))
_word_operation(count, lambda builder, items: builder.ctpop(items))
_word_operation(lowest, _trailing_zeros)
_word_operation(multiply_add, lambda builder, a, b, c: builder.add(builder.mul(a, b), c))
_word_operation(shift_right, lambda builder, word, places: builder.lshr(word, places))


class _Members(types.SimpleIteratorType):
    def __init__(self) -> None:
        super().__init__("members", types.int64)


@register_model(_Members)
class _MembersModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _WORD.as_pointer())


def _start_members(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return cgutils.alloca_once_value(builder, args[0])


@lower_builtin("iternext", _Members)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next_member(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    left = builder.load(args[0])
    result.set_valid(cgutils.is_not_null(builder, left))
    result.yield_(_trailing_zeros(builder, left))
    builder.store(builder.and_(left, builder.sub(left, _WORD(1))), args[0])


register_native(members, lambda items: _Members(), _start_members)
