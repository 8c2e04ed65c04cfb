"""People's bids for land and their quotes in the exchange."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from pygame import Rect

from ...district.state import MAX_ORDER
from ...district.words import MAX_PRICE
from ..frame import draw_panel
from ..match import Match
from ..price_lanes import LANES, draw_target
from ..shot import Shot, View
from ..theme import DESK, MUTED, SEAT_COLOURS, TEXT, Point
from ..widgets import Field, Hotspot, Ui, grid
from .contract_controls import ContractControls
from .exchange import axis_of
from .panels import BID_TRACKS, bid_at
from .words import first_name

# So that people who share a keyboard can all move their prices at once.
_SEAT_KEYS = (("q", "a"), ("e", "d"), ("u", "j"), ("i", "k"))
_BID_STEP = 10
# A drag this close to one of the depot's prices takes it.
_SNAP = 9


@dataclass
class Draft:
    """An order as its owner is setting it. It takes effect only while it is live."""

    side: str | None
    price: int
    units: int = 1
    protect: bool = True


class OrderControls:
    def __init__(self, match: Match) -> None:
        self.match = match
        self._auction: object = None
        self._drafts: dict[int, Draft] = {}
        self._contracts = ContractControls(match)

    def _founder(self, seat: int) -> View:
        return self.match.view["founders"][seat]

    def _draft(self, seat: int) -> Draft:
        view = self.match.view
        auction = view["quarter"], view["lot"], view["market"] and view["market"]["good"]
        if auction != self._auction:
            self._auction, self._drafts, self._contracts.is_open = auction, {}, False
        if seat not in self._drafts:
            self._drafts[seat] = self._fresh_draft(seat)
        draft, founder = self._drafts[seat], self._founder(seat)
        if order := founder["private"]["order"]:
            draft.side, draft.price = founder["quote"]["side"], order["target"]
            draft.units = order["quantity"]
            draft.protect = order["protect"] if draft.side == "sell" else draft.protect
        return draft

    def _fresh_draft(self, seat: int, side: str | None = None) -> Draft:
        """Sell the surplus or buy the shortfall, at the price that the depot would take."""
        view, founder = self.match.view, self._founder(seat)
        if view["lot"]:
            return Draft("buy", view["lot"]["reserve"])
        market = view["market"]
        spare = founder["stock"][market["good"]] - founder["reserve"][market["good"]]
        side = side or ("sell" if spare > 0 else "buy" if spare else None)
        if side == "sell":
            return Draft(side, market["depot_bid"], min(max(spare, 1), MAX_ORDER))
        return Draft(side, market["depot_ask"], max(-spare, 1))

    def _enter(self, seat: int) -> None:
        draft = self._drafts[seat]
        if self.match.view["lot"]:
            self.match.command(seat, "bid", price=draft.price)
            return
        draft.side = draft.side or "buy"
        protect = {"protect": draft.protect} if draft.side == "sell" else {}
        self.match.command(seat, draft.side, price=draft.price, quantity=draft.units, **protect)

    def _edit(self, seat: int, name: str, value: object, enter: bool = False) -> None:
        draft, live = self._draft(seat), self._founder(seat)["quote"]
        changed = getattr(draft, name) != value
        setattr(draft, name, value)
        if changed if live else enter:
            self._enter(seat)

    def _choose_side(self, seat: int, side: str | None) -> None:
        if side == self._draft(seat).side:
            return
        if self._founder(seat)["quote"]:
            self.match.command(seat, "withdraw")
        self._drafts[seat] = self._fresh_draft(seat, side)
        self._drafts[seat].side = side

    def _price_field(self, seat: int, enter: bool = False) -> Field:
        lot, change = self.match.view["lot"], partial(self._edit, seat, "price", enter=enter)
        low, step = (lot["reserve"], _BID_STEP) if lot else (1, 1)
        return Field("price", self._draft(seat).price, low, MAX_PRICE, change, step)

    def _declare_prices(
        self, ui: Ui, lanes: tuple[Rect, ...], price_at: Callable[[Point], int]
    ) -> None:
        """Dragging a lane, and the keys that move a price. Both make an order live."""

        def drag(seat: int, at: Point) -> None:
            self.match.focus = seat
            self._edit(seat, "price", min(price_at(at), MAX_PRICE), enter=True)

        def nudge(seat: int, steps: int) -> None:
            ui.nudge(self._price_field(seat, enter=True), steps)

        for seat in self.match.playing:
            ui.area(
                Hotspot(f"lane {seat}", lanes[seat].inflate(6, 6), partial(drag, seat), drags=True)
            )
            arrows = [("up", "down")] if seat == self.match.focus else []
            for up, down in (_SEAT_KEYS[seat], *arrows):
                ui.key(up, partial(nudge, seat, 1), repeats=True)
                ui.key(down, partial(nudge, seat, -1), repeats=True)

    def _draw_entry(self, ui: Ui, rect: Rect, label: str) -> None:
        seat = self.match.focus
        if self._founder(seat)["quote"]:
            ui.button(rect, "Withdraw", "space", partial(self.match.command, seat, "withdraw"))
        else:
            ui.button(rect, label, "space", partial(self._enter, seat), colour=SEAT_COLOURS[seat])
        if self.match.resting:
            ui.button(
                Rect(DESK.right - 134, DESK.y + 7, 122, 28), "To the bell", "n", self.match.hurry
            )

    def draw_bidding(self, ui: Ui, shot: Shot) -> str:
        view, seat = shot.view, self.match.focus
        self._declare_prices(ui, BID_TRACKS, lambda at: bid_at(view, at[0]))
        draw_panel(ui.canvas, DESK, f"{first_name(shot.cast.names[seat])}'s bid")
        ui.number(grid(DESK, 0), self._price_field(seat))
        self._draw_entry(ui, grid(DESK, 1), "Bid")
        rivals = [
            each["quote"]["price"]
            for each in view["founders"]
            if each["quote"] and each["seat"] != seat
        ]
        above = min(max(rivals, default=view["lot"]["reserve"] - _BID_STEP) + _BID_STEP, MAX_PRICE)
        ui.button(
            grid(DESK, 2),
            f"Outbid: {above:,}",
            "b",
            partial(self._edit, seat, "price", above, True),
        )
        rules = (
            "Your bid climbs to your price at 100 a second, as far as your cash. The highest at "
            "the bell wins. A parcel counts 500."
        )
        ui.canvas.paragraph(rules, Rect(DESK.x + 16, DESK.y + 174, DESK.w - 32, 66), 15, MUTED)
        if self._founder(seat)["quote"]:
            return (
                "You are bidding. Drag your track or press ↑ and ↓ to move, or Space to withdraw."
            )
        return (
            f"Drag your track to bid for {view['lot']['parcel']}, or type a price and press Space."
        )

    def draw_market(self, ui: Ui, shot: Shot) -> str:
        match, view, axis = self.match, shot.view, axis_of(shot.view)
        seat, draft = match.focus, self._draft(match.focus)

        def price_at(at: Point) -> int:
            near = [price for price in axis if abs(axis.height(price) - at[1]) < _SNAP]
            return near[0] if near else axis.price(at[1])

        self._declare_prices(ui, LANES, price_at)
        for each in match.playing:
            if self._draft(each).side and not self._founder(each)["quote"]:
                draw_target(ui.canvas, axis, each, self._draft(each).price)
        if self._contracts.is_open:
            return self._contracts.draw_form(ui, shot)
        draw_panel(ui.canvas, DESK, f"{first_name(shot.cast.names[seat])}'s order")
        for column, (side, label, key) in enumerate(
            (("buy", "Buy", "b"), ("sell", "Sell", "s"), (None, "Sit out", "x"))
        ):
            choose = partial(self._choose_side, seat, side)
            ui.button(
                grid(DESK, 0, column, 3),
                label,
                key,
                choose,
                colour=TEXT if side == draft.side else None,
            )
        units = Field("units", draft.units, 1, MAX_ORDER, partial(self._edit, seat, "units"))
        ui.number(grid(DESK, 1, 0, 2), self._price_field(seat))
        ui.number(grid(DESK, 1, 1, 2), units, ("left", "right"))
        self._draw_entry(ui, grid(DESK, 2), "Enter market")
        ui.button(
            grid(DESK, 3, 0, 2),
            "✓ Protect reserve" if draft.protect else "Unprotected",
            "r",
            partial(self._edit, seat, "protect", not draft.protect),
            enabled=draft.side == "sell",
        )
        return self._contracts.draw(ui, shot) or _advice(view, seat, draft)

    def hint(self, action: str, after: View) -> str:
        """A suggested order is also filled in, unless that would move a live one."""
        seat, kind = self.match.focus, action.partition(":")[0]
        founder, live = after["founders"][seat], self._founder(seat)["quote"]
        order, offer = founder["private"]["order"], founder["private"]["proposal"]
        if kind == "propose" and offer:
            name = self.match.cast.names[offer["buyer"]]
            return f"offer {offer['quantity']} to {name} at {offer['price']:,}"
        if kind in ("accept", "withdraw"):
            return "accept the offer" if kind == "accept" else kind
        if kind == "pass" or not order:
            return "leave your order as it is" if live else "sit this one out"
        if not live:
            draft = self._draft(seat)
            draft.side, draft.price, draft.units = (
                founder["quote"]["side"],
                order["target"],
                order["quantity"],
            )
        words = (
            f"bid {order['target']:,}"
            if after["lot"]
            else f"{kind} {order['quantity']} at {order['target']:,}"
        )
        return words if live else f"{words}. Space enters it"


def _advice(view: View, seat: int, draft: Draft) -> str:
    founder, market = view["founders"][seat], view["market"]
    good, lock = market["good"], market["lock"]
    if lock and seat in (lock["buyer"], lock["seller"]):
        return f"You are locked and trading at {lock['price']:,}. Press Space to stop."
    if not founder["quote"]:
        if draft.side is None:
            return f"Press B to buy {good} or S to sell it, or skip ahead."
        order = f"{draft.side} {draft.units} {good} at {draft.price:,}"
        return f"Press Space to {order}, or drag your lane to quote."
    if draft.side == "sell" and founder["stock"][good] <= founder["reserve"][good] * draft.protect:
        return f"You have no {good} to sell" + (
            " above your reserve. R lifts its protection." if founder["stock"][good] else "."
        )
    if draft.side == "buy" and founder["cash"] < draft.price:
        return "You do not have the cash for a unit at that price."
    if view["phase"] == "declaration":
        return "Your quote is staged. Trading starts when the market opens."
    direction = "down to meet a buyer" if draft.side == "sell" else "up to meet a seller"
    return f"Drag your lane {direction}, or use ↑ and ↓. Space withdraws."
