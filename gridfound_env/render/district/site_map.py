"""The map in grants, land auctions and shifts."""

import math

from pygame import Rect

from ...core.board import HUB, LABELS
from ...district.jobs import SURVEY_TICKS
from ...district.words import TICKS_PER_SECOND
from ..art import dial, portrait
from ..board import TILES, Tile, draw_board, draw_focus, draw_notice, place
from ..canvas import Canvas, disc
from ..prose import label
from ..shot import Shot, View
from ..theme import (
    GOLD,
    GOOD,
    INK,
    MUTED,
    PANEL,
    SEAT_COLOURS,
    STAGE,
    TEXT,
    WARNING,
    Point,
    between,
    signed,
)
from . import art, words

_NOTICE_SECONDS = 0.9
_HUB = TILES[LABELS[HUB]].center
_NOTICES = {
    "land_sale": "Sold for {price:,}",
    "unsold": "Unsold",
    "finding": "Fibre {fibre}",
    "listing": "Listed at {reserve:,}",
    "lost_pod": "Pod lost",
}
_PAYMENTS = ("buy_pod", "refit", "return", "bounty", "pitch", "punt")


def draw_map(canvas: Canvas, shot: Shot) -> None:
    view = shot.view
    draw_board(canvas, [_tile(view, cell) for cell in range(len(LABELS))])
    for cell, parcel in enumerate(view["parcels"]):
        if parcel["service"] == "power":
            tile, step = TILES[parcel["label"]], int(shot.now * 10 + 3 * cell) % art.ROTOR_STEPS
            canvas.sprite(art.rotor(step), (tile.x + 62.5, tile.y + 35), 38)
    for lot in view["listings"]:
        tile = TILES[lot["parcel"]]
        canvas.tag("For sale", (tile.x + 38, tile.bottom - 17), TEXT, size=12)
    if view["lot"]:
        tile = TILES[view["lot"]["parcel"]]
        draw_focus(canvas, view["lot"]["parcel"], shot.now)
        canvas.tag("For sale", tile.center, TEXT)


def _tile(view: View, cell: int) -> Tile:
    parcel, season = view["parcels"][cell], view["season"]
    bare = parcel["service"] is None
    if parcel["terrain"] == "hub":
        ground = art.hub()
    elif parcel["terrain"] == "canal":
        ground = art.canal(season, cell)
    elif parcel["brownfield"]:
        ground = art.brownfield(parcel["brownfield"], cell, bare)
    else:
        ground = art.estate(season, cell, bare)
    pictures = [] if parcel["fibre"] is None else [art.fibre(parcel["fibre"])]
    if not bare:
        pictures.append(art.installation(parcel["service"]))
    return Tile(parcel["label"], ground, parcel["owner"], tuple(pictures))


def draw_activity(canvas: Canvas, shot: Shot) -> None:
    """All that moves on the map before production."""
    view = shot.view
    if view["packet"] and view["packet"]["parcel"]:
        x, y = TILES[view["packet"]["parcel"]].center
        canvas.sprite(disc(GOLD, 0.9), (x, y), 52 + 6 * (int(shot.now * 15) % 6))
        canvas.sprite(art.packet(), (x, y + 3 * math.sin(shot.now * 9)), 40)
    if view["rover"]:
        _draw_rover(canvas, shot)
    elif view["phase"] == "handoff":
        canvas.sprite(art.rover(view["active"]), (_HUB[0], _HUB[1] + 4), 68)
    _draw_notices(canvas, shot)
    if view["phase"] == "handoff" and view["personal_event"]:
        _draw_personal_event(canvas, shot)


def _draw_rover(canvas: Canvas, shot: Shot) -> None:
    rover, seat = shot.view["rover"], shot.view["active"]
    earlier = shot.before["rover"] or rover
    x, y = place(*(between(earlier[axis], rover[axis], shot.blend) for axis in "xy"))
    # A parked rover faces away from the hub, as it did when it came.
    leftward = x < _HUB[0]
    if goal := rover["destination"] or earlier["destination"]:
        end = TILES[goal].center
        leftward = end[0] < x if abs(end[0] - x) > 1 else leftward
        if rover["destination"]:
            canvas.dots((x, y), end, TEXT)
            canvas.sprite(disc(TEXT, 0.8), end, 26)
            y += 1.2 * math.sin((x + y) / 5)
    if rover["surveying"]:
        done = 1 - rover["busy_seconds"] * TICKS_PER_SECOND / SURVEY_TICKS
        canvas.sprite(dial(24 * round(15 * done), art.COMPUTE), (x, y), 84)
    canvas.sprite(art.spotlight(), (x, y + 8), 124)
    if rover["towing"]:
        behind = min(max(x + (54 if leftward else -54), STAGE.x + 8), STAGE.right - 10)
        canvas.line([(x, y + 24), (behind, y + 24)], INK, 4)
        canvas.sprite(art.pod(rover["towing"]), (behind, y + 13), 44)
    canvas.sprite(art.rover(seat), (x, y + 4), 68, leftward)


def _draw_notices(canvas: Canvas, shot: Shot) -> None:
    taken: set[Point] = set()
    for event, share in shot.recent(_NOTICE_SECONDS):
        kind, seat = event["event"], event.get("seat", event.get("buyer"))
        owner = SEAT_COLOURS[seat] if isinstance(seat, int) else TEXT
        at = TILES[event["parcel"]].center if event.get("parcel") else _HUB
        if kind in ("grant", "deploy") and share < 0.6:
            grown = 8 * round(share * 6)
            canvas.box(TILES[event["parcel"]].inflate(grown, grown), owner, 14, 3)
        elif kind in _PAYMENTS and at not in taken:
            colour = GOOD if event["credits"] > 0 else WARNING
            draw_notice(canvas, signed(event["credits"]), at, colour, share)
        elif kind in _NOTICES and at not in taken:
            draw_notice(canvas, _NOTICES[kind].format_map(event), at, owner, share)
        if kind in _PAYMENTS or kind in _NOTICES:
            taken.add(at)


def _draw_personal_event(canvas: Canvas, shot: Shot) -> None:
    seat, rect = shot.view["active"], Rect(STAGE.centerx - 230, STAGE.y + 52, 460, 92)
    canvas.box(rect, PANEL, 14)
    canvas.box(rect, SEAT_COLOURS[seat], 14, outline=2)
    canvas.sprite(portrait(seat), (rect.x + 48, rect.centery), 68)
    name = label(shot.view["personal_event"])
    canvas.text(name, (rect.x + 98, rect.y + 32), 23, bold=True)
    for event in shot.since("personal_event")[:1]:
        if event["event"] == "personal_event":
            effect = f"{shot.cast.names[seat]}: {words.personal_effect(event)}"
            canvas.text(effect, (rect.x + 98, rect.y + 62), 17, MUTED, width=346)
