"""Which jobs a seat can finish in its shift, and on which parcels."""

from ...compiling.bits import NONE, bit, members
from ...compiling.jit import jit
from ...core.board import DRY_LAND, HUB, PARCELS
from ...core.yields import OUTFIT_FEE, Good
from ..holdings import empty_land, installed, scanned, service_at
from ..jobs import PUNT_STAKE, listing_refusal, pod_cost
from ..refusals import Refusal
from ..state import District, Order, Private
from ..words import JobKind, Listing
from .names import JOB_IS_RANKED, JOB_KIND, JOB_REPLACES, JOB_SERVICE
from .questions import shift_questions
from .spare_time import next_post
from .timing import LONGEST_JOB, in_time, time_left


@jit
def suits(service: int) -> int:
    """The parcels on which the service is permitted."""
    return PARCELS if service <= Good.POWER else DRY_LAND


@jit
def _reached(
    district: District, private: Private, job: int, parcels: int, option: int, first_only: bool
) -> int:
    """Those of the parcels at which the job can be finished in time."""
    if job != JobKind.MOVE and time_left(district, private) > LONGEST_JOB:
        return parcels
    reached = 0
    for parcel in members(parcels):
        if job == JobKind.MOVE:
            works = destinations(district, private, parcel) != 0
        else:
            works = in_time(district, private, job, parcel, option)
        if works:
            reached |= bit(parcel)
            if first_only:
                break
    return reached


@jit
def destinations(district: District, private: Private, parcel: int) -> int:
    """Where the pod on this parcel can be moved to."""
    reached = 0
    for to in members(empty_land(district, district.active) & suits(service_at(district, parcel))):
        if in_time(district, private, JobKind.MOVE, parcel, to):
            reached |= bit(to)
    return reached


@jit
def _candidates(district: District, number: int) -> int:
    """The parcels that the rules allow a job, the clock aside. `number` is its place among jobs."""
    seat, job, service = district.active, JOB_KIND[number], JOB_SERVICE[number]
    founder, towing = district.founders[seat], district.rover.towing
    if job == JobKind.BUILD:
        is_sold = towing != NONE or district.pods > 0
        is_paid = towing == service or (is_sold and pod_cost(district, service) <= founder.cash)
        return empty_land(district, seat) & suits(service) if is_paid else 0
    if towing != NONE:
        return 0
    sites, unseen = founder.land & installed(district), DRY_LAND & ~scanned(district, seat)
    if job == JobKind.REFIT:
        old = JOB_REPLACES[number]
        sites &= ~district.sites[service] if old == NONE else district.sites[old]
        return sites & suits(service) if OUTFIT_FEE[service] <= founder.cash else 0
    if job == JobKind.SURVEY:
        return unseen & founder.land if JOB_IS_RANKED[number] else unseen
    return unseen & district.free if job == JobKind.PROSPECT else sites


@jit
def parcels_for(district: District, private: Private, number: int, first_only: bool) -> int:
    """Where a job can be done and finished."""
    job = JOB_KIND[number]
    if job != JobKind.LIST:
        parcels = _candidates(district, number)
        return _reached(district, private, job, parcels, JOB_SERVICE[number], first_only)
    is_free = district.rover.towing == NONE and private.listing == Listing.CLOSED
    allowed = is_free and listing_refusal(district) == Refusal.NONE
    return district.founders[district.active].land if allowed else 0


@jit
def steps_after(number: int) -> int:
    """How many more questions a job takes, for its parcels and its reserve."""
    job = JOB_KIND[number]
    if JOB_IS_RANKED[number] or job >= JobKind.PROSPECT:
        return 0
    return 2 if job == JobKind.MOVE or job == JobKind.LIST else 1


@jit
def can_do(district: District, private: Private, order: Order, number: int) -> bool:
    job = JOB_KIND[number]
    if job == JobKind.PITCH or job == JobKind.PUNT:
        can_pay = job == JobKind.PITCH or district.founders[district.active].cash >= PUNT_STAKE
        return can_pay and in_time(district, private, JobKind.PITCH, HUB, NONE)
    if job == JobKind.PACKET:
        return district.rover.towing == NONE and next_post(district, private) != NONE
    if steps_after(number) and steps_after(number) >= shift_questions(district, order):
        return False
    return parcels_for(district, private, number, True) != 0
