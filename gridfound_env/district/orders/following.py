"""Carrying an order out, one action of `Gridfound-v0` at a time. There is no strategy here."""

from ...compiling.bits import NONE, count, has
from ...compiling.jit import jit
from ...core.board import HUB, MAX_GRADE
from ...core.orders import ASK
from ...core.turn import PASS
from ..encoding.actions import LIST, PARCEL, POD, RESERVE, job_action
from ..holdings import installed, scanned, service_at
from ..jobs import listing_refusal
from ..refusals import Refusal
from ..rover import rough_ground, standing_on
from ..state import District, Order, Private
from ..words import Awaited, Do, JobKind, Listing, Phase
from .names import JOB_KIND, JOB_SERVICE
from .questions import asks_again_at_lot, asks_again_in_market, occasion, shift_questions
from .spare_time import next_post, next_prospect, packet_in_reach
from .timing import ticks_to, time_left


@jit
def follow(
    district: District, private: Private, order: Order, seat: int, moment: int, talk_round: int
) -> int:
    """The action that a deciding seat's order calls for, or ASK."""
    if order.occasion != occasion(district, talk_round):
        return ASK
    if district.phase == Phase.SHIFT:
        if order.step != Awaited.NONE:
            return ASK
        action = _job_action(district, private, order)
        is_spent = action == ASK and shift_questions(district, order) <= 0
        return _end_shift(district, private, Do.PITCH) if is_spent else action
    if order.moment == moment:
        return order.action
    if district.phase == Phase.LAND_AUCTION:
        return ASK if asks_again_at_lot(district, order) else PASS
    if district.tick == 0:
        return order.offer
    return ASK if asks_again_in_market(district, private, order, seat) else PASS


@jit
def _drive(district: District, cell: int) -> int:
    return PASS if district.rover.destination == cell else PARCEL + cell


@jit
def _go_and(district: District, cell: int, action: int) -> int:
    return action if standing_on(district.rover) == cell else _drive(district, cell)


@jit
def _job_action(district: District, private: Private, order: Order) -> int:
    """Each job reads its progress from the game. ASK means that it is done."""
    job, parcel, towing = JOB_KIND[order.job], order.parcel, district.rover.towing
    if job == JobKind.LIST:
        return _listing_action(district, private, order)
    if private.listing != Listing.CLOSED:
        return PASS
    if job >= JobKind.PROSPECT:
        return _spare_time_action(district, private, order)
    if job == JobKind.SURVEY:
        is_done = has(scanned(district, district.active), parcel)
        return ASK if is_done else _go_and(district, parcel, job_action(Do.SURVEY))
    service, stands = JOB_SERVICE[order.job], has(installed(district), parcel)
    if towing == NONE:
        if stands and service_at(district, parcel) != service:
            return _go_and(district, parcel, job_action(Do.LIFT))
        return _go_and(district, HUB, POD + service) if job == JobKind.BUILD and not stands else ASK
    if job == JobKind.SCRAP:
        return _go_and(district, HUB, job_action(Do.RETURN))
    if job != JobKind.MOVE and towing != service:
        return _go_and(district, HUB, POD + service)
    return _go_and(district, order.option if job == JobKind.MOVE else parcel, job_action(Do.DEPLOY))


@jit
def _listing_action(district: District, private: Private, order: Order) -> int:
    if private.listing == Listing.CLOSED:
        return LIST if listing_refusal(district) == Refusal.NONE else ASK
    if private.listing == Listing.PARCEL:
        return PARCEL + order.parcel
    return RESERVE + order.option


@jit
def _spare_time_action(district: District, private: Private, order: Order) -> int:
    job = JOB_KIND[order.job]
    if job == JobKind.PROSPECT and count(private.fibre[MAX_GRADE]) > order.option:
        return ASK
    if job <= JobKind.PACKET:
        if packet_in_reach(district, private):
            return _drive(district, district.packet.parcel)
        post = next_post(district, private) if job == JobKind.PACKET else NONE
        if post != NONE:
            return _drive(district, post)
        parcel = next_prospect(district, private) if job == JobKind.PROSPECT else NONE
        if parcel != NONE:
            return _go_and(district, parcel, job_action(Do.SURVEY))
    return _end_shift(district, private, Do.PUNT if job == JobKind.PUNT else Do.PITCH)


@jit
def _end_shift(district: District, private: Private, ending: int) -> int:
    """At the hub if it can be reached, after returning a pod that is in tow."""
    if ticks_to(district, HUB, rough_ground(district)) >= time_left(district, private):
        return job_action(Do.END_SHIFT)
    is_towing = district.rover.towing != NONE
    return _go_and(district, HUB, job_action(Do.RETURN if is_towing else ending))
