"""The kinds of value that a config's keys take, and laying several configs over each other."""

import copyreg
import dataclasses
import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypedDict, get_type_hints

from msgspec import Meta

from gridfound_env.core.board import SEATS
from gridfound_env.core.rewards import Reward
from gridfound_env.game.rulesets import CHARTERS
from gridfound_env.plumbing.checks import MAX_SEED, choose, whole
from gridfound_env.plumbing.documents import from_typed
from gridfound_env.plumbing.files import user_path
from gridfound_env.plumbing.imports import names_code
from gridfound_env.plumbing.values import parse_value

MAX_STEPS = 10**12
# Names that mean something only in a list of opponents, or as a teacher.
MIXED, SELF, NOBODY = "mixed", "self", "none"
# The settings of the table `game`, which may also stand among the keys.
GAME_KEYS = "orders", "treaties", "observe_rules", "rules", "regulator", "clocks", "beat", "species"


def spelled(key: object) -> str:
    return str(key).strip().lower().replace("-", "_")


def looks_like_path(text: str) -> bool:
    return Path(text).name != text or bool(Path(text).suffix)


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"{key} must be a name or a path, not {value!r}")
    return str(value).strip()


def _code(value: Any, key: str) -> str:
    text = _text(getattr(value, "name", value), key)
    if text and not names_code(text):
        raise ValueError(f"{key} must be FILE.py:NAME or MODULE:NAME, not {text!r}")
    return text


def _reward(value: Any, key: str) -> str:
    is_code = not isinstance(value, str) or ":" in value or value.endswith(".py")
    return _code(value, key) if is_code else choose(value, Reward.labels(), key)


def _player(value: Any, key: str) -> str:
    """A path is made absolute, so that it has one spelling."""
    path = user_path(text := _text(value, key))
    return str(path.resolve()) if looks_like_path(text) and os.path.exists(path) else text


def _seed(value: Any, key: str) -> int:
    """msgspec has no range that reaches past 63 bits."""
    return whole(parse_value(value) if isinstance(value, str) else value, key, 0, MAX_SEED)


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _deals(value: Any, key: str) -> tuple[int, ...]:
    seeds = (parse_value(each) if isinstance(each, str) else each for each in _listed(value))
    return tuple(dict.fromkeys(whole(each, f"each of the {key}", 0, 2**63 - 1) for each in seeds))


def _charters(value: Any, key: str) -> tuple[str, ...]:
    if not (names := _listed(value.split(",") if isinstance(value, str) else value)):
        raise ValueError(f"{key} must name at least one of: {', '.join(CHARTERS)}")
    return tuple(dict.fromkeys(choose(each, CHARTERS, "charter") for each in names))


def _tables(value: Any, key: str) -> tuple[tuple[str, ...], ...]:
    tables = [tuple(_player(n, "an opponent") for n in _listed(each)) for each in _listed(value)]
    if any(len(table) not in (1, SEATS - 1) for table in tables):
        raise ValueError(f"each of the {key} must be one player or a list of three, not {value!r}")
    return tuple(dict.fromkeys(tables))


def _game(value: Any, key: str, more: Mapping[str, Any] = {}) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"{key} must be a table of settings, such as beat = 5, not {value!r}")
    named = [(spelled(n), each) for n, each in (*value.items(), *more.items()) if each is not None]
    if len(settings := dict(named)) < len(named):
        raise ValueError(f"a setting is given twice, among: {', '.join(n for n, _ in named)}")
    for name, ours in (("charter", "charters"), ("reward", "reward")):
        if name in settings:
            raise ValueError(f"set {ours} at the top of the config, not {name} under [game]")
    if not isinstance(settings.get("regulator", []), list):
        settings["regulator"] = _code(settings["regulator"], "regulator")
    return settings


# A config class in a user's script is pickled for the workers, with the ranges that it inherits.
copyreg.pickle(Meta, lambda meta: (functools.partial(Meta, **dict(meta.__rich_repr__())), ()))

# A `Meta` gives a number's range. A function takes a value as it was typed, and its key.
Seed = Annotated[int, _seed]
Steps = Annotated[int, Meta(ge=0, le=MAX_STEPS)]
Interval = Annotated[int, Meta(ge=1, le=MAX_STEPS)]
Share = Annotated[float, Meta(ge=0, le=1)]
Weight = Annotated[float, Meta(ge=0, le=100)]
Word = Annotated[str, lambda value, key: _text(value, key).lower()]
CodeName = Annotated[str, _code]
RewardName = Annotated[str, _reward]
PlayerName = Annotated[str, _player]
Deals = Annotated[tuple[int, ...], _deals]
Charters = Annotated[tuple[str, ...], _charters]
Tables = Annotated[tuple[tuple[str, ...], ...], _tables]
GameTable = Annotated[dict[str, Any], _game]


@functools.cache
def keys_of(config: Any) -> tuple[Any, dict[str, Callable[[Any, str], Any]]]:
    """A config class's keys as a type for `from_typed`, and the functions of those with one."""
    hints = get_type_hints(config, include_extras=True)
    kinds = {each.name: hints[each.name] for each in dataclasses.fields(config) if each.compare}
    last = {name: getattr(kind, "__metadata__", [None])[-1] for name, kind in kinds.items()}
    checks = {name: check for name, check in last.items() if callable(check)}
    return TypedDict("Keys", kinds | dict.fromkeys(checks, Any), total=False), checks  # type: ignore[operator]


def key_names(config: Any) -> list[str]:
    return list(keys_of(config)[0].__annotations__)


def layered(config: Any, *layers: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that are given, each checked by itself. Later layers win. No code is imported."""
    kinds, checks = keys_of(config)
    settings, values = set(GAME_KEYS) - set(key_names(config)), dict[str, Any]()
    for layer in layers:
        loose = {key: layer[key] for key in layer if spelled(key) in settings}
        given: dict[str, Any] = from_typed({k: layer[k] for k in layer if k not in loose}, kinds)
        given |= {key: checks[key](given[key], key) for key in given.keys() & checks}
        if loose:
            given["game"] = _game(given.get("game", {}), "game", loose)
        values = _merged(values | (config.WITH_INIT if given.get("init") else {}), given)
    return values


def _merged(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    both = [key for key in new if isinstance(new[key], dict) and isinstance(old.get(key), dict)]
    return old | new | {key: _merged(old[key], new[key]) for key in both}


def renamed(values: Mapping[str, Any], rename: Callable[[str], str]) -> dict[str, Any]:
    """Checked keys, with `rename` applied to each name that may stand for a file."""
    new = dict(values)
    for key in {"init", "teacher", "drill", "network", "reward"} & set(new):
        new[key] = new[key] and rename(new[key])
    if "opponents" in new:
        new["opponents"] = tuple(tuple(map(rename, table)) for table in new["opponents"])
    if isinstance(regulator := new.get("game", {}).get("regulator"), str):
        new["game"] = {**new["game"], "regulator": rename(regulator)}
    return new


def names_in(values: Mapping[str, Any]) -> list[str]:
    """The players and the code that checked keys name."""
    names: dict[str, str] = {}
    renamed(values, lambda name: names.setdefault(name, name))
    return [name for name in names if name.lower() not in (MIXED, NOBODY, SELF, *Reward.labels())]
