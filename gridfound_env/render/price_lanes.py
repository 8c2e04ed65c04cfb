"""A double auction on the stage: four price lanes between the depot's prices, and a tape."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pygame import Rect

from . import art
from .art import GoodStyle
from .canvas import Canvas, disc
from .frame import draw_panel
from .pen import Art, Pen, picture
from .prose import label
from .shot import Cast, View
from .theme import (
    FAINT,
    GOLD,
    INFO,
    INK,
    MUTED,
    PANEL,
    RAISED,
    RULE,
    SEAT_COLOURS,
    STAGE,
    TEXT,
    Colour,
    between,
    mix,
)

FLOOR = Rect(STAGE.x, STAGE.y, 680, STAGE.h)
TAPE = Rect(FLOOR.right + 10, STAGE.y, STAGE.w - FLOOR.w - 10, STAGE.h)
LANES = tuple(
    Rect(FLOOR.x + 128 + 136 * seat, FLOOR.y + 10, 130, FLOOR.h - 20) for seat in range(4)
)
TAPE_LINES = 15
_TOP, _BOTTOM = FLOOR.y + 124, FLOOR.bottom - 38
_DEPOT_X = FLOOR.x + 112
# A founder's seat, or None for the depot.
Trader = int | None


class Axis(NamedTuple):
    """The depot's spread takes most of the height. Prices beyond it are squeezed in."""

    bid: int
    ask: int

    def _knots(self) -> tuple[list[float], list[float]]:
        ask = max(self.ask, self.bid + 1)
        prices = [self.bid / 2, self.bid, ask, 1.25 * ask, 1.5 * ask, 2 * ask, 4 * ask, 8 * ask]
        return prices, [0, 0.14, 0.6, 0.71, 0.79, 0.87, 0.94, 1]

    def height(self, price: float) -> float:
        return between(_BOTTOM, _TOP, float(np.interp(price, *self._knots())))

    def price(self, y: float) -> int:
        prices, shares = self._knots()
        return max(round(float(np.interp((_BOTTOM - y) / (_BOTTOM - _TOP), shares, prices))), 1)


def axis_of(view: View) -> Axis:
    return Axis(view["market"]["depot_bid"], view["market"]["depot_ask"])


class LaneQuote(NamedTuple):
    selling: bool
    price: float
    target: int | None = None
    locked: bool = False


class Trade(NamedTuple):
    seller: Trader
    buyer: Trader
    price: int
    units: int
    private: bool = False


@picture
def _pointer(pen: Pen, colour: Colour, down: bool) -> None:
    pen.polygon(colour, *((0, 20, 100, 20, 50, 85) if down else (0, 80, 100, 80, 50, 15)))


def draw_floor(
    canvas: Canvas, axis: Axis, cast: Cast, notes: Sequence[str], depot: str, stocked: bool
) -> None:
    """The lanes, each with a note under its name, and the two prices of the `depot`."""
    canvas.layer(FLOOR, _draw_floor, axis, cast, tuple(notes), depot, stocked)


