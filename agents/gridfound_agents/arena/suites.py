"""A suite is a list of tables and the score that sums them up. It is read from TOML."""

import os
import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from gridfound_env.core.board import SEATS
from gridfound_env.game.settings import Settings
from gridfound_env.players.lookup import is_built_in
from gridfound_env.players.protocols import PlayerLike
from gridfound_env.plumbing.documents import read_toml, reading
from gridfound_env.plumbing.files import PathLike
from gridfound_env.plumbing.imports import names_code, split_argument
from gridfound_env.plumbing.names import source_of

from ..config import CONFIGS, find_config
from ..results import Score
from ..results.conditions import conditions_of
from .matches import MAX_GAMES

DEFAULT_GAMES = 400
MAX_TABLES = 256
TRUST_ADVICE = "If you trust the suite, pass --trust-code (in Python, trust_code=True)"
Games = Annotated[int, Meta(ge=1, le=MAX_GAMES)]
Name = Annotated[str, Meta(pattern=r"\S")]


class _TableEntry(Struct):
    name: Name | None = None
    rung: Name | None = None
    opponents: list[Name] | None = None
    games: Games | None = None
    settings: dict[str, Any] = {}


class _SuiteFile(Struct):
    tables: list[_TableEntry] = []
    score: Score = "win_rate"
    games: Games = DEFAULT_GAMES
    settings: dict[str, Any] = {}


@dataclass(frozen=True)
class SuiteTable:
    """One table of a suite. The tested policy fills every seat that `opponents` leave."""

    name: str
    settings: Settings
    opponents: tuple[PlayerLike, ...]
    games: int
    rung: str | None = None  # tables of one rung also get a score of their own


@dataclass(frozen=True)
class Suite:
    name: str | None  # None for a lone table
    tables: tuple[SuiteTable, ...]
    score: Score = "win_rate"
    path: Path | None = None
    # The settings and rules that replace every table's own.
    overrides: dict[str, Any] = field(default_factory=dict)


def lone_table(opponents: Iterable[PlayerLike] | None, settings: Mapping[str, Any]) -> Suite:
    checked = Settings(**settings)
    table = SuiteTable(checked.charter, checked, _opponents(opponents, checked), DEFAULT_GAMES)
    return Suite(None, (table,))


def read_suite(name: PathLike, overrides: Mapping[str, Any], trust_code: bool = False) -> Suite:
    """A built-in suite or a file. `overrides` are settings that replace every table's own."""
    path = find_config(name, "suite", CONFIGS / "suites")
    file, tables = read_toml(path, "suite", _SuiteFile), dict[str, SuiteTable]()
    rungs: dict[str, str] = {}
    with reading(path, "suite"):
        if not 1 <= len(file.tables) <= MAX_TABLES:
            raise ValueError(f"it needs from 1 to {MAX_TABLES} [[tables]]")
        for number, entry in enumerate(file.tables, 1):
            if (title := (entry.name or f"table {number}").strip()) in tables:
                raise ValueError(f"two tables are named {title!r}")
            try:
                settings = Settings(**merged(file.settings, entry.settings, overrides))
                if not trust_code and (code := next(filter(_is_code, entry.opponents or ()), "")):
                    raise ValueError(f"seating {code} runs its code. {TRUST_ADVICE}")
                named = entry.opponents and [_located(n, path.parent) for n in entry.opponents]
                opponents, rung = _opponents(named, settings), entry.rung and entry.rung.strip()
            except ValueError as error:
                raise ValueError(f"table {number}: {error}") from None
            # A rung keeps its first spelling, so that a capital letter does not part it in two.
            rung = rung and rungs.setdefault(rung.casefold(), rung)
            tables[title] = SuiteTable(title, settings, opponents, entry.games or file.games, rung)
    applied = _as_applied(overrides, settings)
    return Suite(path.stem, tuple(tables.values()), file.score, path, applied)


def _as_applied(overrides: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    given, conditions = merged(overrides), conditions_of(settings)
    rules = {name: conditions["rules"][name] for name in given.pop("rules", ())}
    return {name: conditions[name] for name in given if name in conditions} | rules


def _is_code(player: str) -> bool:
    return not is_built_in(player) and names_code(split_argument(player)[0])


def _located(player: str, folder: Path) -> str:
    """The player's name from here, whether it lies in the working folder or the suite's."""
    if is_built_in(player):
        return player
    code, argument = split_argument(player)
    if argument:
        return f"{_located(code, folder)}:{_located(argument, folder)}"
    here, beside = source_of(player), source_of(moved := os.path.join(folder, player))
    if not (theirs := beside.sha256()):
        return player
    if not (ours := here.sha256()):
        return moved
    if ours != theirs:
        raise ValueError(
            f"{player} is in both the working folder and {folder}, and the two differ. Write its "
            "whole path, or work in another folder"
        )
    return player


def _opponents(given: Iterable[PlayerLike] | None, settings: Settings) -> tuple[PlayerLike, ...]:
    given = settings.ruleset.default_opponents if given is None else given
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


def merged(*layers: object) -> dict[str, Any]:
    """Layers of settings as one. Later layers win, rule by rule."""
    result: dict[str, Any] = {}
    for layer in layers:
        settings = _lowered(layer)
        if "rules" in settings:
            settings["rules"] = result.get("rules", {}) | _lowered(settings["rules"] or {})
        result |= settings
    return result
