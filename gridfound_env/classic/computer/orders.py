"""What the computer sets out to buy or sell."""

from ...compiling.jit import jit
from ...core.board import ALL_SEATS
from ...core.chance import uniform
from ..clocks import rounds_left
from ..floor import seats_on
from ..holdings import energy_need, surplus
from ..production import ORE_LIMIT
from ..state import Colony
from ..store import TOP_NOTCH, price_at
from ..words import Good, Level, Side


@jit
def budget(colony: Colony, seat: int) -> int:
    """The most that it will pay. It keeps back the price of a mining mule."""
    player, good = colony.players[seat], colony.market.good
    reserve = colony.mule_price + 75
    if good == Good.FOOD:
        lacking = max(energy_need(colony, seat) - player.output[Good.ENERGY], 0)
        reserve += lacking * colony.price[Good.ENERGY]
    elif good == Good.ENERGY and player.stock[Good.FOOD] == 0:
        reserve = 1
    return player.cash - reserve


@jit
def ore_order(colony: Colony, seat: int) -> int:
    """Units to buy, or if negative to sell."""
    player, good, low = colony.players[seat], colony.market.good, colony.market.low
    stock, smithore = player.stock[good], good == Good.SMITHORE
    if rounds_left(colony) == 0:
        return 0
    if stock and low >= (50 + colony.level if smithore else 100):
        return -stock
    forced = max(stock - ORE_LIMIT, (1000 - player.cash) // low)
    if stock and forced > 0:
        return -min(forced, stock)
    if low < (46 if smithore else 86) and budget(colony, seat) >= 1100:
        return min(min(25, (budget(colony, seat) - 800) // low), ORE_LIMIT - stock)
    return 0


@jit
def declared_side(colony: Colony, seat: int) -> int:
    good = colony.market.good
    speculates = good >= Good.SMITHORE and ore_order(colony, seat) > 0
    return Side.SELL if surplus(colony, seat, good) > 0 and not speculates else Side.BUY


@jit
def units_wanted(colony: Colony, seat: int, side: int, word: int) -> int:
    """How many it means to trade on `side`."""
    good, sign = colony.market.good, 1 if side == Side.BUY else -1
    if good >= Good.SMITHORE or rounds_left(colony) == 0:
        return max(sign * ore_order(colony, seat), 0)
    units = max(-sign * surplus(colony, seat, good), 0)
    if colony.level != Level.TOURNAMENT:
        return units
    if side == Side.SELL:
        little = units < (6 if good == Good.FOOD else 9)
        hoards = little and colony.market.low <= 80 and budget(colony, seat) > 0
        return uniform(word, 0, units) if hoards else units
    stock = colony.store[good]
    scarce = seats_on(colony, Side.BUY) == ALL_SEATS and stock <= 20
    corners = scarce and price_at(colony, TOP_NOTCH) * stock < budget(colony, seat)
    return max(units, stock) if corners else units
