"""How a player is found from a name, a file or an object."""

import base64
import dataclasses
import functools
import inspect
import os
import tempfile
from collections.abc import Mapping
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from ..core.ruleset import Ruleset
from ..game.rollouts import pilot_of
from ..game.rulesets import CHARTERS, ruleset_of
from ..plumbing.checks import choose, whole
from ..plumbing.files import PathLike, user_path
from ..plumbing.imports import blaming, import_object, names_code, split_argument
from ..plumbing.names import RUN_WEIGHTS, Source, StoredName, seed_runs, source_of
from ..plumbing.notices import notice
from ..plumbing.own_modules import is_library
from .protocols import AGENT_EXTRAS, EXTRAS, Agent, Player, PlayerLike

PLAYERS = "gridfound.players"


def find_player(spec: PlayerLike | Player, ruleset: Ruleset) -> Player:
    """A built-in name, a run folder, a weights file, `module:object`, or a policy or agent."""
    if isinstance(spec, Player):
        return spec
    if isinstance(spec, Mapping):
        return _stored_player(spec, ruleset)
    if not isinstance(spec, str | os.PathLike):
        return as_player(spec, getattr(spec, "__name__", type(spec).__name__), ruleset)
    text = os.fspath(spec)
    if is_built_in(spec, ruleset):
        _point_out_namesake(text)
        return _built_in(text, ruleset)
    if text and os.path.exists(user_path(text)):
        _require_one_run(text)
        return as_player(_registered("gridfound.loaders")["weights"].load()(text), text, ruleset)
    code, argument = split_argument(text)
    if names_code(code):
        thing = import_object(code)
        return as_player(thing if argument is None else _made(thing, argument, text), text, ruleset)
    if os.sep in text or "/" in text or Path(text).suffix or not isinstance(spec, str):
        raise ValueError(f"there is no weights file or run folder at {text}")
    choose(text, built_in_names(ruleset), "player")
    raise AssertionError("choose accepted a name that is not known")


def _made(make: Any, argument: str, name: str) -> Any:
    # Names come from files too, where `os:system:TEXT` would let plain text run any command.
    if is_library(getattr(make, "__module__", None) or "builtins"):
        raise ValueError(
            f"{name} gives an argument to a library's object. Write a function of your own that "
            "makes the player"
        )
    with blaming(f"cannot make the player {name}"):
        return make(argument)


def _stored_player(data: Mapping[str, Any], ruleset: Ruleset) -> Player:
    """An opponent as a dataset's environment keeps it: a stored name, and perhaps its weights."""
    stored = StoredName.from_data(data)
    if "weights" not in data:
        return dataclasses.replace(find_player(recall_player(stored), ruleset), name=stored.name)
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, RUN_WEIGHTS)).write_bytes(base64.b64decode(data["weights"]))
        stored.require_same(Source(file))
        return dataclasses.replace(find_player(stored.naming(file), ruleset), name=stored.name)


def is_built_in(spec: object, ruleset: Ruleset | None = None) -> bool:
    """A built-in name wins over a file or folder of that name. No ruleset means any."""
    if not isinstance(spec, str):
        return False
    rulesets = [ruleset] if ruleset else map(ruleset_of, CHARTERS)
    scripted = {"random", *(name for each in rulesets for name in each.scripted)}
    return spec.strip().lower() in scripted or _entry(spec) is not None


def _entry(text: str) -> EntryPoint | None:
    return _registered(PLAYERS).get(text.partition(":")[0].strip().lower())


def _built_in(text: str, ruleset: Ruleset) -> Player:
    name, (_, colon, option) = text.strip().lower(), text.partition(":")
    if name in ("random", *ruleset.scripted) or (entry := _entry(text)) is None:
        return Player(name, pilot=pilot_of(ruleset, text))
    factory = entry.load()
    name = entry.name + colon + option.strip()
    return as_player(factory(option) if colon else factory(), name, ruleset)


def _require_one_run(text: str) -> None:
    if not os.path.exists(user_path(text) / RUN_WEIGHTS) and seed_runs(text):
        raise ValueError(
            f"{text} holds several runs, and a seat takes one, such as {seed_runs(text)[0]}"
        )


def _point_out_namesake(text: str) -> None:
    if os.path.isfile(Source(Path(text)).file or "") or seed_runs(text):
        notice(
            f"{text} means the built-in player, not {os.path.abspath(text)}. "
            f"For that one, write .{os.sep}{text}"
        )


def player_source(spec: object, ruleset: Ruleset | None = None) -> Source:
    """The file that a player's weights or code are read from, if there is one."""
    if not isinstance(spec, str | os.PathLike):
        return Source()
    if not is_built_in(spec, ruleset):
        return source_of(spec)
    entry, (name, colon, option) = _entry(text := os.fspath(spec)), text.partition(":")
    factory: Any = entry and entry.load()
    # A factory that builds on another player says where in its option that one is named.
    if hasattr(factory, "inner") and (inner := factory.inner(option)):
        before, _, after = option.partition(inner)
        source = player_source(inner, ruleset)
        return dataclasses.replace(source, around=(name + colon + before, after))
    # A factory of shipped weights says where they are.
    return Source(getattr(factory, "weights", None), built_in=True)


def recall_player(stored: StoredName, folder: PathLike | None = None) -> str:
    """A name that `find_player` takes from here. `folder` is where `stored` was read."""
    if stored.path is None and stored.sha256:
        stored.require_same(player_source(stored.name))
    return stored.recall(folder)


def built_in_names(ruleset: Ruleset) -> tuple[str, ...]:
    return "random", *ruleset.scripted, *_registered(PLAYERS)


def as_player(thing: Any, name: str, ruleset: Ruleset) -> Player:
    if inspect.isclass(thing):
        with blaming(f"cannot make the player {name}"):
            thing = thing()
    orders = getattr(thing, "orders", None) is True
    if orders and ruleset.orders is None:
        raise ValueError(f"{name} plays by orders, and {ruleset.env_id} has none")
    env_id = (ruleset.in_orders if orders else ruleset).env_id
    if (made_for := getattr(thing, "env_id", env_id)) != env_id:
        raise ValueError(f"{name} was made for {made_for}, and this game is {env_id}")
    offered = [each.name for each in ruleset.additions]
    additions = tuple(choose(each, offered, "addition") for each in getattr(thing, "additions", ()))
    if isinstance(thing, Agent):
        concurrency = whole(getattr(thing, "concurrency", 1), f"{name}'s concurrency", 1, 1024)
        extras = extras_named(thing.act, AGENT_EXTRAS)
        return Player(
            name,
            agent=thing,
            extras=extras,
            additions=additions,
            orders=orders,
            concurrency=concurrency,
        )
    if not callable(thing):
        raise ValueError(
            f"{name} is not a player. A policy is called with (observations, masks), and an agent "
            "has a method act(game, seat)"
        )
    # A torch module's own `__call__` takes anything, so its `forward` is the one to read.
    extras = extras_named(getattr(thing, "forward", thing), EXTRAS)
    # Each takes time to work out, and a trained policy that is greedy needs no seeds.
    extras = tuple(each for each in extras if each not in getattr(thing, "unused_extras", ()))
    return Player(name, policy=thing, extras=extras, additions=additions, orders=orders)


def extras_named(function: Any, extras: tuple[str, ...]) -> tuple[str, ...]:
    named = inspect.signature(function).parameters
    return tuple(each for each in extras if each in named)


@functools.cache
def _registered(group: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in entry_points(group=group)}
