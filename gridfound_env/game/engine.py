"""What lies behind a `Game`: its record, its log, its moves, and the kernels that move it.

The rest of the project may use all of this. Nothing here checks a seat or an action.
"""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from ..compiling.bits import NONE, members
from ..compiling.records import Floats, Indices, Mask, Records, blank, duplicate, field_at
from ..core.board import ALL_SEATS, SEATS
from ..core.interface import observe_rows
from ..core.kernels import ILLEGAL
from ..core.orders import ASK
from ..core.regulation import Transfers
from ..core.rewards import Account
from ..core.turn import FOREVER, PASS, SILENT_LOG
from ..plumbing.checks import signed_seed
from .chat import Chat, message
from .listening import Listener
from .moves import Event, IllegalMoveError, Move
from .regulating import Auditor
from .settings import Settings

ROW = [np.array([seat]) for seat in range(SEATS)]
_ROWS_OF = [np.fromiter(members(seats), np.int64) for seats in range(ALL_SEATS + 1)]
# The moves so far are a linked list, (earlier, moment, seat, move), so that copies share them.
Moves = tuple[Any, ...]
_NO_MOVES: Moves = ()


class Engine:
    def __init__(
        self,
        settings: Settings,
        games: Records,
        moves: Moves | None = None,
        deal: int | None = None,
        in_batch: bool = False,
    ) -> None:
        """Play on `games`, dealt first if there is a seed to `deal`. No `moves`, no history."""
        self.settings, self.ruleset = settings, settings.ruleset
        self.kernels, self.interface = settings.ruleset.kernels, settings.interface
        self.games, self.accounts, self.logs = games, blank(Account), SILENT_LOG
        # Who is deciding, whether the game is over, and the moment.
        self.turn = games.data.cast("B").cast("i")[:3]
        self.moves, self.in_batch = moves, in_batch
        # What a regulator has moved at each account so far.
        self.transfers: tuple[list[int], ...] = ()
        self.events: list[Event] | None = None
        self.chat: Chat = ()
        self.kernels.start(games, self.accounts, deal or 0, deal is not None)

    @classmethod
    def dealt(cls, settings: Settings, seed: int, listening: bool = False) -> Self:
        """With `listening`, `events` begins with those that come before the first decision."""
        seed = signed_seed(seed)
        settings = settings.drawn(seed)
        engine = cls(settings, duplicate(settings.template), _NO_MOVES, seed)
        if listening:
            engine.listen()
        engine.advance(NONE, PASS, FOREVER)
        return engine

    @classmethod
    def restored(cls, settings: Settings, games: Records, moves: Iterable[Move] | None) -> Self:
        link = None if moves is None else _NO_MOVES
        for moment, seat, name, arguments in moves or ():
            move = settings.ruleset.action_numbers[name] if arguments is None else (name, arguments)
            link = (link, moment, seat, move)
        return cls(settings, games, link)

    def copy(self) -> "Engine":
        engine = Engine(self.settings, duplicate(self.games), self.moves)
        engine.transfers, engine.chat = self.transfers, self.chat
        return engine

    def as_played(self) -> Settings:
        """Settings that are all data: a regulator's transfers so far stand in for it."""
        if self.settings.regulator is None or isinstance(self.settings.regulator, Transfers):
            return self.settings
        return self.settings.changed(regulator=self.transfers)

    def history(self) -> list[Move] | None:
        """The moves since the deal, or None for a redealt game or one that a batch played."""
        if self.moves is None:
            return None
        moves, link = [], self.moves
        while link:
            link, moment, seat, move = link
            named = (self.ruleset.action_names[move], None) if isinstance(move, int) else move
            moves.append(Move(moment, seat, *named))
        return moves[::-1]

    def observe(self, seat: int) -> tuple[Floats, Mask]:
        vector = np.empty(self.interface.observation.size, np.float32)
        mask = np.empty(len(self.interface.action_names), np.int8)
        self.interface.kernels.observe(self.games, ROW[seat], vector, mask)
        return vector, mask

    def use_orders(self, orders: bool) -> None:
        """From now on, play by orders or by actions."""
        self.settings = self.settings.with_orders(orders)
        self.interface = self.settings.interface

    def play(self, seat: int, action: int, moments: int, followed: bool = False) -> int:
        """Take a deciding seat's action or order, let time pass, and return the kernel's flags.

        An action that has `followed` from an order is played as it is.
        """
        if self.settings.orders and not followed:
            return self._give(seat, action, moments)
        moment, is_plain = self.turn[2], self.events is None and self.settings.regulator is None
        flags = (self._advance if is_plain else self.advance)(seat, action, moments)
        if flags & ILLEGAL:
            if self.settings.strict:
                raise self.illegal_action(seat, action)
            action = PASS
        if self.moves is not None:
            self.moves = (self.moves, moment, seat, action)
        return flags

    def wait(self, moments: int) -> None:
        """Let time pass, but not past a decision that no order covers."""
        if self.settings.orders:
            self._give(NONE, PASS, moments)
        else:
            self.advance(NONE, PASS, moments)

    def _give(self, seat: int, order: int, moments: int) -> int:
        """Keep an order, and carry out all that stand. If anything fails, nothing has changed."""
        record, stop, flags = self.games.data.cast("B"), self.turn[2] + moments, 0
        before = bytes(record), self.moves, self.transfers, len(self.events or ())
        account = self.accounts.data.cast("B")
        opening = bytes(account)
        try:
            if (
                seat != NONE
                and self.ruleset.in_orders.give(self.games, ROW[seat], np.array([order]))[1]
            ):
                flags = ILLEGAL
                if self.settings.strict:
                    record[:] = before[0]
                    raise self.illegal_action(seat, order)
            self._follow_orders(stop)
        except BaseException:
            record[:], self.moves, self.transfers, heard = before
            if self.events is not None:
                del self.events[heard:]
            raise
        finally:
            account[:] = opening
        # One payment for all the actions that it took.
        return flags | self._advance(NONE, PASS, 0)

    def _follow_orders(self, stop: int) -> None:
        orders = self.ruleset.in_orders
        self.advance(NONE, PASS, min(stop - self.turn[2], FOREVER))
        while len(rows := _ROWS_OF[self.turn[0]]):
            actions = orders.follow(self.games, rows).tolist()
            for seat, action in zip(rows.tolist(), actions, strict=True):
                if action != ASK:
                    self.play(seat, action, min(stop - self.turn[2], FOREVER), followed=True)
            if ASK in actions:
                return

    def advance(self, seat: int, action: int, moments: int) -> int:
        if self.settings.regulator is None:
            flags = self._advance(seat, action, moments)
        else:
            flags = self._advance_regulated(seat, action, moments)
        if self.events is not None:
            self.events += self._listener.drain()
        return flags

    def _advance(self, seat: int, action: int, moments: int) -> int:
        reward, strict = self.settings.reward, self.settings.strict
        return self.kernels.play(
            self.games, self.accounts, self.logs, seat, action, moments, reward, strict
        )

    def _advance_regulated(self, seat: int, action: int, moments: int) -> int:
        """If the regulator fails, the action is taken back and no time has passed."""
        record, stop = self.games.data.cast("B"), self.turn[2] + moments
        before, transfers = bytes(record), self.transfers
        flags = self._advance(seat, action, moments)
        try:
            while self.games["turn"]["halted"][0]:
                quarter = self.quarter
                amounts = Auditor(self.settings, 1).regulate(self.games, self.logs)
                assert amounts is not None
                unknown = ([0] * SEATS,) * (quarter - 1 - len(self.transfers))
                self.transfers = (*self.transfers[: quarter - 1], *unknown, amounts[0].tolist())
                flags |= self._advance(NONE, PASS, stop - self.turn[2])
        except BaseException:
            record[:], self.transfers, self.logs["length"] = before, transfers, 0
            raise
        return flags

    @property
    def quarter(self) -> int:
        return field_at(self.games, self.ruleset.quarter).item()

    def say(self, seat: int, text: str, to: int | None) -> None:
        said = message(self.chat, self.turn[2], self.quarter, seat, text, to)
        self.chat += (said,)
        if self.events is not None:
            self.events.append(dict(said))

    def listen(self) -> list[Event]:
        if self.events is None:
            self._listener, self.events = Listener(self.ruleset, self.games), []
            self.logs = self._listener.logs
        return self.events

    def illegal_action(self, seat: int, action: int, where: str = "") -> IllegalMoveError:
        names = self.interface.action_names
        legal = [names[each] for each in np.flatnonzero(self.observe(seat)[1])]
        more = f" and {len(legal) - 12} more" if len(legal) > 12 else ""
        return IllegalMoveError(
            f"{names[action]!r} (action {action}) is masked out for seat {seat}{where}. "
            f"The legal actions are: {', '.join(legal[:12])}{more}"
        )


def require_legal(
    settings: Settings, games: Records, rows: Indices, actions: Indices, by: str = ""
) -> None:
    """Raise for the first masked-out action of these rows, `game * 4 + seat`."""
    masks = observe_rows(settings.interface, games, rows)[1]
    for index in np.flatnonzero(masks[np.arange(len(rows)), actions] == 0):
        lane, seat = divmod(int(rows[index]), SEATS)
        where = f"{by} in game {lane}" if len(games) > 1 else by.rstrip(",")
        engine = Engine(settings, games[lane : lane + 1])
        raise engine.illegal_action(seat, int(actions[index]), where)
