"""The desk at which people set their bids and quotes, in any ruleset's auctions."""

import abc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from pygame import Rect

from ..render.frame import draw_panel
from ..render.price_lanes import LANES, axis_of, draw_target
from ..render.prose import first_name
from ..render.shot import Shot, View
from ..render.theme import DESK, SEAT_COLOURS, TEXT, Point
from .match import Match
from .widgets import Field, Hotspot, Ui, grid

# So that people who share a keyboard can all move their prices at once.
_SEAT_KEYS = (("q", "a"), ("e", "d"), ("u", "j"), ("i", "k"))
# A drag this close to one of the depot's prices takes it.
_SNAP = 9


@dataclass
class Draft:
    """An order as its owner is setting it. It takes effect only while it is live."""

    side: str | None
    price: int
    units: int = 1
    protect: bool = True


class OrderDesk(abc.ABC):
    max_price: ClassVar[int]
    max_units: ClassVar[int]
    bid_step: ClassVar[int]

    def __init__(self, match: Match) -> None:
        self.match = match
        self._auction: object = None
        self._drafts: dict[int, Draft] = {}

    def _founder(self, seat: int) -> View:
        return self.match.view["founders"][seat]

    def _order(self, seat: int) -> View | None:
        return self._founder(seat)["private"]["order"]

    def _start_auction(self) -> None:
        self._drafts = {}

    def _draft(self, seat: int) -> Draft:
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
        if order := founder["private"]["order"]:
            draft.side, draft.price = founder["quote"]["side"], order["target"]
            draft.units = order["quantity"]
            draft.protect = order.get("protect", True) if draft.side == "sell" else draft.protect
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
            return Draft(side, market["depot_bid"], min(max(spare, 1), self.max_units))
        return Draft(side, market["depot_ask"], max(-spare, 1))

    @abc.abstractmethod
    def _enter(self, seat: int) -> None:
        """Give the seat's draft as a command."""

    def _edit(self, seat: int, name: str, value: object, enter: bool = False) -> None:
        draft, live = self._draft(seat), self._order(seat)
        changed = getattr(draft, name) != value
        setattr(draft, name, value)
        if changed if live else enter:
            self._enter(seat)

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

    def _draw_entry(self, ui: Ui, rect: Rect, label: str) -> None:
        seat = self.match.focus
        if self._order(seat):
            ui.button(rect, "Withdraw", "space", partial(self.match.command, seat, "withdraw"))
        else:
            ui.button(rect, label, "space", partial(self._enter, seat), colour=SEAT_COLOURS[seat])
        if self.match.resting:
            ui.button(
                Rect(DESK.right - 134, DESK.y + 7, 122, 28), "To the bell", "n", self.match.hurry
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
