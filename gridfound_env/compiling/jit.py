"""The two decorators that compile the game, and the enum that compiled code reads as integers."""

import enum
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import types
from numba.extending import models, register_model, typeof_impl

from . import compiler
from .cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    """Let kernels call `function`. Called from Python, it is still plain Python."""
    compiler.register_rule(function)
    return function


def kernel(function: Function, name: str, sources: Sequence[Path]) -> Function:
    """Compile `function` at its first call, cached until a file under `sources` changes."""
    if numba.config.DISABLE_JIT:
        return function
    # The name becomes a linker symbol, so two rulesets must not share it.
    function.__qualname__ = name
    dispatcher = compiler.entry_point(function)
    dispatcher._cache = KernelCache(name, sources)
    return dispatcher


class _CodeMeta(enum.EnumMeta):
    pass


class Code(enum.IntEnum, metaclass=_CodeMeta):
    """An enum whose members can index arrays and fill record fields in compiled code."""

    @property
    def label(self) -> str:
        return self.name.lower()

    @classmethod
    def labels(cls) -> tuple[str, ...]:
        return tuple(member.label for member in cls)


class _CodeClass(types.IntEnumClass):
    @property
    def member_type(self) -> Any:
        return types.int64


register_model(_CodeClass)(models.OpaqueModel)
typeof_impl.register(_CodeMeta)(lambda value, context: _CodeClass(value, types.int64))
typeof_impl.register(Code)(lambda value, context: types.int64)
