"""What a founder expects of prices, seasons and unseen fibre."""

from ...core.bits import count, has
from ...core.board import MAX_GRADE, RINGS, SEATS
from ...core.jit import jit
from ...core.yields import Good, coolant_requirement
from ..depot import FULL_POD_STOCK, HARDWARE_PER_POD, repriced, supply
from ..holdings import consumers, known_fibre
from ..production import SEASON_MODIFIER, season
from ..state import District, Private
from ..words import Phase

HORIZON = 3
PARCELS_A_QUARTER = 5
# In tenths of a grade. Any parcel's mean grade is about 1.1.
_PRIOR_FIBRE, _PRIOR_WEIGHT, _NEIGHBOUR_WEIGHT = 11, 2, 3


@jit
def next_production(district: District) -> int:
    """The quarter of the next production."""
    produced = Phase.DECLARATION <= district.phase <= Phase.MARKET
    return district.quarter + 1 if produced else district.quarter


@jit
def productions_left(district: District) -> int:
    return district.rules.quarters - next_production(district) + 1


@jit
def district_output(district: District, good: int, quarter: int) -> int:
    output = SEASON_MODIFIER[season(quarter), good] * count(district.sites[good])
    for seat in range(SEATS):
        output += district.founders[seat].usual_output[good]
    return max(output, 0)


@jit
def price_outlook(district: District, good: int, extra_output: int, horizon: int) -> int:
    """A repriced good's mean reference over the next productions, given `extra_output`."""
    price, total, first = district.price[good], 0, next_production(district)
    # Founders use up the coolant and power they hold, so only the depot's carries over.
    pool = supply(district, good) if good == Good.HARDWARE else district.depot[good]
    steps = max(min(horizon, productions_left(district)), 1)
    for step in range(steps):
        building = min(max(count(district.free) - (step - 1) * PARCELS_A_QUARTER, 0), 5)
        if not district.free and step:
            building = 0
        pool += district_output(district, good, first + step) + extra_output
        if good == Good.COOLANT:
            wanted = used = SEATS * coolant_requirement(first + step + 1)
        elif good == Good.POWER:
            used = count(consumers(district)) + (step + 1) * building * 2 // 3
            wanted = used + SEATS
        else:
            pool, used = max(pool - HARDWARE_PER_POD * building, 0), 0
            wanted = FULL_POD_STOCK + HARDWARE_PER_POD * min(building, 4)
        price = repriced(good, price, wanted, pool + (0 if good == Good.HARDWARE else SEATS))
        pool = max(pool - used, 0)
        total += price
        # Others answer a high price by building too.
        extra_output += price // 30
    return total // steps


@jit
def season_outlook(district: District, service: int) -> int:
    """The mean season modifier over the productions left, in tenths."""
    left, total = productions_left(district), 0
    for step in range(left % 4):
        total += SEASON_MODIFIER[season(district.quarter + step), service]
    for each in range(4):
        total += SEASON_MODIFIER[each, service] * (left // 4)
    return 10 * total // max(left, 1)


@jit
def fibre_outlook(district: District, private: Private, parcel: int) -> int:
    """The expected grade in tenths: a known one, or a mean of the known grades nearby."""
    total, weight = _PRIOR_FIBRE * _PRIOR_WEIGHT, _PRIOR_WEIGHT
    for grade in range(MAX_GRADE + 1):
        known = known_fibre(district, private, grade)
        if has(known, parcel):
            return 10 * grade
        near = _NEIGHBOUR_WEIGHT * count(known & RINGS[1, parcel]) + count(known & RINGS[2, parcel])
        total += 10 * grade * near
        weight += near
    return total // weight
