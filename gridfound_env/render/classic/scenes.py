"""Which scene each phase has, and what the header and the info panel say."""

from collections.abc import Sequence

from ...classic.accounts import SUCCESS, TOP_RATING
from ...session.tempo import REVEAL_SECONDS
from ..art import alarm, crown, verdict
from ..canvas import Canvas, disc
from ..charts import draw_podium, draw_valuations
from ..frame import Gauge, draw_header, draw_panel
from ..harvest import draw_totals_by_seat, draw_yields, revealed
from ..panels import draw_actor, draw_bids
from ..prose import label
from ..shot import Shot, View
from ..standing import draw_account, draw_changes, draw_founders, draw_latest, history_of
from ..theme import DESK, GOLD, GOOD, INFO, MUTED, RAISED, WARNING
from . import words
from .art import GOODS
from .auction import draw_auction
from .plots import draw_activity, draw_map, draw_strike


def draw(canvas: Canvas, shot: Shot) -> None:
    view, phase = shot.view, shot.view["phase"]
    standing = shot.before if phase == "production" and shot.age < REVEAL_SECONDS else view
    _draw_header(canvas, view, standing["district_valuation"])
    draw_founders(canvas, shot, standing, GOODS)
    if view["market"]:
        draw_auction(canvas, shot)
    elif phase == "account":
        draw_account(canvas, shot, "Score by round", "mules")
    elif phase == "over":
        result = view["result"]
        draw_podium(canvas, shot.cast, result["valuations"], result["winner"], shot.age)
        _draw_ending(canvas, shot)
    elif phase == "production":
        draw_map(canvas, shot)
        draw_strike(canvas, shot)
        draw_yields(canvas, shot, GOODS)
        canvas.layer(INFO, _draw_round_event, view["incident"], revealed(shot))
    else:
        draw_map(canvas, shot)
        _draw_info(canvas, shot)
        draw_activity(canvas, shot)


def draw_desk(canvas: Canvas, shot: Shot) -> None:
    view = shot.view
    if view["phase"] == "over":
        canvas.layer(DESK, draw_valuations, DESK, "By round", history_of(view), view["quarters"])
    elif view["phase"] != "account" or not draw_changes(canvas, shot, "mules"):
        draw_latest(canvas, shot, words.headline, "mules")


def _draw_header(canvas: Canvas, view: View, total: int) -> None:
    goal = view["certification"]["valuation"]
    gauge = Gauge("Colony", f"{total:,} of {goal:,}", total / max(goal, 1), total >= goal)
    if not goal:
        gauge = Gauge("Colony", f"{total:,}", view["quarter"] / view["quarters"], False)
    date = f"Round {view['quarter']} of {view['quarters']}  ·  {view['level']}"
    draw_header(canvas, date, words.title(view), [gauge])


def _draw_info(canvas: Canvas, shot: Shot) -> None:
    view, seat, mules = shot.view, shot.view["active"], shot.view["depot"]["pods"]
    if view["lot"]:
        draw_bids(canvas, shot, view["lot"]["leader"])
        return
    if view["grant"]:
        name, doing = "Free land", f"{len(view['grant']['served'])} of 4 have claimed"
    else:
        name, doing = shot.cast.names[seat], words.doing(view)
    stock = f"{mules} mule{'s' * (mules != 1)} at {view['chassis']:,}" if mules else "no mules left"
    prices = tuple((GOODS[good], price) for good, price in view["prices"].items())
    canvas.layer(INFO, draw_actor, seat, name, doing, "Store", stock, prices)


def _draw_round_event(canvas: Canvas, card: str, sites: Sequence[View]) -> None:
    draw_panel(canvas, INFO)
    left, colour = INFO.x + 16, GOOD if card in ("sunspots", "ship_return") else WARNING
    canvas.sprite(alarm(colour), (left + 11, INFO.y + 29), 22)
    canvas.text(label(card), (left + 32, INFO.y + 29), 21, colour, bold=True)
    canvas.text(words.ROUND_EVENTS[card], (left, INFO.y + 61), 15, width=INFO.w - 32)
    draw_totals_by_seat(canvas, sites, GOODS)


def _draw_ending(canvas: Canvas, shot: Shot) -> None:
    draw_panel(canvas, INFO, "The colony")
    ending, passed, left = shot.view["ending"], shot.view["result"]["certified"], INFO.x + 16
    colour = GOOD if passed else WARNING
    canvas.sprite(verdict(passed, colour), (left + 26, INFO.y + 72), 52)
    canvas.text(label(ending["verdict"]), (left + 66, INFO.y + 72), 32, colour, bold=True)
    if ending["rating"] is None:
        why = "It ran out of food or energy." if ending["ran_out"] else "Beginners are not rated."
        canvas.text(why, (left, INFO.y + 138), 17, MUTED)
        return
    canvas.text(f"Rating {ending['rating']}", (left, INFO.y + 138), 17, bold=True)
    for star in range(TOP_RATING):
        ink = GOLD if star < ending["rating"] else RAISED
        canvas.sprite(disc(ink), (left + 110 + 28 * star, INFO.y + 138), 20)
    if ending["first_founder"] is None:
        canvas.text(f"Success takes a rating of {SUCCESS}.", (left, INFO.y + 176), 17, MUTED)
    else:
        canvas.sprite(crown(), (left + 10, INFO.y + 176), 20)
        name = shot.cast.names[ending["first_founder"]]
        canvas.text(f"First founder: {name}", (left + 30, INFO.y + 176), 17, width=INFO.w - 62)
