"""How a player is found from a name, a file or an object."""

import functools
import importlib
import importlib.util
import inspect
import os
import sys
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from ..core.ruleset import Ruleset
from ..game.game import pilot_of
from ..plumbing.checks import choose
from ..plumbing.files import user_path
from .protocols import EXTRAS, Agent, Player, PlayerLike


def find_player(spec: PlayerLike | Player, ruleset: Ruleset) -> Player:
    """A built-in name, a run folder, a weights file, `module:object`, or a policy or agent."""
    if isinstance(spec, Player):
        return spec
    if not isinstance(spec, str | os.PathLike):
        return as_player(spec, getattr(spec, "__name__", type(spec).__name__), ruleset)
    text = os.fspath(spec)
    scripted, registered = ("random", *ruleset.profiles), _registered("gridfound.players")
    name, colon, option = text.partition(":")
    if isinstance(spec, str) and text.strip().lower() in scripted:
        return Player(text.strip().lower(), pilot=pilot_of(ruleset, text))
    if isinstance(spec, str) and name.strip().lower() in registered:
        factory = registered[name.strip().lower()].load()
        return as_player(factory(option) if colon else factory(), text.strip().lower(), ruleset)
    if text and os.path.exists(user_path(text)):
        return as_player(_registered("gridfound.loaders")["weights"].load()(text), text, ruleset)
    if colon and text.rpartition(":")[2].replace(".", "_").isidentifier():
        return as_player(_import_object(text), text, ruleset)
    if os.sep in text or "/" in text or Path(text).suffix or not isinstance(spec, str):
        raise ValueError(f"there is no weights file or run folder at {text}")
    choose(text, built_in_names(ruleset), "player")
    raise AssertionError("choose accepted a name that is not known")


def built_in_names(ruleset: Ruleset) -> tuple[str, ...]:
    return "random", *ruleset.profiles, *_registered("gridfound.players")


def as_player(thing: Any, name: str, ruleset: Ruleset) -> Player:
    if inspect.isclass(thing):
        thing = thing()
    made_for = getattr(thing, "env_id", ruleset.env_id)
    if made_for != ruleset.env_id:
        raise ValueError(f"{name} was made for {made_for}, and this game is {ruleset.env_id}")
    if isinstance(thing, Agent):
        return Player(name, agent=thing)
    if not callable(thing):
        raise ValueError(
            f"{name} is not a player. A policy is called with (observations, masks), and an agent "
            "has a method act(game, seat)"
        )
    # A torch module's own `__call__` takes anything, so its `forward` is the one to read.
    named = inspect.signature(getattr(thing, "forward", thing)).parameters
    return Player(name, policy=thing, extras=tuple(each for each in EXTRAS if each in named))


@functools.cache
def _registered(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=group)}


def _import_object(text: str) -> Any:
    """`module:object` or `path/to/file.py:object`. The working folder is searched last."""
    source, _, attribute = text.rpartition(":")
    try:
        module = _import_file(user_path(source)) if source.endswith(".py") else _import(source)
        return functools.reduce(getattr, attribute.split("."), module)
    except Exception as error:
        raise ValueError(f"cannot import {text}: {type(error).__name__}: {error}") from error


def _import(name: str) -> Any:
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    return importlib.import_module(name)


def _import_file(path: Path) -> Any:
    name = f"_gridfound_player_{path.resolve().as_posix().encode().hex()}"
    if name not in sys.modules:
        spec: Any = importlib.util.spec_from_file_location(name, path)
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
