"""The action mask: `action_is_legal` for all actions at once, with the common work shared."""

from ...compiling.bits import NONE, members
from ...compiling.jit import jit
from ...compiling.records import Mask
from ...core.board import CELLS
from ...core.yields import GOODS
from ..contracts import acceptance_refusal, contracts_refusal
from ..jobs import hub_job_refusal, listing_refusal, pod_refusal, site_job_refusal
from ..refusals import Refusal
from ..rover import standing_on
from ..state import District, Private
from ..words import Do, Listing, Phase, Side
from .actions import (
    ACCEPT,
    BUY,
    CONTRACT_AMOUNTS,
    LAND,
    LIST,
    PARCEL,
    POD,
    RESERVE,
    RIVALS,
    RUNGS,
    SELL,
    TERMS,
    WITHDRAW,
    Amount,
    can_be_answered,
    job_action,
    land_target,
    order_action,
    proposal_action,
    rival_seat,
    rung_price,
    units_to_buy,
    units_to_propose,
    units_to_sell,
)


@jit
def allow_actions(district: District, private: Private, seat: int, mask: Mask) -> None:
    """Add a deciding seat's legal actions to a mask that allows only `pass`."""
    if district.phase == Phase.GRANT:
        _allow_parcels(district.free, mask)
    elif district.phase == Phase.SHIFT:
        _allow_jobs(district, private, seat, mask)
    else:
        mask[WITHDRAW] = district.founders[seat].side != Side.OUT
        if district.phase == Phase.LAND_AUCTION:
            for action in range(LAND, WITHDRAW):
                mask[action] = land_target(district, seat, action) > 0
        else:
            _allow_orders(district, seat, mask)
            if contracts_refusal(district) == Refusal.NONE:
                _allow_contracts(district, private, seat, mask)


@jit
def _allow_parcels(parcels: int, mask: Mask) -> None:
    for parcel in members(parcels):
        mask[PARCEL + parcel] = 1


@jit
def _allow_jobs(district: District, private: Private, seat: int, mask: Mask) -> None:
    if private.listing == Listing.PARCEL:
        _allow_parcels(district.founders[seat].land, mask)
        return
    if private.listing == Listing.RESERVE:
        for action in range(RESERVE, LAND):
            mask[action] = 1
        return
    for cell in range(CELLS):
        mask[PARCEL + cell] = 1
    if standing_on(district.rover) != NONE:
        mask[PARCEL + standing_on(district.rover)] = 0
    for service in range(GOODS):
        mask[POD + service] = pod_refusal(district, service) == Refusal.NONE
    for job in (Do.DEPLOY, Do.LIFT, Do.SURVEY):
        mask[job_action(job)] = site_job_refusal(district, job) == Refusal.NONE
    for job in (Do.RETURN, Do.PITCH, Do.PUNT):
        mask[job_action(job)] = hub_job_refusal(district, job) == Refusal.NONE
    mask[job_action(Do.END_SHIFT)] = 1
    mask[LIST] = listing_refusal(district) == Refusal.NONE


@jit
def _allow_orders(district: District, seat: int, mask: Mask) -> None:
    for amount in range(Amount.ALL + 1):
        buys = units_to_buy(district, seat, amount, 1) > 0
        sells = units_to_sell(district, seat, amount) > 0
        for rung in range(RUNGS):
            mask[order_action(BUY, rung, amount)] = buys
            mask[order_action(SELL, rung, amount)] = sells
    # Only "all I can pay for" depends on the price.
    rung = RUNGS - 1
    while rung >= 0 and rung_price(district, rung) > district.founders[seat].cash:
        mask[order_action(BUY, rung, Amount.ALL)] = 0
        rung -= 1


@jit
def _allow_contracts(district: District, private: Private, seat: int, mask: Mask) -> None:
    for rival in range(RIVALS):
        refusal = acceptance_refusal(district, private, seat, rival_seat(seat, rival))
        mask[ACCEPT + rival] = refusal == Refusal.NONE
    if can_be_answered(district):
        for amount in range(CONTRACT_AMOUNTS):
            if units_to_propose(district, seat, amount) > 0:
                for rival in range(RIVALS):
                    for terms in range(TERMS):
                        mask[proposal_action(rival, terms, amount)] = 1
