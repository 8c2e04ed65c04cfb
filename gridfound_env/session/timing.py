"""Where a live game stands in real time, as each watcher is told it."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class HeldCommand:
    """An exact command that waits for its instant."""

    seat: int
    name: str
    arguments: dict[str, Any]


@dataclass(frozen=True)
class Timing:
    stage: int  # goes up at each new grant, lot, turn, market and report
    step: int  # goes up as time moves the view on
    age: float  # seconds since it did
    seconds: float | None  # that this step lasts. None waits for the people
    playing: tuple[int, ...]  # the watcher's seats that take part
    ready: bool  # the watcher has asked to go on, and waits for other people
    live: bool  # people take part in a phase with a clock of its own
    resting: bool  # such a clock stands still for them, as the game is untimed
    hurried: bool
    paused: bool
    stalled: bool  # a slow agent is thinking
    timed: bool
    queued: HeldCommand | None  # the watcher's next job
    awaited: tuple[int, ...] = ()  # the seats that have yet to speak, choose or ask to go on
