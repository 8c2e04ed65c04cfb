"""The command line that plays a contest's games again."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from gridfound_env.core.board import SEATS
from gridfound_env.plumbing.imports import NamedFunction

_FLAGS = ("observe_rules", "treaties", "trust_code", "trust_pickle")
_SINGLE = ("suite", "games", "seed", "talk", "charter", "clocks", "beat", "regulator", "review")
_LISTS = ("policy", "mix", "tournament", "opponents", "compare", "species")


class _UntypableError(Exception):
    """Only Python can give this option or value."""


def command_line(options: Mapping[str, Any]) -> str | None:
    """For a POSIX shell, from `evaluate`'s keywords. None if one has no spelling, as an object."""
    try:
        words = [word for name, value in options.items() for word in _words(name, value)]
    except _UntypableError:
        return None
    # A control character would not survive a web page and a clipboard.
    return shlex.join(["gridfound", "evaluate", *words]) if "".join(words).isprintable() else None


def _words(name: str, value: Any) -> Iterator[str]:
    option = "--" + name.replace("_", "-")
    if value is None or value is False:
        return
    if name in _FLAGS:
        yield option
    elif name in _SINGLE:
        yield from (option, _typed(value))
    elif name in _LISTS:
        copies = SEATS if name == "species" else 1
        listed = value if isinstance(value, list | tuple) else [value] * copies
        yield from (option, *map(_name, listed))
    elif name in ("rules", "delegate"):
        for key, each in value.items():
            yield from (option.removesuffix("s"), f"{key}={_typed(each)}")
    elif name == "sweep":
        ((swept, values),) = value.items()
        yield from (option, f"{swept}={','.join(map(_typed, values))}")
    else:
        raise _UntypableError


def _name(player: object) -> str:
    if not isinstance(player, str | os.PathLike):
        raise _UntypableError
    return os.fspath(player)


def _typed(value: Any) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    if isinstance(value, NamedFunction):
        return value.name
    if isinstance(value, Mapping) and len(value) == 1:
        return "".join(f"{key}={_name(each)}" for key, each in value.items())
    if value is None:
        return "none"
    try:
        return json.dumps(np.asarray(value).tolist(), separators=(",", ":"))
    except (TypeError, ValueError):
        raise _UntypableError from None
