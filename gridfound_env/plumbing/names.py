"""Names that outlive the folder they were typed in, and that notice when their file changes."""

import contextlib
import dataclasses
import hashlib
import importlib.util
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec

from .documents import from_stored, read_json
from .files import PathLike, path_from, real_path, user_path
from .imports import names_code, search_last, split_argument
from .notices import notice
from .own_modules import own_imports, own_module

# What a run folder stands for as a player, and the other files that it cannot do without.
RUN_WEIGHTS = "policy.safetensors"
RUN_FILES = (
    *(RUN_WEIGHTS, "latest.safetensors", "checkpoint.safetensors"),
    *("run.json", "config.toml", "scores.csv", "curve.png"),
)
# Those of a folder that `train --seeds` made. The first lists its seeds.
SEEDS_FILES = ("seeds.json", "scores.csv", "curve.png")


@dataclass(frozen=True)
class Source:
    """What a name reads: a file, a run folder, or nothing that can be told."""

    path: Path | None = None
    # It comes with an installed package, so its name alone finds it.
    built_in: bool = False
    is_code: bool = False
    # The user's other modules that its code imports.
    imports: Mapping[str, Path] = field(default_factory=dict, hash=False)
    # What follows `FILE.py:object:`, which may name a checkpoint.
    argument: str | None = None
    # What stands before and after the name of the file, as in `search:runs/a@8`.
    around: tuple[str, str] | None = None

    @property
    def file(self) -> Path | None:
        return self.path / RUN_WEIGHTS if self.path and os.path.isdir(self.path) else self.path

    @property
    def files(self) -> list[Path]:
        """All that an output must not replace."""
        if self.path and os.path.isdir(self.path):
            group = SEEDS_FILES if os.path.exists(self.path.parent / SEEDS_FILES[0]) else ()
            return [self.path / n for n in RUN_FILES] + [self.path.parent / n for n in group]
        given = _given(self.argument).files if self.argument else []
        return [self.path, *self.imports.values(), *given] if self.path else []

    def sha256(self) -> str | None:
        if self.file is None or not os.path.isfile(self.file):
            return None
        with self.file.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


class _Seeds(msgspec.Struct):
    seeds: Annotated[list[int], msgspec.Meta(min_length=1)]


def listed_seeds(folder: PathLike) -> list[int]:
    """Those that `train --seeds` has planned for a folder. Empty for any other."""
    file = user_path(folder) / SEEDS_FILES[0]
    return read_json(file, "list of seeds", _Seeds).seeds if os.path.isfile(file) else []


def seed_folder(seed: int) -> str:
    """The name of that seed's run in such a folder."""
    return f"seed-{seed}"


def seed_runs(folder: PathLike) -> list[str]:
    """The runs that `train --seeds` has begun in a folder, in order."""
    if not os.path.isdir(user_path(folder)):
        return []
    names = [name for name in os.listdir(user_path(folder)) if re.fullmatch(r"seed-[0-9]+", name)]
    return [os.path.join(folder, name) for name in sorted(names, key=lambda n: (len(n), n))]


def source_of(name: PathLike) -> Source:
    """Of a path, or of `FILE.py:object` or `module:object` with or without an argument."""
    text = os.fspath(name)
    code, argument = split_argument(text)
    if os.path.exists(user_path(text)) or not names_code(code):
        return Source(user_path(text).absolute() if text else None)
    if argument:
        return dataclasses.replace(source_of(code), argument=argument)
    module = text.rpartition(":")[0]
    if module.endswith(".py"):
        return _code(user_path(module).absolute(), real_path(module).parent)
    search_last(os.getcwd())
    if own := own_module(module, Path.cwd()):
        return _code(own.file, own.root, module)
    with contextlib.suppress(ImportError, ValueError):
        if (spec := importlib.util.find_spec(module)) and spec.has_location and spec.origin:
            return Source(Path(spec.origin), built_in=True, is_code=True)
    return Source()


def _given(argument: str) -> Source:
    """The file or folder that an argument names, if it names one."""
    return Source(user_path(argument).absolute() if os.path.exists(user_path(argument)) else None)


def _code(file: Path, folder: Path, module: str = "") -> Source:
    found = own_imports(file, folder, module)
    return Source(file, is_code=True, imports={x: found[x].file for x in found if x != module})


