"""The log: a line for each thing that happened. Some lines are also marks on the timeline."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from ..core.board import SEATS
from ..game.chat import one_line
from ..game.moves import Event
from ..render.art import emblem
from ..render.pen import Art
from ..render.prose import first_name
from ..render.shot import Scenes, View
from ..render.speech import news_of
from .prompts import Prompted
from .recorder import plain

MARKS = "Mistakes", "Luck", "Sales", "Incidents", "Shortages", "Broken pledges"
MISTAKES, LUCK, SALES, INCIDENTS, SHORTAGES, BREACHES = MARKS
_MARKED = {"land_sale": SALES, "contract": SALES, "incident": INCIDENTS}
_OUTCOMES = ("land_sale", "unsold", "market_closed")
_ROLES = ("seat", "buyer", "seller", "rival", "to")
_EXCERPT = 90


class Card(TypedDict):
    """A mistake, as the review lists it."""

    rank: int  # from 1 for the costliest
    where: str
    cost: str
    error: str
    rows: list[tuple[str, str]]
    reason: str
    strokes: list[int]  # which are drawn over its frame


@dataclass
class Line:
    frame: int
    icon: Art
    text: str
    about: Sequence[int]  # the seats whose filter shows it
    seen_by: Sequence[int] = tuple(range(SEATS))
    mark: str | None = None  # its lane on the timeline
    topic: str | None = None  # a filter of its own
    details: Sequence[tuple[str, str]] = ()  # headings and texts, which a click opens
    card: Card | None = None


class Log:
    def __init__(self, scenes: Scenes, names: tuple[str, ...]) -> None:
        self.lines: list[Line] = []
        self._scenes, self._names = scenes, tuple(map(plain, names))
        self._run: Sequence[Event] = ()  # the events that the last line sums up

    def hear(self, frame: int, view: View, events: Sequence[Event]) -> None:
        """`frame` shows `view`, which came after `events`."""
        # An auction's outcome comes as the next scene opens, but belongs with its last picture.
        ends = [at for at, event in enumerate(events, 1) if event["event"] in _OUTCOMES]
        closing = min(ends, default=0)
        self._hear(max(frame - 1, 0), view, events[:closing])
        self._hear(frame, view, events[closing:])

    def _hear(self, frame: int, view: View, events: Sequence[Event]) -> None:
        for event in events:
            if event["event"] == "trade":
                self._add_trade(frame, event)
            elif event["event"] == "finding" and self._continues(event, "seat"):
                self.lines[-1].text += ", {fibre} on {parcel}".format_map(event)
                self.lines[-1].frame = frame
            elif event["event"] == "shift" and "food_need" in view:
                self._add_hunger(frame, view, event["seat"])
            # A lack of power is told with the sites that it stopped.
            elif event["event"] != "upkeep":
                self._add_news(frame, event)
        if sites := [event for event in events if event["event"] == "site"]:
            for seat in range(SEATS):
                self._add_output(frame, seat, [site for site in sites if site["seat"] == seat])

    def add_prompt(self, frame: int, turn: Prompted) -> None:
        reply = one_line(turn.reply) or "nothing"
        reply = reply if len(reply) <= _EXCERPT else reply[:_EXCERPT] + "…"
        verb = "answers badly" if turn.problem else "answers"
        text = f"{self._name(turn.seat)} {verb} ({plain(turn.question)}): {reply}"
        details = [("Prompt", turn.prompt), ("Reply", turn.reply)]
        more = ("What was wrong", turn.problem), ("Reasoning", turn.reasoning)
        details += [(heading, words) for heading, words in more if words]
        own = [turn.seat]
        line = Line(frame, emblem(turn.seat), text, own, own, topic="Prompts", details=details)
        # A replay has a moment's chat from its start, but a reply comes before what it says.
        at = len(self.lines)
        while at and (self.lines[at - 1].frame, self.lines[at - 1].topic) == (frame, "Chat"):
            if self.lines[at - 1].about[0] != turn.seat:
                break
            at -= 1
        self.lines.insert(at, line)
        self._run = ()

    def add(self, line: Line, *run: Event) -> None:
        self.lines.append(line)
        self._run = run

    def _continues(self, event: Event, *keys: str) -> bool:
        return bool(self._run) and all(self._run[0][key] == event[key] for key in ("event", *keys))

    def _name(self, seat: int) -> str:
        return first_name(self._names[seat])

    def _add_news(self, frame: int, event: Event) -> None:
        if news := news_of(event, self._names, self._scenes.headline):
            icon, mark = news.icon, _MARKED.get(event["event"])
            if event.get("coolant_short"):
                icon, mark = emblem(event["seat"]), SHORTAGES
            elif event.get("kept") is False:
                icon, mark = emblem(event["seat"]), BREACHES
            topic = "Chat" if event["event"] == "chat" else None
            self.add(
                Line(frame, icon, news.text, _seats_in(event), event["seen_by"], mark, topic), event
            )

    def _add_trade(self, frame: int, trade: Event) -> None:
        """One line for a run of trades between the same two."""
        run, seller, buyer = [trade], trade["seller"], trade["buyer"]
        if self._continues(trade, "seller", "buyer", "good"):
            run = [*self._run, trade]
            self.lines.pop()
        units = sum(each.get("units", 1) for each in run)
        mean = sum(each.get("units", 1) * each["price"] for each in run) / units
        about = "about " * any(each["price"] != trade["price"] for each in run)
        seat, verb = (buyer, "buys") if seller == "depot" else (seller, "sells")
        rival = "" if "depot" in (seller, buyer) else f" to {self._name(buyer)}"
        text = f"{self._name(seat)} {verb} {units} {trade['good']}{rival} at {about}{mean:,.0f}"
        self.add(Line(frame, emblem(seat), text, _seats_in(trade)), *run)

    def _add_hunger(self, frame: int, view: View, seat: int) -> None:
        if (short := view["food_need"] - view["founders"][seat]["stock"]["food"]) > 0:
            text = f"{self._name(seat)} is {short} food short"
            self.add(Line(frame, emblem(seat), text, [seat], mark=SHORTAGES))

    def _add_output(self, frame: int, seat: int, sites: Sequence[Event]) -> None:
        made = Counter[str]()
        for site in sites:
            made[site["service"]] += site["output"]
        if goods := ", ".join(f"{made[good]} {good}" for good in self._scenes.goods if made[good]):
            self.add(Line(frame, emblem(seat), f"{self._name(seat)} makes {goods}", [seat]))
        if idle := ", ".join(site["parcel"] for site in sites if not site["powered"]):
            text = f"{self._name(seat)} cannot power {idle}"
            self.add(Line(frame, emblem(seat), text, [seat], mark=SHORTAGES))


def _seats_in(event: Event) -> list[int]:
    return [event[role] for role in _ROLES if isinstance(event.get(role), int)]
