"""How a game ended."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, slots=True)
class Result:
    valuations: tuple[int, ...]
    winner: int
    reliability: int
    certified: bool


def result_of(accounts: Any, index: int = 0) -> Result:
    valuations, _, reliability, leader, certified = accounts.item(index)[0]
    return Result(tuple(valuations.tolist()), leader, reliability, bool(certified))
