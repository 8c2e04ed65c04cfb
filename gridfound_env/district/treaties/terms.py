"""What can be pledged, and when a pledge would mean something (G27)."""

import numpy as np

from ...compiling.bits import NONE, count
from ...compiling.jit import Code, jit
from ...core.board import DRY_LAND, PARCELS
from ...core.yields import GOODS, OUTFIT_FEE, Good, coolant_requirement
from ..holdings import consumers, installed, is_last_quarter, reserve, sites_of
from ..land import PUBLIC_RESERVE
from ..state import District


class Kind(Code):
    GRID = 0
    BUILD = 1
    SUPPLY = 2
    PEACE = 3


# A term is a kind and, for two of them, a good. These are the first of each kind.
GRID, BUILD, SUPPLY, PEACE = 0, 1, 1 + GOODS, 3 + GOODS
TERMS = PEACE + 1
TERM_NAMES = (
    "grid",
    *(f"build:{good.label}" for good in Good),
    *(f"supply:{good.label}" for good in (Good.COOLANT, Good.POWER)),
    "peace",
)
KIND_OF = np.array([Kind.GRID, *[Kind.BUILD] * GOODS, Kind.SUPPLY, Kind.SUPPLY, Kind.PEACE])
GOOD_OF = np.array([NONE, *Good, Good.COOLANT, Good.POWER, NONE])


@jit
def clause(term: int, seat: int) -> int:
    """A term and a seat as one member of a set.

    In a pledge the seat is the one that it is made to; in a request, the one that is asked.
    """
    return seat * TERMS + term


@jit
def pledge_clause(term: int, seat: int, rival: int) -> int:
    """A pledge to the whole district is filed under the founder's own seat."""
    return clause(term, rival if term >= SUPPLY else seat)


@jit
def is_meaningful(district: District, seat: int, term: int, rival: int) -> bool:
    """Whether, as things stand, the founder could both keep this pledge and break it."""
    founder = district.founders[seat]
    if term == GRID:
        needed = count(founder.land & consumers(district))
        return not is_last_quarter(district) and founder.stock[Good.POWER] >= needed
    if term < SUPPLY:
        return _could_build(district, seat, term - BUILD)
    if term < PEACE:
        good = term - SUPPLY
        has_some = founder.stock[good] > 0 or sites_of(district, seat, good) != 0
        return has_some and not is_last_quarter(district) and _may_go_short(district, rival, good)
    return _could_both_bid(district, seat, rival)


@jit
def _could_build(district: District, seat: int, good: int) -> bool:
    founder = district.founders[seat]
    ground = (founder.land | district.free) & ~district.sites[good]
    if not ground & (PARCELS if good <= Good.POWER else DRY_LAND):
        return False
    if founder.land & installed(district) & ~district.sites[good]:
        return founder.cash >= OUTFIT_FEE[good]
    return district.pods > 0 and founder.cash >= district.chassis + OUTFIT_FEE[good]


@jit
def _may_go_short(district: District, seat: int, good: int) -> bool:
    """Whether, with no output, this quarter's use and spoilage would eat into the reserve."""
    stock = district.founders[seat].stock[good]
    if good == Good.COOLANT:
        left = stock - coolant_requirement(district.quarter)
        return left - left // 2 < reserve(district, seat, good)
    # A grant and a shift may bring one more site to power.
    needed = reserve(district, seat, good)
    left = stock - needed
    return left - left // 4 < needed + 1


@jit
def _could_both_bid(district: District, seat: int, rival: int) -> bool:
    cash = min(district.founders[seat].cash, district.founders[rival].cash)
    for place in range(district.listed):
        lot = district.listings[place]
        if lot.seller != seat and lot.seller != rival and lot.reserve <= cash:
            return True
    # Four grants come first.
    return count(district.free) > len(district.founders) and cash >= PUBLIC_RESERVE
