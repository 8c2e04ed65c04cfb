"""The declaration and the live market."""

from pygame import Rect

from ...district.exchange import MARKET_ORDER
from ..canvas import Canvas
from ..frame import draw_panel
from ..price_lanes import (
    Axis,
    Quote,
    Trade,
    draw_bystander,
    draw_floor,
    draw_lock,
    draw_quote,
    draw_tape,
)
from ..shot import Shot, View
from ..theme import FAINT, INFO, MUTED, PANEL, RAISED, TEXT, mix
from . import art, words
from .panels import moving_quote, target_of


def axis_of(view: View) -> Axis:
    return Axis(view["market"]["depot_bid"], view["market"]["depot_ask"])


def draw_exchange(canvas: Canvas, shot: Shot) -> None:
    view, market = shot.view, shot.view["market"]
    good, axis, stock = market["good"], axis_of(view), view["depot"]["stock"][market["good"]]
    notes = [_note(founder, good) for founder in view["founders"]]
    draw_floor(canvas, axis, shot.cast, notes, "Depot", stock > 0)
    if market["lock"]:
        draw_lock(canvas, axis, _trade(market["lock"]), art.GOODS[good], shot.now)
    locked = _trade(market["lock"])[:2] if market["lock"] else ()
    for seat, founder in enumerate(view["founders"]):
        if founder["quote"]:
            selling, price = founder["quote"]["side"] == "sell", moving_quote(shot, seat)
            draw_quote(
                canvas, axis, seat, Quote(selling, price, target_of(founder), seat in locked)
            )
        else:
            draw_bystander(canvas, seat)
    deals = [event for event in shot.since("market") if event["event"] in ("trade", "contract")]
    draw_tape(canvas, [_trade(event) for event in deals], art.depot())
    facts = (good, view["phase"] == "market", stock, market["volume"], market["mean_price"])
    canvas.layer(INFO, _draw_facts, *facts)


def _trade(deal: View) -> Trade:
    seller, buyer = (None if deal[who] == "depot" else deal[who] for who in ("seller", "buyer"))
    return Trade(seller, buyer, deal["price"], deal.get("quantity", 1), "quantity" in deal)


def _note(founder: View, good: str) -> str:
    if founder["quote"]:
        order = founder["private"] and founder["private"]["order"]
        side = "selling" if founder["quote"]["side"] == "sell" else "buying"
        return f"{side} {order['quantity']}" if order else side
    spare = founder["stock"][good] - founder["reserve"][good]
    return f"{spare} to spare" if spare > 0 else f"{-spare} short" if spare else "sitting out"


def _draw_facts(
    canvas: Canvas, good: str, is_open: bool, stock: int, volume: int, mean: float | None
) -> None:
    draw_panel(canvas, INFO)
    style, left = art.GOODS[good], INFO.x + 16
    canvas.box(Rect(left, INFO.y + 16, 68, 68), mix(PANEL, style.colour, 0.18), 16)
    canvas.sprite(style.icon, (left + 34, INFO.y + 50), 44)
    canvas.text(words.label(good), (left + 84, INFO.y + 37), 25, style.colour, bold=True)
    state = "The market is open" if is_open else "Quotes only, no trades yet"
    canvas.text(state, (left + 84, INFO.y + 66), 16)
    facts = {"depot holds": stock, "traded": volume, "mean price": f"{mean:,.1f}" if mean else "–"}
    for place, (name, value) in enumerate(facts.items()):
        x = left + 116 * place
        canvas.text(str(value), (x, INFO.y + 113), 22, bold=True, width=108)
        canvas.text(name, (x, INFO.y + 136), 13, MUTED)
    for place, each in enumerate(MARKET_ORDER):
        slot, now = Rect(left + 86 * place, INFO.y + 166, 82, 30), each.label == good
        canvas.box(slot, mix(PANEL, style.colour, 0.3) if now else RAISED, 8)
        ink = TEXT if now else FAINT
        canvas.text(each.label, slot.center, 13, ink, bold=now, align="centre")
