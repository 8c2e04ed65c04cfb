"""People's bids for land and their orders for goods."""

from functools import partial

from pygame import Rect

from ...classic.bids import BID_NOTCH
from ...classic.land import LOWEST_OPENING, OPENING_STRIDE
from ...classic.words import MAX_PRICE, MAX_STOCK
from ...render.frame import draw_panel
from ...render.panels import BID_TRACKS, bid_at
from ...render.prose import first_name
from ...render.shot import Shot
from ...render.theme import DESK, MUTED, SEAT_COLOURS
from ..orders import OrderDesk, OrderDraft
from ..widgets import Field, Ui, grid

_SMALL_PRINT = Rect(DESK.x + 16, DESK.y + 174, DESK.w - 32, 66)


class OrderControls(OrderDesk):
    max_price, max_units, bid_step = MAX_PRICE, MAX_STOCK, BID_NOTCH

    def _is_seller(self, seat: int) -> bool:
        lot = self.match.view["lot"]
        return bool(lot) and lot["seller"] == seat

    def _draft(self, seat: int) -> OrderDraft:
        draft, side = super()._draft(seat), self._founder(seat)["quote"]["side"]
        if self.match.view["phase"] == "market" and draft.side not in (side, None):
            draft = self._drafts[seat] = self._fresh_draft(seat, side)
        return draft

    def _choose_side(self, seat: int, side: str | None) -> None:
        fixed = self.match.view["phase"] == "market"
        if fixed and side not in (self._founder(seat)["quote"]["side"], None):
            self.match.refuse("sides are fixed once trading starts")
        else:
            super()._choose_side(seat, side)

    def _price_field(self, seat: int, enter: bool = False) -> Field:
        field = super()._price_field(seat, enter)
        if self._is_seller(seat):
            return field._replace(low=LOWEST_OPENING, step=OPENING_STRIDE)
        market = self.match.view["market"]
        return field._replace(step=market["notch"]) if market else field

    def _enter(self, seat: int) -> None:
        draft, command = self._drafts[seat], partial(self.match.command, seat)
        if self._is_seller(seat):
            command("opening", price=max(draft.price, LOWEST_OPENING))
        elif self.match.view["lot"]:
            command("bid", price=draft.price, contest=True)
        else:
            command(str(draft.side), price=draft.price, quantity=draft.units)

    def draw_bidding(self, ui: Ui, shot: Shot) -> str:
        view, seat = shot.view, self.match.focus
        selling, plot = self._is_seller(seat), view["lot"]["parcel"]
        self._declare_prices(ui, BID_TRACKS, lambda at: bid_at(view, at[0]))
        what = "opening price" if selling else "limit"
        draw_panel(ui.canvas, DESK, f"{first_name(shot.cast.names[seat])}'s {what}")
        ui.number(grid(DESK, 0), self._price_field(seat))
        if selling:
            enter = partial(self._enter, seat)
            ui.button(grid(DESK, 1), "Set it", "space", enter, colour=SEAT_COLOURS[seat])
            rules = "The opening price moves by 16 a step, and each move sends the bidders back."
            ui.canvas.paragraph(rules, _SMALL_PRINT, 15, MUTED)
            return f"You are selling {plot}. It stays yours if nobody meets the opening price."
        self._draw_entry(ui, grid(DESK, 1), "Bid")
        rules = "You outbid your rivals by 4 a step, up to your limit. A plot counts 500."
        ui.canvas.paragraph(rules, _SMALL_PRINT, 15, MUTED)
        invitation = f"Drag your track to bid for {plot}, or type a limit and press Space."
        return self._standing(seat) or invitation

    def draw_market(self, ui: Ui, shot: Shot) -> str:
        market, seat = shot.view["market"], self.match.focus
        draft, good, lock = self._draft(seat), market["good"], market["lock"]
        self._declare_lanes(ui, shot)
        self._draw_order(ui, shot)
        player = self._founder(seat)
        update = "This round you used {used}, lost {spoiled} to spoilage and made {made}."
        need = f" Next round takes {player['reserve'][good]}." * bool(player["reserve"][good])
        text = update.format_map(market["stock_update"][seat]) + need
        ui.canvas.paragraph(text, _SMALL_PRINT, 15, MUTED)
        if lock and seat in (lock["buyer"], lock["seller"]):
            return f"You are trading at {lock['price']:,}. Press Space to back away."
        if self._order(seat):
            return "You walk to your price. Drag your lane or use ↑ and ↓ to move it."
        if draft.side is None:
            return f"Press B to buy {good} or S to sell it. N runs to the bell."
        order = f"{draft.side} {draft.units} {good} at {draft.price:,}"
        return f"Press Space to {order}, or drag your lane."
