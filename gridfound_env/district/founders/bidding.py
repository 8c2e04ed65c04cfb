"""Claiming land, and bidding for it by its worth."""

from ...compiling.bits import NONE, bit, count
from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.turn import PASS
from ...core.yields import OUTFIT_FEE, Good
from ..clocks import beats_left
from ..encoding.actions import LAND, LAND_STEPS, OUTBID, PARCEL, WITHDRAW, land_target
from ..holdings import empty_land, service_at
from ..land import highest_bidder
from ..state import District, Private
from ..words import PARCEL_VALUE, POD_VALUE, Side
from .sites import best_site, best_site_for
from .styles import Style

# It will not bid for less gain than this.
MARGIN = 40


@jit
def grant_advice(district: District, private: Private, seat: int, style: Style) -> int:
    return PARCEL + best_site(district, private, seat, style, district.free).parcel


@jit
def bid_limit(district: District, private: Private, seat: int, style: Style) -> int:
    lot, service = bit(district.lot.parcel), service_at(district, district.lot.parcel)
    pods_to_buy = count(empty_land(district, seat))
    if service == NONE:
        book, profit = PARCEL_VALUE, best_site(district, private, seat, style, lot).profit
        pods_to_buy += 1 if profit > 0 else 0
    else:
        book = PARCEL_VALUE + POD_VALUE
        saved = district.chassis + OUTFIT_FEE[service] - POD_VALUE
        profit = best_site_for(district, private, seat, style, lot, service).profit + saved
    worth = book - MARGIN + max(profit, 0) * style.land_share // 100
    kept = min(pods_to_buy, 2) * (district.chassis + OUTFIT_FEE[Good.HARDWARE])
    # Land below its book value pays at once, so it is worth going without one pod.
    spare = district.founders[seat].cash - kept
    return min(worth, max(spare, min(spare + kept // 2, book - MARGIN)))


@jit
def land_advice(district: District, private: Private, seat: int, style: Style) -> int:
    founder, reserve = district.founders[seat], district.lot.reserve
    limit = bid_limit(district, private, seat, style)
    if limit < reserve or founder.quote > limit:
        return LAND if limit >= reserve else PASS if founder.side == Side.OUT else WITHDRAW
    richest = 0
    for rival in range(SEATS):
        if rival != seat and rival != district.lot.seller:
            richest = max(richest, district.founders[rival].cash)
    # Climb in even steps, so that the last beat reaches the limit.
    beat = district.tick // district.beat + 1
    aim = reserve + (limit - reserve) * beat // (beat + beats_left(district))
    step = 0
    while (
        step + 1 < len(LAND_STEPS)
        and reserve + LAND_STEPS[step + 1] <= aim
        and reserve + LAND_STEPS[step] <= richest
        and land_target(district, seat, LAND + step + 1)
    ):
        step += 1
    outbid = land_target(district, seat, OUTBID)
    if reserve + LAND_STEPS[step] < outbid <= limit and highest_bidder(district, NONE) != seat:
        return OUTBID
    return LAND + step if reserve + LAND_STEPS[step] > private.target else PASS
