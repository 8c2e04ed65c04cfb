"""Haggling on the exchange, and private contracts."""

from ...compiling.bits import NONE, clamp
from ...compiling.jit import jit
from ...core.turn import PASS
from ...core.yields import Good
from ..clocks import next_beat
from ..contracts import acceptance_refusal
from ..depot import HARDWARE_PER_POD, depot_ask, depot_bid
from ..encoding.actions import (
    ACCEPT,
    BUFFER,
    BUY,
    RIVALS,
    SELL,
    WITHDRAW,
    Amount,
    Rung,
    Terms,
    can_be_answered,
    order_action,
    proposal_action,
    rival_seat,
    rung_price,
    units_to_buy,
    units_to_sell,
)
from ..holdings import CAPACITY, empty_land, is_last_quarter, surplus
from ..refusals import Refusal
from ..state import District, Private
from ..words import Phase, Side
from .outlook import is_cornered, price_outlook
from .sites import shortage_worth
from .styles import Style

LAST_STAGE = 6
# Whatever its patience, a seller takes the depot's bid from here, to finish before the bell.
DUMPING_STAGE = 5
CHEAP_UTILITY, DEAR_BUFFER, CHEAP_COMPUTE = 25, 80, 70
POWERED_SITE_WORTH = 150
LAND_MONEY = 700
FEW_PODS = 6


@jit
def _stage(district: District) -> int:
    """How far the market has run, from 0 to LAST_STAGE, whatever the beat."""
    if district.phase == Phase.DECLARATION:
        return 0
    if next_beat(district) == district.bell:
        return LAST_STAGE
    return (LAST_STAGE + 1) * district.tick // district.bell


@jit
def market_advice(district: District, private: Private, seat: int, style: Style) -> int:
    good = district.market.good
    for rival in range(RIVALS):
        seller = rival_seat(seat, rival)
        if private.offers[seller].expires and _good_offer(district, private, seat, style, seller):
            return ACCEPT + rival
    if is_last_quarter(district):
        # Stock counts at the reference, so only a better price is worth a sale.
        order = _sell(district, seat, Rung.LOW, Amount.RESERVE)
    elif good <= Good.POWER:
        order = _utility_order(district, seat, style)
    else:
        order = _commodity_order(district, seat, style)
    return WITHDRAW if order == PASS and district.founders[seat].side != Side.OUT else order


@jit
def _sell(district: District, seat: int, rung: int, amount: int) -> int:
    return order_action(SELL, rung, amount) if units_to_sell(district, seat, amount) > 0 else PASS


@jit
def _buy(district: District, seat: int, rung: int, amount: int) -> int:
    units = units_to_buy(district, seat, amount, rung_price(district, rung))
    return order_action(BUY, rung, amount) if units > 0 else PASS


@jit
def _need_worth(district: District, style: Style) -> int:
    """The most that it would pay for a unit below its reserve."""
    running = POWERED_SITE_WORTH if district.market.good == Good.POWER else 0
    return running + shortage_worth(district, style)


@jit
def _good_offer(district: District, private: Private, seat: int, style: Style, seller: int) -> bool:
    if acceptance_refusal(district, private, seat, seller) != Refusal.NONE:
        return False
    offer, good = private.offers[seller], district.market.good
    needed = clamp(-surplus(district, seat, good), 0, offer.quantity)
    need_worth = _need_worth(district, style)
    if district.depot[good] >= needed:
        need_worth = min(need_worth, depot_ask(district, good))
    worth = needed * need_worth + (offer.quantity - needed) * depot_bid(district, good) * 9 // 10
    return offer.price * offer.quantity <= worth


@jit
def _hoarder_is_bidding(district: District, seat: int) -> bool:
    """Whether a rival bids over the depot's ask for units that it does not need."""
    good = district.market.good
    for rival in range(RIVALS):
        other = rival_seat(seat, rival)
        founder = district.founders[other]
        eager = founder.side == Side.BUY and founder.quote > depot_ask(district, good)
        if eager and surplus(district, other, good) >= 0:
            return True
    return False