def _draw_floor(
    canvas: Canvas, axis: Axis, cast: Cast, notes: Sequence[str], depot: str, stocked: bool
) -> None:
    draw_panel(canvas, FLOOR)
    high, low = round(axis.height(max(axis.ask, axis.bid + 1))), round(axis.height(axis.bid))
    for seat, lane in enumerate(LANES):
        colour, x, width = SEAT_COLOURS[seat], lane.centerx, lane.w - 10
        canvas.box(lane, mix(PANEL, INK, 0.45), 9)
        canvas.fill(Rect(lane.x, high, lane.w, low - high), mix(PANEL, colour, 0.1))
        name = cast.names[seat]
        canvas.text(name, (x, lane.y + 17), 15, colour, bold=True, align="centre", width=width)
        canvas.text(notes[seat], (x, lane.y + 37), 13, MUTED, align="centre", width=width)
    across = LANES[-1].right - _DEPOT_X
    for price in (axis.ask * 3 // 2, axis.ask * 2, axis.ask * 4, axis.ask * 8):
        y = axis.height(price)
        canvas.fill(Rect(_DEPOT_X + 8, y, across - 8, 1), RAISED)
        canvas.text(f"{price:,}", (_DEPOT_X, y), 13, FAINT, align="right")
    selling = f"{depot} sells" if stocked else "Sold out"
    for y, price, words, live in (
        (high, axis.ask, selling, stocked),
        (low, axis.bid, f"{depot} buys", True),
    ):
        canvas.fill(Rect(_DEPOT_X, y - 1, across, 2), MUTED if live else RULE)
        sign = Rect(FLOOR.x + 12, y - 26, _DEPOT_X - FLOOR.x - 12, 52)
        canvas.box(sign, RAISED, 9)
        canvas.text(words, (sign.centerx, y - 12), 13, MUTED, align="centre")
        ink = TEXT if live else FAINT
        canvas.text(f"{price:,}", (sign.centerx, y + 9), 21, ink, bold=True, align="centre")


def _marker_x(seat: int) -> int:
    return LANES[seat].right - 34


def draw_target(canvas: Canvas, axis: Axis, seat: int, price: int) -> None:
    """The outline marker of a price that a quote is heading for."""
    x, y, colour = _marker_x(seat), axis.height(price), SEAT_COLOURS[seat]
    canvas.sprite(disc(colour, 0.84), (x, y), 28)
    canvas.box(canvas.tag(f"{price:,}", (x - 60, y), INK, colour), colour, 12, outline=1)


def draw_bystander(canvas: Canvas, seat: int, below: bool = False) -> None:
    """A founder without a quote waits, dimmed, above or below the prices."""
    at = LANES[seat].centerx, _BOTTOM if below else _TOP - 36
    canvas.sprite(art.portrait(seat), at, 46)
    canvas.sprite(disc((0, 0, 0, 90)), at, 46)


def draw_quote(canvas: Canvas, axis: Axis, seat: int, quote: LaneQuote) -> None:
    x, y, colour = _marker_x(seat), axis.height(quote.price), SEAT_COLOURS[seat]
    if quote.target is not None and abs((goal := axis.height(quote.target)) - y) > 26:
        canvas.dots((x, y), (x, goal + (18 if goal < y else -18)), colour, 3, 8)
        draw_target(canvas, axis, seat, quote.target)
    canvas.sprite(_pointer(colour, quote.selling), (x, y + (31 if quote.selling else -31)), 18)
    canvas.sprite(disc(colour), (x, y), 56)
    canvas.sprite(art.portrait(seat), (x, y), 50)
    # A quote in a lock lifts its price clear of the beam.
    canvas.tag(f"{round(quote.price):,}", (x - 62, y - 30 * quote.locked), colour, size=16)


def draw_lock(canvas: Canvas, axis: Axis, trade: Trade, good: GoodStyle, now: float) -> None:
    """A beam at the locked price, along which goods run from the seller to the buyer."""
    y = axis.height(trade.price)
    start, end = (_DEPOT_X if who is None else _marker_x(who) for who in trade[:2])
    beam = Rect(min(start, end), y - 13, abs(end - start), 26)
    canvas.box(beam, mix(PANEL, good.colour, 0.3), 13)
    canvas.box(beam, good.colour, 13, outline=2)
    count, start = max(beam.w // 36, 1), max(start, _DEPOT_X + 14)
    end = max(end, _DEPOT_X + 14)
    for unit in range(count):
        canvas.sprite(good.icon, (between(start, end, (unit + now * 5 % 1) / count), y), 18)


def draw_tape(canvas: Canvas, trades: Sequence[Trade], depot: Art) -> None:
    """Newest first."""
    canvas.layer(TAPE, _draw_tape, tuple(enumerate(trades, 1))[: -TAPE_LINES - 1 : -1], depot)


def _draw_tape(canvas: Canvas, trades: Sequence[tuple[int, Trade]], depot: Art) -> None:
    draw_panel(canvas, TAPE, "Trades")
    for row, (number, trade) in enumerate(trades):
        y = TAPE.y + 53 + 28.5 * row
        if number % 2:
            canvas.box(Rect(TAPE.x + 8, y - 13, TAPE.w - 16, 27), RAISED, 7)
        for who, x in ((trade.seller, 26), (trade.buyer, 64)):
            canvas.sprite(depot if who is None else art.emblem(who), (TAPE.x + x, y), 17)
        canvas.text("→", (TAPE.x + 45, y), 14, MUTED, align="centre")
        words = f"{trade.units} × " * (trade.private or trade.units > 1) + f"{trade.price:,}"
        colour = GOLD if trade.private else mix(TEXT, FAINT, row / TAPE_LINES)
        canvas.text(words, (TAPE.right - 16, y), 15, colour, bold=True, align="right", width=80)


def draw_market_facts(
    canvas: Canvas,
    style: GoodStyle,
    order: Sequence[str],
    state: str,
    depot: str,
    stock: int,
    volume: int,
    mean: float | None,
) -> None:
    """The info panel. `order` holds the goods in the order of their markets."""
    draw_panel(canvas, INFO)
    good, left = style.name, INFO.x + 16
    canvas.box(Rect(left, INFO.y + 16, 68, 68), mix(PANEL, style.colour, 0.18), 16)
    canvas.sprite(style.icon, (left + 34, INFO.y + 50), 44)
    canvas.text(label(good), (left + 84, INFO.y + 37), 25, style.colour, bold=True)
    canvas.text(state, (left + 84, INFO.y + 66), 16)
    facts = {
        f"{depot} holds": stock,
        "traded": volume,
        "mean price": f"{mean:,.1f}" if mean else "–",
    }
    for place, (name, value) in enumerate(facts.items()):
        x = left + 116 * place
        canvas.text(str(value), (x, INFO.y + 113), 22, bold=True, width=108)
        canvas.text(name, (x, INFO.y + 136), 13, MUTED)
    for place, each in enumerate(order):
        slot, now = Rect(left + 86 * place, INFO.y + 166, 82, 30), each == good
        canvas.box(slot, mix(PANEL, style.colour, 0.3) if now else RAISED, 8)
        ink = TEXT if now else FAINT
        canvas.text(each, slot.center, 13, ink, bold=now, align="centre")
