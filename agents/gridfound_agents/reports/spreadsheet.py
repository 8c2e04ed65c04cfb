"""A CSV row for each game."""

import csv
from collections.abc import Iterator
from typing import Any

from gridfound_env.plumbing.files import PathLike, replacing

from ..arena.evaluation import Played
from ..arena.matches import Match
from ..arena.outcomes import FOUNDER_GROUPS, Outcomes, group

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_csv(path: PathLike, played: Played, has_tested_policy: bool) -> None:
    # Games of the scripted stand-ins only set a suite's par, and carry no details.
    blocks = [
        _columns(match, outcomes, has_tested_policy)
        for match, outcomes in played.items()
        if match.detailed
    ]
    names = list(dict.fromkeys(name for block in blocks for name in block))
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, names)
        writer.writeheader()
        for block in blocks:
            writer.writerows(_rows(block))


def _rows(columns: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for values in zip(*columns.values(), strict=True):
        yield dict(zip(columns, values, strict=True))


def _columns(match: Match, outcomes: Outcomes, has_tested_policy: bool) -> dict[str, Any]:
    names, games = [_as_text(each.name) for each in match.entrants], len(outcomes["seed"])
    columns: dict[str, Any] = {
        "table": [_as_text(match.name)] * games,
        "charter": [match.settings.charter] * games,
        "seed": outcomes["seed"],
    }
    if has_tested_policy:
        mine = outcomes["seated"] == 0
        columns |= {
            "policy": [names[0]] * games,
            "seat": outcomes["rotation"],
            "won": (outcomes["won"] & mine).sum(axis=1),
            "valuation": outcomes["valuation"].mean(axis=1, where=mine),
        }
    columns |= {
        "winner": outcomes["won"].argmax(axis=1),
        "reliability": outcomes["reliability"],
        "certified": outcomes["certified"].astype(int),
    }
    by_seat: dict[str, Any] = {
        "player": [[names[each] for each in seat] for seat in outcomes["seated"].T],
        "valuation": outcomes["valuation"].T,
        "rank": outcomes["rank"].T,
        "illegal_actions": outcomes["illegal"].T,
    }
    for heading in FOUNDER_GROUPS:
        prefix = "" if heading == "behaviour" else f"{heading}_"
        by_seat |= {prefix + name: each.T for name, each in group(outcomes, heading).items()}
    for name, seats in by_seat.items():
        columns |= {f"{name}_{seat}": column for seat, column in enumerate(seats)}
    return columns


def _as_text(name: str) -> str:
    """An apostrophe stops a spreadsheet from running a name as a formula."""
    return f"'{name}" if name.startswith(FORMULA_STARTS) else name
