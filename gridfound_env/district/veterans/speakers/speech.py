"""What a speaker says: peace to the founder whose turn it is, supply, and its part for the grid."""

from ....compiling.bits import NONE, bit, count, has, members
from ....compiling.jit import jit
from ....core.board import ALL_SEATS, SEATS
from ....core.turn import PASS
from ....core.yields import Good, coolant_requirement
from ...accounts import weakest
from ...encoding.actions import RIVALS, rival_seat
from ...holdings import empty_land, reserve, sites_of
from ...land import PUBLIC_RESERVE
from ...production import SEASON_MODIFIER, season
from ...state import District, State
from ...treaties.encoding import ask_action, is_legal, pledge_action
from ...treaties.keeping import open_pledges
from ...treaties.terms import GRID, PEACE, SUPPLY, clause
from ..needs import power_use
from .tempers import Temper, offenders, record_of

# The sites that burn power which one shift may add, by building or by a refit.
NEW_SITES = 2
# The units of each site's usual output that it does not count on when it gives its word.
CAUTION = 2


@jit
def speech(game: State, seat: int, temper: Temper) -> int:
    """The most pressing thing that it has not said yet."""
    partners = _partners(game, seat, temper)
    action = _peace(game, seat, partners)
    if action == PASS:
        action = _answer(game, seat, temper, partners)
    if action == PASS:
        action = _request(game, seat, partners)
    if action == PASS and (not temper.keeps_word or _can_do_its_part(game.district, seat)):
        action = if_legal(game, seat, pledge_action(GRID, NONE))
    return action


@jit
def if_legal(game: State, seat: int, action: int) -> int:
    return action if is_legal(game, seat, action) else PASS


@jit
def rival_number(seat: int, other: int) -> int:
    """The inverse of `rival_seat`."""
    return (other - seat - 1) % SEATS


@jit
def _partners(game: State, seat: int, temper: Temper) -> int:
    """Itself, and the rivals that it deals with: those whose word has been put to a test."""
    seats = bit(seat)
    for founder in range(SEATS):
        kept, broken = record_of(game.talk.speakers[founder])
        seats |= bit(founder) if kept + broken else 0
    return seats & ~offenders(game, seat, temper)


@jit
def _whose_turn(district: District) -> int:
    """This quarter's lots are for the one who has bought fewest, and on a tie the weakest."""
    first, fewest = NONE, 2**30
    for place in range(SEATS):
        seat = weakest(district, place)
        founder = district.founders[seat]
        if founder.cash >= PUBLIC_RESERVE and founder.tally.land_bought < fewest:
            first, fewest = seat, founder.tally.land_bought
    return first


@jit
def _peace(game: State, seat: int, partners: int) -> int:
    first = _whose_turn(game.district)
    # While an outsider bids, to stand aside would only leave the lot to that one.
    if partners != ALL_SEATS or first == NONE or first == seat:
        return PASS
    return if_legal(game, seat, pledge_action(PEACE, rival_number(seat, first)))


@jit
def _likely_surplus(district: District, seat: int, good: int, caution: int) -> int:
    """What a founder will hold beyond its reserve when this quarter's market opens."""
    founder, needed = district.founders[seat], reserve(district, seat, good)
    if good == Good.COOLANT:
        left = max(founder.stock[good] - coolant_requirement(district.quarter), 0)
        left -= left // 2
    else:
        building = min(count(empty_land(district, seat)) + (district.free != 0), NEW_SITES)
        needed += building
        left = max(founder.stock[good] - power_use(district, seat) - building, 0)
        left -= left // 4
    luck = SEASON_MODIFIER[season(district.quarter), good] - caution
    made = founder.usual_output[good] + luck * count(sites_of(district, seat, good))
    return left + max(made, 0) - needed


@jit
def _answer(game: State, seat: int, temper: Temper, partners: int) -> int:
    """Supply for one partner who has asked for it, if it will have enough to spare."""
    district, speakers = game.district, game.talk.speakers
    for rival in range(RIVALS):
        asker = rival_seat(seat, rival)
        for good in (Good.POWER, Good.COOLANT):
            asked = has(partners, asker) and has(speakers[asker].asked, clause(SUPPLY + good, seat))
            if not asked or open_pledges(speakers[seat], SUPPLY + good):
                continue
            spare = _likely_surplus(district, seat, good, CAUTION)
            enough = spare + _likely_surplus(district, asker, good, CAUTION) >= 0
            action = if_legal(game, seat, pledge_action(SUPPLY + good, rival))
            if action != PASS and (enough or not temper.keeps_word):
                return action
    return PASS


@jit
def _request(game: State, seat: int, partners: int) -> int:
    """One a quarter: for a utility that it will lack, to the partner with most to spare."""
    district, action, most = game.district, PASS, 0
    for good in (Good.POWER, Good.COOLANT):
        if game.talk.speakers[seat].asked or _likely_surplus(district, seat, good, 0) >= 0:
            continue
        for other in members(partners & ~bit(seat)):
            spare = _likely_surplus(district, other, good, 0)
            ask = ask_action(SUPPLY + good, rival_number(seat, other))
            if spare > most and is_legal(game, seat, ask):
                action, most = ask, spare
    return action


@jit
def _can_do_its_part(district: District, seat: int) -> bool:
    """Whether it can run its sites, and end with its reserves even if no rival sells to it."""
    if district.founders[seat].stock[Good.POWER] < power_use(district, seat) + NEW_SITES:
        return False
    for good in (Good.COOLANT, Good.POWER):
        lacking = 0
        for other in range(SEATS):
            lacking += max(-_likely_surplus(district, other, good, CAUTION), 0)
        if lacking > district.depot[good] and _likely_surplus(district, seat, good, CAUTION) < 0:
            return False
    return True
