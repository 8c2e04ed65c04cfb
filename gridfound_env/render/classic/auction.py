"""The declaration and the trading floor."""

from ...classic.market import MARKET_ORDER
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
from .art import GOODS

_ORDER = tuple(good.label for good in MARKET_ORDER)


def draw_auction(canvas: Canvas, shot: Shot) -> None:
    view, market = shot.view, shot.view["market"]
    good, axis, stock = market["good"], axis_of(view), view["depot"]["stock"][market["good"]]
    notes = [_note(view, player) for player in view["founders"]]
    draw_floor(canvas, axis, shot.cast, notes, "Store", stock > 0)
    lock = market["lock"] and _trade(market["lock"])
    if lock:
        draw_lock(canvas, axis, lock, GOODS[good], shot.now)
    for seat, player in enumerate(view["founders"]):
        if player["quote"]["live"]:
            selling, locked = player["quote"]["side"] == "sell", bool(lock) and seat in lock[:2]
            quote = LaneQuote(selling, moving_quote(shot, seat), target_of(player) or None, locked)
            draw_quote(canvas, axis, seat, quote)
        else:
            draw_bystander(canvas, seat, below=player["quote"]["side"] == "buy")
    runs = [_trade(event) for event in shot.since("market") if event["event"] == "trade"]
    draw_tape(canvas, [*runs, lock] if lock and lock.units else runs, depot())
    state = "Players choose their sides" if view["phase"] == "declaration" else "Trading is open"
    state = "The store buys no more" if market["risen"] else state
    facts = ("store", stock, market["volume"], market["mean_price"])
    canvas.layer(INFO, draw_market_facts, GOODS[good], _ORDER, state, *facts)


def _trade(run: View) -> Trade:
    seller, buyer = (None if run[who] == "depot" else run[who] for who in ("seller", "buyer"))
    return Trade(seller, buyer, run["price"], run["units"])


def _note(view: View, player: View) -> str:
    good, side = view["market"]["good"], f"{player['quote']['side']}er"
    spare = player["stock"][good] - player["reserve"][good]
    return f"{side}, {spare} spare" if spare > 0 else f"{side}, {-spare} short" if spare else side
