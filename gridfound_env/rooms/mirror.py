"""A client's side of a room, with no input or output. It is a `Controller`."""

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import msgspec

from ..game import saves
from ..game.engine import Engine
from ..game.game import Game, engine_of, game_of
from ..game.moves import Event
from ..session.tempo import View
from ..session.timing import Timing
from ..views import ClassicView, DistrictView
from . import protocol
from .protocol import Ask, Command, FromRoom, Reply, Roster, SomeRequest, Update, Welcome

_VIEWS = {"district": DistrictView, "classic": ClassicView}
# Of these a later one replaces an earlier, and none touches anything but the seat's own order.
_ORDERS = ("bid", "buy", "sell", "withdraw")


class Mirror:
    welcome: Welcome
    roster: Roster

    def __init__(self) -> None:
        self.asks: list[Ask] = []
        self.unanswered: dict[int, SomeRequest] = {}
        self._unsent: list[SomeRequest] = []
        self._last_id = 0
        self._view: View = {}
        self._timing: Timing | None = None
        self._news: list[Event] = []
        self._positions: dict[int, dict[str, Any]] = {}
        self._games: dict[int, Game] = {}
        self._foreseen: View | None = None

    @property
    def is_ready(self) -> bool:
        return self._timing is not None

    @property
    def seats(self) -> Sequence[int]:
        """Those that the view is of, which the roster may be a message ahead of."""
        return [each["seat"] for each in self._view["founders"] if each["private"]]

    @property
    def names(self) -> Sequence[str]:
        return [place.name for place in self.roster.seats]

    @property
    def labels(self) -> Sequence[str]:
        return [place.player for place in self.roster.seats]

    @property
    def moderates(self) -> bool:
        return self.roster.moderator in self.seats

    def receive(self, message: FromRoom) -> None:
        """Raises ValueError if the room's message makes no sense."""
        match message:
            case Welcome():
                self._come_in(message)
            case Roster():
                self.roster = message
            case Update():
                self._take(message)
            case Ask():
                self.asks = [*(each for each in self.asks if each.seat != message.seat), message]
            case Reply(id=number, refusal=reason):
                self.unanswered.pop(number, None)
                self._games, self._foreseen = {}, None
                if reason:
                    quarter = self._view["quarter"]
                    self._news.append({"event": "refused", "quarter": quarter, "reason": reason})

    def _come_in(self, welcome: Welcome) -> None:
        is_new = self.is_ready and welcome.token != self.welcome.token
        self.welcome, self.asks = welcome, []
        self._last_id = max(self._last_id, welcome.last_id)
        # What was lost with the connection goes again. Its id keeps it from counting twice.
        lost = [] if is_new else [r for r in self.unanswered.values() if r.id > welcome.last_id]
        self._unsent, self.unanswered = lost, {each.id: each for each in lost}

    def _take(self, update: Update) -> None:
        view = self._view | update.view
        try:
            msgspec.convert(view, _VIEWS[view["ruleset"]])
        except (KeyError, TypeError, msgspec.ValidationError) as error:
            raise ValueError(
                f"the room sent a view that this release cannot read: {error}"
            ) from None
        if update.events and update.events[0].get("event") == "opening":
            self._news = []
        self._view, self._timing, self._positions = view, update.timing, update.positions
        self._games, self._foreseen = {}, None
        self._news += update.events

    def request(self, kind: Callable[..., SomeRequest], *values: Any) -> None:
        self._last_id += 1
        self.unanswered[self._last_id] = request = kind(self._last_id, *values)
        self._unsent.append(request)

    def outgoing(self) -> list[SomeRequest]:
        unsent, self._unsent = self._unsent, []
        return unsent

    def update(self, seconds: float) -> None:
        if self._timing and not (self._timing.paused or self._timing.stalled):
            self._timing = dataclasses.replace(self._timing, age=self._timing.age + seconds)

    def view(self) -> View:
        """With the seats' own orders as they will be, so that a slow line does not undo a drag."""
        if self._foreseen is None:
            founders = list(self._view["founders"])
            for seat in {order.seat for order in self._orders_under_way()}:
                ahead = self._game(seat).view(seat)["founders"][seat]
                founders[seat] = founders[seat] | {key: ahead[key] for key in ("quote", "private")}
            self._foreseen = self._view | {"founders": founders}
        return self._foreseen

    def _orders_under_way(self) -> list[Command]:
        return [
            each
            for each in self.unanswered.values()
            if isinstance(each, Command) and each.name in _ORDERS
            if each.stage == self.timing().stage and each.seat in self._positions
        ]

    def _game(self, seat: int) -> Game:
        if seat not in self._games:
            game = self._games[seat] = self.restored(self._positions[seat])
            for order in self._orders_under_way():
                if order.seat == seat and not game.refusal(seat, order.name, **order.arguments):
                    game.command(seat, order.name, **order.arguments)
        return self._games[seat]

    def restored(self, position: dict[str, Any]) -> Game:
        """Checked as a file is, before compiled code sees it."""
        game = game_of(Engine.restored(*saves.from_document(position)))
        engine_of(game).chat = tuple(self._view["chat"])
        return game

    def timing(self) -> Timing:
        assert self._timing is not None
        return self._timing

    def news(self) -> list[Event]:
        news, self._news = self._news, []
        return news

    def position(self, seat: int) -> Game:
        return self._game(seat).copy()

    def refusal(self, seat: int, name: str, arguments: Mapping[str, Any]) -> str | None:
        timing = self.timing()
        # While a program is awaited the room holds commands over, so only it can tell.
        if seat not in self._positions or (timing.live and self._view["to_act"]):
            return None
        return self._game(seat).refusal(seat, name, **arguments)

    def command(
        self, seat: int, name: str, arguments: Mapping[str, Any], queue: bool = False
    ) -> str | None:
        # A command that is on its way may make this one right, as a trip does a deployment.
        under_way = [each for each in self.unanswered.values() if isinstance(each, Command)]
        follows = self._view["phase"] == "shift" and bool(under_way)
        if (reason := self.refusal(seat, name, arguments)) and not (queue or follows):
            return reason
        for each in self._unsent[-1:]:
            if (
                isinstance(each, Command)
                and (each.seat, each.name) == (seat, name)
                and name in _ORDERS
            ):
                del self.unanswered[self._unsent.pop().id]
        self.request(Command, self.timing().stage, seat, name, dict(arguments), queue or follows)
        self._games, self._foreseen = {}, None
        return None

    def say(self, seat: int, text: str, to: int | None) -> str | None:
        self.request(protocol.Say, seat, text, to)
        return None

    def proceed(self, hurry: bool = False) -> None:
        self.request(protocol.Proceed, self.timing().stage, hurry)
