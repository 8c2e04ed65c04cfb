"""A live game as one screen has it: what to draw, whose controls are up, and the last message."""

import abc
import importlib
import math
from collections.abc import Sequence
from typing import Any, ClassVar

from ..game.moves import Event
from ..players.protocols import Player
from ..render.prose import first_name
from ..render.shot import Cast, Shot, View, scenes_of, stamped
from ..render.theme import GOLD, GOOD, WARNING, Colour, signed
from ..session.books import changes_in
from ..session.controller import Controller
from ..session.rivals import label_in_play
from ..session.session import Outsider
from ..session.tempo import scene_of, tempo_of
from ..session.timing import HeldCommand
from .hints import Adviser
from .notices import Notices, cut_short
from .widgets import Ui

MESSAGE_SECONDS = 4


class Controls(abc.ABC):
    """How people play one ruleset. Its subpackage has a module `controls` with `CONTROLS`."""

    # For the pause screen: each key, and what it does.
    keys: ClassVar[Sequence[tuple[str, str]]] = ()
    goals: ClassVar[str]  # for the guide's first card
    # For the pause screen: six headings, each with its rules.
    rules: ClassVar[Sequence[tuple[str, str]]]
    # For the guide, by phase, or "phase 2" for its next card: a heading, what to know, and the
    # controls to use. Those are names, or their starts, between bars. With none, it is the map.
    lessons: ClassVar[dict[str, tuple[str, str, str]]] = {}

    def __init__(self, match: "LiveMatch") -> None:
        self.match = match

    def account(self, shot: Shot) -> str:
        """Why the focused person's valuation has moved, in a line."""
        seat, changes = self.match.focus, changes_in(shot.view, shot.events)
        if not changes:
            return self.match.scenes.caption(shot)
        names = ("income", "spending", "land", f"goods and {self.match.scenes.pods}", "prices")
        parts = sorted(zip(changes[seat], names, strict=True), reverse=True)
        reasons = ", ".join(f"{name} {signed(amount)}" for amount, name in parts if amount)
        who = first_name(shot.cast.names[seat])
        return f"{who} moved by {signed(sum(changes[seat]))}: {reasons or 'nothing changed'}."

    def is_half_made(self, view: View, seat: int) -> bool:
        """Whether the seat's choice needs another action, so that a hint must go on."""
        return False

    @abc.abstractmethod
    def draw(self, ui: Ui, shot: Shot) -> str:
        """Draw the desk and declare the controls for `match.focus`. Returns what they can do."""

    @abc.abstractmethod
    def hint(self, action: str, after: View) -> str:
        """A suggested action in words. `after` is how it would leave the game."""


