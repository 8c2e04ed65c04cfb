"""One client of a room, and what it has yet to be sent of the game."""

import dataclasses
import hmac
import secrets
from collections.abc import Iterator
from typing import Any

from ..game import saves
from ..game.game import engine_of
from ..session.controller import LocalController
from ..session.session import Outsider, Session
from ..session.tempo import View
from ..session.timing import Timing
from .keys import token_digest
from .protocol import Ask, FromRoom, Reply, Roster, Update


class Member:
    """Everything that it is sent comes through a controller of its own seats."""

    def __init__(self, session: Session, kind: Outsider) -> None:
        self.kind, self.token, self._session = kind, secrets.token_hex(16), session
        # After a resume, the digest of its earlier token. Whichever it shows first stays valid.
        self.earlier_token = ""
        self.is_lost = False  # it came with a token that the room does not know
        # Each seat that it has held in the game, and that seat's decisions when it sat down.
        self.known: dict[int, int] = {}
        self.has_knocked = False
        self.idle = 0.0  # seconds for which the room has waited to hear from it
        self.dismissal: str | None = None  # why its connection is to be closed
        self.last_id = 0
        self.away: float | None = None  # seconds since its connection was lost
        self.replies: list[Reply] = []
        self.hold(())

    @property
    def seats(self) -> tuple[int, ...]:
        return self._controller.seats

    @property
    def has_played(self) -> bool:
        return any(self._session.decisions[seat] != then for seat, then in self.known.items())

    def bears(self, token: str) -> bool:
        own = token_digest(self.token), self.earlier_token
        return any(hmac.compare_digest(token_digest(token), each) for each in own)

    def hold(self, seats: tuple[int, ...]) -> None:
        """See the game as these seats do, from its beginning."""
        self._controller = LocalController(self._session, seats)
        self._view: View = {}
        self._timing: Timing | None = None
        self._roster: Roster | None = None
        self._asked: dict[int, int] = {}

    def outgoing(self, roster: Roster) -> Iterator[FromRoom]:
        if roster != self._roster:
            self._roster = roster
            yield roster
        yield from self._update()
        yield from self.replies
        self.replies = []
        for seat in self._session.awaited:
            if seat in self.seats and self._asked.get(seat) != self._session.decisions[seat]:
                yield self._ask(seat)

    def _update(self) -> Iterator[Update]:
        known, view, timing = self._view, self._controller.view(), self._controller.timing()
        changes = {
            key: each for key, each in view.items() if key not in known or known[key] != each
        }
        events, ageless = self._controller.news(), dataclasses.replace(timing, age=0)
        if changes or events or ageless != self._timing:
            self._view, self._timing = view, ageless
            positions = {seat: self._position(seat) for seat in timing.playing}
            yield Update(changes, events, timing, positions)

    def _position(self, seat: int) -> dict[str, Any]:
        engine = engine_of(self._session.position(seat))
        return saves.to_document(saves.Saved(engine.as_played(), engine.games, None))

    def _ask(self, seat: int) -> Ask:
        game = self._session.game
        number = self._asked[seat] = self._session.decisions[seat]
        legal = [game.action_names[each] for each in game.legal_actions(seat)]
        observation = game.observe(seat)["observation"].tolist()
        return Ask(seat, number, legal, observation, self._position(seat))
