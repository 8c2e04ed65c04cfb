"""Where `prospect` and `packet` send the rover next."""

from ...compiling.bits import NONE, has, members
from ...compiling.jit import jit
from ...core.board import DRY_LAND, HUB, MAX_GRADE
from ..fibre import locate_peaks, unseen_grade
from ..holdings import scanned
from ..jobs import SURVEY_TICKS
from ..rover import PACE_ON_FOOT, distance_to, rough_ground, standing_on
from ..state import District, Private
from ..words import JobKind
from .timing import in_time, ticks_to

_WEST_POST, _EAST_POST = HUB - 1, HUB + 1
_SURVEY_DISTANCE = SURVEY_TICKS * PACE_ON_FOOT


@jit
def packet_in_reach(district: District, private: Private) -> bool:
    """Whether the rover can be on the packet before it hides, and then back at the hub."""
    parcel = district.packet.parcel
    if parcel == NONE or standing_on(district.rover) == parcel:
        return False
    arrival = district.tick + ticks_to(district, parcel, rough_ground(district))
    is_caught = arrival < district.packet.hides_at
    return is_caught and in_time(district, private, JobKind.PACKET, parcel, NONE)


@jit
def next_post(district: District, private: Private) -> int:
    """The next stop of a patrol across the hub, or NONE once the packet or the time is gone.

    A rover on the move learns of the packet at once, and one that waits up to a second late.
    """
    rover = district.rover
    is_eastbound = standing_on(rover) == _WEST_POST or rover.destination == _EAST_POST
    post = _EAST_POST if is_eastbound else _WEST_POST
    is_loose = not district.packet.caught and district.packet.earliest < district.bell
    return post if is_loose and in_time(district, private, JobKind.PACKET, post, NONE) else NONE


@jit
def next_prospect(district: District, private: Private) -> int:
    """The free, unseen parcel with the most expected fibre for the time that its survey takes."""
    unseen, rover = district.free & DRY_LAND & ~scanned(district, district.active), district.rover
    here = standing_on(rover)
    if (
        here != NONE
        and has(unseen, here)
        and in_time(district, private, JobKind.PROSPECT, here, NONE)
    ):
        return here
    peaks, best, grade, effort = locate_peaks(district, private), NONE, -1, 1
    for parcel in members(unseen):
        distance = _SURVEY_DISTANCE + distance_to(rover, parcel)
        if 10 * MAX_GRADE * effort > grade * distance:
            expected = unseen_grade(peaks, parcel)
            is_better = expected * effort > grade * distance
            if is_better and in_time(district, private, JobKind.PROSPECT, parcel, NONE):
                best, grade, effort = parcel, expected, distance
    return best
