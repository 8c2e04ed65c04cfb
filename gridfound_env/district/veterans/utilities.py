"""Trading coolant and power: buy ahead, and charge a dependent rival what a unit earns it."""

from ...compiling.bits import NONE, count
from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.turn import PASS
from ...core.yields import Good
from ..clocks import beats_left
from ..depot import depot_ask, depot_bid
from ..encoding.actions import BUFFER, Rung
from ..founders.outlook import productions_left
from ..holdings import empty_land, reserve, surplus
from ..state import District
from ..words import Side
from .needs import (
    grid_worth,
    net_output,
    power_earnings,
    relieved_rival,
    rivals_shortfall,
    running_costs,
)
from .orders import buy, conceded, rung_within, sell
from .styles import Style

# What a unit of coolant after the first adds to a shift's takings.
SHIFT_TIME_WORTH = 15


@jit
def is_scarce(district: District, seat: int) -> bool:
    """Whether the depot cannot meet everyone's shortfall."""
    good = district.market.good
    wanted = rivals_shortfall(district, seat, good) + max(-surplus(district, seat, good), 0)
    return district.depot[good] < wanted


@jit
def need_worth(district: District, seat: int, style: Style) -> int:
    """The most that the founder pays for the next unit that it lacks of its reserve."""
    worth = grid_worth(district, seat, style)
    if district.market.good == Good.POWER:
        return worth + power_earnings(district, seat) * style.closing_bid_share // 100
    dry = district.founders[seat].stock[Good.COOLANT] == 0
    return worth + (style.first_coolant_worth if dry else SHIFT_TIME_WORTH)


@jit
def cover_shortfall(district: District, seat: int, style: Style, units: int) -> int:
    """Buy from the depot if it has enough, or else raise the bid as the market runs."""
    limit, ask = need_worth(district, seat, style), depot_ask(district, district.market.good)
    if is_scarce(district, seat):
        opening = max(limit * style.opening_bid_share // 100, ask)
        return buy(district, seat, units, min(conceded(district, opening, limit), limit))
    return buy(district, seat, units, min(ask, limit))


@jit
def charge(district: District, seat: int, style: Style) -> int:
    """The price for the rivals who are short: a share of what a unit earns the neediest."""
    good, price = district.market.good, 0
    if relieved_rival(district, seat, style, good) != NONE:
        return depot_bid(district, good)
    share = conceded(district, style.opening_ask_share, style.closing_ask_share)
    mercy = conceded(district, 0, grid_worth(district, seat, style) * style.mercy_share // 100)
    for rival in range(SEATS):
        founder = district.founders[rival]
        if rival != seat and surplus(district, rival, good) < 0:
            earned = (
                power_earnings(district, rival) if good == Good.POWER else style.coolant_earnings
            )
            # A buyer pays the seller's ask, so never ask less than it bids.
            offered = founder.quote if founder.side == Side.BUY else 0
            price = max(price, earned * share // 100 - mercy, min(offered, founder.cash))
    return price


@jit
def coolant_order(district: District, seat: int, style: Style) -> int:
    spare = surplus(district, seat, Good.COOLANT)
    if spare < 0:
        rest_pays = grid_worth(district, seat, style) + SHIFT_TIME_WORTH >= depot_ask(
            district, Good.COOLANT
        )
        dry = district.founders[seat].stock[Good.COOLANT] == 0
        return cover_shortfall(district, seat, style, 1 if dry and not rest_pays else -spare)
    # Half of what it keeps will spoil, so the depot gets whatever the last beats leave.
    if is_scarce(district, seat) and beats_left(district) > 0:
        return sell(district, seat, spare, rung_within(district, charge(district, seat, style)))
    kept = BUFFER if depot_bid(district, Good.COOLANT) <= style.cheap_coolant else 0
    return sell(district, seat, spare - kept, Rung.BID)


@jit
def _power_ahead(district: District, seat: int, style: Style) -> int:
    """The units beyond its reserve that next quarter's new and refitted sites may burn."""
    ahead = min(count(empty_land(district, seat)), 2) + (style.power_ahead if district.free else 0)
    if productions_left(district) == 1:
        # The last production's power runs nothing, so its sites are better refitted.
        ahead += min(count(district.founders[seat].land & district.sites[Good.POWER]), 2)
    return ahead


@jit
def _rivals_dependence(district: District, seat: int) -> int:
    """The power that rivals burn each quarter beyond what they make."""
    units = 0
    for rival in range(SEATS):
        units += 0 if rival == seat else max(-net_output(district, rival, Good.POWER), 0)
    return units


@jit
def _power_to_hold(district: District, seat: int, style: Style, price: int) -> int:
    """The units beyond its reserve that are worth having at a price."""
    units = _power_ahead(district, seat, style) if price <= style.ahead_price else 0
    stores = (
        productions_left(district) > 1 and relieved_rival(district, seat, style, Good.POWER) == NONE
    )
    if stores and price <= style.cheap_power:
        units += reserve(district, seat, Good.POWER) * style.store_share // 100
    return units


@jit
def _power_to_corner(district: District, seat: int, style: Style) -> int:
    """All the depot's power, if that is cheap and would leave a dependent rival short."""
    stock, ask = district.depot[Good.POWER], depot_ask(district, Good.POWER)
    room = style.corner_units - surplus(district, seat, Good.POWER)
    spare_cash = district.founders[seat].cash - running_costs(district, seat, style, 1)
    pays = ask <= style.corner_price and _rivals_dependence(district, seat) > BUFFER
    pays = pays and relieved_rival(district, seat, style, Good.POWER) == NONE
    return stock if pays and stock <= room and stock * ask <= spare_cash else 0


@jit
def power_order(district: District, seat: int, style: Style) -> int:
    spare, ask = surplus(district, seat, Good.POWER), depot_ask(district, Good.POWER)
    wanted = max(_power_to_hold(district, seat, style, ask) - spare, 0)
    wanted = max(wanted, _power_to_corner(district, seat, style))
    # The reserve counts one new site, which needs land.
    idle = 0 if district.free or empty_land(district, seat) else 1
    if spare + idle < 0 and (is_scarce(district, seat) or ask > style.ahead_price):
        return cover_shortfall(district, seat, style, -spare - idle)
    if wanted and ask <= style.ahead_price and (district.depot[Good.POWER] or spare <= 0):
        return buy(district, seat, wanted, ask)
    if is_scarce(district, seat):
        price = max(charge(district, seat, style), depot_bid(district, Good.POWER))
        units = spare - _power_to_hold(district, seat, style, price)
        return sell(district, seat, units, rung_within(district, price))
    bid = depot_bid(district, Good.POWER)
    if bid < style.least_power_price:
        return PASS
    return sell(district, seat, spare - _power_to_hold(district, seat, style, bid), Rung.BID)
