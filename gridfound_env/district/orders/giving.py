"""Which orders a seat may give, and keeping the one that it gives."""

from ...compiling.bits import NONE, count, has, members
from ...compiling.jit import jit
from ...compiling.records import Mask
from ...core.board import MAX_GRADE
from ...core.turn import PASS
from ...core.yields import GOODS
from ..encoding import actions
from ..encoding.masks import allow_actions
from ..fibre import locate_peaks
from ..state import District, Order, Private
from ..words import Awaited, JobKind, Phase
from .bids import auction_action, can_bid
from .jobs import can_do, destinations, parcels_for, steps_after, suits
from .names import (
    ACCEPT,
    ACTIONS,
    BID,
    CLAIM,
    FUTILE_BIDS,
    JOB,
    JOB_IS_RANKED,
    JOB_KIND,
    JOB_REPLACES,
    JOB_SERVICE,
    OFFER,
    OFFSET,
    ORDERS,
    OUTBID,
    PARCEL,
    PITCH,
    REFIT,
    RESERVE,
)
from .questions import occasion, open_offers
from .sites import Knowledge, ranked


@jit
def awaited_step(district: District, order: Order) -> int:
    """What a job that is half given still needs."""
    is_current = district.phase == Phase.SHIFT and order.occasion == occasion(district, 0)
    return order.step if is_current else Awaited.NONE


@jit
def parcels_on_offer(district: District, private: Private, order: Order) -> int:
    """Those that a deciding seat may name now."""
    if district.phase == Phase.GRANT:
        return district.free
    step = awaited_step(district, order)
    if step == Awaited.PARCEL:
        return parcels_for(district, private, order.job, False)
    return destinations(district, private, order.parcel) if step == Awaited.DESTINATION else 0


@jit
def _may_pass_in_shift(district: District, private: Private, order: Order) -> bool:
    """Only where the hub is out of reach, and no pod in tow can still be deployed."""
    if can_do(district, private, order, PITCH - JOB):
        return False
    for build in range(REFIT - JOB if district.rover.towing != NONE else 0):
        if can_do(district, private, order, build):
            return False
    return True


@jit
def _may_open_with(district: District, seat: int, offer: int) -> bool:
    amount = (offer - OFFER) % actions.CONTRACT_AMOUNTS
    return district.rules.contracts != 0 and actions.units_to_propose(district, seat, amount) > 0


@jit
def is_legal(district: District, private: Private, order: Order, seat: int, number: int) -> bool:
    """For a deciding seat, outside talk."""
    if district.phase != Phase.GRANT and district.phase != Phase.SHIFT:
        if district.phase == Phase.DECLARATION and OFFER <= number < ACCEPT:
            return _may_open_with(district, seat, number)
        if number < BID or FUTILE_BIDS[0] <= number < FUTILE_BIDS[1]:
            return number == PASS
        if number < OUTBID:
            return can_bid(district, seat, number)
        if number >= ACCEPT:
            seller = actions.rival_seat(seat, number - ACCEPT)
            return has(open_offers(district, private, seat), seller)
        return actions.action_is_legal(district, private, seat, number - OFFSET)
    if PARCEL <= number < CLAIM:
        return has(parcels_on_offer(district, private, order), number - PARCEL)
    if district.phase == Phase.GRANT:
        return CLAIM <= number < JOB and district.free & suits(number - CLAIM) != 0
    if awaited_step(district, order) != Awaited.NONE:
        return order.step == Awaited.RESERVE and RESERVE <= number < BID
    if number == PASS:
        return _may_pass_in_shift(district, private, order)
    return JOB <= number < RESERVE and can_do(district, private, order, number - JOB)


@jit
def allow_orders(district: District, private: Private, order: Order, seat: int, mask: Mask) -> None:
    """`is_legal` for all orders at once, in a mask that allows only `pass`."""
    if district.phase != Phase.GRANT and district.phase != Phase.SHIFT:
        allow_actions(district, private, seat, mask[OFFSET:])
        for number in range(FUTILE_BIDS[0], FUTILE_BIDS[1]):
            mask[number] = 0
        for number in range(BID, OUTBID):
            mask[number] = can_bid(district, seat, number)
        for number in range(ACCEPT, ORDERS):
            if mask[number]:
                mask[number] = is_legal(district, private, order, seat, number)
        if district.phase == Phase.DECLARATION:
            for amount in range(actions.CONTRACT_AMOUNTS):
                if _may_open_with(district, seat, OFFER + amount):
                    for offer in range(OFFER + amount, ACCEPT, actions.CONTRACT_AMOUNTS):
                        mask[offer] = 1
        return
    mask[PASS] = 0
    for parcel in members(parcels_on_offer(district, private, order)):
        mask[PARCEL + parcel] = 1
    if district.phase == Phase.GRANT:
        for service in range(GOODS):
            mask[CLAIM + service] = district.free & suits(service) != 0
    elif awaited_step(district, order) == Awaited.NONE:
        for number in range(JOB, RESERVE):
            mask[number] = can_do(district, private, order, number - JOB)
        mask[PASS] = _may_pass_in_shift(district, private, order)
    elif order.step == Awaited.RESERVE:
        for number in range(RESERVE, BID):
            mask[number] = 1


@jit
def give(
    district: District, private: Private, order: Order, seat: int, number: int, talk_round: int
) -> None:
    """Keep a legal order, or `pass`."""
    now = occasion(district, talk_round)
    if order.occasion != now:
        order.occasion, order.step, order.heard, order.offer = now, Awaited.NONE, 0, PASS
    order.asked += 1
    order.action = PASS
    if number >= ORDERS:
        order.action = ACTIONS + number - ORDERS
    elif district.phase == Phase.SHIFT:
        _give_job(district, private, order, seat, number)
    elif district.phase == Phase.DECLARATION and OFFER <= number < ACCEPT:
        order.offer = number - OFFSET
    elif number >= BID:
        order.action = auction_action(district, seat, number)
    elif number >= CLAIM:
        service = number - CLAIM
        known = Knowledge(district, private, seat, locate_peaks(district, private))
        order.action = actions.PARCEL + ranked(known, district.free & suits(service), service, NONE)
    elif number >= PARCEL:
        order.action = actions.PARCEL + number - PARCEL
    if district.phase == Phase.MARKET:
        order.heard |= open_offers(district, private, seat)


@jit
def _give_job(district: District, private: Private, order: Order, seat: int, number: int) -> None:
    if number >= RESERVE:
        order.option, order.step = number - RESERVE, Awaited.NONE
    elif PARCEL <= number < CLAIM and order.step == Awaited.DESTINATION:
        order.option, order.step = number - PARCEL, Awaited.NONE
    elif PARCEL <= number < CLAIM:
        order.parcel, order.step = number - PARCEL, Awaited.NONE
        if steps_after(order.job) == 2:
            order.step = (
                Awaited.DESTINATION if JOB_KIND[order.job] == JobKind.MOVE else Awaited.RESERVE
            )
    else:
        order.job = job = (PITCH if number == PASS else number) - JOB
        order.step = Awaited.PARCEL if steps_after(job) else Awaited.NONE
        order.parcel, order.option = 0, count(private.fibre[MAX_GRADE])
        if JOB_IS_RANKED[job]:
            known = Knowledge(district, private, seat, locate_peaks(district, private))
            parcels = parcels_for(district, private, job, False)
            order.parcel = ranked(known, parcels, JOB_SERVICE[job], JOB_REPLACES[job])