class LiveMatch:
    def __init__(self, controller: Controller, adviser: Player) -> None:
        self.controller = controller
        self.view = self._before = controller.view()
        self.timing = controller.timing()
        self.scenes = scenes_of(self.view["ruleset"])
        self.focus = 0  # the person whom the desk serves
        self.now = 0.0
        self._message: tuple[str, Colour, float] = ("", WARNING, 0)
        self._events: list[Event] = []
        self._notices = Notices()
        module = importlib.import_module(f".{self.view['ruleset']}.controls", __package__)
        self.controls: Controls = module.CONTROLS(self)
        self._adviser = Adviser(adviser, self.controls.is_half_made)
        self.refresh()

    @property
    def cast(self) -> Cast:
        labels = list(self.controller.labels)
        if self.controller.seats and not self.view["result"]:
            labels = [label_in_play(each) for each in labels]
        if len(self.controller.seats) == 1:
            labels[self.controller.seats[0]] = "you"
        return self.scenes.cast(self.controller.names, labels)

    @property
    def playing(self) -> Sequence[int]:
        """The people at this screen who take part in the view."""
        return self.timing.playing

    @property
    def others_play(self) -> bool:
        """Whether people at other screens take part in the view."""
        labels, own = self.controller.labels, self.controller.seats
        concerned = tempo_of(self.view["ruleset"]).concerned(self.view)
        return any(labels[seat] == Outsider.PERSON and seat not in own for seat in concerned)

    @property
    def awaited(self) -> list[int]:
        """Those at other screens for whom this one waits."""
        timing, own, labels = self.timing, self.controller.seats, self.controller.labels
        if self.playing and not timing.ready:
            return []
        # A program that answers at once would only flicker.
        slow = [s for s in timing.awaited if labels[s] == Outsider.PERSON or timing.age >= 1]
        return [seat for seat in slow if seat not in own]

    @property
    def queued(self) -> HeldCommand | None:
        return self.timing.queued

    def update(self, seconds: float) -> None:
        self.now += seconds
        self.controller.update(seconds)
        self.refresh()

    def refresh(self) -> None:
        """Take in what the controller has now."""
        timing, view, news = (
            self.controller.timing(),
            self.controller.view(),
            self.controller.news(),
        )
        earlier = self.view
        self._before = self._before if timing.step == self.timing.step else self.view
        self.timing, self.view = timing, view
        if (seats := self.playing or self.controller.seats) and self.focus not in seats:
            self.focus = seats[0]
        if news and news[0]["event"] == "opening":
            # The whole past, on sitting down or coming back.
            self._notices = Notices()
            self._events = stamped(
                self._notices.past(news, self.controller.seats, self.cast.names), -math.inf
            )
            return
        notices = self._notices.after(view, news, self.controller.seats, self.cast.names)
        if scene_of(view) != scene_of(earlier) and (
            due := cut_short(self._events, earlier, self.now, timing.live)
        ):
            self._message = due[0], GOLD, due[1]
        self._events += stamped([*news, *notices], self.now)
        for event in news:
            if event["event"] == "refused":
                self.refuse(event["reason"])
            elif event["event"] == "knock":
                name = first_name(self.cast.names[event["seat"]])
                self.say(f"A newcomer asks for {name}'s seat. To allow it, press Esc and pause all")

    def shot(self) -> Shot:
        age, seconds = self.timing.age, self.timing.seconds
        blend = age / seconds if seconds and age < seconds else 1
        return Shot(self.view, self._before, self.cast, self._events, self.now, age, blend)

    def people_clock(self) -> tuple[float, float] | None:
        """The seconds left and in all, of a clock that only people have."""
        timing, whole = self.timing, self.view["seconds_for_people"]
        if not (self.playing or self.others_play) or whole is None or timing.seconds is None:
            return None
        return max(timing.seconds - timing.age, 0), whole

    def proceed(self, hurry: bool = False) -> None:
        self.controller.proceed(hurry)
        self.refresh()

    def refusal(self, seat: int, name: str, /, **arguments: Any) -> str | None:
        return self.controller.refusal(seat, name, arguments)

    def command(self, seat: int, name: str, /, queue: bool = False, **arguments: Any) -> bool:
        """Give an exact command, or say why it is refused."""
        if reason := self.controller.command(seat, name, arguments, queue):
            self.refuse(reason)
            return False
        self._message = "", WARNING, 0
        self.refresh()
        return True

    def refuse(self, reason: str) -> None:
        self.say(reason[:1].upper() + reason[1:], WARNING)

    def say(self, text: str, colour: Colour = GOOD) -> None:
        self._message = text, colour, self.now + max(MESSAGE_SECONDS, len(text) / 10)

    def message(self) -> tuple[str, Colour] | None:
        return self._message[:2] if self.now < self._message[2] else None

    def hint(self) -> None:
        """Ask the adviser about the focused person's next decision."""
        seat = self.focus
        found = self._adviser.hint(self.controller.position(seat), seat) if self.playing else None
        if found is None:
            self.refuse("there is nothing to suggest just now")
        else:
            words = self.controls.hint(found.action, found.after)
            self.say(f"Hint: {words}. {found.reason}".rstrip())
