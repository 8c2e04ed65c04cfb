"""The length of each phase, and when founders decide in an auction (G1, G3)."""

from ..compiling.jit import jit
from .state import District
from .words import TICKS_PER_SECOND

LAND_AUCTION_SECONDS = 15
DECLARATION_SECONDS = 7
MARKET_SECONDS = 35
# These run only when a person plays. Of them, only the grant's is relaxed.
GRANT_SECONDS = 20
HANDOFF_SECONDS = 25
REPORT_SECONDS = 20


@jit
def relax(district: District, seconds: int) -> int:
    return seconds * 3 // 2 if district.relaxed else seconds


@jit
def open_phase(district: District, phase: int, seconds: int) -> None:
    """Start a phase that lasts `seconds` on standard clocks."""
    district.phase = phase
    district.tick = 0
    district.bell = relax(district, seconds) * TICKS_PER_SECOND


@jit
def ticks_left(district: District) -> int:
    return district.bell - district.tick


@jit
def next_beat(district: District) -> int:
    """The tick of the next decision in an auction, or else the bell."""
    return min(district.tick - district.tick % district.beat + district.beat, district.bell)


@jit
def beats_left(district: District) -> int:
    """Decisions still to come in this auction, after the present one."""
    return max(district.bell - 1, 0) // district.beat - district.tick // district.beat
