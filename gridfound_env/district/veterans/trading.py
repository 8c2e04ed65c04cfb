"""A decision on the exchange: its own order first, and an offer only if that costs it nothing."""

from ...compiling.bits import NONE, clamp, count
from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.turn import PASS
from ...core.yields import Good
from ..clocks import ticks_left
from ..contracts import acceptance_refusal
from ..depot import HARDWARE_PER_POD, depot_ask, depot_bid, district_stock
from ..encoding.actions import (
    ACCEPT,
    AMOUNTS,
    BUY,
    RIVALS,
    RUNGS,
    SELL,
    WITHDRAW,
    Rung,
    rival_seat,
    rung_price,
)
from ..exchange import FAST_INTERVAL, SLOW_UNITS
from ..founders.outlook import productions_left
from ..holdings import CAPACITY, empty_land, is_last_quarter, surplus
from ..production import MAX_FRAUDS
from ..refusals import Refusal
from ..state import District, Private
from ..words import Phase, Side
from .needs import MEAN_EXPORT_PRICE, running_costs
from .orders import buy, sell
from .outlook import forecast
from .styles import Style
from .utilities import coolant_order, need_worth, power_order

# The percent of productions that no export fraud strikes.
SURVIVES_FRAUD = 92


@jit
def market_advice(district: District, private: Private, seat: int, style: Style) -> int:
    order = market_order(district, seat, style)
    if order == PASS and district.founders[seat].side != Side.OUT:
        return WITHDRAW
    # Accepting takes the place of an order, so a trickle of cheap offers must not come first.
    if order == PASS or _stands(district, private, seat, order):
        rival = _best_offer(district, private, seat, style)
        if rival != NONE:
            return ACCEPT + rival
    return order


@jit
def market_order(district: District, seat: int, style: Style) -> int:
    """The order that the founder wants to have standing, or PASS for none."""
    good = district.market.good
    if is_last_quarter(district):
        # Stock counts at the reference, so only a better price is worth a sale.
        return sell(district, seat, surplus(district, seat, good), Rung.HIGH)
    if good == Good.COOLANT:
        return coolant_order(district, seat, style)
    if good == Good.POWER:
        return power_order(district, seat, style)
    if good == Good.HARDWARE:
        return hardware_order(district, seat, style)
    return compute_order(district, seat, style)


@jit
def _stands(district: District, private: Private, seat: int, order: int) -> bool:
    """Whether the founder already quotes on that side, toward that price."""
    side = Side.BUY if order < SELL else Side.SELL
    price = rung_price(district, (order - BUY) // AMOUNTS % RUNGS)
    return district.founders[seat].side == side and private.target == price


@jit
def _best_offer(district: District, private: Private, seat: int, style: Style) -> int:
    """The rival whose offer gains the founder most, if any does."""
    good, best, most = district.market.good, NONE, 0
    for rival in range(RIVALS):
        seller = rival_seat(seat, rival)
        if acceptance_refusal(district, private, seat, seller) == Refusal.NONE:
            offer = private.offers[seller]
            needed = clamp(-surplus(district, seat, good), 0, offer.quantity)
            # It pays no more than it is bidding, or an offer would get round its haggling.
            worth = min(need_worth(district, seat, style), private.target) if needed else 0
            resale = (offer.quantity - needed) * depot_bid(district, good) * 3 // 4
            gain = needed * worth + resale - offer.price * offer.quantity
            if gain > most:
                best, most = rival, gain
    return best


@jit
def _spare_cash(district: District, seat: int, style: Style) -> int:
    pods = min(count(empty_land(district, seat)), 1) + (2 if district.free else 0)
    land = style.land_money if district.free else 0
    return district.founders[seat].cash - running_costs(district, seat, style, pods) - land


@jit
def _room(district: District, seat: int, style: Style) -> int:
    """The units that it can add and still store the next production."""
    founder, good = district.founders[seat], district.market.good
    return CAPACITY[good] - founder.stock[good] - founder.usual_output[good] - style.headroom


@jit
def _must_sell(district: District, seat: int, style: Style) -> int:
    """The units that it has no room for, or needs the cash from."""
    price = district.price[district.market.good]
    return max(-_room(district, seat, style), -(_spare_cash(district, seat, style) // price))


@jit
def _compute_floor(district: District, style: Style) -> int:
    """What compute is worth held: a chance of a better price, if no fraud erases it first."""
    floor = MEAN_EXPORT_PRICE if productions_left(district) == 1 else style.compute_floor
    return floor if district.frauds == MAX_FRAUDS else floor * SURVIVES_FRAUD // 100


@jit
def _dumping_rung(district: District) -> int:
    """The depot's bid, or just under it to go first if the market has no time for everyone."""
    queue = district_stock(district, district.market.good) - district.depot[district.market.good]
    ticks = FAST_INTERVAL * (queue + SEATS * SLOW_UNITS)
    crowded = district.phase == Phase.MARKET and ticks > ticks_left(district)
    return Rung.UNDERCUT if crowded else Rung.BID


@jit
def compute_order(district: District, seat: int, style: Style) -> int:
    good, floor = Good.COMPUTE, _compute_floor(district, style)
    if district.price[good] >= floor:
        return sell(district, seat, district.founders[seat].stock[good], _dumping_rung(district))
    units, ask = _must_sell(district, seat, style), depot_ask(district, good)
    if units < 0 and 100 * ask <= style.compute_bargain_share * floor:
        return buy(district, seat, min(-units, 4), ask)
    return sell(district, seat, units, _dumping_rung(district))


@jit
def hardware_order(district: District, seat: int, style: Style) -> int:
    good, ask = Good.HARDWARE, depot_ask(district, Good.HARDWARE)
    coming = 100 * forecast(district, style, good, 0, min(productions_left(district), 2))
    if coming < style.hold_share * district.price[good]:
        return sell(district, seat, district.founders[seat].stock[good], Rung.BID)
    # Hardware left with the depot becomes the pods that it needs itself.
    wanted = style.pod_floor if district.free or empty_land(district, seat) else 0
    lacking = HARDWARE_PER_POD * (wanted - district.pods) - district.depot[good]
    units = max(lacking, _must_sell(district, seat, style))
    if units < 0 and coming >= style.bargain_share * ask:
        return buy(district, seat, min(-units, 4), ask)
    return sell(district, seat, units, Rung.BID)
