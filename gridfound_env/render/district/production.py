"""Production, appearing site by site, and its ledger."""

import math
from collections.abc import Sequence

from pygame import Rect

from ..art import alarm, emblem, flame
from ..board import TILES
from ..canvas import Canvas
from ..frame import draw_panel
from ..harvest import draw_totals_by_seat, draw_yields, revealed
from ..prose import label
from ..shot import Shot, View
from ..theme import DESK, FAINT, INFO, MUTED, RAISED, STAGE, TEXT, WARNING, signed
from . import art, words

_TERMS = {
    "base": "base",
    "adjacent_bonus": "adj.",
    "scale_bonus": "scale",
    "season": "seas.",
    "incident": "incid.",
    "variation": "luck",
}
_DESK_ROWS = 9


def draw_outputs(canvas: Canvas, shot: Shot) -> None:
    ledger = shot.view["ledger"]
    draw_yields(canvas, shot, art.GOODS)
    if ledger["burned"]:
        size = 56 + 4 * (int(shot.now * 8) % 3)
        canvas.sprite(flame(), TILES[ledger["burned"]].center, size)


def draw_totals(canvas: Canvas, shot: Shot) -> None:
    canvas.layer(INFO, _draw_totals, shot.view["incident"], shot.view["season"], revealed(shot))


def _draw_totals(canvas: Canvas, incident: str | None, season: str, sites: Sequence[View]) -> None:
    draw_panel(canvas, INFO)
    left = INFO.x + 16
    if incident:
        canvas.sprite(alarm(), (left + 11, INFO.y + 25), 22)
        canvas.text(label(incident), (left + 32, INFO.y + 25), 21, WARNING, bold=True)
        canvas.text(words.INCIDENTS[incident], (left, INFO.y + 51), 15, width=INFO.w - 32)
    else:
        canvas.text("No incident", (left, INFO.y + 25), 21, bold=True)
    effect = f"{label(season)}: {words.SEASONS[season]}"
    canvas.text(effect, (left, INFO.y + (72 if incident else 51)), 15, MUTED)
    draw_totals_by_seat(canvas, sites, art.GOODS)


def draw_latest_sites(canvas: Canvas, shot: Shot) -> None:
    canvas.layer(DESK, _draw_latest_sites, revealed(shot)[-_DESK_ROWS:])


def _draw_latest_sites(canvas: Canvas, sites: Sequence[View]) -> None:
    draw_panel(canvas, DESK, "Ledger")
    _draw_rows(canvas, Rect(DESK.x + 16, DESK.y + 21, DESK.w - 32, 0), sites, 24)


def draw_ledger(canvas: Canvas, sites: Sequence[View]) -> None:
    """Every site's terms, over the stage."""
    draw_panel(canvas, STAGE)
    rows = max(math.ceil(len(sites) / 2), 11)
    for column, part in enumerate((sites[:rows], sites[rows:])):
        if part or not column:
            rect = Rect(STAGE.x + 24 + 432 * column, STAGE.y + 22, 384, 0)
            _draw_rows(canvas, rect, part, min(440 / rows, 30))


def draw_upkeep(canvas: Canvas, shot: Shot) -> None:
    """What went before production, on the desk."""
    draw_panel(canvas, DESK, "Before production")
    upkeep = [event for event in shot.since("incident") if event["event"] == "upkeep"]
    for column, name in enumerate(
        ("power_used", "power_short", "coolant_spoiled", "power_spoiled")
    ):
        x = DESK.x + 86 + 78 * column
        for row, word in enumerate(name.split("_")):
            canvas.text(word, (x, DESK.y + 54 + 17 * row), 13, MUTED, align="centre")
        for event in upkeep:
            at, ink = (x, DESK.y + 108 + 38 * event["seat"]), TEXT if event[name] else FAINT
            canvas.text(str(event[name]), at, 18, ink, bold=True, align="centre")
    for seat in range(4):
        canvas.sprite(emblem(seat), (DESK.x + 24, DESK.y + 108 + 38 * seat), 16)


def _draw_rows(canvas: Canvas, rect: Rect, sites: Sequence[View], pitch: float) -> None:
    columns = [rect.x + 104 + (rect.w - 138) * place / 5 for place in range(6)]
    for x, name in zip(columns, _TERMS.values(), strict=True):
        canvas.text(name, (x - 10, rect.y), 13, FAINT, align="centre")
    for row, site in enumerate(sites):
        y = rect.y + pitch * (row + 1)
        if not row % 2:
            canvas.box(Rect(rect.x - 7, y - pitch / 2, rect.w + 14, pitch), RAISED, 6)
        canvas.sprite(emblem(site["seat"]), (rect.x + 7, y), 13)
        canvas.text(site["parcel"], (rect.x + 20, y), 14, MUTED, bold=True)
        canvas.sprite(art.GOODS[site["service"]].icon, (rect.x + 56, y), 15)
        canvas.text(f"= {site['output']}", (rect.right, y), 15, bold=True, align="right")
        if not site["powered"]:
            canvas.text("no power", (columns[0] - 15, y), 14, WARNING)
            continue
        for x, name in zip(columns, _TERMS, strict=True):
            term = site["terms"][name]
            text = str(term) if name == "base" else signed(term) if term else "·"
            canvas.text(text, (x - 10, y), 14, TEXT if term else FAINT, align="centre")
