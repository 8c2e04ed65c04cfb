"""A game in real time, with people in some of its seats."""

import abc
import importlib
import math
from collections.abc import Sequence
from typing import Any, ClassVar

from ..game.game import Game, engine_of
from ..game.moves import Event
from ..players.protocols import Player
from ..players.table import Table
from ..render.shot import Shot, View, scenes_of, witnessed
from ..render.theme import GOOD, WARNING, Colour
from ..replays.replay import Replay
from .widgets import Ui

PERSON = "person"
MESSAGE_SECONDS = 4
# What concerns no person takes this many times as long as it would in a video.
_LEISURE = 2
_HURRY = 12


class Controls(abc.ABC):
    """How people play one ruleset. Its subpackage has a module `controls` with `CONTROLS`."""

    # For the pause screen: each key, and what it does.
    keys: ClassVar[Sequence[tuple[str, str]]] = ()

    def __init__(self, match: "Match") -> None:
        self.match = match

    def moment_seconds(self, view: View) -> float:
        return 0.1

    def is_half_made(self, view: View, seat: int) -> bool:
        """Whether the seat's choice needs another action, so that a hint must go on."""
        return False

    @abc.abstractmethod
    def concerned(self, view: View) -> Sequence[int]:
        """The seats that take part in this view. Time is real if a person holds one."""

    @abc.abstractmethod
    def rests(self, view: View) -> bool:
        """Whether a person who must decide now has nothing under way, such as a trip."""

    @abc.abstractmethod
    def may_skip(self, view: View) -> bool:
        """Whether Enter may run this view's clock out. One press too many must not cost a turn."""

    @abc.abstractmethod
    def draw(self, ui: Ui, shot: Shot) -> str:
        """Draw the desk and declare the controls for `match.focus`. Returns what they can do."""

    @abc.abstractmethod
    def hint(self, action: str, after: View) -> str:
        """A suggested action in words. `after` is how it would leave the game."""


