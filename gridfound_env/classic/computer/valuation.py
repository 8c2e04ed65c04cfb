"""How the computer rates a good, and a good on a plot."""

from ...compiling.bits import count, has
from ...compiling.jit import jit
from ...core.board import NEIGHBOURS, SEATS
from ...core.yields import MAX_OUTPUT, base_output
from ..charts import Chart, charted_grade
from ..holdings import (
    allows,
    colony_stock,
    consumers,
    food_need,
    goods_made,
    mules_of,
    sites_of,
    use_of,
    usual_output,
)
from ..state import Colony
from ..store import mule_supply, reprice
from ..words import MAX_STOCK, Good

Weights = tuple[int, int, int, int]
MAX_RATING = 255
MULES_WANTED = 5


@jit
def crystite_weight(colony: Colony) -> int:
    return (100 + 4 * colony.round_number) // 8


@jit
def _demand(colony: Colony, good: int, round_: int) -> int:
    if good == Good.FOOD:
        return SEATS * food_need(colony.round_number) + (SEATS if round_ % 4 == 0 else 0)
    return count(consumers(colony)) + SEATS if good == Good.ENERGY else MULES_WANTED


@jit
def forecast(colony: Colony, good: int, rounds: int) -> int:
    """An eighth of a good's mean price, with the store's pricing run `rounds` rounds ahead."""
    pool, made, floor = mule_supply(colony), 0, 50
    if good != Good.SMITHORE:
        pool, floor = colony_stock(colony, good), 10
        for seat in range(SEATS):
            made += usual_output(colony, seat, good)
    price, total = colony.price[good], 0
    # The first pass only warms up the pool.
    for ahead in range(-1, rounds):
        demand = _demand(colony, good, colony.round_number + max(ahead, 0))
        pool = min(pool + made, MAX_STOCK)
        if ahead >= 0:
            price = max(reprice(good, price, demand, pool), floor)
            total += price
        pool = max(pool - demand, 0)
    return total // rounds // 8


@jit
def bonus(colony: Colony, seat: int, good: int) -> int:
    """For food or energy, which a player would rather make than buy."""
    if colony.round_number == 1:
        return 0
    alarm = 4 if colony.shortage[good] else 0
    own = count(sites_of(colony, seat, good))
    stock = colony.players[seat].stock[good]
    short = stock + usual_output(colony, seat, good) < use_of(colony, seat, good)
    if good == Good.FOOD:
        return 10 + alarm if short else 11 if own == 0 else 0
    quarter = count(mules_of(colony, seat)) // 4
    if not short and (own == 0 or own < quarter):
        return 12
    return 11 + alarm if short or own == quarter else 0


@jit
def weights(colony: Colony, seat: int, rounds: int) -> Weights:
    return (
        forecast(colony, Good.FOOD, rounds) + bonus(colony, seat, Good.FOOD),
        forecast(colony, Good.ENERGY, rounds) + bonus(colony, seat, Good.ENERGY),
        forecast(colony, Good.SMITHORE, rounds),
        crystite_weight(colony),
    )


@jit
def imagined_capacity(colony: Colony, chart: Chart, seat: int, plot: int, good: int) -> int:
    """With one more mule of the good, on a plot that the seat owns or might acquire."""
    land, sites = colony.players[seat].land, sites_of(colony, seat, good)
    grade = charted_grade(chart, plot) if good == Good.CRYSTITE else 0
    mules = count(sites) + 1
    # Every third mule also adds one to each of the others.
    scale = mules // 3 + (mules - 1 if mules % 3 == 0 else 0)
    company = min(count(sites & NEIGHBOURS[plot]), 2)
    if not has(land, plot):
        company = min(company + 2 * count(land & NEIGHBOURS[plot]), 3)
    return base_output(plot, good, int(colony.mountains[plot]), grade) + scale + company


@jit
def rate(weight: int, capacity: int) -> int:
    return min(MAX_RATING, weight * min(MAX_OUTPUT, capacity))


@jit
def best_use(
    colony: Colony, chart: Chart, seat: int, plot: int, weight: Weights
) -> tuple[int, int]:
    """The good that rates highest on a plot, and its rating. A tie goes to the earlier good."""
    best, highest = 0, -1
    for good in range(goods_made(colony)):
        if allows(colony, plot, good):
            rating = rate(weight[good], imagined_capacity(colony, chart, seat, plot, good))
            if rating > highest:
                best, highest = good, rating
    return best, highest
