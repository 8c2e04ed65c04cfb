"""One seat's decision, as a clerk sees it."""

import functools
from typing import Any, NamedTuple

from ..compiling.bits import NONE
from ..core.board import COLUMNS, LABELS, SEATS
from ..core.turn import PASS
from ..core.viewing import label_or_none
from ..core.yields import Good
from ..district.rover import WIDTH
from ..district.settings import CHARTERS
from ..district.words import TICKS_PER_SECOND, Phase, Side
from ..game.game import Game, engine_of
from ..game.moves import Answer

NAMES = tuple(f"founder_{seat}" for seat in range(SEATS))
_PHASES, _GOODS, _SIDES = Phase.labels(), Good.labels(), Side.labels()


class Rover(NamedTuple):
    x: float
    y: float
    at: str | None
    destination: str | None
    is_towing: bool


class Packet(NamedTuple):
    parcel: str | None
    seconds_left: float
    caught: bool


class Quote(NamedTuple):
    side: str
    target: int
    quantity: int
    protect: bool


class Offer(NamedTuple):
    seller: int
    quantity: int
    price: int


class Scene:
    """Nothing is read from `game` that the seat may not know, and the game must not move on.

    Prompts are written from `view`. Carrying orders out needs only a few fields, at hundreds of
    decisions a game, so those are read straight from the record.
    """

    def __init__(self, game: Game, seat: int) -> None:
        self.game, self.seat, self._games = game, seat, engine_of(game).games
        self._district = district = self._games["district"]
        self._tick, self._bell = district["tick"].item(), district["bell"].item()
        self.quarter: int = district["quarter"].item()
        is_talk = self._games["talk"]["this_round"].item()
        self.phase = "talk" if is_talk else _PHASES[district["phase"].item()]

    @functools.cached_property
    def view(self) -> dict[str, Any]:
        return self.game.view(self.seat)

    @property
    def me(self) -> dict[str, Any]:
        return self.view["founders"][self.seat]

    @property
    def rivals(self) -> list[str]:
        return [name for name in NAMES if name != NAMES[self.seat]]

    @functools.cached_property
    def settings(self) -> dict[str, Any]:
        return self.game.settings

    @property
    def rules(self) -> dict[str, Any]:
        return CHARTERS[self.settings["charter"]] | self.settings["rules"]

    def refusal(self, name: str, /, **arguments: Any) -> str | None:
        return self.game.refusal(self.seat, name, **arguments)

    def if_allowed(self, name: str, /, **arguments: Any) -> Answer:
        return PASS if self.refusal(name, **arguments) else (name, arguments)

    @property
    def seconds(self) -> float:
        return self._bell / TICKS_PER_SECOND

    @property
    def seconds_left(self) -> float:
        return (self._bell - self._tick) / TICKS_PER_SECOND

    @property
    def lot(self) -> str | None:
        is_open = self.phase == "land_auction"
        return LABELS[self._district["lot"]["parcel"].item()] if is_open else None

    @property
    def bids(self) -> dict[int, int]:
        """At a lot, by seat."""
        founders = self._district["founders"]
        quotes = zip(founders["side"][0].tolist(), founders["quote"][0].tolist(), strict=True)
        return {seat: price for seat, (side, price) in enumerate(quotes) if side != Side.OUT}

    @functools.cached_property
    def rover(self) -> Rover:
        rover = self._district["rover"]
        x, y = rover["x"].item(), rover["y"].item()
        at = None if x % WIDTH or y % WIDTH else LABELS[y // WIDTH * COLUMNS + x // WIDTH]
        destination = label_or_none(rover["destination"].item())
        return Rover(x / WIDTH, y / WIDTH, at, destination, rover["towing"].item() != NONE)

    @property
    def packet(self) -> Packet:
        packet = self._district["packet"]
        seconds = max(packet["hides_at"].item() - self._tick, 0) / TICKS_PER_SECOND
        return Packet(
            label_or_none(packet["parcel"].item()), seconds, bool(packet["caught"].item())
        )

    @functools.cached_property
    def good(self) -> str:
        """That of the open market."""
        return _GOODS[self._district["market"]["good"].item()]

    @property
    def stock(self) -> int:
        """The seat's, of that good."""
        return self._district["founders"]["stock"].item(0, self.seat, _GOODS.index(self.good))

    @property
    def quote(self) -> Quote | None:
        """The seat's own, in any auction."""
        if (side := self._district["founders"]["side"].item(self.seat)) == Side.OUT:
            return None
        private = self._games["private"]
        target, quantity = private["target"].item(self.seat), private["quantity"].item(self.seat)
        return Quote(_SIDES[side], target, quantity, bool(private["protect"].item(self.seat)))

    @property
    def offers(self) -> list[Offer]:
        """Those that are open to the seat."""
        received = self._games["private"]["offers"][0, self.seat].tolist()
        return [
            Offer(seller, quantity, price)
            for seller, (_, price, quantity, expires) in enumerate(received)
            if self._tick < expires
        ]

    @property
    def is_offering(self) -> bool:
        return self._tick < self._games["private"]["proposal"]["expires"].item(self.seat)
