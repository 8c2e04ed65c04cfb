"""What is always in view: the header, the founder cards and the caption."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from pygame import Rect

from . import art
from .art import GoodStyle
from .canvas import Canvas
from .shot import Cast, Headline, Scenes, Shot
from .speech import draw_speech
from .theme import (
    BACKDROP,
    CAPTION,
    CARDS,
    DESK,
    FAINT,
    FRAME,
    GOLD,
    GOOD,
    HEADER,
    MUTED,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    TEXT,
    WARNING,
    Colour,
    ease,
    mix,
)

NEWS_LINES = 8
_URGENT_SECONDS = 5
_CLOCK = (560, HEADER.centery)


class Gauge(NamedTuple):
    label: str
    value: str
    share: float
    met: bool
    mark: float | None = None  # the share that must be reached, if it is not the whole


class FounderCard(NamedTuple):
    valuation: int
    cash: int
    stocks: tuple[tuple[GoodStyle, int, int], ...]  # each good, with the units held and needed
    leads: bool
    active: bool


def draw_frame(canvas: Canvas, scenes: Scenes, shot: Shot) -> None:
    """A spectator's whole frame."""
    canvas.clear()
    scenes.draw(canvas, shot)
    scenes.draw_desk(canvas, shot)
    draw_speech(canvas, shot)
    draw_caption(canvas, scenes.caption(shot))


def draw_header(canvas: Canvas, date: str, title: str, gauges: Sequence[Gauge]) -> None:
    """There is room for two gauges. The last lies above the info panel."""
    canvas.layer(HEADER, _draw_header, date, title, tuple(gauges))


def _draw_header(canvas: Canvas, date: str, title: str, gauges: Sequence[Gauge]) -> None:
    canvas.sprite(art.logo(), (HEADER.x + 22, HEADER.centery), 42)
    canvas.text(date.upper(), (HEADER.x + 56, HEADER.y + 13), 13, MUTED, bold=True, width=440)
    canvas.text(title, (HEADER.x + 56, HEADER.y + 37), 25, bold=True, width=440)
    for gauge, (left, width) in zip(gauges[::-1], ((892, 372), (640, 228)), strict=False):
        colour, bar = GOOD if gauge.met else WARNING, Rect(left, HEADER.y + 35, width, 8)
        canvas.text(gauge.label.upper(), (left, HEADER.y + 19), 13, MUTED, bold=True)
        value = f"{gauge.value}  ✓" if gauge.met else gauge.value
        canvas.text(value, (bar.right, HEADER.y + 19), 16, bold=True, align="right")
        canvas.bar(bar, gauge.share, colour if gauge.met or gauge.mark else MUTED, RAISED)
        if gauge.mark:
            mark = Rect(left + width * gauge.mark - 1, bar.y - 3, 2, 14)
            canvas.fill(mark.inflate(4, 0), BACKDROP)
            canvas.fill(mark, TEXT)


def draw_clock(canvas: Canvas, left: float | None, whole: float = 0) -> None:
    """Seconds left, or None for a phase that has no clock."""
    canvas.fill(Rect(_CLOCK[0] - 28, HEADER.y, 56, HEADER.h), BACKDROP)
    if left is None:
        canvas.sprite(art.dial(0, TEXT), _CLOCK, 52)
        canvas.text("–", _CLOCK, 19, FAINT, bold=True, align="centre")
        return
    colour = WARNING if left <= _URGENT_SECONDS else TEXT
    canvas.sprite(art.dial(6 * math.ceil(60 * left / (whole or 1)), colour), _CLOCK, 52)
    canvas.text(str(math.ceil(left)), _CLOCK, 19, colour, bold=True, align="centre", width=36)


def draw_cards(canvas: Canvas, cast: Cast, cards: Sequence[FounderCard]) -> None:
    for seat, card in enumerate(cards):
        canvas.layer(CARDS[seat], _draw_card, seat, cast, card)


