"""Which scene each phase has, and what the header and cards say."""

import itertools

from ..art import verdict
from ..canvas import Canvas
from ..charts import draw_parts, draw_podium, draw_valuations
from ..frame import (
    NEWS_LINES,
    Card,
    Gauge,
    draw_cards,
    draw_clock,
    draw_header,
    draw_news,
    draw_panel,
)
from ..shot import Shot, View
from ..theme import DESK, GOOD, INFO, MUTED, STAGE, WARNING, between, ease
from . import panels, production, words
from .art import GOODS
from .exchange import draw_exchange
from .pacing import REVEAL_SECONDS
from .site_map import draw_activity, draw_map


def draw(canvas: Canvas, shot: Shot) -> None:
    view, phase = shot.view, shot.view["phase"]
    # The cards and gauges wait for the last site, so as not to give production away.
    _draw_standing(
        canvas, shot, shot.before if phase == "production" and shot.age < REVEAL_SECONDS else view
    )
    if view["market"]:
        draw_exchange(canvas, shot)
    elif phase == "account":
        grown = ease(shot.age / 0.9)
        draw_valuations(
            canvas, STAGE, "Valuation by quarter", _history(view), view["quarters"], grown
        )
        canvas.layer(INFO, draw_parts, INFO, [founder["parts"] for founder in view["founders"]])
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
        (panels.draw_bids if view["lot"] else panels.draw_turn)(canvas, shot)
        draw_activity(canvas, shot)


def draw_desk(canvas: Canvas, shot: Shot) -> None:
    view = shot.view
    if view["phase"] == "production":
        production.draw_latest_sites(canvas, shot)
    elif view["phase"] == "over":
        canvas.layer(DESK, draw_valuations, DESK, "By quarter", _history(view), view["quarters"])
    elif shot.events:
        headlines = (words.headline(event, shot.cast.names) for event in reversed(shot.events))
        draw_news(canvas, list(itertools.islice(filter(None, headlines), NEWS_LINES)))
    else:
        canvas.layer(DESK, draw_parts, DESK, [founder["parts"] for founder in view["founders"]])


def _history(view: View) -> list[list[int]]:
    return [account["valuations"] for account in view["history"]]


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
    earlier = shot.before["seconds_left"] or view["seconds_left"]
    left = between(earlier, view["seconds_left"], shot.blend)
    draw_clock(canvas, left if view["seconds"] else None, view["seconds"])
    worths = [founder["valuation"] for founder in standing["founders"]]
    cards = [
        Card(
            founder["valuation"],
            founder["cash"],
            tuple(
                (GOODS[good], held, founder["reserve"][good])
                for good, held in founder["stock"].items()
            ),
            leads=seat == worths.index(max(worths)) and min(worths) < max(worths),
            active=seat == view["active"],
        )
        for seat, founder in enumerate(standing["founders"])
    ]
    draw_cards(canvas, shot.cast, cards)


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
