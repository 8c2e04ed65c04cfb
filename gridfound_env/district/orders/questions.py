"""When a seat is asked, and the allowance that bounds how often."""

from ...compiling.bits import bit, count
from ...compiling.jit import jit
from ...core.board import CELLS, SEATS
from ...core.yields import GOODS, Good
from ..clocks import beats_left, ticks_left
from ..contracts import acceptance_refusal, stands
from ..depot import depot_bid
from ..encoding.actions import Terms, contract_price
from ..holdings import surplus
from ..refusals import Refusal
from ..state import TALK_ROUNDS, District, Offer, Order, Private
from ..words import TICKS_PER_SECOND, Phase, Side

# Each quarter adds this many questions to a seat's allowance. An occasion's first is never
# withheld, and the others leave enough for those and for a few jobs.
QUESTIONS_A_QUARTER = 21
KEPT_FOR_THE_EXCHANGE, KEPT_FOR_THE_SHIFT, KEPT_FROM_OFFERS = 6, 6, 2
PUBLIC_LOTS = 2
HAGGLING_TICKS = 15 * TICKS_PER_SECOND

# A quarter's occasions. A lot's is its parcel.
_GRANT, _SHIFT, _MARKETS = CELLS, CELLS + 1, CELLS + 2
_TALK = _MARKETS + GOODS
_OCCASIONS = _TALK + TALK_ROUNDS + 1
# By good, in the order of the markets: hardware, coolant, power, compute.
_MARKETS_TO_COME = (2, 1, 3, 0)


@jit
def occasion(district: District, talk_round: int) -> int:
    """A number for this round of talk, grant, lot, shift or market. It is never 0."""
    if talk_round:
        place = _TALK + talk_round
    elif district.phase == Phase.LAND_AUCTION:
        place = district.lot.parcel
    elif district.phase <= Phase.SHIFT:
        place = _GRANT if district.phase == Phase.GRANT else _SHIFT
    else:
        place = _MARKETS + district.market.good
    return district.quarter * _OCCASIONS + place


@jit
def questions_left(district: District, order: Order) -> int:
    return QUESTIONS_A_QUARTER * district.quarter - order.asked


@jit
def shift_questions(district: District, order: Order) -> int:
    """How many more times the seat may be asked in its shift."""
    return questions_left(district, order) - KEPT_FOR_THE_EXCHANGE


@jit
def asks_again_at_lot(district: District, order: Order) -> bool:
    to_come = district.listed + PUBLIC_LOTS - count(district.public_lots)
    kept = to_come + KEPT_FOR_THE_SHIFT + KEPT_FOR_THE_EXCHANGE
    return beats_left(district) == 0 and questions_left(district, order) > kept


@jit
def asks_again_in_market(district: District, private: Private, order: Order, seat: int) -> bool:
    spare = questions_left(district, order) - _MARKETS_TO_COME[district.market.good]
    if spare > KEPT_FROM_OFFERS and open_offers(district, private, seat) & ~order.heard:
        return True
    is_late = ticks_left(district) <= HAGGLING_TICKS < ticks_left(district) + district.beat
    is_last = district.market.good <= Good.POWER and beats_left(district) == 0
    return spare > 0 and (is_late or is_last) and _has_business(district, order, seat)


@jit
def is_heeded(district: District, offer: Offer) -> bool:
    """Whether it stands, at a price that an order could have named.

    Only an exact command can ask more. Self-play never meets that, and so never learns to refuse.
    """
    return stands(district, offer) and offer.price <= contract_price(district, Terms.X2)


@jit
def open_offers(district: District, private: Private, seat: int) -> int:
    """The sellers whose offers the seat could accept."""
    sellers = 0
    for seller in range(SEATS):
        can_settle = acceptance_refusal(district, private, seat, seller) == Refusal.NONE
        if can_settle and is_heeded(district, private.offers[seller]):
            sellers |= bit(seller)
    return sellers


@jit
def _has_business(district: District, order: Order, seat: int) -> bool:
    """Whether something may yet be traded that the seat has a stake in."""
    good, own, has_seller = district.market.good, district.founders[seat], False
    if own.side == Side.SELL or order.offer:
        return True
    for rival in range(SEATS):
        founder = district.founders[rival]
        has_seller = has_seller or founder.side == Side.SELL
        outbids_depot = founder.side == Side.BUY and founder.quote > depot_bid(district, good)
        if rival != seat and outbids_depot and own.stock[good]:
            return True
    is_short, is_bidding = surplus(district, seat, good) < 0, own.side == Side.BUY
    return (is_short and is_bidding) or (has_seller and (is_short or is_bidding))
