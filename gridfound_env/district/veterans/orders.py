"""From a price and a number of units to the nearest action."""

from ...compiling.jit import jit
from ...core.turn import PASS
from ..clocks import beats_left
from ..encoding.actions import (
    BUFFER,
    BUY,
    SELL,
    Amount,
    Rung,
    order_action,
    rung_price,
    units_to_buy,
    units_to_sell,
)
from ..holdings import surplus
from ..state import District
from ..words import Phase

# About as many units as change hands between two decisions.
MANY = 12


@jit
def rung_within(district: District, price: int) -> int:
    """The highest rung at or below a price, and at least the depot's bid."""
    rung = Rung.X8 + 0
    while rung > Rung.BID and rung_price(district, rung) > price:
        rung -= 1
    return rung


@jit
def conceded(district: District, opening: int, closing: int) -> int:
    """A price that moves evenly over the market, and leaves a beat to spare at its closing."""
    if district.phase == Phase.DECLARATION:
        return opening
    done, to_come = district.tick // district.beat, max(beats_left(district) - 1, 0)
    return opening + (closing - opening) * done // max(done + to_come, 1)


@jit
def buy(district: District, seat: int, units: int, limit: int) -> int:
    """An order for about `units` at no more than `limit` each, or PASS."""
    rung = rung_within(district, min(limit, district.founders[seat].cash))
    price, lacking = rung_price(district, rung), -surplus(district, seat, district.market.good)
    if units <= 0 or price > limit:
        return PASS
    if units >= max(lacking, 0) + MANY:
        amount = Amount.ALL
    elif units >= lacking + BUFFER >= min(units, 4):
        amount = Amount.BUFFER
    elif units >= lacking >= min(units, 4):
        amount = Amount.RESERVE
    else:
        amount = Amount.FOUR if units >= 3 else Amount.ONE
    return (
        order_action(BUY, rung, amount) if units_to_buy(district, seat, amount, price) > 0 else PASS
    )


@jit
def sell(district: District, seat: int, units: int, rung: int) -> int:
    """An order for about `units` of the founder's surplus, or PASS."""
    spare = surplus(district, seat, district.market.good)
    if units <= 0:
        return PASS
    if units >= spare:
        amount = Amount.RESERVE
    elif units >= min(spare - BUFFER, MANY) and spare > BUFFER:
        amount = Amount.BUFFER
    else:
        amount = Amount.FOUR if units >= 3 else Amount.ONE
    return order_action(SELL, rung, amount) if units_to_sell(district, seat, amount) > 0 else PASS
