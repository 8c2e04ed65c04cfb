"""Short vectors of float32 that compiled code keeps in registers.

Numba vectorises only long loops, and the network's kernels are all short ones. Uncompiled, a
vector is a NumPy array.
"""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from gridfound_env.compiling.records import Floats

Vector = Any
_INDEX = ir.IntType(32)


class _Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"vector{width}")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(ir.FloatType(), kind.width))


def _native(function: Any, returns: Callable[..., Any], lower: Any) -> None:
    """Give compiled calls of `function` a return type, from its argument types, and a body."""
    returns.pysig = inspect.signature(function)  # type: ignore[attr-defined]
    type_callable(function)(lambda context: returns)
    lower_builtin(function, types.VarArg(types.Any))(lower)


def loader(width: int) -> Callable[[Floats, int], Vector]:
    """A rule that reads `width` values of a contiguous array, from a place in it."""

    def load(values: Floats, start: int) -> Vector:
        return values[start : start + width].copy()

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        return builder.load(_pointer(context, builder, signature, args, kind), align=4, typ=kind)

    _native(load, lambda *kinds: _Vector(width), lower)
    return load


def store(values: Floats, start: int, vector: Vector) -> None:
    values[start : start + len(vector)] = vector


def spread(value: Any, like: Vector) -> Vector:
    return np.full_like(like, value)


def add(a: Vector, b: Vector) -> Vector:
    return a + b


def times(a: Vector, b: Vector) -> Vector:
    return a * b


def times_add(a: Vector, b: Vector, c: Vector) -> Vector:
    """It may round once or twice."""
    return a * b + c


def larger(a: Vector, b: Vector) -> Vector:
    return np.maximum(a, b)


def if_positive(test: Vector, vector: Vector) -> Vector:
    """The vector, with zeros where `test` is not positive."""
    return np.where(test > 0, vector, 0)


def total(vector: Vector) -> Any:
    return vector.sum()


def nonzero(vector: Vector) -> int:
    """The set of places that are not zero, in a vector of at most 63 values."""
    return sum(1 << place for place in np.flatnonzero(vector).tolist())


def _pointer(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(data, [args[1]]), kind.as_pointer())


def _store(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    builder.store(args[2], _pointer(context, builder, signature, args, args[2].type), align=4)
    return context.get_dummy_value()


def _spread(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    value, kind = context.cast(builder, args[0], signature.args[0], types.float32), args[1].type
    first = builder.insert_element(kind(None), value, _INDEX(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INDEX, kind.count)(None))


def _total(builder: Any, vector: Any) -> Any:
    real = ir.FloatType()
    name, kind = f"llvm.vector.reduce.fadd.v{vector.type.count}f32", (real, vector.type)
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(real, kind), name)
    return builder.call(function, [real(0), vector], fastmath=("reassoc",))


def _nonzero(builder: Any, vector: Any) -> Any:
    flags = builder.fcmp_unordered("!=", vector, vector.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(vector.type.count)), ir.IntType(64))


def _operation(function: Any, emit: Any, returns: Any = None) -> None:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit(builder, *args)

    _native(function, lambda *kinds: returns or kinds[0], lower)


_FUSED = {"flags": ("contract",)}
_native(store, lambda *kinds: types.none, _store)
_native(spread, lambda value, like: like, _spread)
_operation(add, lambda build, a, b: build.fadd(a, b))
_operation(times, lambda build, a, b: build.fmul(a, b))
_operation(times_add, lambda build, a, b, c: build.fadd(build.fmul(a, b, **_FUSED), c, **_FUSED))
_operation(larger, lambda build, a, b: build.select(build.fcmp_ordered("<", a, b), b, a))
_operation(
    if_positive,
    lambda build, a, b: build.select(build.fcmp_ordered(">", a, a.type(None)), b, a.type(None)),
)
_operation(total, _total, types.float32)
_operation(nonzero, _nonzero, types.int64)
