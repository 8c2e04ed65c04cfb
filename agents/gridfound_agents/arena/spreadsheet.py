"""CSV files: a row for each game, or for each game, quarter and seat."""

import csv
import itertools
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from gridfound_env.plumbing.files import PathLike, replacing

from ..results.conditions import as_typed
from .contest import Played
from .matches import Match
from .outcomes import FOUNDER_GROUPS, Outcomes, group

FORMULA_STARTS = ("=", "+", "-", "@")
ROWS_AT_ONCE = 4096
Columns = dict[str, Any]


def write_games(path: PathLike, played: Played) -> None:
    _write(path, [_games(*each) for each in _detailed(played)])


def write_quarters(path: PathLike, played: Played) -> None:
    _write(path, [_quarters(*each) for each in _detailed(played)])


def _detailed(played: Played) -> Iterator[tuple[Match, Outcomes]]:
    """The matches that get rows. The scripted stand-ins' only set a suite's par."""
    return ((match, outcomes) for match, outcomes in played.items() if match.detailed)


def _write(path: PathLike, blocks: list[Columns]) -> None:
    names = list(dict.fromkeys(name for block in blocks for name in block))
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        writer.writerow(names)
        for block in blocks:
            for first in range(0, len(block["seed"]), ROWS_AT_ONCE):
                rows = slice(first, first + ROWS_AT_ONCE)
                columns: list[Iterable[Any]] = [
                    block[name][rows].tolist() if name in block else itertools.repeat("")
                    for name in names
                ]
                writer.writerows(zip(*columns, strict=False))


def _headings(match: Match, outcomes: Outcomes) -> Columns:
    """What says which game a row is of."""
    same = {"table": match.name, "charter": match.settings.charter}
    more = {"policy": match.entrants[0].name} if match.has_tested_policy else {}

    def repeated(values: dict[str, Any]) -> Columns:
        games = len(outcomes["seed"])
        return {name: np.full(games, as_text(str(each)), object) for name, each in values.items()}

    return repeated(same) | {"seed": outcomes["seed"]} | repeated(more | match.labels)


def _drawn(outcomes: Outcomes) -> Columns:
    return {
        f"rule_{name}": np.array([as_typed(each) for each in values.tolist()], object)
        for name, values in group(outcomes, "drawn").items()
    }


def _players(match: Match, outcomes: Outcomes) -> Any:
    return np.array([as_text(each.name) for each in match.entrants], object)[outcomes["seated"]]


def _games(match: Match, outcomes: Outcomes) -> Columns:
    columns = _headings(match, outcomes)
    if match.has_tested_policy:
        mine = outcomes["seated"] == 0
        columns |= {
            "seat": outcomes["rotation"],
            "won": (outcomes["won"] & mine).sum(axis=1),
            "valuation": outcomes["valuation"].mean(axis=1, where=mine),
        }
    columns |= {
        "winner": outcomes["won"].argmax(axis=1),
        "reliability": outcomes["reliability"],
        "certified": outcomes["certified"].astype(int),
    }
    by_seat: Columns = {
        "player": _players(match, outcomes),
        "valuation": outcomes["valuation"],
        "rank": outcomes["rank"],
        "illegal_actions": outcomes["illegal"],
    }
    for heading in FOUNDER_GROUPS:
        prefix = "" if heading == "behaviour" else f"{heading}_"
        by_seat |= {prefix + name: each for name, each in group(outcomes, heading).items()}
    for name, seats in by_seat.items():
        columns |= {f"{name}_{seat}": column for seat, column in enumerate(seats.T)}
    return columns | _drawn(outcomes)


def _quarters(match: Match, outcomes: Outcomes) -> Columns:
    books = group(outcomes, "quarters")
    # A classic colony may fail before its last quarter.
    games, quarters, seats = reached = np.nonzero(~np.isnan(books["valuation"]))
    headings = _headings(match, outcomes) | _drawn(outcomes)
    return {
        **{name: column[games] for name, column in headings.items()},
        "game": (outcomes["number"] * match.rotations + outcomes["rotation"])[games],
        "quarter": quarters + 1,
        "seat": seats,
        "player": _players(match, outcomes)[games, seats],
        **{name: column[reached].astype(np.int64) for name, column in books.items()},
    }


def as_text(name: str) -> str:
    """The name, behind an apostrophe if a spreadsheet would run it as a formula.

    Spreadsheets skip blanks before one, and some read full-width signs as plain ones.
    """
    seen = "".join(each for each in unicodedata.normalize("NFKC", name) if each.isprintable())
    is_risky = seen.lstrip().startswith(FORMULA_STARTS) or name.startswith(("\t", "\r", "\n"))
    return f"'{name}" if is_risky else name
