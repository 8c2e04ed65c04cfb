"""Whether a job can be finished before the bell, to the tick."""

from ...compiling.bits import NONE
from ...compiling.jit import jit
from ...core.board import ALL_CELLS, CELLS, HUB
from ..clocks import ticks_left
from ..jobs import JOB_TICKS, SURVEY_TICKS
from ..rover import PACE_ON_FOOT, PACE_TOWING, centre_x, centre_y, rough_ground, trip_ticks
from ..state import District, Private
from ..words import JobKind, Listing

# No job takes this long: a refit in a corner, from the opposite one, over rough ground.
_CORNER = trip_ticks(0, 0, HUB, PACE_TOWING, ALL_CELLS, 0)
LONGEST_JOB = (
    trip_ticks(0, 0, CELLS - 1, PACE_ON_FOOT, ALL_CELLS, 0) + 2 * (JOB_TICKS + _CORNER) + 2
)


@jit
def time_left(district: District, private: Private) -> int:
    """Ticks until the bell, less those that it takes to close a listing that was left open."""
    return ticks_left(district) - (0 if private.listing == Listing.CLOSED else JOB_TICKS)


@jit
def ticks_to(district: District, cell: int, rough: int) -> int:
    """From where the rover is, with what it has in tow."""
    rover = district.rover
    pace = PACE_ON_FOOT if rover.towing == NONE else PACE_TOWING
    if rover.destination == cell:
        return trip_ticks(rover.origin_x, rover.origin_y, cell, pace, rough, rover.travelled)
    return trip_ticks(rover.x, rover.y, cell, pace, rough, 0)


@jit
def _between(start: int, cell: int, pace: int, rough: int) -> int:
    return trip_ticks(centre_x(start), centre_y(start), cell, pace, rough, 0)


@jit
def _job_ticks(district: District, job: int, parcel: int, option: int, rough: int) -> int:
    """Until the job's last action, which takes effect at once unless it is a survey."""
    if job == JobKind.BUILD:
        if district.rover.towing == option:
            return ticks_to(district, parcel, rough)
        outfitted = ticks_to(district, HUB, rough) + JOB_TICKS
        return outfitted + _between(HUB, parcel, PACE_TOWING, rough)
    there = ticks_to(district, parcel, rough)
    if job == JobKind.PITCH:
        return there if district.rover.towing == NONE else there + JOB_TICKS
    if job == JobKind.SURVEY:
        return there + SURVEY_TICKS
    if job == JobKind.PROSPECT or job == JobKind.PACKET:
        stay = SURVEY_TICKS if job == JobKind.PROSPECT else 0
        return there + stay + _between(parcel, HUB, PACE_ON_FOOT, rough)
    towed = (
        there
        + JOB_TICKS
        + _between(parcel, option if job == JobKind.MOVE else HUB, PACE_TOWING, rough)
    )
    if job == JobKind.REFIT:
        return towed + JOB_TICKS + _between(HUB, parcel, PACE_TOWING, rough)
    return towed


@jit
def in_time(district: District, private: Private, job: int, parcel: int, option: int) -> bool:
    """`option` is a build's service, or where a move goes. Spare time includes the way home."""
    left = time_left(district, private)
    # The two bounds are quick to work out, and nearly always settle it.
    if _job_ticks(district, job, parcel, option, ALL_CELLS) < left:
        return True
    if _job_ticks(district, job, parcel, option, 0) >= left:
        return False
    return _job_ticks(district, job, parcel, option, rough_ground(district)) < left
