"""Bids for land. Each names a price, so that it means the same whatever reserve a rival sets."""

from ...compiling.jit import jit
from ...core.turn import PASS
from ..encoding.actions import LAND, LAND_STEPS, WITHDRAW
from ..state import District
from ..words import Phase, Side
from .names import BID, BID_PRICES, OFFSET, OUTBID


@jit
def can_bid(district: District, seat: int, number: int) -> bool:
    is_paid = BID_PRICES[number - BID] <= district.founders[seat].cash
    return district.phase == Phase.LAND_AUCTION and is_paid


@jit
def auction_action(district: District, seat: int, number: int) -> int:
    """The action for an order at a lot or a market. A bid under the reserve stays out."""
    if not BID <= number < OUTBID:
        return PASS if number == PASS else number - OFFSET
    action = PASS if district.founders[seat].side == Side.OUT else WITHDRAW
    for step in range(len(LAND_STEPS)):
        if district.lot.reserve + LAND_STEPS[step] <= BID_PRICES[number - BID]:
            action = LAND + step
    return action
