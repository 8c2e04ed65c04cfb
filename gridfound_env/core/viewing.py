"""What every ruleset's view, and its text, are written with."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from ..compiling.bits import NONE
from ..views.shared import Lock, SharedParcel, SharedView, Trader
from .board import COLUMNS, LABELS, SEATS

# The seats whose knowledge is pooled: none for the public. None sees all but the seed.
Observers = Collection[int] | None
P = TypeVar("P", bound=SharedParcel)


def seat_or_none(seat: int) -> int | None:
    return None if seat == NONE else seat


def label_or_none(cell: int) -> str | None:
    return None if cell == NONE else LABELS[cell]


def lock_of(market: Any) -> Lock | None:
    if market.seller == NONE:
        return None
    buyer, seller = _trader(market.buyer), _trader(market.seller)
    return {"buyer": buyer, "seller": seller, "price": market.price, "units": market.run}


def _trader(number: int) -> Trader:
    return "depot" if number == SEATS else number


def goods_text(amounts: Mapping[str, int], codes: Mapping[str | None, str]) -> str:
    return " ".join(f"{codes[good]}{amount}" for good, amount in amounts.items())


def clock_text(view: SharedView) -> str:
    return f", {view['seconds_left']:.1f} s left" if view["seconds"] else ""


def observer_lines(view: SharedView) -> Iterator[str]:
    if (seat := view["seat"]) is not None:
        yield f"You are founder_{seat}" + (", and must decide" if seat in view["to_act"] else "")


def map_lines(parcels: Sequence[P], cell: Callable[[P], str]) -> Iterator[str]:
    yield "  " + " ".join(f"{column + 1:^5}" for column in range(COLUMNS)).rstrip()
    for start in range(0, len(parcels), COLUMNS):
        row = parcels[start : start + COLUMNS]
        yield f"{row[0]['label'][0]}|" + "|".join(map(cell, row)) + "|"


def lock_text(lock: Lock | None) -> str:
    return f"; {lock['seller']} sells to {lock['buyer']} at {lock['price']}" if lock else ""
