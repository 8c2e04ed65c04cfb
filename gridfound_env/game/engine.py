"""What lies behind a `Game`: its record, its log, its moves, and the kernels that move it.

The rest of the project may use all of this. Nothing here checks a seat or an action.
"""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np

from ..compiling.bits import NONE
from ..compiling.records import Floats, Mask, Records, blank, duplicate, field_at
from ..core.board import SEATS
from ..core.kernels import ILLEGAL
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
        self.kernels = settings.ruleset.kernels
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
        vector = np.empty(self.ruleset.observation.size, np.float32)
        mask = np.empty(len(self.ruleset.action_names), np.int8)
        self.kernels.observe(self.games, ROW[seat], vector, mask)
        return vector, mask

    def play(self, seat: int, action: int, moments: int) -> int:
        """Take a deciding seat's action, let time pass, and return the kernel's flags."""
        moment, is_plain = self.turn[2], self.events is None and self.settings.regulator is None
        flags = (self._advance if is_plain else self.advance)(seat, action, moments)
        if flags & ILLEGAL:
            if self.settings.strict:
                raise self.illegal_action(seat, action)
            action = PASS
        if self.moves is not None:
            self.moves = (self.moves, moment, seat, action)
        return flags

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
        names = self.ruleset.action_names
        legal = [names[each] for each in np.flatnonzero(self.observe(seat)[1])]
        more = f" and {len(legal) - 12} more" if len(legal) > 12 else ""
        return IllegalMoveError(
            f"{names[action]!r} (action {action}) is masked out for seat {seat}{where}. "
            f"The legal actions are: {', '.join(legal[:12])}{more}"
        )
