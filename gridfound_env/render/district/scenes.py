"""Which scene each phase has, and what the header and cards say."""

from ...session.tempo import REVEAL_SECONDS
from ..art import verdict
from ..canvas import Canvas
from ..charts import draw_podium, draw_valuations
from ..frame import (
    Gauge,
    draw_header,
    draw_panel,
)
from ..panels import draw_actor, draw_bids, leading_bidder
from ..shot import Shot, View
from ..standing import draw_account, draw_changes, draw_founders, draw_latest, history_of
from ..theme import DESK, GOOD, INFO, MUTED, WARNING
from . import pledges, production, words
from .art import GOODS
from .exchange import draw_exchange
from .site_map import draw_activity, draw_map


def draw(canvas: Canvas, shot: Shot) -> None:
    view, phase = shot.view, shot.view["phase"]
    # The cards and gauges wait for the last site, so as not to give production away.
    _draw_standing(
        canvas, shot, shot.before if phase == "production" and shot.age < REVEAL_SECONDS else view
    )
    if view["market"]:
        draw_exchange(canvas, shot)
    elif phase == "talk":
        pledges.draw_board(canvas, shot)
        pledges.draw_round(canvas, view["talk"])
    elif phase == "account":
        draw_account(canvas, shot, "Valuation by quarter")
    elif phase == "over":
        result = view["result"]
        draw_podium(canvas, shot.cast, result["valuations"], result["winner"], shot.age)
        _draw_verdict(canvas, view)
    elif phase == "production":
        draw_map(canvas, shot)
        production.draw_outputs(canvas, shot)
        production.draw_totals(canvas, shot)
    else:
        draw_map(canvas, shot)
        _draw_info(canvas, shot)
        draw_activity(canvas, shot)
    if "talk" in view and phase != "over":
        pledges.draw_badges(canvas, shot)


def draw_desk(canvas: Canvas, shot: Shot) -> None:
    view = shot.view
    if view["phase"] == "production":
        production.draw_latest_sites(canvas, shot)
    elif view["phase"] == "over":
        canvas.layer(DESK, draw_valuations, DESK, "By quarter", history_of(view), view["quarters"])
    elif view["phase"] != "account" or not draw_changes(canvas, shot):
        draw_latest(canvas, shot, words.headline)


def _draw_standing(canvas: Canvas, shot: Shot, standing: View) -> None:
    view, needs = shot.view, shot.view["certification"]
    reliability, worth = standing["reliability"], standing["district_valuation"]
    gauges = (
        Gauge(
            "Reliability",
            f"{reliability}%",
            reliability / 100,
            reliability >= needs["reliability"],
            needs["reliability"] / 100,
        ),
        Gauge(
            "Certification",
            f"{worth:,} of {needs['valuation']:,}",
            worth / max(needs["valuation"], 1),
            worth >= needs["valuation"],
        ),
    )
    date = f"Quarter {view['quarter']} of {view['quarters']}  ·  {view['season']}"
    draw_header(canvas, date, words.title(shot), gauges)
    draw_founders(canvas, shot, standing, GOODS)


def _draw_info(canvas: Canvas, shot: Shot) -> None:
    view, seat, pods = shot.view, shot.view["active"], shot.view["depot"]["pods"]
    if view["lot"]:
        draw_bids(canvas, shot, leading_bidder(view))
        return
    stock = f"{pods} pod{'s' * (pods != 1)} at {view['chassis']}" if pods else "no pods left"
    prices = tuple((GOODS[good], price) for good, price in view["prices"].items())
    name, doing = shot.cast.names[seat], words.doing(view)
    canvas.layer(INFO, draw_actor, seat, name, doing, "Depot", stock, prices)


def _draw_verdict(canvas: Canvas, view: View) -> None:
    draw_panel(canvas, INFO, "The district")
    certified, needs, left = view["result"]["certified"], view["certification"], INFO.x + 16
    colour = GOOD if certified else WARNING
    canvas.sprite(verdict(certified, colour), (left + 26, INFO.y + 72), 52)
    heading = "Certified" if certified else "Not certified"
    canvas.text(heading, (left + 66, INFO.y + 72), 32, colour, bold=True)
    rows = (
        ("Valuation", view["district_valuation"], needs["valuation"], ""),
        ("Reliability", view["reliability"], needs["reliability"], "%"),
    )
    for row, (name, value, needed, unit) in enumerate(rows):
        y, met = INFO.y + 138 + 38 * row, value >= needed
        canvas.sprite(verdict(met, GOOD if met else WARNING), (left + 10, y), 20)
        canvas.text(f"{name} {value:,}{unit}", (left + 30, y), 17, bold=True, width=180)
        canvas.text(
            f"needs {needed:,}{unit}", (INFO.right - 16, y), 15, MUTED, align="right", width=122
        )
