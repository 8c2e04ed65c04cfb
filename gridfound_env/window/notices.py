"""Telling people what has just happened to them, for long enough to read it."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator, Sequence

from ..district.jobs import PUNT_PAYOUTS, PUNT_STAKE
from ..game.moves import Event
from ..render.canvas import Canvas
from ..render.district.pledges import deed
from ..render.prose import first_name
from ..render.shot import Shot, View
from ..render.theme import GOLD, STAGE, signed
from ..session.tempo import scene_of

# If its phase ends sooner, a notice moves to the bottom line, which a running clock soon needs.
NOTICE_SECONDS, _HASTY_SECONDS = 7, 2.5
_GRADES = ("no", "poor", "good", "rich", "very rich")
PUNT_TERMS = f"stakes {PUNT_STAKE} on one of {', '.join(map(str, PUNT_PAYOUTS))}, each as likely"
_OWN = {
    "pitch": "the pitch paid {credits:,}",
    "pub": "the pub paid {credits:,}",
    "bounty": "the packet paid {credits:,}",
    "wampus": "the wampus paid {credits:,}",
    "lost_pod": "the shift ended with a {service} pod in tow, and it is lost",
    "lost_mule": "the mule on {parcel} is lost",
    "cooling_fire": "a cooling fire destroyed the pod on {parcel}",
    "fraud": "an export fraud erased {units} compute",
    "overflow": "{units} {good} did not fit in storage",
}


class Notices:
    """Remembers what people were after, since the game reports only what came of it."""

    def __init__(self) -> None:
        self._scene: object = None
        self._is_alone = False  # one person has this screen
        self._bidders: set[int] = set()
        self._late: set[int] = set()
        self._wanted: dict[int, str] = {}
        self._offers: dict[tuple[int, int], View] = {}
        # By seat, side and good, until the order or the market ends.
        self._units, self._credits = (
            Counter[tuple[int, str, str]](),
            Counter[tuple[int, str, str]](),
        )

    def after(
        self, view: View, events: Sequence[Event], seats: Sequence[int], names: Sequence[str]
    ) -> list[Event]:
        """`notice` events for the people in `seats`."""
        names, self._is_alone = [first_name(name) for name in names], len(seats) == 1
        # Most notices repeat an event that has a line of news already.
        told = [
            (seat, text, event["event"] in ("timeout", "grant"))
            for event in events
            for seat in seats
            for text in self._of(event, view, seat, names)
        ]
        told += [(*each, True) for each in self._lapsed(view, events, seats, names)]
        told += [(*each, True) for each in self._traded(view, events, seats)]
        if self._scene != scene_of(view):
            self._scene, self._bidders = scene_of(view), set()
        for seat in seats:
            private = view["founders"][seat]["private"]
            if view["lot"] and private["order"] and view["lot"]["seller"] != seat:
                self._bidders.add(seat)
            if view.get("grant") and private["parcel"]:
                self._wanted[seat] = private["parcel"]
        return [
            _notice(view["quarter"], names[seat] * (len(seats) > 1), text, is_news, self._scene)
            for seat, text, is_news in told
        ]

    def past(
        self, events: Sequence[Event], seats: Sequence[int], names: Sequence[str]
    ) -> list[Event]:
        """A whole game so far, with what these people traded put in as each market closes."""
        told = []
        for event in events:
            self._add_up(event, seats)
            for key in list(self._units) if event["event"] == "market_closed" else ():
                name = first_name(names[key[0]]) * (len(seats) > 1)
                told.append(_notice(event["quarter"], name, self._sum_up(*key), True, None))
            told.append(event)
        return told

    def _of(self, event: Event, view: View, seat: int, names: Sequence[str]) -> Iterator[str]:
        kind, own = event["event"], event.get("seat") == seat
        if kind == "timeout" and own:
            self._late.add(seat)
            if event["phase"] == "shift":
                yield "no job was chosen in time, so the turn ended at the pub"
            elif event["phase"] == "talk":
                self._late.discard(seat)
                yield "time ran out, so you said nothing"
        elif kind == "pledge_due" and not event["kept"] and (own or event["rival"] == seat):
            who = "you broke your" if own else f"{names[event['seat']]} broke a"
            yield f"{who} pledge to {deed(event, names).replace('their', 'your')}"
        elif kind == "transfer" and own and event["credits"]:
            yield f"the regulator's account came to {signed(event['credits'])}"
        elif kind == "grant" and own:
            self._wanted.pop(seat, None)
            if seat in self._late:
                yield f"time ran out, so {event['parcel']} was picked for you"
        elif kind == "grant" and self._wanted.get(seat) == event["parcel"]:
            yield f"{names[event['seat']]} ranks lower, so won {event['parcel']}. Claim another"
        elif kind == "land_sale" and event["buyer"] == seat:
            yield f"you bought {event['parcel']} for {event['price']:,}. It counts 500"
        elif kind == "land_sale" and (seat in self._bidders or self._is_alone):
            yield f"{names[event['buyer']]} won {event['parcel']}, with a bid of {event['price']:,}"
        elif kind == "unsold" and self._is_alone:
            yield f"nobody bought {event['parcel']}"
        elif kind == "punt" and own:
            yield f"the punt paid {event['credits'] + PUNT_STAKE}. It {PUNT_TERMS}"
        elif kind == "finding" and own:
            yield _found(event, view)
        elif kind == "buy_pod" and own:
            yield f"the pod cost {-event['credits']:,}, and adds 100 to your valuation"
        elif kind == "upkeep" and own and "power_short" in event:
            if event["power_short"]:
                yield f"you were {event['power_short']} power short, so sites stood idle"
            prices = ", ".join(f"{good} {price}" for good, price in view["prices"].items())
            lost = [
                f"{n} {good}" for good in ("coolant", "power") if (n := event[f"{good}_spoiled"])
            ]
            yield f"{' and '.join(lost) or 'nothing'} spoiled. Goods now count: {prices}"
        elif kind == "shift" and own and event.get("coolant_short"):
            yield f"you were {event['coolant_short']} coolant short, so your shift is shorter"
        elif kind == "shift" and own and event.get("coolant_used"):
            yield f"the shift took {event['coolant_used']} of your coolant"
        elif kind in _OWN and own and event.get("units", 1):
            yield _OWN[kind].format_map(event)
        if kind in ("grant", "shift") and own:
            self._late.discard(seat)

    def _traded(
        self, view: View, events: Sequence[Event], seats: Sequence[int]
    ) -> Iterator[tuple[int, str]]:
        for event in events:
            self._add_up(event, seats)
        for seat, side, good in list(self._units):
            if not (view["market"] and view["founders"][seat]["private"]["order"]):
                yield seat, self._sum_up(seat, side, good)
        for good in (event["good"] for event in events if event["event"] == "market_closed"):
            for seat in seats:
                founder = view["founders"][seat]
                if (short := founder["reserve"][good] - founder["stock"][good]) > 0:
                    yield seat, f"the market closed with you {short} {good} short"

    def _add_up(self, event: Event, seats: Sequence[int]) -> None:
        if event["event"] in ("trade", "contract"):
            units = event.get("quantity", 1)
            for seat, side in ((event["buyer"], "bought"), (event["seller"], "sold")):
                if seat in seats:
                    self._units[seat, side, event["good"]] += units
                    self._credits[seat, side, event["good"]] += units * event["price"]

    def _sum_up(self, seat: int, side: str, good: str) -> str:
        units, paid = (each.pop((seat, side, good)) for each in (self._units, self._credits))
        return f"you {side} {units} {good} for {paid:,}"

    def _lapsed(
        self, view: View, events: Sequence[Event], seats: Sequence[int], names: Sequence[str]
    ) -> Iterator[tuple[int, str]]:
        privates = [view["founders"][seat]["private"] for seat in seats]
        offers = [each for p in privates for each in (p.get("proposal"), *p.get("offers", ()))]
        before, self._offers = self._offers, {(o["seller"], o["buyer"]): o for o in offers if o}
        ends = {(e["seller"], e["buyer"]): e["event"] for e in events if "contract" in e["event"]}
        for seller, buyer in before.keys() - self._offers.keys():
            end = ends.get((seller, buyer))
            fate = "fell through, for lack of goods, cash or room" if end else "lapsed"
            if end != "contract" and seller in seats:
                yield seller, f"your offer to {names[buyer]} {fate}"
            elif end != "contract":
                yield buyer, f"{names[seller]}'s offer to you {fate}"


def _found(event: Event, view: View) -> str:
    grade, is_classic = event["fibre"], view["ruleset"] == "classic"
    thing, maker = ("crystite", "a crystite mule") if is_classic else ("fibre", "a compute pod")
    found = f"{event['parcel']} has {_GRADES[grade]} {thing}, grade {grade}"
    return f"{found}: {maker} there makes about {grade}"


def _notice(quarter: int, name: str, text: str, is_news: bool, scene: object) -> Event:
    text = f"{name}: {text}" if name else text[0].upper() + text[1:]
    return {"event": "notice", "quarter": quarter, "text": text, "is_news": is_news, "scene": scene}


def _latest(events: Sequence[Event], view: View, since: float) -> list[Event]:
    """The notices of this view's scene, newest first."""
    recent = itertools.takewhile(lambda event: event["at"] > since, reversed(events))
    return [e for e in recent if e["event"] == "notice" and e["scene"] == scene_of(view)]


def cut_short(
    events: Sequence[Event], ended: View, now: float, is_live: bool
) -> tuple[str, float] | None:
    """The last notice of a scene that has ended, and the time until which it is still due."""
    seconds = _HASTY_SECONDS if is_live else NOTICE_SECONDS
    latest = _latest(events, ended, now - seconds)
    return (latest[0]["text"], latest[0]["at"] + seconds) if latest else None


def draw_notices(canvas: Canvas, shot: Shot, lasting: bool) -> None:
    """The latest two, across the top of the stage, or under a market's names."""
    top = STAGE.y + (76 if shot.view["market"] else 8)
    since = -math.inf if lasting else shot.now - NOTICE_SECONDS
    for row, notice in enumerate(_latest(shot.events, shot.view, since)[:2]):
        canvas.tag(notice["text"], (STAGE.centerx, top + 28 * row), GOLD)
