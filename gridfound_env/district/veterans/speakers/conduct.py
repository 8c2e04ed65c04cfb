"""Where pledges, its own and its rivals', make a speaker act otherwise than a veteran."""

import numpy as np

from ....compiling.bits import NONE, bit, has, members
from ....compiling.jit import jit
from ....core.board import ALL_SEATS, SEATS
from ....core.turn import PASS
from ....core.yields import Good
from ...clocks import beats_left
from ...depot import depot_ask
from ...encoding.actions import LAND, SELL, Amount, Rung, order_action, rung_price
from ...holdings import surplus
from ...land import BID_STRIDE, bidders, highest_bidder
from ...state import District, Speaker, State
from ...treaties.keeping import bidding, open_pledges
from ...treaties.terms import GRID, PEACE, SUPPLY, TERMS, clause
from ...words import Phase
from ..bidding import bid_against, bid_limit, bid_over
from ..orders import buy, conceded
from ..styles import RECORD, Style
from ..utilities import is_scarce
from .tempers import Temper, offenders

# It refits nothing, and builds nothing that it cannot power.
_BOUND = np.array([Style(refit_gain=10**6, last_pods=0)], RECORD)


@jit
def _pledged_to(speaker: Speaker, term: int) -> int:
    seats = 0
    for each in members(open_pledges(speaker, term)):
        seats |= bit(each // TERMS)
    return seats


@jit
def land_conduct(game: State, seat: int, style: Style, temper: Temper) -> int:
    district = game.district
    limit = bid_limit(district, game.private[seat], seat, style)
    if _pledged_to(game.talk.speakers[seat], PEACE) & bidders(district):
        if temper.keeps_word:
            # Any bid over the reserve would pass a rival who came in at the same beat.
            unwanted = district.tick > 0 and not bidding(district)
            return LAND if unwanted and limit >= district.lot.reserve else PASS
        if _can_lie_low(district, seat):
            return PASS if beats_left(district) else bid_over(district, seat, _top(district), limit)
    trusted = _standing_aside(game, seat) & ~offenders(game, seat, temper)
    return bid_against(district, seat, style, ALL_SEATS & ~bit(seat) & ~trusted, limit)


@jit
def _standing_aside(game: State, seat: int) -> int:
    """The rivals who have pledged it peace, and are not bidding."""
    seats = 0
    for rival in range(SEATS):
        if has(_pledged_to(game.talk.speakers[rival], PEACE), seat):
            seats |= bit(rival)
    return seats & ~bidding(game.district)


@jit
def _top(district: District) -> int:
    leader = highest_bidder(district, NONE)
    return 0 if leader == NONE else district.founders[leader].quote


@jit
def _can_lie_low(district: District, seat: int) -> bool:
    """Whether it is out, and could still take the lead by coming in at the last beat."""
    reach = district.lot.reserve + BID_STRIDE * ((district.bell - 1) % district.beat + 1)
    return not has(bidding(district), seat) and _top(district) < reach


@jit
def shift_style(game: State, seat: int, style: Style, temper: Temper) -> Style:
    """One who has pledged supply must not refit the site that it counted on."""
    speaker = game.talk.speakers[seat]
    owes = open_pledges(speaker, SUPPLY + Good.COOLANT) | open_pledges(speaker, SUPPLY + Good.POWER)
    return _BOUND[0] if owes and temper.keeps_word else style


@jit
def pledged_order(game: State, seat: int) -> int:
    """The order that its pledges call for in the market for coolant or power, or PASS if none."""
    district, speaker = game.district, game.talk.speakers[seat]
    good = district.market.good
    spare = surplus(district, seat, good)
    for rival in members(_pledged_to(speaker, SUPPLY + good)):
        short = -surplus(district, rival, good)
        owed = has(speaker.failing, clause(SUPPLY + good, rival))
        if owed and spare < max(short, 1) <= district.founders[seat].stock[good]:
            return order_action(SELL, Rung.ASK, Amount.ALL)
        # The offer stands while it is needed, but the last beat is for its own trade.
        in_time = district.phase == Phase.DECLARATION or beats_left(district) > 0
        if spare > 0 and (owed or (short > 0 and in_time)):
            return order_action(SELL, Rung.ASK, Amount.RESERVE)
    # The reserve of power has one unit more than the pledge asks for.
    if open_pledges(speaker, GRID) and spare < (-1 if good == Good.POWER else 0):
        ask = depot_ask(district, good)
        most = rung_price(district, Rung.X8) if is_scarce(district, seat) else ask
        return buy(district, seat, -spare, conceded(district, min(2 * ask, most), most))
    return PASS