@jit
def _utility_order(district: District, seat: int, style: Style) -> int:
    good, stage = district.market.good, _stage(district)
    spare, wanted, offered = surplus(district, seat, good), 0, 0
    for rival in range(RIVALS):
        theirs = surplus(district, rival_seat(seat, rival), good)
        wanted, offered = wanted + max(-theirs, 0), offered + max(theirs, 0)
    scarce = district.depot[good] < wanted + max(-spare, 0)
    if good == Good.COOLANT:
        buffered = style.coolant_buffer != 0
    else:
        buffered = style.power_buffer != 0 or empty_land(district, seat) != 0
    if spare < 0:
        buffered = buffered and depot_ask(district, good) <= DEAR_BUFFER and not scarce
        # With rivals to buy from and a depot to fall back on, it can afford to start low.
        rung = Rung.LOW + stage if offered and not scarce else Rung.ASK + max(stage - 1, 0)
        if _hoarder_is_bidding(district, seat):
            rung = Rung.X8
        limit = max(_need_worth(district, style), depot_ask(district, good))
        rung = min(rung, Rung.X8) if style.civic_worth or good == Good.POWER else Rung.BID
        while rung_price(district, rung) > limit:
            rung -= 1
        return _buy(district, seat, rung, Amount.BUFFER if buffered else Amount.RESERVE)
    if style.corners_utilities and 0 < district.depot[good] <= 2 * wanted and stage <= 1:
        return _buy(district, seat, Rung.ASK, Amount.ALL)
    if buffered and spare < BUFFER and not scarce and depot_ask(district, good) <= DEAR_BUFFER:
        return _buy(district, seat, min(Rung.LOW + stage, Rung.ASK), Amount.BUFFER)
    if wanted and spare and stage <= 1 and district.phase == Phase.MARKET:
        proposal = _proposal(district, seat, style)
        if proposal != NONE:
            return proposal
    rung = Rung.BID
    if wanted and stage < DUMPING_STAGE:
        opening = style.scarcity_premium if scarce else style.premium
        rung = max(opening - max(stage + 1 - style.patience, 0), Rung.BID)
    # A buffer that would fetch little is better kept, unless a neighbour needs it.
    cheap = district.price[good] <= CHEAP_UTILITY
    keep = (buffered or cheap) and not (scarce and stage > 2)
    if _hoarder_is_bidding(district, seat):
        return _sell(district, seat, Rung.X4, Amount.RESERVE)
    if not wanted and is_cornered(district, seat, good):
        return PASS
    return _sell(district, seat, rung, Amount.BUFFER if keep else Amount.RESERVE)


@jit
def _proposal(district: District, seat: int, style: Style) -> int:
    """A gift to a rival who cannot pay, or a dear unit for one whom the depot cannot supply."""
    good = district.market.good
    if not district.rules.contracts or not can_be_answered(district) or district.tick:
        return NONE
    for rival in range(RIVALS):
        buyer = rival_seat(seat, rival)
        if surplus(district, buyer, good) < 0:
            if style.gives and district.founders[buyer].cash < depot_ask(district, good):
                return proposal_action(rival, Terms.GIFT, Amount.ONE)
            if style.speculates and district.depot[good] == 0:
                return proposal_action(rival, Terms.X2, Amount.ONE)
    return NONE


@jit
def _commodity_order(district: District, seat: int, style: Style) -> int:
    good, founder = district.market.good, district.founders[seat]
    if not (founder.stock[good] or style.speculates or style.corners_hardware):
        return PASS
    price, ask = district.price[good], depot_ask(district, good)
    working_cash = 2 * district.chassis + (LAND_MONEY if district.free else 0)
    spare_cash = founder.cash - working_cash
    crowded = founder.stock[good] + founder.usual_output[good] >= CAPACITY[good] - 5
    if good == Good.COMPUTE:
        keep, bargain = price < style.compute_floor, price <= CHEAP_COMPUTE
    elif style.corners_hardware:
        if not crowded:
            affordable = founder.cash > district.chassis + 4 * ask
            return _buy(district, seat, Rung.ASK, Amount.FOUR) if affordable else PASS
        keep = bargain = False
    else:
        # Pods come first: with too few, nobody can build.
        pods = district.pods + district.depot[good] // HARDWARE_PER_POD
        coming = price_outlook(district, good, 0, 2)
        keep = 10 * coming > 11 * price and (pods >= FEW_PODS or not district.free)
        bargain = keep and 10 * coming > 12 * ask
    if style.speculates and bargain and not crowded and spare_cash >= 4 * ask:
        return _buy(district, seat, Rung.ASK, Amount.FOUR)
    if keep and not crowded and spare_cash >= 0:
        return PASS
    rung = style.premium if _stage(district) == 0 else Rung.BID
    return _sell(district, seat, rung, Amount.FOUR if keep and not crowded else Amount.RESERVE)
