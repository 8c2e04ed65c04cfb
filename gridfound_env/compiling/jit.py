"""The two decorators that compile the game, and the enum that compiled code reads as integers."""

import enum
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from . import compiler
from .cache import KernelFile

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    """Let kernels call `function`. Called from Python, it is still plain Python.

    Compiled, a negative index does not count from the end of an array: it is out of bounds.
    """
    compiler.register_rule(function)
    return function


def kernel(function: Function, name: str, sources: Sequence[Path]) -> Function:
    """Compile `function` at its first call, cached until one of the files or folders changes."""
    if not compiler.IS_COMPILING:
        return function
    # The name becomes a linker symbol, so two rulesets must not share it.
    function.__qualname__ = name
    return compiler.entry_point(function, KernelFile(name, sources))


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


compiler.register_codes(Code)