@dataclass(frozen=True)
class StoredName:
    """A name as a run folder, a dataset or a result keeps it."""

    name: str  # as it was typed
    sha256: str | None = None
    path: str | None = None  # from the folder that keeps it
    absolute: str | None = None
    code: str | None = None  # `:object` in a file, or `module:object`
    # The SHA-256 of each of the user's modules that the code imports.
    imports: dict[str, str | None] = field(default_factory=dict, hash=False)
    argument: "StoredName | None" = None
    around: tuple[str, str] | None = None  # as a `Source`'s

    @classmethod
    def of(cls, name: PathLike, folder: PathLike, source: Source | None = None) -> "StoredName":
        text, source = os.fspath(name), source or source_of(name)
        if source.around and not source.built_in:
            inner = cls.of(text, folder, dataclasses.replace(source, around=None))
            return dataclasses.replace(inner, around=source.around)
        if source.argument:
            alone = cls.of(
                split_argument(text)[0], folder, dataclasses.replace(source, argument=None)
            )
            argument = cls.of(source.argument, folder, _given(source.argument))
            return dataclasses.replace(alone, name=text, argument=argument)
        if source.path is None or source.built_in:
            return cls(text, source.sha256())
        # The last part may be a link, such as runs/best, whose target is what was read.
        absolute, (module, _, attribute) = real_path(source.path), text.rpartition(":")
        code = f"{'' if module.endswith('.py') else module}:{attribute}" if source.is_code else None
        imports = {each: Source(file).sha256() for each, file in source.imports.items()}
        return cls(text, source.sha256(), None, str(absolute), code, imports).kept_in(folder)

    def kept_in(self, folder: PathLike) -> "StoredName":
        """The same record, for a file in `folder`."""
        path = self.absolute and path_from(folder, self.absolute)
        argument = self.argument and self.argument.kept_in(folder)
        return dataclasses.replace(self, path=path or self.path, argument=argument)

    @classmethod
    def from_data(cls, data: object) -> "StoredName":
        return from_stored(data, StoredName)

    def as_data(self) -> dict[str, Any]:
        """Ready for JSON or TOML."""
        data = vars(self) | {"argument": self.argument and self.argument.as_data()}
        return {key: value for key, value in data.items() if value}

    def recall(self, folder: PathLike | None = None) -> str:
        """A name for the same bytes that works from here. `folder` is where this was read."""
        if self.around:
            inner = self.name.removeprefix(self.around[0]).removesuffix(self.around[1])
            return self.naming(dataclasses.replace(self, name=inner, around=None).recall(folder))
        if self.argument:
            alone = dataclasses.replace(self, name=split_argument(self.name)[0], argument=None)
            typed, found = self.argument.name, self.argument.recall(folder)
            # A word that only happens to name a file must reach the player as it was typed.
            is_here = found == typed or real_path(found) == real_path(typed)
            return f"{alone.recall(folder)}:{typed if is_here else found}"
        if self.path is None:
            return self.name
        places = list(self._places(folder))
        # A copied project must not quietly go on using the original's file, so the first decides.
        if (path := next(filter(os.path.exists, places), None)) is None:
            raise ValueError(
                f"cannot find {self.name}, which was at {places[0]}. If it has moved, work in the "
                "folder where that name finds it"
            )
        name = f"{path}{self.code or ''}"
        if self.code and not self.code.startswith(":"):
            name, module = self.code, self.code.partition(":")[0]
            depth = module.count(".") + (path.name == "__init__.py")
            search_last(path.parents[min(depth, len(path.parents) - 1)])
        self.require_same(source_of(name))
        return name

    def naming(self, file: PathLike) -> str:
        """Its name, were its file this one."""
        return os.fspath(file).join(self.around or ("", ""))

    def _places(self, folder: PathLike | None) -> Iterator[Path]:
        if folder is not None:
            yield real_path(real_path(folder) / (self.path or ""))
        if self.absolute:
            yield Path(self.absolute)
        # Only the name is left, as when a run and its rival have been moved apart.
        if typed := source_of(self.name).path:
            yield real_path(typed)

    def require_same(self, source: Source) -> None:
        """Refuse a file, or a module that it imports, whose bytes are not those recorded."""
        imported = [
            (Source(x), self.imports[n]) for n, x in source.imports.items() if n in self.imports
        ]
        for each, was in ((source, self.sha256), *imported):
            if (now := each.sha256()) != was:
                change = (
                    f"{self.name} has changed since it was recorded: the SHA-256 of "
                    f"{each.file or self.name} was {(was or 'none')[:12]}, and is "
                    f"{(now or 'none')[:12]}"
                )
                if os.environ.get("GRIDFOUND_ALLOW_CHANGED") != "1":
                    raise ValueError(f"{change}. To use it as it is, set GRIDFOUND_ALLOW_CHANGED=1")
                notice(change)
