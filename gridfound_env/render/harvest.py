"""Production on the map, appearing site by site."""

import math
from collections.abc import Mapping, Sequence

from pygame import Rect

from ..session.tempo import REVEAL_SECONDS
from .art import GoodStyle, bolt, emblem
from .board import TILES
from .canvas import Canvas
from .shot import Shot, View
from .theme import INFO, INK, RAISED, WARNING, ease


def revealed(shot: Shot) -> list[View]:
    sites = shot.view["ledger"]["sites"]
    return sites[: math.ceil(len(sites) * min(shot.age / REVEAL_SECONDS, 1))]


def draw_yields(canvas: Canvas, shot: Shot, goods: Mapping[str, GoodStyle]) -> None:
    ledger = shot.view["ledger"]
    for order, site in enumerate(revealed(shot)):
        tile = TILES[site["parcel"]]
        age = shot.age - REVEAL_SECONDS * order / len(ledger["sites"])
        rect = Rect(tile.x + 7, tile.bottom - 34 + 12 * (1 - ease(age * 4)), 60, 27)
        good = goods[site["service"]]
        yields = site["powered"] or site["output"]
        colour = good.colour if yields else WARNING
        if not site["powered"]:
            canvas.dim(tile.inflate(-10, -10), 0.5)
        canvas.box(rect, INK, 9)
        canvas.box(rect, colour, 9, outline=2)
        icon, text = (good.icon, f"+{site['output']}") if yields else (bolt(colour), "off")
        canvas.sprite(icon, (rect.x + 15, rect.centery), 16)
        canvas.text(text, (rect.x + 40, rect.centery), 17, colour, bold=True, align="centre")


def draw_totals_by_seat(
    canvas: Canvas, sites: Sequence[View], goods: Mapping[str, GoodStyle]
) -> None:
    """The lower part of the info panel."""
    left = INFO.x + 16
    for seat in range(4):
        y = INFO.y + 105 + 28 * seat
        canvas.sprite(emblem(seat), (left + 8, y), 15)
        for column, good in enumerate(goods.values()):
            own = [site for site in sites if (site["seat"], site["service"]) == (seat, good.name)]
            slot = Rect(left + 28 + 79 * column, y - 12, 75, 24)
            canvas.box(slot, RAISED, 7)
            if own:
                made = f"+{sum(site['output'] for site in own)}"
                canvas.sprite(good.icon, (slot.x + 15, y), 15)
                canvas.text(made, (slot.right - 9, y), 15, bold=True, align="right")
