"""The kernels that pass one learner's actions into a batch, and its results out.

In NumPy they would take a tenth of a step.
"""

from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ..compiling.jit import kernel
from ..compiling.records import Floats, Indices, Records
from ..core.board import SEATS
from .kernel import LEARNER

# How many rows `report` writes. Each key of a Gymnasium `info` has a mask of its own.
NUMBERS, FLAGS = 5, 10


def _hand_in(actions: Indices, rows: Indices, chosen: Indices, limit: int) -> bool:
    """False, with nothing changed, unless all are actions."""
    for action in actions:
        if not 0 <= action < limit:
            return False
    for lane in range(len(rows)):
        chosen[lane, rows[lane] % SEATS] = actions[lane]
    return True


def _report(
    lanes: Records,
    final_lanes: Records,
    ended: NDArray[Any],
    rewards: Floats,
    rows: Indices,
    pay: Floats,
    numbers: Indices,
    flags: NDArray[Any],
) -> None:
    """`rows` are where the learners sat before the step. The outputs come as zeros.

    `numbers` are the new row, seat, illegal actions, valuation and reliability. `flags` are
    truncated, won, certified, then two rows that are all true and five that say what ended.
    """
    for index in range(len(lanes)):
        lane, sat, seat = lanes[index], rows[index] % SEATS, 0
        for each in range(SEATS):
            seat = each if lane.pilots[each] == LEARNER else seat
        pay[index] = rewards[index, sat]
        numbers[0, index], numbers[1, index] = index * SEATS + seat, seat
        numbers[2, index] = lane.illegal[seat]
        flags[3, index] = flags[4, index] = True
        if ended[index]:
            standing = final_lanes[index].account.standing
            numbers[3, index], numbers[4, index] = standing.valuation[sat], standing.reliability
            flags[1, index], flags[2, index] = standing.leader == sat, standing.certified != 0
            for flag in range(5, FLAGS):
                flags[flag, index] = True


_SOURCES = Path(__file__), Path(__file__).with_name("kernel.py")
hand_in = kernel(_hand_in, "batch.hand_in", _SOURCES)
report = kernel(_report, "batch.report", _SOURCES)