class Match:
    """A person is never asked for an action. They give commands, and the match passes for them."""

    def __init__(
        self,
        game: Game,
        players: Sequence[Player | None],
        names: Sequence[str],
        adviser: Player,
        timed: bool = True,
    ) -> None:
        self.game, self.timed, self._players, self._adviser = game, timed, players, adviser
        self.people = [seat for seat, player in enumerate(players) if player is None]
        self._labels, self._names = [each.name if each else PERSON for each in players], names
        self.scenes = scenes_of(engine_of(game).ruleset.name)
        self.cast = self.scenes.cast(names, self._labels)
        self.focus = self.people[0] if self.people else 0  # the person whom the desk serves
        self.playing: list[int] = []  # the people who take part in this view
        self.queued: tuple[str, dict[str, Any]] | None = None
        self.now = 0.0
        self.hurried = self.resting = False
        self._message: tuple[str, Colour, float] = ("", WARNING, 0)
        self._log, self._table = game.listen(), Table(game, players)
        self._events: list[Event] = witnessed(self._log, self.people, -math.inf)
        self._log.clear()
        self._asked: Game | None = None  # the game as it last stood when a person was to decide
        module = importlib.import_module(f".{engine_of(game).ruleset.name}.controls", __package__)
        self.controls: Controls = module.CONTROLS(self)
        self.view = self._look()
        self._show(0)

    def _look(self) -> View:
        """People at one screen share what they know. With none, it is all-seeing."""
        views = [self.game.view(seat) for seat in self.people] or [self.game.view(None)]
        view = views[0]
        for other in views[1:]:
            view = _pooled(view, other)
        return view

    def _gather(self) -> list[Event]:
        seen = witnessed(self._log, self.people, self.now)
        self._table.tell(self._log)
        self._log.clear()
        self._events += seen
        return seen

    def _show(self, start: float) -> None:
        """Take up the view that the game has reached, and settle how long it stays."""
        self._before, self.view, self._start = self.view, self._look(), start
        self.playing = [seat for seat in self.controls.concerned(self.view) if seat in self.people]
        if self.playing and self.focus not in self.playing:
            self.focus = self.playing[0]
        same_phase = self._before["phase"] == self.view["phase"] and self._before["seconds_left"]
        self.hurried &= bool(same_phase or (self.people and not self.playing))
        self.resting = False
        if self.is_live and self.game.to_act:
            self._settle()
        seconds, self._stride = self.scenes.pace(self._before, self.view, self._gather())
        if not self.playing:
            self.queued, self._seconds = None, seconds * _LEISURE
        elif self.is_live:
            self._seconds, self._stride = self.controls.moment_seconds(self.view), 1
        else:
            self._seconds = self.view["seconds_for_people"] if self.timed else math.inf
        self._seconds /= _HURRY if self.hurried else 1

    @property
    def is_live(self) -> bool:
        """Whether people take part in a phase that has a clock of its own."""
        return bool(self.playing) and self.view["seconds_for_people"] is None

    def _settle(self) -> None:
        """Answer this instant's decisions at once, so that people can command between ticks."""
        rests = any(seat in self.playing for seat in self.game.to_act)
        rests = rests and self.controls.rests(self.view)
        if rests and self.queued:
            (name, arguments), self.queued = self.queued, None
            rests = not self.command(self.focus, name, **arguments)
        self._asked = self.game.copy()
        while self.game.to_act:
            self._decide()
        self.view, self.resting = self._look(), rests and not self.timed and not self.hurried

    def _decide(self) -> None:
        people = [seat for seat in self.game.to_act if seat in self.people]
        self._table.decide(skip=False)
        for seat in people:
            self.game.play(seat, 0, skip=False)

    def update(self, seconds: float) -> None:
        self.now += seconds
        while not (self.game.is_over or self.resting) and self.now >= self._start + self._seconds:
            if self.game.to_act:
                self._decide()
            else:
                self.game.tick(self._stride)
            self._show(self._start + self._seconds)

    def shot(self) -> Shot:
        age = self.now - self._start
        blend = age / self._seconds if age < self._seconds else 1
        return Shot(self.view, self._before, self.cast, self._events, self.now, age, blend)

    def people_clock(self) -> tuple[float, float] | None:
        """The seconds left and in all, of a clock that only people have."""
        if not self.playing or self.is_live or not self.timed or self.game.is_over:
            return None
        return max(self._start + self._seconds - self.now, 0), self.view["seconds_for_people"]

    def proceed(self) -> None:
        """End a wait: a handoff, a report, or a rest when there is no clock."""
        if self.resting or not self.is_live:
            self.resting, self._seconds = False, self.now - self._start

    def hurry(self) -> None:
        """Run quickly to the next phase that people take part in, or until one commands."""
        self.hurried = True
        self.proceed()

    def refusal(self, seat: int, name: str, /, **arguments: Any) -> str | None:
        return self.game.refusal(seat, name, **arguments)

    def command(self, seat: int, name: str, /, **arguments: Any) -> bool:
        """Give an exact command, or say why it is refused."""
        if reason := self.refusal(seat, name, **arguments):
            self.refuse(reason)
            return False
        self.game.command(seat, name, **arguments)
        self.hurried, self._asked, self._message = False, None, ("", WARNING, 0)
        if self.is_live:
            self.view = self._look()
            self._gather()
        else:
            self._show(self.now)
        return True

    def refuse(self, reason: str) -> None:
        self.say(reason[0].upper() + reason[1:], WARNING)

    def say(self, text: str, colour: Colour = GOOD) -> None:
        self._message = text, colour, self.now + MESSAGE_SECONDS

    def message(self) -> tuple[str, Colour] | None:
        return self._message[:2] if self.now < self._message[2] else None

    def hint(self) -> None:
        """Ask the adviser, in a redealt copy, about the focused person's next decision."""
        seat, asked = self.focus, self._asked
        now = asked if asked is not None and asked.moment == self.game.moment else self.game
        game = now.redeal(seat, self.game.moment)
        while seat not in game.to_act and not game.is_over:
            for other in game.to_act:
                game.play(other, 0, skip=False)
            game.tick(None)
        ahead = game.view(seat)
        if seat not in game.to_act or ahead["phase"] != self.view["phase"]:
            self.refuse("there is nothing to suggest just now")
            return
        table = Table(game, [self._adviser] * len(self._players))
        answer = table.ask(seat)
        for each in game.to_act:
            table.play(each, answer if each == seat else 0, skip=False)
        while self.controls.is_half_made(game.view(seat), seat):
            answer = table.ask(seat)
            table.play(seat, answer, skip=False)
        name = answer[0] if isinstance(answer, tuple) else game.action_names[answer]
        self.say("Hint: " + self.controls.hint(name, game.view(seat)))

    def replay(self) -> Replay:
        return Replay.of(self.game, self._labels, self._names)


def _pooled(one: Any, other: Any) -> Any:
    """Two views of one instant as one. What a seat does not know is None in its view."""
    if isinstance(one, dict) and isinstance(other, dict):
        return {key: _pooled(value, other.get(key)) for key, value in one.items()}
    if isinstance(one, list) and isinstance(other, list) and len(one) == len(other):
        return [_pooled(*pair) for pair in zip(one, other, strict=True)]
    return other if one is None else one
