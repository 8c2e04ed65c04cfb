"""A regulator: a function that gives and takes credits at each quarter's account.

A regulated game halts just before its account. Python reads the public facts, calls the function
and hands back the transfers, and the account is then taken as in any other game.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..compiling.jit import jit
from ..compiling.records import Indices, Ints, Many, Records, Whole
from .board import SEATS
from .turn import Log, Turn
from .yields import GOODS

MAX_TRANSFER = 10**6
_Count = Annotated[int, Whole(0, 2**62)]
_ByGood = Annotated[Ints, Whole(0, 2**62, GOODS)]


class Facts(Protocol):
    """What all know of one seat. The fields are those of `RegulatorFeatures`."""

    valuation: _Count
    cash: _Count
    shortages: _Count  # a ruleset writes the whole game's
    parcels: _Count
    sites: _ByGood
    stock: _ByGood
    reliability: _Count
    quarter: _Count


class Audit(Protocol):
    seats: Annotated[Sequence[Facts], Many(SEATS)]


@dataclass(frozen=True)
class RegulatorFeatures:
    """The public facts of the games that stand at an account, as arrays shaped `[game, seat]`."""

    valuation: NDArray[np.int64]
    cash: NDArray[np.int64]
    shortages: NDArray[np.int64]  # units gone without in this quarter
    parcels: NDArray[np.int64]
    sites: NDArray[np.int64]  # `[game, seat, good]`
    stock: NDArray[np.int64]  # `[game, seat, good]`
    reliability: NDArray[np.int64]
    quarter: NDArray[np.int64]


Regulator = Callable[[RegulatorFeatures], ArrayLike]


class Transfers:
    """A regulator that pays fixed credits, `[quarter, seat]`, and nothing in later quarters."""

    def __init__(self, rows: Any) -> None:
        self.rows = [list(row) for row in rows]
        self._table = np.array([*self.rows, [0] * SEATS])

    def __call__(self, features: RegulatorFeatures) -> ArrayLike:
        return self._table[np.minimum(features.quarter[:, 0] - 1, len(self.rows))]


def call_regulator(regulator: Regulator, audits: Records) -> Indices:
    """The credits that it orders, rounded to whole ones. It may keep or spoil `audits`."""
    facts = audits.view(np.int64).reshape(len(audits), SEATS, -1)
    # Slices of one plain array cost a tenth of what named fields do.
    given = regulator(
        RegulatorFeatures(
            facts[..., 0],
            facts[..., 1],
            facts[..., 2],
            facts[..., 3],
            facts[..., 4 : 4 + GOODS],
            facts[..., 4 + GOODS : 4 + 2 * GOODS],
            facts[..., -2],
            facts[..., -1],
        )
    )
    amounts = np.asarray(given)
    if amounts.shape != facts.shape[:2] or amounts.dtype.kind not in "iuf":
        raise ValueError(
            f"a regulator must return numbers shaped [game, seat] = {facts.shape[:2]}, but it "
            f"returned {amounts.dtype} values shaped {amounts.shape}"
        )
    amounts = np.rint(amounts, dtype=np.float64, order="C")
    if not (largest := np.abs(amounts).max()) <= MAX_TRANSFER:
        raise ValueError(
            f"a regulator must return finite amounts of at most {MAX_TRANSFER:,} credits either "
            f"way, but it returned {'NaN' if np.isnan(largest) else f'{largest:,.0f}'}"
        )
    return amounts.astype(np.int64)


@jit
def halts_for_regulator(turn: Turn) -> bool:
    turn.halted = turn.regulated
    return turn.halted != 0


def build_regulation(
    write_facts: Callable[[Any, int, Facts], None],
    pay: Callable[[Any, Log, int, int], None],
    take_account: Callable[[Any, Log], None],
) -> list[Callable[..., Any]]:
    """The entry points `audit` and `transfer`, yet to be compiled."""

    def audit(games: Records, halted: Indices, audits: Records) -> int:
        """List the halted games and their facts, and return how many there are."""
        found = 0
        for index in range(len(games)):
            game = games[index]
            if game.turn.halted:
                halted[found] = index
                for seat in range(SEATS):
                    facts = audits[found].seats[seat]
                    write_facts(game, seat, facts)
                    facts.shortages -= game.turn.audited_shortages[seat]
                found += 1
        return found

    def transfer(
        games: Records, logs: Records, halted: Indices, audits: Records, amounts: Indices
    ) -> None:
        """Pay the amounts and take the account. What a seat cannot pay is struck off them."""
        for row in range(len(amounts)):
            game, log = games[halted[row]], logs[min(halted[row], len(logs) - 1)]
            for seat in range(SEATS):
                facts = audits[row].seats[seat]
                game.turn.audited_shortages[seat] += facts.shortages
                amounts[row, seat] = max(amounts[row, seat], -facts.cash)
                if amounts[row, seat]:
                    pay(game, log, seat, amounts[row, seat])
            game.turn.halted = 0
            take_account(game, log)

    return [audit, transfer]
