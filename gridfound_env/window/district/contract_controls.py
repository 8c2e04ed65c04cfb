"""Making and accepting private offers."""

from functools import partial
from typing import Any

from ...core.board import SEATS
from ...district.contracts import MAX_CONTRACT_UNITS
from ...district.words import MAX_PRICE
from ...render.art import emblem
from ...render.frame import draw_panel
from ...render.prose import first_name
from ...render.shot import Shot
from ...render.theme import DESK, MUTED
from ..match import LiveMatch
from ..widgets import Field, Ui, grid


class ContractControls:
    """An offer has a form of its own, so that setting its price cannot move a live quote."""

    def __init__(self, match: LiveMatch) -> None:
        self.match, self.is_open = match, False
        self._price = self._units = 1

    def _refusal(self) -> str | None:
        seat = self.match.focus
        return self.match.refusal(seat, "propose", buyer=(seat + 1) % SEATS, price=0, quantity=1)

    def _open(self) -> None:
        if reason := self._refusal():
            self.match.refuse(reason)
        else:
            self.is_open, self._price, self._units = True, self.match.view["market"]["depot_ask"], 1

    def draw(self, ui: Ui, shot: Shot) -> str | None:
        """The way to the form, and the offers that stand. Returns advice if one can be accepted."""
        seat, names = self.match.focus, shot.cast.names
        ui.button(
            grid(DESK, 3, 1, 2), "Private offer", "o", self._open, enabled=not self._refusal()
        )
        private = shot.view["founders"][seat]["private"]
        offers, own = private["offers"], private["proposal"]
        for column, offer in enumerate(offers):
            ui.button(
                grid(DESK, 4, column, len(offers)),
                f"{'Accept ' * (len(offers) == 1)}{offer['quantity']} × {offer['price']:,}",
                None if column else "y",
                partial(self.match.command, seat, "accept", seller=offer["seller"]),
                icon=emblem(offer["seller"]),
            )
        if offers:
            terms = "{quantity} at {price:,} each, for {seconds_left:.0f} s".format_map(offers[0])
            return f"{first_name(names[offers[0]['seller']])} offers you {terms}. Y accepts."
        if own:
            buyer = first_name(names[own["buyer"]])
            text = f"Your offer to {buyer} stands for {own['seconds_left']:.0f} s"
            ui.canvas.text(text, (DESK.x + 16, grid(DESK, 4).centery), 15, MUTED, width=DESK.w - 32)
        return None

    def draw_form(self, ui: Ui, shot: Shot) -> str:
        draw_panel(ui.canvas, DESK, "Private offer")
        price = Field("price", self._price, 0, MAX_PRICE, partial(setattr, self, "_price"))
        units = Field("units", self._units, 1, MAX_CONTRACT_UNITS, partial(setattr, self, "_units"))
        ui.number(grid(DESK, 0, 0, 2), price, ("down", "up"))
        ui.number(grid(DESK, 0, 1, 2), units, ("left", "right"))
        for row, buyer in enumerate(each for each in range(SEATS) if each != self.match.focus):
            label, send = f"Offer to {shot.cast.names[buyer]}", partial(self._propose, buyer)
            ui.button(grid(DESK, 1 + row), label, f"f{buyer + 1}", send, icon=emblem(buyer))
        ui.button(grid(DESK, 4), "Never mind", "o", partial(setattr, self, "is_open", False))
        return "Set a unit price, or 0 for a gift, and choose a buyer. It stands 12 seconds."

    def _propose(self, buyer: int) -> None:
        terms: dict[str, Any] = {"buyer": buyer, "price": self._price, "quantity": self._units}
        self.is_open = not self.match.command(self.match.focus, "propose", **terms)
