"""A review's mistakes, in words and on the frame, from what `gridfound review --json` writes."""

import itertools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from pygame import Rect

from .board import TILES, draw_focus
from .canvas import Canvas, disc
from .pen import Pen, picture
from .theme import DESK, GOOD, INK, MUTED, PANEL, WARNING, Colour

Mistake = Mapping[str, Any]
_WHERE = {"grant": "site grant", "lot": "auction of {}", "shift": "shift", "market": "{} market"}
_PARCEL = re.compile(r"\b[A-E][1-9]\b")
_BODY = Rect(DESK.x + 12, DESK.y + 42, DESK.w - 22, DESK.h - 86)
_FOOT = Rect(_BODY.bottomleft, (_BODY.w, 36))
_BASIS = "Good play follows either order, so {} is not counted."


def mistakes_of(review: Mapping[str, Any], names: Sequence[str]) -> list[Mistake]:
    """The costliest first, each with `where` it was made, and with rivals called by name."""
    return [
        each
        | {"where": _WHERE[each["kind"]].format(each["subject"])}
        | {key: named(each[key], names) for key in ("played", "best")}
        for each in sorted(review["decisions"], key=lambda each: -each["regret"])
        if each["mistake"]
    ]


def named(text: str, names: Sequence[str]) -> str:
    return re.sub(r"seat ([0-3])", lambda found: names[int(found[1])], text)


def draw_lesson(canvas: Canvas, mistake: Mistake, rank: int) -> None:
    """Over the mistake's own frame: the parcels that each order names, and why one is better."""
    if mistake["kind"] in ("grant", "shift"):
        _draw_parcels(canvas, *(_PARCEL.findall(mistake[key]) for key in ("played", "best")))
    canvas.box(DESK, PANEL, 12)
    canvas.box(DESK, WARNING, 12, outline=2)
    centre = _BODY.x + 12, DESK.y + 26
    canvas.sprite(disc(WARNING), centre, 26)
    canvas.text(str(rank), centre, 16, INK, bold=True, align="centre")
    canvas.text("Why the better order gains", (_BODY.x + 34, centre[1]), 18, bold=True)
    if effects := mistake.get("effects"):
        _draw_effects(canvas, effects)
    else:
        canvas.paragraph(mistake["reason"], _BODY, 16)
    is_shift = mistake["kind"] == "shift"
    rest = "a job that this shift still had time for" if is_shift else "what could be mended later"
    canvas.paragraph(_BASIS.format(rest), _FOOT, 13, MUTED)


def _draw_parcels(canvas: Canvas, played: Sequence[str], better: Sequence[str]) -> None:
    if not (played or better):
        return
    for label, tile in TILES.items():
        if label not in (*played, *better):
            canvas.dim(tile, 0.4)
    for parcels, word, colour in ((played, "Played", WARNING), (better, "Better", GOOD)):
        for label in dict.fromkeys(parcels):
            tile = TILES[label]
            draw_focus(canvas, label, 0, colour)
            y = tile.bottom - 12 - 24 * (word == "Played" and label in better)
            canvas.tag(word, (tile.centerx - 8, y), colour, size=13)


def _draw_effects(canvas: Canvas, effects: Sequence[Mapping[str, Any]]) -> None:
    times = [(when, [*each]) for when, each in itertools.groupby(effects, lambda e: e["when"])]
    pitch = min(_BODY.h / (len(effects) + len(times)), 27)
    rows = (_BODY.y + pitch * (row + 0.5) for row in itertools.count())
    for when, group in times:
        canvas.text(when.upper(), (_BODY.x, next(rows) + 2), 13, MUTED, bold=True, width=_BODY.w)
        for each, y in zip(group, rows, strict=False):
            colour, what = GOOD if each["gain"] else WARNING, each["what"]
            canvas.sprite(_sign(each["gain"], colour), (_BODY.x + 8, y), 16)
            words = what[:1].upper() + what[1:] if each["gain"] else f"But {what}"
            canvas.text(words, (_BODY.x + 22, y), 15, width=_BODY.w - 22)


@picture
def _sign(pen: Pen, is_plus: bool, colour: Colour) -> None:
    pen.circle(colour, 50, 50, 50)
    pen.line(INK, 14, 27, 50, 73, 50)
    if is_plus:
        pen.line(INK, 14, 50, 27, 50, 73)
