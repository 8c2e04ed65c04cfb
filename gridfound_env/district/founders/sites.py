"""What a pod would earn, and where: the heart of grants, land bids and building."""

from typing import NamedTuple

import numpy as np

from ...compiling.bits import NONE, bit, clamp, count, members
from ...compiling.jit import jit
from ...core.board import DRY_LAND, HUB, MANHATTAN, NEIGHBOURS, SEATS
from ...core.yields import (
    GOODS,
    MAX_OUTPUT,
    OUTFIT_FEE,
    Good,
    adjacent_bonus,
    base_output,
    coolant_requirement,
)
from ..holdings import consumers, sites_of
from ..state import District, Private
from ..words import MAX_RELIABILITY, POD_VALUE
from .outlook import (
    HORIZON,
    LOW_DEPOT,
    district_output,
    fibre_outlook,
    findings,
    price_outlook,
    productions_left,
    season_outlook,
)
from .styles import Style

TYPICAL_OUTPUT = 3
UNSURE_POWER_WORTH = 110
COOLANT_LEAD = 3
MAX_GAP = 6
# Where prices tend to settle. Compute's is above its mean, since a founder can wait for a good one.
LONG_RUN_PRICE = np.array([28, 22, 70, 110])
CREDITS_PER_WIDTH = 4
NO_PROFIT = -(10**6)


class Site(NamedTuple):
    parcel: int
    service: int
    profit: int  # over the rest of the game, after paying for the pod


@jit
def site(parcel: int, service: int, profit: int) -> Site:
    return Site(parcel, service, profit)


@jit
def shortage_worth(district: District, style: Style) -> int:
    """What sparing the grid one missing unit is worth. It rises as reliability falls."""
    return style.civic_worth * (2 * MAX_RELIABILITY - district.reliability) // MAX_RELIABILITY


@jit
def _unit_worth(district: District, style: Style, service: int) -> int:
    likings = (
        style.coolant_liking,
        style.power_liking,
        style.hardware_liking,
        style.compute_liking,
    )
    price, left = LONG_RUN_PRICE[service], productions_left(district)
    if service != Good.COMPUTE:
        near = min(left, HORIZON)
        soon = price_outlook(district, service, TYPICAL_OUTPUT, HORIZON)
        price = (soon * near + price * (left - near)) // left
    elif left == 1:
        price = district.price[service]
    return price * likings[service] // 100


@jit
def _supply_premium(district: District, seat: int, style: Style, service: int) -> int:
    """What a utility adds each quarter by covering its owner's needs and the district's."""
    if service > Good.POWER or district.quarter == district.rules.quarters:
        return 0
    founder = district.founders[seat]
    if service == Good.COOLANT:
        # Land runs out before the requirement stops rising, so it must be built for early.
        own = coolant_requirement(min(district.quarter + COOLANT_LEAD, district.rules.quarters))
        shared = SEATS * own
    else:
        own = count(founder.land & consumers(district)) + 1
        shared = count(consumers(district)) + SEATS
    own_gap = own - founder.usual_output[service]
    # The depot's stock does not spoil, so it can be spread over the rest of the game.
    spare = district.depot[service] // max(productions_left(district) // 2, 2)
    spare += district_output(district, service)
    # Seasons, incidents and spoilage call for a margin.
    gap = clamp(shared + shared // 10 - spare, 0, MAX_GAP)
    # Where the depot cannot be relied on, making its own is what keeps its sites running.
    unsure = service == Good.POWER and district.depot[service] < LOW_DEPOT
    saving = UNSURE_POWER_WORTH if unsure else district.rules.depot_spread
    premium = clamp(own_gap, 0, TYPICAL_OUTPUT) * saving
    return premium + gap * shortage_worth(district, style) * 2 // 5


@jit
def _without_neighbours(sites: int) -> int:
    lonely = 0
    for parcel in members(sites):
        lonely |= 0 if adjacent_bonus(sites, parcel) else bit(parcel)
    return lonely


@jit
def _bonus_tenths(sites: int, lonely: int, land: int, parcel: int) -> int:
    """Output that a new site gains from its neighbours, and gives to the `lonely` ones."""
    tenths = 10 * (adjacent_bonus(sites, parcel) + count(lonely & NEIGHBOURS[parcel]))
    # A parcel beside other own land can still be matched later.
    return max(tenths, adjacent_bonus(land, parcel))


@jit
def best_site_for(
    district: District, private: Private, seat: int, style: Style, parcels: int, service: int
) -> Site:
    """The best of `parcels` for one service."""
    parcels &= DRY_LAND if service > Good.POWER else parcels
    if not parcels:
        return site(NONE, service, NO_PROFIT)
    sites, land = sites_of(district, seat, service), district.founders[seat].land
    worth, left = _unit_worth(district, style, service), productions_left(district)
    found, lonely = findings(district, private), _without_neighbours(sites)
    best, most = NONE, NO_PROFIT
    for parcel in members(parcels):
        if service == Good.COMPUTE:
            tenths = fibre_outlook(found, parcel)
        else:
            tenths = 10 * base_output(parcel, service, district.brownfield[parcel], 0)
        tenths = min(tenths + _bonus_tenths(sites, lonely, land, parcel), 10 * MAX_OUTPUT)
        revenue = tenths * worth * left - 10 * CREDITS_PER_WIDTH * MANHATTAN[HUB, parcel]
        if revenue > most:
            best, most = parcel, revenue
    group = count(sites) + 1
    # A third, sixth or ninth site lifts all the others, and each before it is a step that way.
    scale = 10 * (group // 3) + (6 * (group - 1) if group % 3 == 0 else group if left > 1 else 0)
    income = (scale + season_outlook(district, service)) * worth // 10
    if service != Good.POWER:
        income -= district.price[Good.POWER] + district.rules.depot_spread // 2
    premium = _supply_premium(district, seat, style, service) * (left - 1) if worth else 0
    cost = district.chassis + OUTFIT_FEE[service] - POD_VALUE
    return site(best, service, most // 10 + income * left + premium - cost)


@jit
def best_site(district: District, private: Private, seat: int, style: Style, parcels: int) -> Site:
    best = site(NONE, NONE, NO_PROFIT)
    for service in range(GOODS):
        candidate = best_site_for(district, private, seat, style, parcels, service)
        if candidate.profit > best.profit:
            best = candidate
    return best
