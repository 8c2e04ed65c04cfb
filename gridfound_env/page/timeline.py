"""The timeline's charts, as points that the browser only scales."""

from collections.abc import Sequence
from typing import NamedTuple

from ..core.board import SEATS
from ..render.theme import MUTED, SEAT_COLOURS
from ..session.tempo import View
from .recorder import css

Points = list[tuple[int, float]]


class Curve(NamedTuple):
    colour: str
    points: Points  # a frame, and the value that holds from there on


class Chart(NamedTuple):
    title: str
    curves: list[Curve]
    low: float
    high: float
    unit: str = ""
    rule: float | None = None  # a level to draw a line at


class Standings:
    """The valuations and the reliability, wherever they changed."""

    def __init__(self) -> None:
        self._valuations: list[tuple[int, Sequence[int]]] = []
        self._reliability: Points = []
        self._needed: int | None = None

    def note(self, frame: int, view: View) -> None:
        valuations = [founder["valuation"] for founder in view["founders"]]
        if not self._valuations or self._valuations[-1][1] != valuations:
            self._valuations.append((frame, valuations))
        if not self._reliability or self._reliability[-1][1] != view["reliability"]:
            self._reliability.append((frame, view["reliability"]))
        self._needed = view["certification"].get("reliability")

    def charts(self) -> list[Chart]:
        """Those that take turns in the timeline's main space."""
        margins = [
            (frame, [round(own - (sum(row) - own) / (SEATS - 1)) for own in row])
            for frame, row in self._valuations
        ]
        return [by_seat("Valuation", self._valuations), by_seat("Margin", margins, rule=0)]

    def strips(self) -> list[Chart]:
        """Those that are always in view. The classic rules have no reliability."""
        curves = [Curve(css(MUTED), self._reliability)]
        strip = Chart("Reliability", curves, 0, 100, "%", self._needed)
        return [] if self._needed is None else [strip]


def by_seat(
    title: str, rows: Sequence[tuple[int, Sequence[int]]], rule: float | None = None
) -> Chart:
    curves = [
        Curve(css(colour), [(frame, row[seat]) for frame, row in rows])
        for seat, colour in enumerate(SEAT_COLOURS)
    ]
    low, high = min(min(row) for _, row in rows), max(max(row) for _, row in rows)
    return Chart(title, curves, low, max(high, low + 1), rule=rule)
