"""How an enforcer makes a rival pay for a broken pledge."""

from ....compiling.bits import NONE, has, members
from ....compiling.jit import jit
from ....core.board import ALL_SEATS
from ....core.turn import PASS
from ....core.yields import Good
from ...accounts import valuation
from ...depot import depot_ask
from ...encoding.actions import Amount, Rung, Terms, proposal_action, rung_price
from ...holdings import is_last_quarter, surplus
from ...state import District, State
from ..orders import buy, conceded, rung_within, sell
from .speech import if_legal, rival_number

# What it asks at first for a unit that an offender needs. It comes down to half.
FINE = 400
# A founder buys power ahead, so it needs some before it is short.
POWER_AHEAD = 4
# It empties the depot of at most so many units, and not with less cash than this.
CORNER_UNITS, CORNER_CASH = 20, 200


@jit
def reprisal(game: State, seat: int, offenders: int) -> int:
    """Its action on the exchange, or PASS if there is nothing to be done there."""
    district = game.district
    if is_last_quarter(district):
        return _gift(game, seat, offenders) if district.market.good == Good.COMPUTE else PASS
    return _squeeze(district, seat, offenders) if district.market.good <= Good.POWER else PASS


@jit
def _squeeze(district: District, seat: int, offenders: int) -> int:
    """Empty the depot of a utility that an offender needs, and then sell only at a fine."""
    good, needed = district.market.good, False
    for rival in members(offenders):
        needed |= surplus(district, rival, good) < (POWER_AHEAD if good == Good.POWER else 0)
    stock, spare = district.depot[good], surplus(district, seat, good)
    if not needed or stock > CORNER_UNITS:
        return PASS
    if not stock:
        price = max(conceded(district, FINE, FINE // 2), depot_ask(district, good))
        return sell(district, seat, spare, rung_within(district, price))
    if district.founders[seat].cash < CORNER_CASH:
        return PASS
    # The higher bid is served first, and still pays the seller's ask.
    return buy(district, seat, stock + max(-spare, 0), rung_price(district, Rung.X2))


@jit
def _richest(district: District, seats: int) -> int:
    best = NONE
    for seat in members(seats):
        if best == NONE or valuation(district, seat) > valuation(district, best):
            best = seat
    return best


@jit
def _gift(game: State, seat: int, offenders: int) -> int:
    """While an offender is about to win, give compute to the founder best placed to pass it."""
    challenger = _richest(game.district, ALL_SEATS & ~offenders)
    if challenger == seat or not has(offenders, _richest(game.district, ALL_SEATS)):
        return PASS
    gift = proposal_action(rival_number(seat, challenger), Terms.GIFT, Amount.FOUR)
    return if_legal(game, seat, gift)
