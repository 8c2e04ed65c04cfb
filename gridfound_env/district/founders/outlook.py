"""What a founder expects of prices, seasons and unseen fibre."""

from typing import NamedTuple

import numpy as np

from ...compiling.bits import clamp, count, has
from ...compiling.jit import jit
from ...core.board import RINGS, SEATS
from ...core.yields import Good, coolant_requirement
from ..depot import FULL_POD_STOCK, HARDWARE_PER_POD, repriced, supply
from ..holdings import consumers, known_fibre, surplus
from ..production import SEASON_MODIFIER, season
from ..state import District, Private
from ..words import MAX_QUARTERS, Phase, Season

HORIZON = 3
LOW_DEPOT, HOARD = 4, 4
PARCELS_A_QUARTER = 5
# In tenths of a grade. Any parcel's mean grade is about 1.1.
_PRIOR_FIBRE, _PRIOR_WEIGHT, _NEIGHBOUR_WEIGHT = 11, 2, 3
_SEASON_MEANS = np.array(
    [
        [
            10
            * SEASON_MODIFIER[(first + np.arange(left)) % len(Season)].sum(axis=0)
            // max(left, 1)
            for first in Season
        ]
        for left in range(MAX_QUARTERS + 1)
    ]
)


@jit
def next_production(district: District) -> int:
    """The quarter of the next production."""
    produced = Phase.DECLARATION <= district.phase <= Phase.MARKET
    return district.quarter + 1 if produced else district.quarter


@jit
def productions_left(district: District) -> int:
    return district.rules.quarters - next_production(district) + 1


@jit
def district_output(district: District, good: int) -> int:
    output = 0
    for seat in range(SEATS):
        output += district.founders[seat].usual_output[good]
    return output


@jit
def is_cornered(district: District, seat: int, good: int) -> bool:
    """Whether the depot is low while a rival holds far more than it makes and needs."""
    if district.depot[good] >= LOW_DEPOT:
        return False
    for rival in range(SEATS):
        made = district.founders[rival].usual_output[good]
        if rival != seat and surplus(district, rival, good) >= made // 2 + HOARD:
            return True
    return False


@jit
def price_outlook(district: District, good: int, extra_output: int, horizon: int) -> int:
    """A repriced good's mean reference over the next productions, given `extra_output`."""
    price, total, first = district.price[good], 0, next_production(district)
    # Founders use up the coolant and power they hold, so only the depot's carries over.
    pool = supply(district, good) if good == Good.HARDWARE else district.depot[good]
    steps = max(min(horizon, productions_left(district)), 1)
    usual, sites = district_output(district, good), count(district.sites[good])
    for step in range(steps):
        building = count(district.free) - (step - 1) * PARCELS_A_QUARTER
        building = clamp(building, 0, PARCELS_A_QUARTER)
        pool += max(usual + SEASON_MODIFIER[season(first + step), good] * sites, 0) + extra_output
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
    return _SEASON_MEANS[productions_left(district), season(district.quarter), service]


class Findings(NamedTuple):
    """The parcels whose grade a founder knows, and those with each binary digit of it set."""

    known: int
    ones: int
    twos: int


@jit
def findings(district: District, private: Private) -> Findings:
    one, two = known_fibre(district, private, 1), known_fibre(district, private, 2)
    three = known_fibre(district, private, 3)
    return Findings(known_fibre(district, private, 0) | one | two | three, one | three, two | three)


@jit
def _weight_near(parcels: int, parcel: int) -> int:
    return _NEIGHBOUR_WEIGHT * count(parcels & RINGS[1, parcel]) + count(parcels & RINGS[2, parcel])


@jit
def inferred_fibre(found: Findings, parcel: int) -> int:
    """An unseen parcel's expected grade in tenths: a weighted mean of the known grades nearby."""
    grades = _weight_near(found.ones, parcel) + 2 * _weight_near(found.twos, parcel)
    weight = _PRIOR_WEIGHT + _weight_near(found.known, parcel)
    # A float division can be done for many parcels at once, and rounds down alike everywhere.
    return int((_PRIOR_FIBRE * _PRIOR_WEIGHT + 10 * grades) / weight)


@jit
def fibre_outlook(found: Findings, parcel: int) -> int:
    """The known or inferred grade, in tenths."""
    if has(found.known, parcel):
        return 10 * (found.ones >> parcel & 1) + 20 * (found.twos >> parcel & 1)
    return inferred_fibre(found, parcel)
