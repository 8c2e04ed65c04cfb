"""The seam between real time and a ruleset: who takes part in each step, and how long it lasts."""

import importlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ..game.moves import Event

View = dict[str, Any]
# Production appears site by site over this long.
REVEAL_SECONDS = 1.4


class Pace(NamedTuple):
    seconds: float  # how long the step that led to a view stays on the screen
    stride: int = 1  # moments to the next view. It must not jump over a phase


class Tempo(NamedTuple):
    """The module named after a ruleset holds its `TEMPO`."""

    # (the previous view, the view, the events between them) -> how a video takes that step
    pace: Callable[[View, View, Sequence[Event]], Pace]
    # The seats that take part in a view. Time is real if a person holds one.
    concerned: Callable[[View], Sequence[int]]
    # Whether a person who must decide now has nothing under way, such as a trip.
    rests: Callable[[View], bool]
    # The real seconds in one moment.
    moment_seconds: Callable[[View], float]


def tempo_of(ruleset: str) -> Tempo:
    tempo: Tempo = importlib.import_module(f".{ruleset}", __package__).TEMPO
    return tempo


def scene_of(view: View) -> tuple[object, ...]:
    """What tells one round of talk, grant, lot, turn or market from the next."""
    subject = view["market"]["good"] if view["market"] else view["lot"] and view["lot"]["parcel"]
    return (
        view["quarter"],
        view["phase"],
        view["active"],
        subject,
        view.get("talk", {}).get("round"),
    )


def may_skip(view: View) -> bool:
    """Whether people may cut this view's clock short. A slip must not cost them a turn."""
    return view["phase"] not in ("talk", "grant", "shift")
