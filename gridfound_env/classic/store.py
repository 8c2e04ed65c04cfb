"""The store's prices and its mules."""

import numpy as np

from ..compiling.bits import clamp, count
from ..compiling.jit import jit
from ..core.board import PARCELS, SEATS
from ..core.chance import uniform
from ..core.turn import Log, report
from .events import Event
from .fortune import round_luck, variation
from .holdings import consumers, food_need, installed, use_of
from .state import Colony, State
from .words import Good, Level, Luck

OPENING_PRICE = np.array([30, 25, 50, 100])
FLOOR = np.array([30, 25, 50])
HIGHEST_PRICE = 250
BEGINNER_MULES = 25
FULL_CORRAL = 14
SMITHORE_PER_MULE = 2
# The store buys at notch 0, and sells at this one.
TOP_NOTCH = 35
NOTCH = np.array([1, 1, 1, 4])


@jit
def reprice(good: int, price: int, demand: int, supply: int) -> int:
    """`price × (1/4 + 3/4 × demand / supply)` in the original's arithmetic, before any floor."""
    eighths = 8 * demand // max(supply, 1)
    if good == Good.SMITHORE:
        eighths = clamp(eighths, 2, 24)
    half = price * eighths // 16
    return min(HIGHEST_PRICE, price // 4 + half + half // 2)


@jit
def mule_demand(colony: Colony) -> int:
    idle = PARCELS & ~colony.free & ~installed(colony)
    return min(8, min(SEATS, count(colony.free)) + count(idle))


@jit
def mule_supply(colony: Colony) -> int:
    return colony.mules + colony.store[Good.SMITHORE] // SMITHORE_PER_MULE


@jit
def _supply(colony: Colony, good: int) -> int:
    """The food or energy that the colony expects to have after the stock update."""
    total = colony.store[good]
    for seat in range(SEATS):
        player = colony.players[seat]
        left = max(player.stock[good] - use_of(colony, seat, good), 0)
        total += (left // 2 if good == Good.FOOD else left - left // 4) + player.output[good]
    return total


@jit
def update_prices(game: State) -> None:
    colony, price = game.colony, game.colony.price
    demand = (
        SEATS * food_need(colony.round_number + 1),
        count(consumers(colony)) + SEATS,
        mule_demand(colony),
    )
    for good in range(Good.CRYSTITE):
        supply = mule_supply(colony) if good == Good.SMITHORE else _supply(colony, good)
        price[good] = max(reprice(good, price[good], demand[good], supply), FLOOR[good])
    if colony.level != Level.BEGINNER:
        noise = 7 * variation(round_luck(game, Luck.PRICE, Good.SMITHORE), 2)
        price[Good.SMITHORE] = clamp(price[Good.SMITHORE] + noise, 20, HIGHEST_PRICE)
    word = round_luck(game, Luck.PRICE, Good.CRYSTITE)
    price[Good.CRYSTITE] = uniform(word, 50, 149)


@jit
def opening_low(colony: Colony, good: int) -> int:
    """What the store offers for a good as its auction opens."""
    price = colony.price[good]
    return price - 15 if good <= Good.ENERGY else price // NOTCH[good] * NOTCH[good]


@jit
def price_at(colony: Colony, notch: int) -> int:
    """Of the good under auction."""
    return colony.market.low + notch * NOTCH[colony.market.good]


@jit
def notch_within(colony: Colony, price: int) -> int:
    """The highest notch that costs no more than `price`."""
    above = price - colony.market.low
    return above >> 2 if colony.market.good == Good.CRYSTITE else above


@jit
def mule_price(smithore_price: int) -> int:
    return SMITHORE_PER_MULE * smithore_price // 10 * 10


@jit
def build_mules(colony: Colony, log: Log) -> None:
    ore = colony.store[Good.SMITHORE]
    built = max(0, min(FULL_CORRAL - colony.mules, ore // SMITHORE_PER_MULE))
    colony.mules += built
    colony.store[Good.SMITHORE] -= SMITHORE_PER_MULE * built
    colony.mule_price = mule_price(colony.price[Good.SMITHORE])
    report(log, Event.MULES_BUILT, (built, colony.mule_price))
