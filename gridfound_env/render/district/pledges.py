"""Pledges on the screen: in words, on the board of a round of talk, and on the founders' cards."""

from collections.abc import Sequence

from pygame import Rect

from ...game.moves import Event
from ..art import emblem, portrait, verdict
from ..canvas import Canvas
from ..frame import draw_panel
from ..prose import first_name
from ..shot import Headline, Shot, View
from ..theme import (
    CARDS,
    FAINT,
    GOOD,
    INFO,
    INK,
    MUTED,
    PANEL,
    RAISED,
    SEAT_COLOURS,
    STAGE,
    TEXT,
    WARNING,
    mix,
)
from .art import GOODS

_DEEDS = {
    "grid": "do their part for the grid",
    "build": "build {good}",
    "supply": "supply {rival} with {good}",
    "peace": "not bid against {rival}",
}
_BROKEN_SECONDS = 4


def deed(said: View | Event, names: Sequence[str], asked: bool = False) -> str:
    """What is pledged, after "will". A request is for the asker's benefit."""
    rival = said["seat"] if asked else said["rival"]
    name = "" if rival is None else first_name(names[rival])
    return _DEEDS[said["kind"]].format(good=said["good"], rival=name)


def headline(event: Event, names: Sequence[str]) -> Headline:
    speaker, icon = first_name(names[event["seat"]]), emblem(event["seat"])
    if event["event"] == "ask":
        rival = first_name(names[event["rival"]])
        return Headline(icon, f"{speaker} asks {rival}: {event['kind']} {event['good'] or ''}")
    if event["event"] == "pledge":
        return Headline(icon, f"{speaker} will {deed(event, names)}")
    kept = event["kept"]
    words = f"{speaker} {'kept' if kept else 'broke'}: {deed(event, names)}"
    return Headline(verdict(kept, GOOD if kept else WARNING), words)


def draw_board(canvas: Canvas, shot: Shot) -> None:
    """A column for each founder: its record, and what it has said this quarter."""
    canvas.layer(STAGE, _draw_board, shot.view["talk"], shot.cast.names)


def _draw_board(canvas: Canvas, talk: View, names: Sequence[str]) -> None:
    draw_panel(canvas, STAGE)
    for seat, colour in enumerate(SEAT_COLOURS):
        column = Rect(STAGE.x + 12 + 212 * seat, STAGE.y + 12, 204, STAGE.h - 24)
        x, width, broken = column.centerx, column.w - 16, talk["broken"][seat]
        canvas.box(column, mix(PANEL, INK, 0.45), 9)
        canvas.sprite(portrait(seat), (x, column.y + 62), 72)
        at = x, column.y + 118
        canvas.text(names[seat], at, 17, colour, bold=True, align="centre", width=width)
        record, ink = f"kept {talk['kept'][seat]}, broke {broken}", WARNING if broken else MUTED
        canvas.text(record, (x, column.y + 142), 14, ink, align="centre")
        said = [
            ("Pledges to", deed(each, names)) for each in talk["pledges"] if each["seat"] == seat
        ]
        said += [
            (f"Asks {first_name(names[each['rival']])} to", deed(each, names, asked=True))
            for each in talk["asks"]
            if each["seat"] == seat
        ]
        if not said:
            canvas.text("Nothing said yet", (x, column.y + 200), 14, FAINT, align="centre")
        for row, (verb, words) in enumerate(said):
            slip = Rect(column.x + 8, column.y + 164 + 94 * row, width, 88)
            canvas.box(slip, mix(PANEL, colour, 0.2) if verb == "Pledges to" else RAISED, 8)
            canvas.text(verb, (slip.x + 10, slip.y + 16), 13, MUTED, width=width - 20)
            canvas.paragraph(words, Rect(slip.x + 10, slip.y + 27, width - 20, 60), 15)


def draw_terms(canvas: Canvas, heading: str, text: str) -> None:
    draw_panel(canvas, INFO)
    canvas.text(heading, (INFO.x + 16, INFO.y + 28), 21, bold=True, width=INFO.w - 32)
    canvas.paragraph(text, Rect(INFO.x + 16, INFO.y + 52, INFO.w - 32, 150), 16, MUTED)


def draw_round(canvas: Canvas, talk: View) -> None:
    text = (
        "All four speak at once. Each may make one pledge for this quarter, or ask a rival for "
        "one. Nothing enforces a pledge, but all will see whether it was kept. A silent round "
        "ends the talk."
    )
    draw_terms(canvas, f"Round {talk['round']} of {talk['rounds']}", text)


def draw_badges(canvas: Canvas, shot: Shot) -> None:
    """This quarter's pledges along the top of each card, marked once they have fallen due."""
    breaches = {
        event["seat"]
        for event, _ in shot.recent(_BROKEN_SECONDS)
        if event["event"] == "pledge_due" and not event["kept"]
    }
    for seat in breaches:
        canvas.box(CARDS[seat], WARNING, 12, outline=3)
        canvas.tag("Broken", (CARDS[seat].x + 42, CARDS[seat].y + 66), WARNING, size=12)
    for seat, card in enumerate(CARDS):
        own = [each for each in shot.view["talk"]["pledges"] if each["seat"] == seat]
        for place, pledge in enumerate(own):
            _draw_badge(canvas, Rect(card.x + 4 + 99 * place, card.y - 9, 96, 18), pledge)


def _draw_badge(canvas: Canvas, rect: Rect, pledge: View) -> None:
    kept = pledge["kept"]
    colour = MUTED if kept is None else GOOD if kept else WARNING
    canvas.box(rect, mix(INK, colour, 0.15), 9)
    canvas.box(rect, colour, 9, outline=1)
    left = rect.x + 7
    if kept is not None:
        canvas.sprite(verdict(kept, colour), (rect.x + 9, rect.centery), 16)
        left = rect.x + 20
    x = left + canvas.text(pledge["kind"], (left, rect.centery), 12, TEXT, bold=True) + 9
    pictures = [GOODS[pledge["good"]].icon] if pledge["good"] else []
    pictures += [] if pledge["rival"] is None else [emblem(pledge["rival"])]
    for place, picture in enumerate(pictures):
        canvas.sprite(picture, (x + 15 * place, rect.centery), 13)
