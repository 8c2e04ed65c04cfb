"""The desk at which people set their bids and quotes, in any ruleset's auctions."""

import abc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from pygame import Rect

from ..render.frame import draw_panel
from ..render.panels import leading_bidder
from ..render.price_lanes import LANES, axis_of, draw_target
from ..render.prose import first_name
from ..render.shot import Shot, View
from ..render.theme import CARDS, DESK, SEAT_COLOURS, TEXT, Point
from .match import LiveMatch
from .widgets import Field, Hotspot, Ui, grid

# So that people who share a keyboard can all move their prices at once.
_SEAT_KEYS = (("q", "a"), ("e", "d"), ("u", "j"), ("i", "k"))
# A drag this close to one of the depot's prices takes it.
_SNAP = 9


@dataclass
class OrderDraft:
    """An order as its owner is setting it. It takes effect only while it is live."""

    side: str | None
    price: int
    units: int = 1
    protect: bool = True
    priced: bool = False  # by its owner. Until then it follows the best price on offer
    held: int | None = None  # the owner's stock when it was drafted


def best_price(view: View, seat: int, side: str) -> int:
    """The highest bid that a seller could take now, or a price at which a buyer is sure to buy.

    A bid at the depot's ask takes cheaper offers first, and does not stall when they run out.
    """
    prices, market = _facing(view, seat, side), view["market"]
    if side == "sell":
        return max([market["depot_bid"], *prices])
    in_stock = view["depot"]["stock"][market["good"]]
    return market["depot_ask"] if in_stock or not prices else min(prices)


def lowest_ask(view: View, seat: int) -> int | None:
    """The least at which the seat could buy a unit now, if anyone sells."""
    market = view["market"]
    depot = [market["depot_ask"]] if view["depot"]["stock"][market["good"]] else []
    return min(_facing(view, seat, "buy") + depot, default=None)


def _facing(view: View, seat: int, side: str) -> list[int]:
    """The rivals' prices on the other side of the market."""
    quotes = [each["quote"] for each in view["founders"] if each["seat"] != seat and each["quote"]]
    return [each["price"] for each in quotes if each["side"] != side and each.get("live", True)]


