"""What a site would add to its owner's output (§5), and the parcels that ranked orders mean."""

from typing import NamedTuple

from ...compiling.bits import NONE, bit, count, members
from ...compiling.jit import jit
from ...core.board import NEIGHBOURS
from ...core.yields import Good, adjacent_bonus, base_output, permitted, scale_bonus
from ..fibre import Peaks, likely_grade
from ..holdings import sites_of
from ..land import SQUARED_HUB_DISTANCE
from ..state import District, Private


class Knowledge(NamedTuple):
    """All that one seat's orders may read."""

    district: District
    private: Private
    seat: int
    peaks: Peaks


@jit
def grade(known: Knowledge, parcel: int) -> int:
    """In tenths."""
    return likely_grade(known.district, known.private, known.peaks, parcel)


@jit
def adds(known: Knowledge, parcel: int, service: int) -> int:
    """Tenths of usual output that a pod there adds, with the bonuses that it gives to others."""
    if not permitted(parcel, service):
        return 0
    others = sites_of(known.district, known.seat, service) & ~bit(parcel)
    scale = scale_bonus(others | bit(parcel))
    bonuses = adjacent_bonus(others, parcel) + scale + count(others) * (scale - scale_bonus(others))
    for neighbour in members(others & NEIGHBOURS[parcel]):
        bonuses += 1 - adjacent_bonus(others, neighbour)
    if service == Good.COMPUTE:
        return grade(known, parcel) + 10 * bonuses
    return 10 * (base_output(parcel, service, known.district.brownfield[parcel], 0) + bonuses)


@jit
def ranked(known: Knowledge, parcels: int, service: int, replaces: int) -> int:
    """Where the service adds most, less what the one that it `replaces` adds there.

    With no service it is the best fibre. Ties go to the nearest to the hub, then to the first.
    """
    best, most = NONE, 0
    for parcel in members(parcels):
        gain = grade(known, parcel) if service == NONE else adds(known, parcel, service)
        gain -= 0 if replaces == NONE else adds(known, parcel, replaces)
        score = 100 * gain - SQUARED_HUB_DISTANCE[parcel]
        if best == NONE or score > most:
            best, most = parcel, score
    return best
