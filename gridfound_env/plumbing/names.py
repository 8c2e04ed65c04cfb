"""Names that outlive the folder they were typed in, and that notice when their file changes."""

import contextlib
import dataclasses
import hashlib
import importlib.util
import os
import re
import reprlib
import sysconfig
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from .files import PathLike, path_from, real_path, user_path
from .imports import names_code, search_last
from .notices import notice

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

    @property
    def file(self) -> Path | None:
        return self.path / RUN_WEIGHTS if self.path and os.path.isdir(self.path) else self.path

    @property
    def files(self) -> list[Path]:
        """All that an output must not replace."""
        if self.path and os.path.isdir(self.path):
            group = SEEDS_FILES if os.path.exists(self.path.parent / SEEDS_FILES[0]) else ()
            return [self.path / n for n in RUN_FILES] + [self.path.parent / n for n in group]
        return [self.path] if self.path else []

    def sha256(self) -> str | None:
        if self.file is None or not os.path.isfile(self.file):
            return None
        with self.file.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()


def seed_runs(folder: PathLike) -> list[str]:
    """The runs that `train --seeds` has begun in a folder, in order."""
    if not os.path.isdir(user_path(folder)):
        return []
    names = [name for name in os.listdir(user_path(folder)) if re.fullmatch(r"seed-[0-9]+", name)]
    return [os.path.join(folder, name) for name in sorted(names, key=lambda n: (len(n), n))]


def source_of(name: PathLike) -> Source:
    """Of a path, `FILE.py:object` or `module:object`."""
    text = os.fspath(name)
    if os.path.exists(user_path(text)) or not names_code(text):
        return Source(user_path(text).absolute() if text else None)
    module = text.rpartition(":")[0]
    if module.endswith(".py"):
        return Source(user_path(module).absolute(), is_code=True)
    search_last(os.getcwd())
    with contextlib.suppress(ImportError, ValueError):
        if (spec := importlib.util.find_spec(module)) and spec.has_location and spec.origin:
            path = Path(spec.origin)
            libraries = (sysconfig.get_path(each) for each in ("stdlib", "purelib", "platlib"))
            return Source(path, any(map(path.is_relative_to, libraries)), is_code=True)
    return Source()


@dataclass(frozen=True)
class StoredName:
    """A name as a run folder, a dataset or a result keeps it."""

    name: str  # as it was typed
    sha256: str | None = None
    path: str | None = None  # from the folder that keeps it
    absolute: str | None = None
    code: str | None = None  # `:object` in a file, or `module:object`

    @classmethod
    def of(cls, name: PathLike, folder: PathLike, source: Source | None = None) -> "StoredName":
        text, source = os.fspath(name), source or source_of(name)
        if source.path is None or source.built_in:
            return cls(text, source.sha256())
        # The last part may be a link, such as runs/best, whose target is what was read.
        absolute, (module, _, attribute) = real_path(source.path), text.rpartition(":")
        code = f"{'' if module.endswith('.py') else module}:{attribute}" if source.is_code else None
        return cls(text, source.sha256(), None, str(absolute), code).kept_in(folder)

    def kept_in(self, folder: PathLike) -> "StoredName":
        """The same record, for a file in `folder`."""
        if self.absolute is None:
            return self
        return dataclasses.replace(self, path=path_from(folder, self.absolute))

    @classmethod
    def from_data(cls, data: object) -> "StoredName":
        if not isinstance(data, Mapping) or not isinstance(data.get("name"), str):
            raise ValueError(f"{reprlib.repr(data)} is not a stored name")
        values = {each.name: data.get(each.name) for each in dataclasses.fields(cls)}
        if not all(isinstance(value, str | None) for value in values.values()):
            raise ValueError(f"the stored name {data['name']} is damaged")
        return cls(**values)  # type: ignore[arg-type]

    def as_data(self) -> dict[str, str]:
        """Ready for JSON or TOML."""
        return {key: value for key, value in vars(self).items() if value is not None}

    def recall(self, folder: PathLike | None = None) -> str:
        """A name for the same bytes that works from here. `folder` is where this was read."""
        if self.path is None:
            return self.name
        places = list(dict.fromkeys(self._places(folder)))
        found = [Source(place) for place in places if os.path.exists(place)]
        if not found:
            raise ValueError(f"cannot find {self.name}, which was at {places[0]}")
        # A copied project must not quietly go on using the original's file, so the first decides.
        self.require_same(found[0])
        path = found[0].path
        if not self.code or self.code.startswith(":"):
            return f"{path}{self.code or ''}"
        assert path is not None
        depth = self.code.partition(":")[0].count(".") + (path.name == "__init__.py")
        search_last(path.parents[min(depth, len(path.parents) - 1)])
        # Another module of that name may come first.
        self.require_same(source_of(self.code))
        return self.code

    def _places(self, folder: PathLike | None) -> Iterator[Path]:
        if folder is not None:
            yield real_path(real_path(folder) / (self.path or ""))
        if self.absolute:
            yield Path(self.absolute)
        # Only the name is left, as when a run and its rival have been moved apart.
        if typed := source_of(self.name).path:
            yield real_path(typed)

    def require_same(self, source: Source) -> None:
        if (now := source.sha256()) != self.sha256:
            change = (
                f"{self.name} has changed since it was recorded: the SHA-256 of "
                f"{source.file or self.name} was {(self.sha256 or 'none')[:12]}, and is "
                f"{(now or 'none')[:12]}"
            )
            if os.environ.get("GRIDFOUND_ALLOW_CHANGED") != "1":
                raise ValueError(f"{change}. To use it as it is, set GRIDFOUND_ALLOW_CHANGED=1")
            notice(change)
