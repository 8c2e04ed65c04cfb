"""The seam between drawing and a ruleset. Scenes get a `Shot`, and never the game."""

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.board import SEATS
from ..game.moves import Event
from ..replays.replay import short_label
from .art import GoodStyle
from .canvas import Canvas
from .pen import Art

View = dict[str, Any]
# The age of a still picture, in which every animation has finished.
SETTLED = 1e6


class Headline(NamedTuple):
    icon: Art
    text: str


class Cast(NamedTuple):
    names: tuple[str, ...]
    players: tuple[str, ...] = ("",) * SEATS


@dataclass(frozen=True)
class Shot:
    """All that one frame may show. Times are in seconds on the screen."""

    view: View
    before: View  # the previous view, for smooth motion
    cast: Cast
    events: Sequence[Event] = ()  # those seen so far, each with the time `at` which it showed
    now: float = SETTLED
    age: float = SETTLED  # since `view` took over from `before`
    blend: float = 1  # how far motion has come from `before` to `view`

    def since(self, *names: str) -> Sequence[Event]:
        """The events from the latest with one of these names."""
        for index in range(len(self.events) - 1, -1, -1):
            if self.events[index]["event"] in names:
                return self.events[index:]
        return self.events

    def recent(self, seconds: float) -> Iterator[tuple[Event, float]]:
        """The events of the last `seconds`, newest first, each with the share of that gone by."""
        for event in reversed(self.events):
            if self.now - event["at"] >= seconds:
                return
            yield event, (self.now - event["at"]) / seconds


class Scenes(NamedTuple):
    """How one ruleset looks. The subpackage named after the ruleset holds it as `SCENES`."""

    names: tuple[str, ...]
    # Draw the header, the stage, the info panel and the cards.
    draw: Callable[[Canvas, Shot], None]
    # Fill the desk, unless a network's choices or a person's controls have it.
    draw_desk: Callable[[Canvas, Shot], None]
    # What is going on, for a spectator.
    caption: Callable[[Shot], str]
    # An event as a line of news, if it makes one.
    headline: Callable[[Event, tuple[str, ...]], Headline | None]
    goods: Mapping[str, GoodStyle]
    incidents: Mapping[str, str]  # what each does
    # The ruleset's words for a quarter, for pods and for the depot.
    period: str = "quarter"
    pods: str = "pods"
    depot: str = "depot"

    def cast(self, names: Sequence[str], players: Sequence[str]) -> Cast:
        given = (name or default for name, default in zip(names, self.names, strict=True))
        return Cast(tuple(given), tuple(map(short_label, players)))


def scenes_of(ruleset: str) -> Scenes:
    scenes: Scenes = importlib.import_module(f".{ruleset}", __package__).SCENES
    return scenes


def stamped(events: Sequence[Event], at: float) -> list[Event]:
    """With the time at which they showed."""
    return [event | {"at": at} for event in events]
