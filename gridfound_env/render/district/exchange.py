"""The declaration and the live market."""

from ...district.exchange import MARKET_ORDER
from ..art import depot
from ..canvas import Canvas
from ..panels import moving_quote, target_of
from ..price_lanes import (
    LaneQuote,
    Trade,
    axis_of,
    draw_bystander,
    draw_floor,
    draw_lock,
    draw_market_facts,
    draw_quote,
    draw_tape,
)
from ..shot import Shot, View
from ..theme import INFO
from . import art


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
                canvas, axis, seat, LaneQuote(selling, price, target_of(founder), seat in locked)
            )
        else:
            draw_bystander(canvas, seat)
    deals = [event for event in shot.since("market") if event["event"] in ("trade", "contract")]
    draw_tape(canvas, [_trade(event) for event in deals], depot())
    state = "The market is open" if view["phase"] == "market" else "Quotes only, no trades yet"
    order = tuple(each.label for each in MARKET_ORDER)
    facts = ("depot", stock, market["volume"], market["mean_price"])
    canvas.layer(INFO, draw_market_facts, art.GOODS[good], order, state, *facts)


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
