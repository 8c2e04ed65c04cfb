"""What each seat's player has yet to be told: which game this is, that it is new, its events."""

import copy
import itertools
import weakref
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from ..compiling.records import Indices, Records
from ..core.board import SEATS
from ..core.orders import ASK
from ..core.turn import PASS
from ..game.chat import Chat
from ..game.moves import Event
from ..game.settings import Settings
from .asking import Question, own_decisions
from .protocols import Player

_NEW = -1  # it has not been asked in this game
_ALIVE: "weakref.WeakSet[SeatContext]" = weakref.WeakSet()


class SeatContext:
    """The game ids, episode starts and events of `count` games' seats, which go into questions.

    A row is `game * 4 + seat`.
    """

    def __init__(self, count: int) -> None:
        self._starting = np.ones(count * SEATS, bool)
        self._unseen: dict[int, list[Event]] = defaultdict(list)
        # For each player that shares a seat: how many of a row's events it has been told.
        self._told: dict[str, Indices] = {}
        self.chats: dict[int, Chat] = {}  # by game
        # Each player object, and the game id of its row 0.
        self._first_ids: list[tuple[object, int]] = []
        _ALIVE.add(self)

    def restart(self, rows: Indices) -> None:
        """These seats begin a game, or have a new holder."""
        self._starting[rows] = True
        for told in self._told.values():
            told[rows] = _NEW
        for row in rows.ravel().tolist() if self._unseen or self.chats else ():
            self._unseen.pop(row, None)
            self.chats.pop(row // SEATS, None)

    def tell(self, row: int, events: Iterable[Event]) -> None:
        """Keep those of the events that the row's seat may see, until it is next asked."""
        self._unseen[row] += [
            copy.deepcopy(event) for event in events if row % SEATS in event["seen_by"]
        ]

    def question(
        self, player: Player, settings: Settings, games: Records, rows: Indices
    ) -> Question:
        """The player is not asked where its order stands, or in talk that it was not made for."""
        settings = settings.with_orders(player.orders)
        settled = settings.ruleset.in_orders.follow(games, rows) if player.orders else None
        steps = own_decisions(settings, games, rows) if player.policy is not None else {}
        if unheard := [step for name, step in steps.items() if name not in player.additions]:
            settled = np.where(np.any(unheard, axis=0), PASS, ASK if settled is None else settled)
        rows = rows if settled is None else rows[settled == ASK]
        starts, events = (self._shared_news if player.shares_seat else self._news)(player, rows)
        ids = rows if player.pilot is not None else rows + self._first_id(player)
        return Question(
            player, settings, games, rows, ids, starts, events, dict(self.chats), settled
        )

    def _news(self, player: Player, rows: Indices) -> tuple[Any, list[list[Event]]]:
        """Whether each row's game is new to the player, and the events that it has missed."""
        starts = self._starting[rows]
        self._starting[rows] = False
        return starts, [self._unseen.pop(r, []) for r in rows.tolist()] if player.listens else []

    def _shared_news(self, player: Player, rows: Indices) -> tuple[Any, list[list[Event]]]:
        """The same, leaving both for the seat's other players."""
        told = self._told.setdefault(player.name, np.full(len(self._starting), _NEW))
        starts, events = told[rows] == _NEW, []
        told[rows[starts]] = 0
        for row in rows.tolist() if player.listens else ():
            events.append(copy.deepcopy(self._unseen[row][told[row] :]))
            told[row] = len(self._unseen[row])
        return starts, events

    def _first_id(self, player: Player) -> int:
        """Ids are row numbers, moved past those that the same object has in other batches."""
        thing = player.policy if player.agent is None else player.agent
        thing = getattr(thing, "__self__", thing)
        for known, first in self._first_ids:
            if known is thing:
                return first
        taken = sorted(itertools.chain(*(each.ids_of(thing) for each in list(_ALIVE))))
        first = 0
        for start, stop in taken:
            if first + len(self._starting) > start:
                first = max(first, stop)
        self._first_ids.append((thing, first))
        return first

    def ids_of(self, thing: object) -> list[tuple[int, int]]:
        size = len(self._starting)
        return [(first, first + size) for known, first in self._first_ids if known is thing]

    def close(self) -> None:
        """Let other batches have these ids."""
        self._first_ids.clear()

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _starting=state["_starting"].copy())
        _ALIVE.add(self)
