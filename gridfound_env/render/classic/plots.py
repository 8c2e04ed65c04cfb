"""The map: the grant's cursor, a player's errands and the marks of a round event."""

import math

from pygame import Rect

from ...core.board import HUB, LABELS
from ..art import dial, flame, portrait
from ..board import TILES, Tile, draw_board, draw_focus, draw_notice
from ..canvas import Canvas, disc
from ..prose import first_name
from ..shot import Shot, View
from ..theme import (
    GOOD,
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

_STORE = LABELS[HUB]
_NOTICE_SECONDS = 0.9
_NOTICES = {"land_sale": "Sold for {price:,}", "unsold": "Unsold", "finding": "Grade {fibre}"}
_PAYMENTS = ("install", "refit", "return", "pub", "wampus")
# The share of a job that is spent walking each way, unless it is a hunt.
_LEG = 0.4


def draw_map(canvas: Canvas, shot: Shot) -> None:
    view, errand = shot.view, _errand(shot)
    # The rules install a mule at once. Here it appears when it has been led there.
    awaited = errand[0]["parcel"] if errand and _leads(*errand) else None
    draw_board(canvas, [_tile(plot, cell, awaited) for cell, plot in enumerate(view["parcels"])])
    for lot in view["listings"]:
        tile = TILES[lot["parcel"]]
        canvas.tag("For sale", (tile.x + 38, tile.bottom - 17), TEXT, size=12)
    if view["lot"]:
        draw_focus(canvas, view["lot"]["parcel"], shot.now)
        canvas.tag("For sale", TILES[view["lot"]["parcel"]].center, TEXT)
    if view["grant"] and view["grant"]["cursor"]:
        draw_focus(canvas, view["grant"]["cursor"], 0)
        for player in view["founders"]:
            if target := player["private"] and player["private"]["parcel"]:
                at = TILES[target].x + 18 + 20 * player["seat"], TILES[target].bottom - 18
                canvas.sprite(disc(SEAT_COLOURS[player["seat"]], 0.55), at, 17)


def _tile(plot: View, cell: int, awaited: str | None) -> Tile:
    ground = art.plain(cell, plot["mountains"], plot["crater"])
    if plot["terrain"] in ("store", "river"):
        ground = art.store() if cell == HUB else art.river(cell)
    pictures = [] if plot["fibre"] is None else [art.assay_marks(plot["fibre"])]
    if plot["service"] and plot["label"] != awaited:
        pictures.append(art.installed(plot["service"]))
    return Tile(plot["label"], ground, plot["owner"], tuple(pictures))


def _errand(shot: Shot) -> tuple[View, float] | None:
    """The job under way, and the share of it that is done."""
    turn, earlier = shot.view["turn"], shot.before["turn"]
    job = turn and turn["job"]
    if not job or not job["parcel"]:
        return None
    start = earlier["ptu"] if earlier and earlier["job"] == job else turn["ptu"]
    length = min(job["ends"], turn["ptu"] + turn["ptu_left"]) - job["started"]
    return job, (between(start, turn["ptu"], shot.blend) - job["started"]) / max(length, 1)


def _leads(job: View, done: float) -> bool:
    """Whether a mule is still on its way to the job's plot."""
    return job["kind"] == "install" and done < _LEG


def _whereabouts(job: View, done: float) -> tuple[Point, Point]:
    """Where the player is, and where it is going."""
    length = job["ends"] - job["started"]
    leg = (1 - job["wait"] / length) / 2 if job["kind"] == "hunt" else _LEG
    stops = (_STORE, job["parcel"], job["destination"] or job["parcel"], _STORE)
    times = (0, leg, 1 - leg, 1)
    stage = (done >= leg) + (done >= 1 - leg)
    share = min((done - times[stage]) / (times[stage + 1] - times[stage]), 1)
    start, end = TILES[stops[stage]].center, TILES[stops[stage + 1]].center
    return (between(start[0], end[0], share), between(start[1], end[1], share)), end


def draw_activity(canvas: Canvas, shot: Shot) -> None:
    """All that moves on the map before production."""
    view, turn = shot.view, shot.view["turn"]
    if turn and turn["wampus"]["parcel"]:
        x, y = TILES[turn["wampus"]["parcel"]].center
        canvas.sprite(art.wampus(), (x + 22, y - 20 + 2 * math.sin(shot.now * 9)), 38)
    if turn:
        _draw_colonist(canvas, shot)
    taken: set[Point] = set()
    for event, share in shot.recent(_NOTICE_SECONDS):
        kind, payment = event["event"], event["event"] in _PAYMENTS
        at = TILES[_STORE if payment and kind != "wampus" else event.get("parcel") or _STORE].center
        if payment and at not in taken:
            colour = GOOD if event["credits"] > 0 else WARNING
            draw_notice(canvas, signed(event["credits"]), at, colour, share)
        elif kind in _NOTICES and at not in taken:
            draw_notice(canvas, _NOTICES[kind].format_map(event), at, TEXT, share)
        taken |= {at} if payment or kind in _NOTICES else set()
    if view["phase"] == "handoff" and view["personal_event"]:
        _draw_player_event(canvas, shot)


def _draw_colonist(canvas: Canvas, shot: Shot) -> None:
    seat, errand = shot.view["active"], _errand(shot)
    (x, y), goal = _whereabouts(*errand) if errand else (TILES[_STORE].center,) * 2
    walking, leftward = math.dist((x, y), goal) > 1, goal[0] < x
    if walking:
        canvas.dots((x, y), goal, TEXT)
    elif errand and errand[0]["kind"] in ("assay", "hunt") and errand[1] < 1:
        canvas.sprite(dial(24 * round(15 * errand[1]), art.CRYSTITE), (x, y), 84)
    if errand and _leads(*errand):
        good = shot.view["parcels"][LABELS.index(errand[0]["parcel"])]["service"]
        behind = min(max(x + (44 if leftward else -44), STAGE.x + 26), STAGE.right - 26)
        canvas.sprite(art.mule(good), (behind, y + 8), 52, leftward)
    canvas.sprite(art.colonist(seat, walking and int((x + y) / 14) % 2 == 1), (x, y), 68)


def _draw_player_event(canvas: Canvas, shot: Shot) -> None:
    seat, rect = shot.view["active"], Rect(STAGE.centerx - 290, STAGE.y + 52, 580, 92)
    canvas.box(rect, PANEL, 14)
    canvas.box(rect, SEAT_COLOURS[seat], 14, outline=2)
    canvas.sprite(portrait(seat), (rect.x + 48, rect.centery), 68)
    story = words.PLAYER_EVENTS[shot.view["personal_event"]].format(
        first_name(shot.cast.names[seat])
    )
    canvas.text(story, (rect.x + 98, rect.y + 32), 21, bold=True, width=466)
    for event in shot.since("personal_event")[:1]:
        if event["event"] == "personal_event":
            effect = f"{shot.cast.names[seat]}: {words.effect(event)}"
            canvas.text(effect, (rect.x + 98, rect.y + 62), 17, MUTED, width=466)


def draw_strike(canvas: Canvas, shot: Shot) -> None:
    """Where the round event fell."""
    card, ledger = shot.view["incident"], shot.view["ledger"]
    if card == "acid_rain":
        row = Rect(TILES[ledger["struck"]].topleft, (STAGE.w, TILES[_STORE].h))
        canvas.dim(row, 0.25, art.FOOD)
    elif card == "store_fire":
        canvas.sprite(flame(), TILES[_STORE].center, 56 + 4 * (int(shot.now * 8) % 3))
    else:
        for plot in filter(None, (ledger["struck"], ledger["moved_to"])):
            draw_focus(canvas, plot, shot.now, WARNING)
