"""People's bids for land and their quotes in the exchange."""

from functools import partial

from pygame import Rect

from ...core.board import LABELS
from ...district.state import MAX_ORDER
from ...district.words import MAX_PRICE
from ...render.district.art import GOODS
from ...render.frame import draw_panel
from ...render.panels import BID_TRACKS, bid_at
from ...render.prose import first_name
from ...render.shot import Shot, View
from ...render.theme import DESK, MUTED
from ..match import LiveMatch
from ..orders import OrderDesk, OrderDraft, best_price, lowest_ask
from ..widgets import Ui, grid
from .contract_controls import ContractControls
from .map_controls import base_of

_BID_STEP = 10
_PROTECTION = "While it is on, a sale stops before it takes what you will need next quarter."


class OrderControls(OrderDesk):
    max_price, max_units, bid_step = MAX_PRICE, MAX_ORDER, _BID_STEP
    how_to_raise = "Press B to outbid in turn"

    def __init__(self, match: LiveMatch) -> None:
        super().__init__(match)
        self._contracts = ContractControls(match)

    def _start_auction(self) -> None:
        super()._start_auction()
        self._contracts.is_open = False

    def _enter(self, seat: int) -> None:
        draft = self._drafts[seat]
        if self.match.view["lot"]:
            self.match.command(seat, "bid", price=draft.price)
            return
        protect = {"protect": draft.protect} if draft.side == "sell" else {}
        self.match.command(
            seat, str(draft.side), price=draft.price, quantity=draft.units, **protect
        )

    def draw_bidding(self, ui: Ui, shot: Shot) -> str:
        view, seat = shot.view, self.match.focus
        self._declare_prices(ui, BID_TRACKS, lambda at: bid_at(view, at[0]))
        draw_panel(ui.canvas, DESK, f"{first_name(shot.cast.names[seat])}'s bid")
        ui.number(grid(DESK, 0), self._price_field(seat))
        rivals = [
            each["quote"]["price"]
            for each in view["founders"]
            if each["quote"] and each["seat"] != seat
        ]
        leads = self._draft(seat).price > max(rivals, default=0)
        self._draw_entry(ui, grid(DESK, 1), "Bid", advised=leads)
        above = min(max(rivals, default=view["lot"]["reserve"] - _BID_STEP) + _BID_STEP, MAX_PRICE)
        ui.button(
            grid(DESK, 2),
            f"Outbid: {above:,}",
            "b",
            partial(self._edit, seat, "price", above, True),
        )
        label = view["lot"]["parcel"]
        parcel = view["parcels"][LABELS.index(label)]
        bases = [f"{base} {good}" for good in GOODS if (base := base_of(parcel, good)) != "–"]
        rules = f"It counts 500, and makes {' or '.join(bases)}. The poorer founder wins a tie."
        ui.canvas.paragraph(rules, Rect(DESK.x + 16, DESK.y + 174, DESK.w - 32, 66), 15, MUTED)
        if rivals:
            return self._standing(seat) or f"The bidding is at {max(rivals):,}. B outbids it."
        return self._standing(seat) or f"Press Space to bid for {label}, or drag your track."

    def draw_market(self, ui: Ui, shot: Shot) -> str:
        view, seat, draft = shot.view, self.match.focus, self._draft(self.match.focus)
        self._declare_lanes(ui, shot)
        if self._contracts.is_open:
            return self._contracts.draw_form(ui, shot)
        self._draw_order(ui, shot)
        ui.button(
            protection := grid(DESK, 3, 0, 2),
            "✓ Protect reserve" if draft.protect else "Unprotected",
            "r",
            partial(self._edit, seat, "protect", not draft.protect),
            enabled=draft.side == "sell",
        )
        advice = self._contracts.draw(ui, shot) or _advice(view, seat, draft)
        return _PROTECTION if protection.collidepoint(ui.mouse) else advice

    def hint(self, action: str, after: View) -> str:
        seat, kind = self.match.focus, action.partition(":")[0]
        offer = after["founders"][seat]["private"]["proposal"]
        if kind == "propose" and offer:
            name = self.match.cast.names[offer["buyer"]]
            return f"offer {offer['quantity']} to {name} at {offer['price']:,}"
        return "accept the offer" if kind == "accept" else super().hint(action, after)


def _advice(view: View, seat: int, draft: OrderDraft) -> str:
    founder, market = view["founders"][seat], view["market"]
    good, lock = market["good"], market["lock"]
    if lock and seat in (lock["buyer"], lock["seller"]):
        return f"You are locked and trading at {lock['price']:,}. Press Space to stop."
    if not founder["quote"]:
        if draft.side is None:
            return f"Press B to buy {good} or S to sell it. N runs to the bell."
        order = f"Press Space to {draft.side} {draft.units} {good} at {draft.price:,} each"
        if draft.side == "sell":
            return f"{order}, or ask for more with ↑ and wait for a buyer."
        return f"{order}, or less if a rival asks less."
    if draft.side == "sell" and founder["stock"][good] <= founder["reserve"][good] * draft.protect:
        return f"You have no {good} to sell" + (
            " above your reserve. R lifts its protection." if founder["stock"][good] else "."
        )
    if draft.side == "buy" and founder["cash"] < draft.price:
        return "You do not have the cash for a unit at that price."
    if view["phase"] == "declaration":
        return "Your quote is in. Trading starts when the market opens."
    best = best_price(view, seat, "sell") if draft.side == "sell" else lowest_ask(view, seat)
    if best is None:
        return f"Nobody is selling {good}, and the depot has none. A higher bid may tempt a rival."
    if draft.side == "sell" and best < draft.price:
        return f"The best bid is {best:,}. Wait for a better one, or come down with ↓ or a drag."
    if draft.side == "buy" and best > draft.price:
        return f"You could buy at {best:,}. Wait for a seller, or go up with ↑ or a drag."
    return "Your quote is in. Drag your lane, or use ↑ and ↓, to move it. Space withdraws."