def _draw_card(canvas: Canvas, seat: int, cast: Cast, card: FounderCard) -> None:
    rect, colour = CARDS[seat], SEAT_COLOURS[seat]
    canvas.box(rect, mix(PANEL, colour, 0.12) if card.active else PANEL, 12)
    if card.active:
        canvas.box(rect, colour, 12, outline=2)
    canvas.sprite(art.portrait(seat), (rect.x + 42, rect.y + 40), 62)
    left, right, top, low = rect.x + 82, rect.right - 13, rect.y + 27, rect.y + 53
    taken = canvas.text(f"{card.valuation:,}", (right, top), 22, bold=True, align="right")
    room = right - left - taken - 10
    canvas.text(cast.names[seat], (left, top), 17, colour, bold=True, width=room)
    taken = canvas.text(f"cash {card.cash:,}", (right, low), 14, MUTED, align="right")
    canvas.sprite(art.emblem(seat), (left + 6, low), 12)
    player = cast.players[seat] or f"seat {seat}"
    canvas.text(player, (left + 18, low), 14, MUTED, width=right - left - taken - 26)
    if card.leads:
        canvas.sprite(art.crown(), (rect.x + 15, rect.y + 14), 17)
    for place, (good, held, needed) in enumerate(card.stocks):
        slot, short = Rect(rect.x + 10 + 72 * place, rect.y + 78, 67, 29), held < needed
        canvas.box(slot, mix(RAISED, WARNING, 0.2) if short else RAISED, 8)
        canvas.sprite(good.icon, (slot.x + 14, slot.centery), 19)
        # A shortage is shown as a fraction, so that it does not rest on colour.
        text, ink = (f"{held}/{needed}", WARNING) if short else (str(held), TEXT if held else FAINT)
        at, size = (slot.x + 45, slot.centery), 16 if len(text) < 5 else 13
        canvas.text(text, at, size, ink, bold=True, align="centre", width=42)


def draw_caption(
    canvas: Canvas, text: str, colour: Colour = MUTED, aside: str = "GRIDFOUND"
) -> None:
    canvas.fill(CAPTION, BACKDROP)
    at = (CAPTION.right - 4, CAPTION.centery)
    taken = canvas.text(aside, at, 14, FAINT, bold=True, align="right")
    canvas.text(text, (CAPTION.x + 4, CAPTION.centery), 17, colour, width=CAPTION.w - taken - 28)


def draw_panel(canvas: Canvas, rect: Rect, title: str = "") -> None:
    canvas.box(rect, PANEL, 12)
    if title:
        at = (rect.x + 16, rect.y + 21)
        canvas.text(title.upper(), at, 13, MUTED, bold=True, width=rect.w - 32)


def draw_news(canvas: Canvas, headlines: Sequence[Headline]) -> None:
    """The desk as a list, newest first."""
    canvas.layer(DESK, _draw_news, tuple(headlines[:NEWS_LINES]))


def _draw_news(canvas: Canvas, headlines: Sequence[Headline]) -> None:
    draw_panel(canvas, DESK, "Latest")
    for row, (icon, text) in enumerate(headlines):
        y, colour = DESK.y + 50 + 26.5 * row, mix(TEXT, FAINT, min(row / 5, 0.8))
        canvas.sprite(icon, (DESK.x + 24, y), 16)
        canvas.text(text, (DESK.x + 42, y), 15, colour, width=DESK.w - 56)


def draw_title(canvas: Canvas, cast: Cast, subtitle: str, rules: str, age: float) -> None:
    """A video's opening card, over its first frame."""
    canvas.clear()
    x: float = FRAME.centerx
    width = canvas.measure("GRIDFOUND", 84, True)
    canvas.sprite(art.logo(), (x - width / 2 - 12, 190), 92)
    canvas.text("GRIDFOUND", (x + 58, 190), 84, bold=True, align="centre")
    canvas.text("Four founders. One fragile grid.", (x, 276), 26, MUTED, align="centre")
    for seat, name in enumerate(cast.names):
        rise = ease(age * 2.5 + 1 - 0.25 * seat)
        x, y = FRAME.centerx + 240 * (seat - 1.5), 460 - 36 * rise
        canvas.sprite(art.portrait(seat), (x, y), 140)
        colour = SEAT_COLOURS[seat]
        canvas.text(name, (x, y + 98), 22, colour, bold=True, align="centre", width=220)
        canvas.text(cast.players[seat], (x, y + 127), 17, MUTED, align="centre", width=220)
    canvas.text(subtitle, (FRAME.centerx, 612), 16, MUTED, align="centre")
    for row, line in enumerate(canvas.wrap(rules, 15, CAPTION.w)):
        canvas.text(line, (FRAME.centerx, 640 + 21 * row), 15, GOLD, align="centre")