class OrderDesk(abc.ABC):
    max_price: ClassVar[int]
    max_units: ClassVar[int]
    bid_step: ClassVar[int]
    how_to_raise: ClassVar = "Raise your price with ↑"

    def __init__(self, match: LiveMatch) -> None:
        self.match = match
        self._auction: object = None
        self._drafts: dict[int, OrderDraft] = {}

    def _founder(self, seat: int) -> View:
        return self.match.view["founders"][seat]

    def _order(self, seat: int) -> View | None:
        return self._founder(seat)["private"]["order"]

    def _start_auction(self) -> None:
        self._drafts = {}

    def _draft(self, seat: int) -> OrderDraft:
        view = self.match.view
        auction = (
            view["quarter"],
            view["market"]["good"] if view["market"] else view["lot"]["parcel"],
        )
        if auction != self._auction:
            self._auction = auction
            self._start_auction()
        if seat not in self._drafts:
            self._drafts[seat] = self._fresh_draft(seat)
        draft, founder = self._drafts[seat], self._founder(seat)
        held = founder["stock"][view["market"]["good"]] if view["market"] else None
        # An order that has been filled must not be offered again.
        if not founder["private"]["order"] and draft.held not in (None, held):
            draft = self._drafts[seat] = self._fresh_draft(seat)
        if draft.held is None:
            draft.held = held
        if order := founder["private"]["order"]:
            draft.side, draft.price = founder["quote"]["side"], order["target"]
            draft.units = order["quantity"]
            draft.protect = order.get("protect", True) if draft.side == "sell" else draft.protect
            draft.priced = True
        elif view["market"] and draft.side and not draft.priced:
            draft.price = best_price(view, seat, draft.side)
        return draft

    def _fresh_draft(self, seat: int, side: str | None = None) -> OrderDraft:
        """Sell the surplus or buy the shortfall, at the best price on offer."""
        view, founder = self.match.view, self._founder(seat)
        if view["lot"]:
            return OrderDraft("buy", view["lot"]["reserve"])
        market = view["market"]
        spare = founder["stock"][market["good"]] - founder["reserve"][market["good"]]
        side = side or ("sell" if spare > 0 else "buy" if spare else None)
        if side == "sell":
            units = min(max(spare, 1), self.max_units)
            return OrderDraft(side, best_price(view, seat, side), units)
        return OrderDraft(side, best_price(view, seat, "buy"), max(-spare, 1))

    @abc.abstractmethod
    def _enter(self, seat: int) -> None:
        """Give the seat's draft as a command."""

    def _edit(self, seat: int, name: str, value: object, enter: bool = False) -> None:
        draft, live = self._draft(seat), self._order(seat)
        changed = getattr(draft, name) != value
        setattr(draft, name, value)
        draft.priced |= name == "price"
        if changed if live else enter:
            self._submit(seat)

    def _submit(self, seat: int) -> None:
        if self._drafts[seat].side:
            self._enter(seat)
        else:
            self.match.refuse("you are sitting out. Press B to buy, or S to sell")

    def _standing(self, seat: int) -> str | None:
        """How the seat's bid for land is doing, if it has one."""
        view, order = self.match.view, self._order(seat)
        bids = {
            each["seat"]: each["quote"]["price"]
            for each in view["founders"]
            if each["quote"] and each["quote"].get("live", True)
            if each["seat"] != view["lot"]["seller"]
        }
        if not order:
            return None
        leader = view["lot"].get("leader", leading_bidder(view))
        if leader == seat:
            return f"You lead at {bids[seat]:,}. Space withdraws."
        if leader is None or bids[leader] < min(order["target"], self._founder(seat)["cash"]):
            return f"Your bid is climbing toward {order['target']:,}. Space withdraws."
        name = first_name(self.match.cast.names[leader])
        return f"{name} has outbid you, at {bids[leader]:,}. {self.how_to_raise}, or let it go."

    def _choose_side(self, seat: int, side: str | None) -> None:
        if side == self._draft(seat).side:
            return
        if self._order(seat):
            self.match.command(seat, "withdraw")
        self._drafts[seat] = self._fresh_draft(seat, side)
        self._drafts[seat].side = side

    def _price_field(self, seat: int, enter: bool = False) -> Field:
        lot, change = self.match.view["lot"], partial(self._edit, seat, "price", enter=enter)
        low, step = (lot["reserve"], self.bid_step) if lot else (1, 1)
        return Field("price", self._draft(seat).price, low, self.max_price, change, step)

    def _declare_prices(
        self, ui: Ui, lanes: tuple[Rect, ...], price_at: Callable[[Point], int]
    ) -> None:
        """Dragging a lane, and the keys that move a price. Both make an order live."""

        def drag(seat: int, at: Point) -> None:
            self.match.focus = seat
            self._edit(seat, "price", min(price_at(at), self.max_price), enter=True)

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
            if len(self.match.playing) > 1:
                keys = "{} ↑  {} ↓".format(*_SEAT_KEYS[seat]).upper()
                at = CARDS[seat].x + 42, CARDS[seat].y + 66
                ui.canvas.tag(keys, at, SEAT_COLOURS[seat], size=12)

    def _draw_entry(self, ui: Ui, rect: Rect, label: str, advised: bool = True) -> None:
        seat = self.match.focus
        if self._order(seat):
            ui.button(rect, "Withdraw", "space", partial(self.match.command, seat, "withdraw"))
        else:
            submit, colour = partial(self._submit, seat), SEAT_COLOURS[seat] if advised else None
            ui.button(
                rect, label, "space", submit, enabled=bool(self._draft(seat).side), colour=colour
            )

    def _declare_lanes(self, ui: Ui, shot: Shot) -> None:
        match, axis = self.match, axis_of(shot.view)

        def price_at(at: Point) -> int:
            near = [price for price in axis if abs(axis.height(price) - at[1]) < _SNAP]
            return near[0] if near else axis.price(at[1])

        self._declare_prices(ui, LANES, price_at)
        for each in match.playing:
            if self._draft(each).side and not self._order(each):
                draw_target(ui.canvas, axis, each, self._draft(each).price)

    def _draw_order(self, ui: Ui, shot: Shot) -> None:
        """The desk's first three rows."""
        seat, draft = self.match.focus, self._draft(self.match.focus)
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
        units = Field("units", draft.units, 1, self.max_units, partial(self._edit, seat, "units"))
        ui.number(grid(DESK, 1, 0, 2), self._price_field(seat))
        ui.number(grid(DESK, 1, 1, 2), units, ("left", "right"))
        self._draw_entry(ui, grid(DESK, 2), "Enter market")

    def hint(self, action: str, after: View) -> str:
        """A suggested order is also filled in, unless that would move a live one."""
        seat, kind = self.match.focus, action.partition(":")[0]
        founder, live = after["founders"][seat], self._order(seat)
        order = founder["private"]["order"]
        if kind == "withdraw":
            return kind
        if kind == "pass" or not order:
            return "leave your order as it is" if live else "sit this one out"
        side, price = founder["quote"]["side"], order["target"]
        if after["market"] and side == "sell":
            price = max(price, best_price(self.match.view, seat, side))
        if not live:
            self._draft(seat)
            self._drafts[seat] = OrderDraft(side, price, order["quantity"], priced=True)
        return f"bid {price:,}" if after["lot"] else f"{kind} {order['quantity']} at {price:,}"
