"""Importing what a user names as `module:object` or `path/to/file.py:object`."""

import contextlib
import contextvars
import functools
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .files import PathLike, real_path

# Whether a file of weights may import the network that it names.
CODE_IS_TRUSTED = contextvars.ContextVar("code_is_trusted", default=False)


@contextlib.contextmanager
def trusting_code(trusted: bool) -> Iterator[None]:
    token = CODE_IS_TRUSTED.set(trusted or CODE_IS_TRUSTED.get())
    try:
        yield
    finally:
        CODE_IS_TRUSTED.reset(token)


def names_code(text: str) -> bool:
    source, _, attribute = text.rpartition(":")
    return bool(source) and attribute.replace(".", "_").isidentifier()


@contextlib.contextmanager
def blaming(what: str) -> Iterator[None]:
    """Report a failure in a user's code, `sys.exit` included, as bad input."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ValueError(f"{what}: {type(error).__name__}: {error}") from error


def import_object(text: str) -> Any:
    """The working folder is searched last for a module, and a file's folder for its imports."""
    if not names_code(text):
        raise ValueError(f"expected FILE.py:NAME or MODULE:NAME, not {text!r}")
    source, _, attribute = text.rpartition(":")
    with blaming(f"cannot import {text}"):
        module = _import_file(real_path(source)) if source.endswith(".py") else _import(source)
        return functools.reduce(getattr, attribute.split("."), module)


def search_last(folder: PathLike) -> None:
    if os.fspath(folder) not in sys.path:
        sys.path.append(os.fspath(folder))


def from_anywhere(text: str) -> str:
    """The same object's name, for a process that stands in another folder."""
    source, colon, attribute = text.rpartition(":")
    return f"{real_path(source) if source.endswith('.py') else source}{colon}{attribute}"


class NamedFunction:
    """A user's function that remembers its name, and by that name reaches other processes."""

    def __init__(self, name: str, address: str | None = None) -> None:
        self.name, self.address = name, address or from_anywhere(name)
        self.__wrapped__ = import_object(address or name)
        if not callable(self.__wrapped__):
            raise ValueError(f"{name} is not a function")
        self.__name__ = name

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        with blaming(f"{self.name} failed"):
            return self.__wrapped__(*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return NamedFunction, (self.name, self.address)


def _import(name: str) -> Any:
    search_last(os.getcwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> Any:
    name = f"_gridfound_player_{os.fsencode(path.as_posix()).hex()}"
    # A file that has been edited since is read again, or its old code would play under its name.
    source = path.read_bytes()
    if getattr(sys.modules.get(name), "__source__", None) != source:
        search_last(path.parent)
        spec: Any = importlib.util.spec_from_file_location(name, path)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            # Python's cached bytecode can miss an edit that is made within a second.
            exec(spec.loader.source_to_code(source, path), vars(sys.modules[name]))
            sys.modules[name].__source__ = source  # type: ignore[attr-defined]
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
