"""A suite is a list of tables and the score that sums them up. It is read from TOML."""

import os
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import is_built_in
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.checks import choose, whole
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.names import source_of
from gridfound_env.plumbing.notices import notice

from ..config import CONFIGS, find_config, parse_value, read_config
from .conditions import conditions_of
from .matches import MAX_GAMES

SCORES = ("win_rate", "certified_win_rate", "valuation_ratio")
DEFAULT_GAMES = 400
MAX_TABLES = 256


@dataclass(frozen=True)
class SuiteTable:
    """The tested policy fills every seat that `opponents` leave."""

    name: str
    settings: Settings
    opponents: tuple[PlayerLike, ...]
    games: int
    rung: str | None = None  # tables of one rung also get a score of their own


@dataclass(frozen=True)
class Suite:
    name: str | None  # None for a lone table
    tables: tuple[SuiteTable, ...]
    score: str = "win_rate"
    path: Path | None = None
    # The settings and rules that replace every table's own.
    overrides: dict[str, Any] = field(default_factory=dict)


def lone_table(opponents: Iterable[PlayerLike] | None, settings: Mapping[str, Any]) -> Suite:
    checked = Settings(**settings)
    given = checked.ruleset.default_opponents if opponents is None else opponents
    return Suite(None, (SuiteTable(checked.charter, checked, _opponents(given), DEFAULT_GAMES),))


def read_suite(name: PathLike, overrides: Mapping[str, Any]) -> Suite:
    """A built-in suite or a file. `overrides` are settings that replace every table's own."""
    path = find_config(name, "suite", CONFIGS / "suites")
    values = read_config(path, "suite")
    try:
        values = _keyed(values, ("score", "games", "settings", "tables"))
        entries = values.get("tables")
        if not isinstance(entries, list) or not 1 <= len(entries) <= MAX_TABLES:
            raise ValueError(f"it needs from 1 to {MAX_TABLES} [[tables]]")
        tables = tuple(
            _table(number, entry, values, overrides, path.parent)
            for number, entry in enumerate(entries, 1)
        )
        names = [table.name for table in tables]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two tables are named {twice!r}")
        score = choose(values.get("score", SCORES[0]), SCORES, "score")
        return Suite(path.stem, tables, score, path, _as_applied(overrides, tables[0].settings))
    except ValueError as error:
        raise ValueError(f"in the suite {path}: {error}") from None


def _as_applied(overrides: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    given, conditions = merged(overrides), conditions_of(settings)
    rules = {name: conditions["rules"][name] for name in given.pop("rules", ())}
    return {name: conditions[name] for name in given if name in conditions} | rules


def _table(
    number: int, entry: object, suite: Mapping[str, Any], overrides: Mapping[str, Any], folder: Path
) -> SuiteTable:
    try:
        values = _keyed(entry, ("name", "rung", "opponents", "games", "settings"))
        settings = Settings(
            **merged(suite.get("settings", {}), values.get("settings", {}), overrides)
        )
        opponents = _opponents(values.get("opponents", settings.ruleset.default_opponents))
        name = values.get("name", f"table {number}")
        rung = values.get("rung")
        texts = name, *opponents, name if rung is None else rung
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise ValueError("its name, rung and opponents must be text, and not empty")
        opponents = tuple(_located(str(each), folder) for each in opponents)
        games = values.get("games", suite.get("games", DEFAULT_GAMES))
        games = parse_value(games) if isinstance(games, str) else games
        games = whole(games, "games", 1, MAX_GAMES)
        return SuiteTable(name.strip(), settings, opponents, games, rung and rung.strip())
    except ValueError as error:
        raise ValueError(f"table {number}: {error}") from None


def _located(player: str, folder: Path) -> str:
    """A path counts from the working folder, and failing that from the suite's own."""
    if is_built_in(player):
        return player
    here, beside = source_of(player), source_of(moved := os.path.join(folder, player))
    if not (theirs := beside.sha256()):
        return player
    if not (ours := here.sha256()):
        return moved
    if ours != theirs:
        notice(f"the suite's {player} is taken from the working folder, not from {folder}")
    return player


def _opponents(given: Any) -> tuple[PlayerLike, ...]:
    if not isinstance(given, list | tuple) or len(given) >= SEATS:
        raise ValueError(
            f"opponents must be a list of at most {SEATS - 1} players, not {reprlib.repr(given)}"
        )
    return tuple(given)


def _lowered(values: object) -> dict[str, Any]:
    if not isinstance(values, Mapping):
        raise ValueError(f"expected a TOML table, not {reprlib.repr(values)}")
    lowered = {str(key).strip().lower(): value for key, value in values.items()}
    if len(lowered) < len(values):
        raise ValueError(f"a key is given twice, in different letter cases: {', '.join(values)}")
    return lowered


def _keyed(values: object, keys: Iterable[str]) -> dict[str, Any]:
    return {choose(key, keys, "key"): value for key, value in _lowered(values).items()}


def merged(*layers: object) -> dict[str, Any]:
    """Later layers win, rule by rule."""
    result: dict[str, Any] = {}
    for layer in layers:
        settings = _lowered(layer)
        if "rules" in settings:
            settings["rules"] = result.get("rules", {}) | _lowered(settings["rules"] or {})
        result |= settings
    return result
