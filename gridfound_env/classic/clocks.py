"""The clocks: PTU in a turn, and ATU in an auction, where they run faster while nobody moves."""

import numpy as np

from ..compiling.jit import jit
from .state import Colony
from .words import Level

FRAMES_PER_SECOND = 60
FRAMES_PER_BTU = 4
FRAMES_PER_STEP = 8
AUCTION_ATU = 70
DECLARATION_ATU = 30

# By level.
ROUNDS = np.array([6, 12, 12])
BTU_PER_PTU = np.array([9, 7, 7])
BTU_PER_CTU = np.array([8, 4, 3])
FRAMES_PER_ATU = np.array([50, 30, 25])
# By species.
EXTRA_BTU_PER_PTU = np.array([0, 2, -2])


@jit
def rounds_left(colony: Colony) -> int:
    """After this one."""
    return ROUNDS[colony.level] - colony.round_number


@jit
def tier(colony: Colony) -> int:
    return colony.round_number // 4 + 1


@jit
def open_phase(colony: Colony, phase: int, bell: int) -> None:
    colony.phase, colony.tick, colony.bell, colony.steps = phase, 0, bell, 0


@jit
def ticks_left(colony: Colony) -> int:
    return colony.bell - colony.tick


@jit
def btu_per_ptu(colony: Colony, seat: int) -> int:
    return BTU_PER_PTU[colony.level] + EXTRA_BTU_PER_PTU[colony.players[seat].species]


@jit
def frames_per_atu(colony: Colony) -> int:
    first_lesson = colony.level == Level.BEGINNER and colony.round_number == 1
    return FRAMES_PER_ATU[colony.level] * (2 if first_lesson else 1)


@jit
def ticks_per_atu(colony: Colony) -> int:
    """An auction's tick is the fraction of an ATU that makes both kinds of step whole."""
    return frames_per_atu(colony) * (frames_per_atu(colony) // 4)


@jit
def open_auction(colony: Colony, phase: int, atu: int) -> None:
    open_phase(colony, phase, atu * ticks_per_atu(colony))


@jit
def atu_left(colony: Colony) -> int:
    return ticks_left(colony) // ticks_per_atu(colony)


@jit
def step_ticks(colony: Colony, busy: bool) -> int:
    """What a step takes off the clock. An ATU shrinks to a quarter while nobody moves."""
    atu = frames_per_atu(colony)
    return FRAMES_PER_STEP * (atu // 4 if busy else atu)


@jit
def spend_step(colony: Colony, busy: bool) -> bool:
    """Run the clock for one step. True if that brings a beat, at which players decide."""
    beat, before = colony.beat * ticks_per_atu(colony), colony.tick
    colony.tick = min(before + step_ticks(colony, busy), colony.bell)
    return colony.tick % beat < colony.tick - before and colony.tick < colony.bell


@jit
def beats_left(colony: Colony) -> int:
    """Decisions still to come in this auction, after the present one."""
    beat = colony.beat * ticks_per_atu(colony)
    return max((colony.bell - 1) // beat - colony.tick // beat, 0)
