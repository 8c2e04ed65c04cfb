"""How a game ended."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Result:
    valuations: tuple[int, ...]
    winner: int
    reliability: int
    certified: bool


def results_of(accounts: Any, indices: Any) -> list[Result]:
    standing, names = accounts["standing"], ("valuation", "leader", "reliability", "certified")
    rows = zip(*(standing[name][indices].tolist() for name in names), strict=True)
    return [
        Result(tuple(worth), leader, grid, bool(passed)) for worth, leader, grid, passed in rows
    ]


def result_of(accounts: Any, index: int = 0) -> Result:
    return results_of(accounts, slice(index, index + 1))[0]
