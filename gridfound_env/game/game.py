"""One game: play it, look at it, copy it, search it and save it."""

import copy
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..compiling.bits import members
from ..compiling.records import Floats, blank, duplicate, snapshot
from ..core.board import ALL_SEATS, SEATS
from ..core.kernels import ILLEGAL
from ..core.layout import Layout
from ..core.regulation import Regulator, Transfers
from ..core.rewards import Account
from ..core.turn import ACCEPTED, FOREVER
from ..core.viewing import Observers
from ..plumbing.checks import signed_seed, whole
from ..plumbing.files import PathLike
from ..plumbing.notices import notice
from . import saves
from .chat import IN_A_VIEW, chat_lines
from .engine import ROW, Engine
from .listening import witnessed
from .moves import (
    Event,
    IllegalMoveError,
    Move,
    action_number,
    exact_command,
    seat_number,
)
from .result import Result, result_of
from .rollouts import pilot_of, play_out, suggest
from .settings import Settings

_SEATS_IN = [tuple(members(seats)) for seats in range(ALL_SEATS + 1)]


class Game:
    """A whole game, from a seed and the settings that the environments also take."""

    def __init__(self, seed: int = 0, **settings: Any) -> None:
        self._engine = Engine.dealt(Settings(**settings), seed)

    @classmethod
    def _of(cls, engine: Engine) -> Self:
        game = cls.__new__(cls)
        game._engine = engine
        return game

    @property
    def to_act(self) -> tuple[int, ...]:
        """The seats that must still decide at this instant."""
        return _SEATS_IN[self._engine.turn[0]]

    @property
    def is_over(self) -> bool:
        return self._engine.turn[1] != 0

    @property
    def moment(self) -> int:
        """Ticks so far. A step that has no clock, such as production, counts as one."""
        return self._engine.turn[2]

    @property
    def seed(self) -> int:
        return int(self._engine.games["secrets"]["seed"][0]) % 2**64

    @property
    def settings(self) -> dict[str, Any]:
        return self._engine.as_played().as_data()

    @property
    def action_names(self) -> tuple[str, ...]:
        return self._engine.interface.action_names

    @property
    def layout(self) -> Layout:
        """Where each feature lies in an observation."""
        return self._engine.interface.observation

    def observe(self, seat: int) -> dict[str, NDArray[Any]]:
        vector, mask = self._engine.observe(seat_number(seat))
        return {"observation": vector, "action_mask": mask}

    def state(self, seat: int = 0) -> Floats:
        """All that any seat knows, and the fibre, from `seat`'s side: for a central critic."""
        interface = self._engine.interface
        vector = np.empty(interface.state.size, np.float32)
        interface.kernels.write_states(self._engine.games, ROW[seat_number(seat)], vector)
        return vector

    def view(self, seat: int | None) -> dict[str, Any]:
        """What `seat` knows, as named, JSON-ready data. None sees all but the seed."""
        return pooled_view(self, None if seat is None else (seat_number(seat),))

    def text(self, seat: int | None = None) -> str:
        view = self.view(seat)
        return self._engine.ruleset.text(view) + "".join(chat_lines(view["chat"]))

    def legal_actions(self, seat: int) -> list[int]:
        """Empty for a seat that is not deciding."""
        if seat_number(seat) not in self.to_act:
            return []
        return np.flatnonzero(self.observe(seat)["action_mask"]).tolist()

    def play(self, seat: int, action: int | str, *, skip: bool = True) -> bool:
        """Take an action, then run to the next decision unless `skip` is false.

        Returns False if the action was masked out and so counted as `pass`.
        """
        seat, number = seat_number(seat), action_number(self._engine.interface, action)
        self._require_turn(seat)
        return not self._engine.play(seat, number, FOREVER if skip else 0) & ILLEGAL

    def _require_turn(self, seat: int) -> None:
        if seat not in self.to_act:
            now = "the game is over" if self.is_over else f"the seats to act are {self.to_act}"
            raise IllegalMoveError(f"seat {seat} is not deciding: {now}")

    def tick(self, moments: int | None = 1) -> None:
        """Let time pass, but never past a decision. None runs to the next one."""
        limit = FOREVER if moments is None else whole(moments, "moments", 0, FOREVER)
        self._engine.wait(limit)

    def refusal(self, seat: int, name: str, /, **arguments: Any) -> str | None:
        """Why `command` would refuse, in words, or None if it would not."""
        fields, _, _ = exact_command(self._engine.ruleset, name, arguments)
        code = self._engine.kernels.order(
            self._engine.games, self._engine.logs, seat_number(seat), (*fields,), False
        )
        return None if code == ACCEPTED else self._engine.ruleset.refusals[code]

    def command(self, seat: int, name: str, /, **arguments: Any) -> None:
        """Give an exact command, at a decision or between ticks. No time passes."""
        seat = seat_number(seat)
        fields, name, arguments = exact_command(self._engine.ruleset, name, arguments)
        code = self._engine.kernels.order(
            self._engine.games, self._engine.logs, seat, (*fields,), True
        )
        if code != ACCEPTED:
            raise IllegalMoveError(self._engine.ruleset.refusals[code])
        if self._engine.moves is not None:
            self._engine.moves = (self._engine.moves, self.moment, seat, (name, arguments))
        self._engine.wait(0)

    def say(self, seat: int, text: str, to: int | None = None) -> None:
        """Chat to all, or in private to one seat. It changes no result, and is never saved."""
        self._engine.say(seat_number(seat), text, to)

    def listen(self) -> list[Event]:
        """A list to which this game adds each event from now on. Copies stay silent."""
        if self._engine.in_batch:
            notice(
                "a Gymnasium env or a batch plays this game, and adds no events to the list. "
                "Listen to a Game or a PettingZoo env's game, or seat an agent that names `events`"
            )
        return self._engine.listen()

    def suggest(self, seat: int, profile: str) -> int:
        """The action that a scripted profile would take for `seat`; `pass` if it is idle."""
        settings, games = self._engine.settings, self._engine.games
        pilot = pilot_of(settings.ruleset, profile)
        return suggest(settings, games, ROW[seat_number(seat)], pilot).item()

    def rollout(self, profiles: str | Sequence[str]) -> Result:
        """Play a copy to its end with one profile for each seat, or one for all."""
        names = [profiles] * SEATS if isinstance(profiles, str) else profiles
        names = list(names) if isinstance(names, Iterable) else []
        if len(names) != SEATS:
            given = len(names) or f"{profiles!r:.80}"
            raise ValueError(f"a rollout needs one profile or {SEATS}, not {given}")
        pilots = np.array([[pilot_of(self._engine.ruleset, name) for name in names]])
        return result_of(play_out(self._engine.settings, duplicate(self._engine.games), pilots))

    def result(self) -> Result:
        """The final result, or the standing before then. Only a finished game is certified."""
        accounts = blank(Account)
        self._engine.kernels.start(self._engine.games, accounts, 0, False)
        return result_of(accounts)

    def copy(self) -> Self:
        return self._of(self._engine.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    def redeal(self, seat: int, seed: int) -> Self:
        """A copy in which all that `seat` cannot know is redrawn from `seed`."""
        games = duplicate(self._engine.games)
        self._engine.kernels.redeal(games, seat_number(seat), np.array([signed_seed(seed)]))
        engine = Engine(self._engine.settings, games)
        engine.chat = tuple(witnessed(self._engine.chat, [seat]))
        return self._of(engine)

    def save(self, path: PathLike) -> None:
        engine = self._engine
        saves.write(path, saves.Saved(engine.as_played(), engine.games, engine.history()))

    @classmethod
    def load(cls, path: PathLike, regulator: Regulator | None = None) -> Self:
        """Raises ValueError, with the cause, unless the file is a whole and possible game.

        A file holds a regulator's transfers, not its code. Pass that again to go on under it.
        """
        game = cls._of(Engine.restored(*saves.read(path)))
        if not regulate_again(game, regulator, path):
            notice(f"{path} had a regulator. Pass it to Game.load, or it transfers no more")
        return game

    def __reduce__(self) -> tuple[Any, ...]:
        engine = self._engine
        record = engine.games.tobytes()
        return _unpickle, (type(self), engine.settings, record, engine.history(), engine.transfers)

    def __repr__(self) -> str:
        now = "over" if self.is_over else f"to_act={self.to_act}"
        return f"<Game {self._engine.settings.charter} moment={self.moment} {now}>"


def _unpickle(
    cls: type[Game], settings: Settings, record: bytes, moves: list[Move] | None, transfers: Any
) -> Game:
    games = np.frombuffer(bytearray(record), settings.template.dtype)
    engine = Engine.restored(settings, games, moves)
    engine.transfers = transfers
    return cls._of(engine)


def engine_of(game: Game) -> Engine:
    return game._engine


def game_of(engine: Engine) -> Game:
    return Game._of(engine)


def regulate_again(game: Game, regulator: Regulator | None, path: PathLike) -> bool:
    """Put a game that was read from `path` back under its regulator. False if it lacks one."""
    engine = engine_of(game)
    stored = engine.settings.regulator
    if not isinstance(stored, Transfers):
        if regulator is not None:
            raise ValueError(f"the game in {path} was not played under a regulator")
    elif regulator is not None:
        engine.settings = engine.settings.changed(regulator=regulator)
        engine.transfers = tuple(stored.rows)
    elif len(stored.rows) <= engine.quarter and not engine.turn[1]:
        return False
    return True


def deal_game(settings: Settings, seed: int) -> Game:
    return game_of(Engine.dealt(settings, seed))


def pooled_view(game: Game, observers: Observers) -> dict[str, Any]:
    """What these seats know between them."""
    engine = engine_of(game)
    result = dataclasses.asdict(game.result()) if game.is_over else None
    to_act = list(game.to_act)
    if engine.settings.orders and observers is not None:
        # That a rival is asked again would give away a private offer.
        to_act = [seat for seat in to_act if seat in observers]
    return {
        "ruleset": engine.ruleset.name,
        "charter": engine.settings.charter,
        "seat": min(observers) if observers and len(observers) == 1 else None,
        "moment": game.moment,
        "to_act": to_act,
        **engine.ruleset.view(snapshot(engine.ruleset.record, engine.games[0]), observers),
        "chat": copy.deepcopy(witnessed(engine.chat, observers)[-IN_A_VIEW:]),
        "result": result and result | {"valuations": list(result["valuations"])},
    }
