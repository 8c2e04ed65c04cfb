"""Claiming land, and bidding just over what the runner-up is likely to."""

from ...compiling.bits import NONE, bit, count, has, members
from ...compiling.jit import jit
from ...core.board import ALL_SEATS, CANAL, DRY_LAND, HUB, MANHATTAN
from ...core.turn import PASS
from ...core.yields import OUTFIT_FEE, adjacent_bonus
from ..clocks import beats_left, ticks_left
from ..encoding.actions import LAND, OUTBID, PARCEL, WITHDRAW, land_target
from ..founders.bidding import MARGIN
from ..founders.outlook import productions_left
from ..holdings import empty_land, service_at
from ..land import BID_STRIDE
from ..state import District, Private
from ..words import PARCEL_VALUE, POD_VALUE, Side
from .fibre import expected_grade
from .needs import running_costs
from .sites import NO_INCOME, Appraisal, appraise, best_use
from .styles import Style

RICH = 4000


@jit
def _promise(district: District, style: Style, appraisal: Appraisal, parcel: int) -> int:
    """What a parcel offers beyond its first income: fibre for later, and room for a cluster."""
    promise = -style.distance_cost * MANHATTAN[HUB, parcel]
    if has(CANAL, parcel) or productions_left(district) == 1:
        return promise
    promise += style.fibre_liking * expected_grade(appraisal.fibre, parcel)
    land = district.founders[appraisal.seat].land & DRY_LAND
    return promise + style.neighbour_liking * adjacent_bonus(land, parcel)


@jit
def grant_advice(district: District, private: Private, seat: int, style: Style) -> int:
    appraisal, best, most = appraise(district, private, seat, style), NONE, 2 * NO_INCOME
    for parcel in members(district.free):
        worth = best_use(district, style, appraisal, parcel)[1]
        worth += _promise(district, style, appraisal, parcel)
        if worth > most:
            best, most = parcel, worth
    return PARCEL + best


@jit
def lot_worth(district: District, private: Private, seat: int, style: Style) -> int:
    """The lot's book value, and the share of its profit that the founder will bid away."""
    parcel, left = district.lot.parcel, productions_left(district)
    service, earned = best_use(district, style, appraise(district, private, seat, style), parcel)
    book = PARCEL_VALUE
    if service == NONE:
        profit = 0
    elif service_at(district, parcel) != NONE:
        book, profit = book + POD_VALUE, earned * left - OUTFIT_FEE[service]
    else:
        left -= 1 if district.pods <= count(empty_land(district, seat)) else 0
        profit = earned * left - district.chassis - OUTFIT_FEE[service] + POD_VALUE
    # What a rival is paid for its listing counts twice in the race.
    share = style.land_share if district.lot.seller == NONE else style.land_share // 2
    # Cash that it could not otherwise put to work makes it bolder.
    share += style.rich_share * min(district.founders[seat].cash, RICH) // RICH
    return book - MARGIN + max(profit, 0) * share // 100


@jit
def land_budget(district: District, seat: int, style: Style) -> int:
    pods = min(count(empty_land(district, seat)) + 1, 2, district.pods)
    kept = running_costs(district, seat, style, pods) * style.kept_share // 100
    spare = district.founders[seat].cash - kept
    # Land below its book value pays at once, so it is worth going without one pod.
    return min(max(spare, min(spare + kept // 2, PARCEL_VALUE - MARGIN)), style.highest_bid)


@jit
def bid_limit(district: District, private: Private, seat: int, style: Style) -> int:
    return min(lot_worth(district, private, seat, style), land_budget(district, seat, style))


@jit
def likely_bid(district: District, style: Style, rival: int) -> int:
    """Where a rival's bid is likely to stand at the bell, or 0 if it cannot bid."""
    founder, reserve = district.founders[rival], district.lot.reserve
    if rival == district.lot.seller or founder.cash < reserve:
        return 0
    quote, reach = max(founder.quote, reserve), BID_STRIDE * ticks_left(district)
    # One who lies low until the last beat is known by what it has paid before.
    if founder.tally.land_bought:
        likely = founder.tally.land_spent // founder.tally.land_bought
    else:
        likely = reserve + style.opening_guard
    if founder.side == Side.BUY:
        trend = (quote - reserve) * ticks_left(district) // max(district.tick, 1)
        likely = max(likely, quote + trend * style.trend_share // 100)
    return min(likely, quote + reach, founder.cash)


@jit
def runner_up(district: District, style: Style, rivals: int) -> int:
    """The highest bid that any of these rivals is likely to close on."""
    highest = 0
    for rival in members(rivals):
        highest = max(highest, likely_bid(district, style, rival))
    return highest


@jit
def bid_over(district: District, seat: int, beaten: int, limit: int) -> int:
    """The least bid that is more than `beaten`, or else the most within the limit."""
    action, price = PASS, 0
    for candidate in range(LAND, OUTBID + 1):
        target = land_target(district, seat, candidate)
        better = beaten < target < price if price > beaten else target > price
        if better and target <= limit:
            action, price = candidate, target
    if action == PASS and district.founders[seat].side != Side.OUT:
        return WITHDRAW
    return action


@jit
def bid_against(district: District, seat: int, style: Style, rivals: int, limit: int) -> int:
    beaten = runner_up(district, style, rivals)
    # A rival who saw the limit could come down to just above it at the last beat.
    if beaten >= limit and beats_left(district):
        limit = min(limit, max(limit - style.hidden_bid, district.lot.reserve))
    return bid_over(district, seat, beaten, limit)


@jit
def land_advice(district: District, private: Private, seat: int, style: Style) -> int:
    limit = bid_limit(district, private, seat, style)
    return bid_against(district, seat, style, ALL_SEATS & ~bit(seat), limit)
