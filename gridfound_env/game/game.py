"""One game: play it, look at it, copy it, search it and save it."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..batch.arrays import SILENT_LOG, play_out
from ..batch.kernel import RANDOM
from ..compiling.bits import NONE, members
from ..compiling.records import Floats, Records, blank, duplicate, snapshot
from ..core.board import ALL_SEATS, SEATS
from ..core.kernels import ILLEGAL
from ..core.layout import Layout
from ..core.rewards import Account
from ..core.ruleset import Ruleset
from ..core.turn import ACCEPTED, FOREVER, Log
from ..plumbing.checks import choose, signed_seed, whole
from ..plumbing.files import PathLike
from . import saves
from .moves import (
    Event,
    IllegalMoveError,
    Move,
    action_number,
    drain_log,
    exact_command,
    seat_number,
)
from .result import Result, result_of
from .settings import Settings

_SEATS_IN = [tuple(members(seats)) for seats in range(ALL_SEATS + 1)]
_ROW = [np.array([seat]) for seat in range(SEATS)]
# The moves so far are a linked list, (earlier, moment, seat, move), so that copies share them.
_NO_MOVES: tuple[Any, ...] = ()


def pilot_of(ruleset: Ruleset, profile: object) -> int:
    name = choose(profile, ("random", *ruleset.profiles), "profile")
    return RANDOM if name == "random" else ruleset.profiles.index(name)


class Game:
    """A whole game, from a seed and the settings that the environments also take."""

    def __init__(self, seed: int = 0, **settings: Any) -> None:
        self._deal(Settings(**settings), seed)

    def _deal(self, settings: Settings, seed: int) -> Self:
        self._hold(settings, duplicate(settings.template), _NO_MOVES)
        self._kernels.start(self._games, self._accounts, signed_seed(seed), True)
        self._advance(NONE, 0, FOREVER)
        return self

    def _hold(self, settings: Settings, games: Records, moves: tuple[Any, ...] | None) -> None:
        self._settings, self._ruleset = settings, settings.ruleset
        self._kernels = settings.ruleset.kernels
        self._games, self._accounts, self._logs = games, blank(Account), SILENT_LOG
        self._turn = games.data.cast("B").cast("i")[:3]
        self._moves = moves
        self._events: list[Event] | None = None

    @classmethod
    def _dealt(cls, settings: Settings, seed: int) -> Self:
        return cls.__new__(cls)._deal(settings, seed)

    @classmethod
    def _over(
        cls, settings: Settings, games: Records, moves: tuple[Any, ...] | None = None
    ) -> Self:
        """A game that plays on a record that exists already."""
        game = cls.__new__(cls)
        game._hold(settings, games, moves)
        game._kernels.start(games, game._accounts, 0, False)
        return game

    @property
    def to_act(self) -> tuple[int, ...]:
        """The seats that must still decide at this instant."""
        return _SEATS_IN[self._turn[0]]

    @property
    def is_over(self) -> bool:
        return self._turn[1] != 0

    @property
    def moment(self) -> int:
        """Ticks so far. A step that has no clock, such as production, counts as one."""
        return self._turn[2]

    @property
    def seed(self) -> int:
        return int(self._games["secrets"]["seed"][0]) % 2**64

    @property
    def settings(self) -> dict[str, Any]:
        return self._settings.as_data()

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._ruleset.action_names

    @property
    def layout(self) -> Layout:
        """Where each feature lies in an observation."""
        return self._ruleset.observation

    def observe(self, seat: int) -> dict[str, NDArray[Any]]:
        vector = np.empty(self._ruleset.observation.size, np.float32)
        mask = np.empty(len(self._ruleset.action_names), np.int8)
        self._kernels.observe(self._games, _ROW[seat_number(seat)], vector, mask)
        return {"observation": vector, "action_mask": mask}

    def state(self) -> Floats:
        """All that any seat knows, and the fibre, for a central critic."""
        vector = np.empty(self._ruleset.state.size, np.float32)
        self._kernels.write_states(self._games, vector)
        return vector

    def view(self, seat: int | None) -> dict[str, Any]:
        """What `seat` knows, as named, JSON-ready data. None sees all but the seed."""
        seat = None if seat is None else seat_number(seat)
        result = dataclasses.asdict(self.result()) if self.is_over else None
        return {
            "ruleset": self._ruleset.name,
            "charter": self._settings.charter,
            "seat": seat,
            "moment": self.moment,
            "to_act": list(self.to_act),
            **self._ruleset.view(self._snapshot(), seat),
            "result": result and result | {"valuations": list(result["valuations"])},
        }

    def text(self, seat: int | None = None) -> str:
        return self._ruleset.text(self.view(seat))

    def _snapshot(self) -> Any:
        return snapshot(self._ruleset.record, self._games[0])

    def legal_actions(self, seat: int) -> list[int]:
        """Empty for a seat that is not deciding."""
        if seat_number(seat) not in self.to_act:
            return []
        return np.flatnonzero(self.observe(seat)["action_mask"]).tolist()

    def play(self, seat: int, action: int | str, *, skip: bool = True) -> bool:
        """Take an action, then run to the next decision unless `skip` is false.

        Returns False if the action was masked out and so counted as `pass`.
        """
        seat, number = seat_number(seat), action_number(self._ruleset, action)
        self._require_turn(seat)
        return not self._play(seat, number, FOREVER if skip else 0) & ILLEGAL

    def _require_turn(self, seat: int) -> None:
        if seat not in self.to_act:
            now = "the game is over" if self.is_over else f"the seats to act are {self.to_act}"
            raise IllegalMoveError(f"seat {seat} is not deciding: {now}")

    def _play(self, seat: int, action: int, moments: int) -> int:
        moment = self._turn[2]
        flags = self._advance(seat, action, moments)
        if flags & ILLEGAL:
            if self._settings.strict:
                raise illegal_action(self, seat, action)
            action = 0
        if self._moves is not None:
            self._moves = (self._moves, moment, seat, action)
        return flags

    def _advance(self, seat: int, action: int, moments: int) -> int:
        settings = self._settings
        flags = self._kernels.play(
            self._games,
            self._accounts,
            self._logs,
            seat,
            action,
            moments,
            settings.reward,
            settings.strict,
        )
        if self._events is not None:
            self._events += drain_log(self._ruleset, self._logs)
        return flags

    def tick(self, moments: int | None = 1) -> None:
        """Let time pass, but never past a decision. None runs to the next one."""
        limit = FOREVER if moments is None else whole(moments, "moments", 0, FOREVER)
        self._advance(NONE, 0, limit)

    def refusal(self, seat: int, name: str, /, **arguments: Any) -> str | None:
        """Why `command` would refuse, in words, or None if it would not."""
        fields, _, _ = exact_command(self._ruleset, name, arguments)
        code = self._kernels.order(self._games, self._logs, seat_number(seat), (*fields,), False)
        return None if code == ACCEPTED else self._ruleset.refusals[code]

    def command(self, seat: int, name: str, /, **arguments: Any) -> None:
        """Give an exact command, at a decision or between ticks. No time passes."""
        seat = seat_number(seat)
        fields, name, arguments = exact_command(self._ruleset, name, arguments)
        code = self._kernels.order(self._games, self._logs, seat, (*fields,), True)
        if code != ACCEPTED:
            raise IllegalMoveError(self._ruleset.refusals[code])
        if self._moves is not None:
            self._moves = (self._moves, self.moment, seat, (name, arguments))
        self._advance(NONE, 0, 0)

    def listen(self) -> list[Event]:
        """A list to which this game adds each event from now on. Copies stay silent."""
        if self._events is None:
            self._logs, self._events = blank(Log), []
            self._logs["listening"] = 1
        return self._events

    def suggest(self, seat: int, profile: str) -> int:
        """The action that a scripted profile would take for `seat`; `pass` if it is idle."""
        pilots, advice = np.array([pilot_of(self._ruleset, profile)]), np.empty(1, np.int64)
        self._kernels.suggest(self._games, _ROW[seat_number(seat)], pilots, advice)
        return int(advice[0])

    def rollout(self, profiles: str | Sequence[str]) -> Result:
        """Play a copy to its end with one profile for each seat, or one for all."""
        names = [profiles] * SEATS if isinstance(profiles, str) else list(profiles)
        if len(names) != SEATS:
            raise ValueError(f"a rollout needs one profile or {SEATS}, not {len(names)}")
        pilots = np.array([[pilot_of(self._ruleset, name) for name in names]])
        return result_of(play_out(self._settings, duplicate(self._games), pilots))

    def result(self) -> Result:
        """The final result, or the standing before then. Only a finished game is certified."""
        accounts = blank(Account)
        self._kernels.start(self._games, accounts, 0, False)
        return result_of(accounts)

    def copy(self) -> Self:
        return self._over(self._settings, duplicate(self._games), self._moves)

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def redeal(self, seat: int, seed: int) -> Self:
        """A copy in which all that `seat` cannot know is redrawn from `seed`."""
        games = duplicate(self._games)
        self._kernels.redeal(games, seat_number(seat), np.array([signed_seed(seed)]))
        return self._over(self._settings, games)

    def _history(self) -> list[Move] | None:
        """The moves since the deal, or None for a redealt game or one that a batch played."""
        if self._moves is None:
            return None
        moves, link = [], self._moves
        while link:
            link, moment, seat, move = link
            named = (self.action_names[move], None) if isinstance(move, int) else move
            moves.append(Move(moment, seat, *named))
        return moves[::-1]

    @classmethod
    def _restored(cls, settings: Settings, games: Records, moves: Iterable[Move] | None) -> Self:
        link = None if moves is None else _NO_MOVES
        for moment, seat, name, arguments in moves or ():
            move = settings.ruleset.action_numbers[name] if arguments is None else (name, arguments)
            link = (link, moment, seat, move)
        return cls._over(settings, games, link)

    def save(self, path: PathLike) -> None:
        saves.write(path, saves.Saved(self._settings, self._games, self._history()))

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Raises ValueError, with the cause, unless the file is a whole and possible game."""
        return cls._restored(*saves.read(path))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (type(self), self._settings, self._games.tobytes(), self._history())

    def __repr__(self) -> str:
        now = "over" if self.is_over else f"to_act={self.to_act}"
        return f"<Game {self._settings.charter} moment={self.moment} {now}>"


def _unpickle(cls: type[Game], settings: Settings, record: bytes, moves: list[Move] | None) -> Game:
    games = np.frombuffer(bytearray(record), settings.template.dtype)
    return cls._restored(settings, games, moves)


def illegal_action(game: Game, seat: int, action: int, where: str = "") -> IllegalMoveError:
    legal = [game.action_names[each] for each in game.legal_actions(seat)]
    listed = ", ".join(legal[:12]) + (f" and {len(legal) - 12} more" if len(legal) > 12 else "")
    return IllegalMoveError(
        f"{game.action_names[action]!r} (action {action}) is masked out for seat {seat}{where}. "
        f"The legal actions are: {listed}"
    )
