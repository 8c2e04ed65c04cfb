"""What every ruleset's record has in common: whose turn it is, commands and the event log."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Protocol

from ..compiling.bits import NONE
from ..compiling.jit import jit
from ..compiling.records import Ints, Many, Whole, blank
from .board import ALL_SEATS, SEATS

Flag = Annotated[int, Whole(0, 1)]
Seed = Annotated[int, Whole(-(2**63), 2**63 - 1)]

PASS = 0
ACCEPTED = 0
FOREVER = 2**30
LOG_SIZE = 384
EVENT_VALUES = 10


class Turn(Protocol):
    """The header of a game's record."""

    deciding: Annotated[int, Whole(0, ALL_SEATS)]  # seats that have yet to choose this instant
    over: Flag
    moment: Annotated[int, Whole(0, FOREVER)]  # ticks so far; a step with no clock counts one
    regulated: Annotated[int, Whole(0, 1, default=0)]
    halted: Annotated[int, Whole(0, 1, default=0)]  # at an account, until the regulator is heard
    audited_shortages: Annotated[Ints, Whole(0, FOREVER, SEATS, default=0)]  # as it last heard


@jit
def is_running(turn: Turn) -> bool:
    """Whether time may pass."""
    return turn.deciding | turn.over | turn.halted == 0


class Command(NamedTuple):
    """An exact instruction. Each ruleset names the kinds and says which fields they read."""

    kind: int
    subject: int  # a parcel, good, side or seat
    price: int
    quantity: int
    option: int


@jit
def command(
    kind: int, subject: int = NONE, price: int = 0, quantity: int = 0, option: int = 0
) -> Command:
    return Command(kind, subject, price, quantity, option)


class Entry(Protocol):
    kind: Annotated[int, Whole(0, 255)]
    values: Annotated[Ints, Whole(-FOREVER, FOREVER, EVENT_VALUES)]


class Log(Protocol):
    """What happened since Python last emptied it."""

    listening: Flag
    length: Annotated[int, Whole(0, LOG_SIZE)]
    entries: Annotated[Sequence[Entry], Many(LOG_SIZE)]


# Nothing is written to it, so it serves every game and thread to which nobody listens.
SILENT_LOG = blank(Log)


@jit
def report(log: Log, kind: int, values: tuple[int, ...]) -> None:
    if log.listening and log.length < LOG_SIZE:
        entry = log.entries[log.length]
        entry.kind = kind
        for index in range(len(values)):
            entry.values[index] = values[index]
        log.length += 1
