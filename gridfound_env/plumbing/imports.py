"""Importing what a user names as `module:object` or `path/to/file.py:object`."""

import contextlib
import contextvars
import functools
import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NoReturn

from .files import PathLike, real_path
from .own_modules import OwnModule, own_imports, own_module, usual_root

# Whether a file of weights may import the network that it names.
CODE_IS_TRUSTED = contextvars.ContextVar("code_is_trusted", default=False)
# For each module or package of the user's, the files that were read with it, as they were then.
_READ_WITH: dict[str, dict[Path, bytes | None]] = {}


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


def split_argument(text: str) -> tuple[str, str | None]:
    """`FILE.py:NAME:ARGUMENT` or `MODULE:NAME:ARGUMENT` as the object's name and its argument."""
    found = re.fullmatch(r"(.+?\.py:[\w.]+|[\w.]+:[\w.]+(?<!\.py)):(.+)", text, re.DOTALL)
    return (found[1], found[2]) if found else (text, None)


@contextlib.contextmanager
def blaming(what: str) -> Iterator[None]:
    """Report a failure in a user's code, `sys.exit` included, as bad input."""
    try:
        yield
    except (Exception, SystemExit) as error:
        raise ValueError(f"{what}: {type(error).__name__}: {error}") from error


def import_object(text: str) -> Any:
    """The object as its files now read, with the modules of its own folder."""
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
    if (module := own_module(name, Path.cwd())) is None:
        return importlib.import_module(name)
    with _own_modules(name, module.file, module.root):
        return importlib.import_module(name)


def _import_file(path: Path) -> Any:
    name = f"_gridfound_player_{os.fsencode(path.as_posix()).hex()}"
    source = path.read_bytes()
    search_last(path.parent)
    with _own_modules(name, path, path.parent, is_file=True):
        if name not in sys.modules:
            spec: Any = importlib.util.spec_from_file_location(name, path)
            sys.modules[name] = importlib.util.module_from_spec(spec)
            exec(spec.loader.source_to_code(source, path), vars(sys.modules[name]))
        return sys.modules[name]


@contextlib.contextmanager
def _own_modules(name: str, file: Path, folder: Path, is_file: bool = False) -> Iterator[None]:
    """Python keeps one module for each name, as first read. Within this, `file` gets its own."""

    def imports(first: Path = folder) -> dict[str, OwnModule]:
        return own_imports(file, first, "" if is_file else name)

    importlib.invalidate_caches()
    for each in (name, *imports()):
        _forget_if_edited(_top(each))
    modules, searched = imports(), {*sys.path, os.fspath(folder)}
    taken = {x: own for x, own in modules.items() if usual_root(x) != own.root}
    for each, own in taken.items():
        if own.is_late:
            _refuse(file, each, own, "Import it at the top of the file, or rename one of them")
    with _set_aside({_top(each) for each in taken}, folder):
        try:
            yield
            # Code that extends `sys.path` itself may have been handed another folder's module.
            for added in map(real_path, set(sys.path) - searched):
                for each, own in imports(added).items():
                    if usual_root(each) != own.root:
                        _refuse(file, each, own, "Rename one of them")
        except BaseException:
            sys.modules.pop(name, None)
            sys.path[:] = [each for each in sys.path if each in searched]
            raise
        finally:
            modules = imports()
            read = {x: _contents(x) for x in (file, *(own.file for own in modules.values()))}
            for top in {_top(x) for x in (name, *modules)} - {_top(x) for x in taken}:
                _READ_WITH[top] = read | _READ_WITH.get(top, {})


def _refuse(file: Path, name: str, own: OwnModule, advice: str) -> NoReturn:
    raise ImportError(
        f"{file.name} needs the module {name} in {own.root}, and would be given the one in "
        f"{usual_root(name)}. {advice}"
    )


@contextlib.contextmanager
def _set_aside(packages: set[str], folder: Path) -> Iterator[None]:
    """Lend these names to the modules in `folder`, and then give them back."""
    owners, first = _forget(packages), [os.fspath(folder)] if packages else []
    sys.path[:0] = first
    try:
        yield
    finally:
        for each in first:
            sys.path.remove(each)
        _forget(packages)
        sys.modules.update(owners)


def _forget_if_edited(package: str) -> None:
    if edited := [x for x, was in _READ_WITH.get(package, {}).items() if _contents(x) != was]:
        del _READ_WITH[package]
        _forget({package})
        for file in edited:
            # Python's cached bytecode misses an edit that is made within a second.
            with contextlib.suppress(OSError):
                os.unlink(importlib.util.cache_from_source(os.fspath(file)))


def _forget(packages: set[str]) -> dict[str, Any]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if _top(name) in packages}


def _top(name: str) -> str:
    return name.partition(".")[0]


def _contents(file: Path) -> bytes | None:
    return file.read_bytes() if file.is_file() else None
