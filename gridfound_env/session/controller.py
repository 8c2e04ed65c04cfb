"""What the holder of some seats sees of a live game, and may do in it."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from ..core.viewing import Observers
from ..game.game import Game
from ..game.listening import witnessed
from ..game.moves import Event
from .session import Session
from .tempo import View
from .timing import Timing


class Controller(Protocol):
    """The window plays through one, whether the session is in this process or in a room.

    Whatever returns a text returns why it was refused, or else None.
    """

    @property
    def seats(self) -> Sequence[int]: ...
    @property
    def names(self) -> Sequence[str]: ...
    @property
    def labels(self) -> Sequence[str]: ...
    def update(self, seconds: float) -> None: ...
    def view(self) -> View: ...
    def timing(self) -> Timing: ...
    def news(self) -> list[Event]:
        """The events seen since the last call."""

    def position(self, seat: int) -> Game:
        """A redealt copy, for hints."""

    def refusal(self, seat: int, name: str, arguments: Mapping[str, Any]) -> str | None: ...
    def command(
        self, seat: int, name: str, arguments: Mapping[str, Any], queue: bool = False
    ) -> str | None: ...
    def say(self, seat: int, text: str, to: int | None) -> str | None: ...
    def proceed(self, hurry: bool = False) -> None: ...


class LocalController:
    """`watchers` are the seats that it holds. With none it is the public, and None sees all."""

    def __init__(self, session: Session, watchers: Observers) -> None:
        self.session, self._watchers = session, watchers
        self.seats = tuple(watchers or ())
        self.update, self.refusal = session.update, session.refusal
        self.command, self.say = session.command, session.say
        self._read = 0

    @property
    def names(self) -> Sequence[str]:
        return self.session.names

    @property
    def labels(self) -> Sequence[str]:
        return self.session.labels

    def view(self) -> View:
        return self.session.view(self._watchers)

    def timing(self) -> Timing:
        return self.session.timing(self.seats)

    def news(self) -> list[Event]:
        events, self._read = self.session.log[self._read :], len(self.session.log)
        return witnessed(events, self._watchers)

    def position(self, seat: int) -> Game:
        return self.session.position(seat, as_asked=True)

    def proceed(self, hurry: bool = False) -> None:
        self.session.proceed(self.seats, hurry)
