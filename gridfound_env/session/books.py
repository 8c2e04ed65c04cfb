"""Why valuations moved, worked out from a view and the public events behind it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..core.board import SEATS
from ..game.game import Game, deal_game, engine_of, pooled_view
from ..game.moves import Event
from .tempo import View

PARCEL_VALUE = 500
_ON_PODS = ("buy_pod", "install", "refit", "return")


class Change(NamedTuple):
    """Of one valuation in one quarter. They add up to it."""

    income: int
    spending: int
    land: int
    goods_and_pods: int  # at the quarter's opening prices
    prices: int  # what the closing stock gained or lost as prices moved


def opening_of(game: Game) -> Event:
    """What the first quarter's account is set against."""
    view = pooled_view(deal_game(engine_of(game).settings, game.seed), ())
    valuations = [each["valuation"] for each in view["founders"]]
    opening = {"valuations": valuations, "prices": view["prices"]}
    return {"event": "opening", "quarter": 1, **opening, "seen_by": list(range(SEATS))}


def _payments(event: Event, seat: int) -> Iterator[int]:
    if event.get("seat") == seat and "credits" in event:
        yield event["credits"]
    elif event["event"] in ("trade", "contract", "land_sale"):
        yield _sold(event, seat) * event["price"]


def _sold(deal: Event, seat: int) -> int:
    """Units or parcels: fewer than none for the buyer."""
    units: int = deal["units"] if "units" in deal else deal.get("quantity", 1)
    return units * ((deal["seller"] == seat) - (deal["buyer"] == seat))


def _parcels_gained(event: Event, seat: int) -> int:
    if event["event"] == "land_sale":
        return -_sold(event, seat)
    if event.get("seat") != seat or not event.get("parcel"):
        return 0
    if event["event"] == "personal_event":
        return 1 if event["personal_event"] == "plot_gift" else -1
    return int(event["event"] == "grant")


def changes_in(view: View, events: Sequence[Event]) -> list[Change]:
    """By seat, at a quarter's account. Empty unless the events go back to the `opening`."""
    if not events or events[0]["event"] != "opening":
        return []
    before = [events[0], *view["history"]][view["quarter"] - 1]
    recent = [event for event in events if event["quarter"] == view["quarter"]]
    changes = []
    for seat, founder in enumerate(view["founders"]):
        payments = [each for event in recent for each in _payments(event, seat)]
        income = sum(each for each in payments if each > 0)
        land = PARCEL_VALUE * sum(_parcels_gained(event, seat) for event in recent)
        prices = sum(
            units * (view["prices"][good] - before["prices"][good])
            for good, units in founder["stock"].items()
        )
        rest = founder["valuation"] - before["valuations"][seat] - sum(payments) - land - prices
        changes.append(Change(income, sum(payments) - income, land, rest, prices))
    return changes


def sources_of(view: View, events: Sequence[Event], seat: int) -> Counter[str]:
    """Where a closing valuation came from. Goods count at the closing price of their quarter.

    The keys are each good's output, `trade`, `land`, `pods`, `windfalls` and `upkeep`, which is
    all the rest: the opening stake, and what was used, spoiled or revalued.
    """
    founder = view["founders"][seat]
    sources = Counter(land=founder["parts"]["land"], pods=founder["parts"]["pods"])
    for event in events:
        kind, paid = event["event"], sum(_payments(event, seat))
        prices = view["history"][event["quarter"] - 1]["prices"]
        if kind == "site" and event["seat"] == seat:
            sources[event["service"]] += event["output"] * prices[event["service"]]
        elif kind in ("trade", "contract"):
            sources["trade"] += paid - _sold(event, seat) * prices[event["good"]]
        else:
            source = "land" if kind == "land_sale" else "pods" if kind in _ON_PODS else "windfalls"
            sources[source] += paid
    sources["upkeep"] = founder["valuation"] - sources.total()
    return sources


def source_titles(goods: Iterable[str], pods: str = "pods") -> dict[str, str]:
    """The keys of `sources_of` in words, in the order that they are shown."""
    return {good: f"{good.capitalize()} made" for good in goods} | {
        "trade": "Trading, against closing prices",
        "land": "Land, less its cost",
        "pods": f"{pods.capitalize()}, less their cost",
        "windfalls": "Pitches, bounties and events",
        "upkeep": "Stake, upkeep, price changes",
    }


def idle_sites(events: Sequence[Event], seat: int) -> int:
    """How many times one of the seat's sites stood still for lack of power."""
    sites = (each for each in events if each["event"] == "site" and each["seat"] == seat)
    return sum(not each["powered"] for each in sites)
