"""Spending a shift: survey, build, chase the packet when it is near, and pitch."""

from ...compiling.bits import NONE, bit, count, has, lowest, members
from ...compiling.jit import jit
from ...core.board import CELLS, DRY_LAND, HUB, MANHATTAN, NEIGHBOURS
from ...core.turn import PASS
from ...core.yields import GOODS, Good, permitted
from ..clocks import ticks_left
from ..encoding.actions import PARCEL, POD, job_action
from ..holdings import consumers, empty_land, is_last_quarter, known_fibre, scanned
from ..jobs import JOB_TICKS, SURVEY_TICKS, pod_cost
from ..rover import PACE_ON_FOOT, PACE_TOWING, WIDTH, cell_under, distance_to, standing_on
from ..state import District, Private
from ..words import Do, Listing
from .outlook import findings, inferred_fibre, productions_left
from .sites import NO_PROFIT, Site, best_site_for, site
from .styles import Style

# Trips are planned at the pace over rough ground, so that they are never late.
_WALK, _TOW = PACE_ON_FOOT * 3 // 4, PACE_TOWING * 3 // 4
_CHASE = (PACE_ON_FOOT + _WALK) // 2
_TENTHS_PER_WIDTH = 2


@jit
def _ticks_from_hub(parcel: int, pace: int) -> int:
    # Nine tenths of the way round by the grid, plus a little, covers the straight line.
    return (MANHATTAN[HUB, parcel] * WIDTH * 9 // 10 + 400) // pace + 1


@jit
def _ticks_to(district: District, cell: int, pace: int) -> int:
    return (distance_to(district.rover, cell) + pace - 1) // pace


@jit
def _go_and(district: District, cell: int, action: int) -> int:
    return action if standing_on(district.rover) == cell else PARCEL + cell


@jit
def shift_advice(district: District, private: Private, seat: int, style: Style) -> int:
    if private.listing != Listing.CLOSED:
        return PASS
    if district.rover.towing != NONE:
        return _deliver(district, private, seat, style)
    plan, packet = _plan_build(district, private, seat, style), district.packet.parcel
    spare = ticks_left(district)
    if plan.parcel != NONE:
        spare -= 2 * JOB_TICKS + _ticks_from_hub(plan.parcel, _TOW)
    if packet != NONE and standing_on(district.rover) != packet:
        chase = _ticks_to(district, packet, _CHASE)
        in_time = district.tick + chase < district.packet.hides_at
        if in_time and chase + _ticks_from_hub(packet, _WALK) < spare:
            return PARCEL + packet
    unknown = DRY_LAND & ~scanned(district, seat)
    if plan.parcel != NONE:
        # Fibre could change what to build, so look first if there is time.
        doubtful = has(unknown, plan.parcel) and plan.service >= Good.POWER
        if doubtful and _can_survey(district, plan.parcel, spare):
            return _go_and(district, plan.parcel, job_action(Do.SURVEY))
        return _go_and(district, HUB, POD + plan.service)
    prospect = _prospect(district, private, seat, style, unknown)
    if prospect != NONE and _can_survey(district, prospect, spare):
        return _go_and(district, prospect, job_action(Do.SURVEY))
    return _go_and(district, HUB, job_action(Do.PITCH))


@jit
def _can_survey(district: District, parcel: int, ticks: int) -> bool:
    return (
        _ticks_to(district, parcel, _WALK) + SURVEY_TICKS + _ticks_from_hub(parcel, _WALK) < ticks
    )


@jit
def _reachable_by_tow(district: District, seat: int, ticks: int) -> int:
    parcels = empty_land(district, seat)
    for parcel in members(parcels):
        if _ticks_from_hub(parcel, _TOW) >= ticks:
            parcels &= ~bit(parcel)
    return parcels


@jit
def _plan_build(district: District, private: Private, seat: int, style: Style) -> Site:
    """The most profitable pod that cash, power and the clock allow, if any."""
    founder, best = district.founders[seat], site(NONE, NONE, NO_PROFIT)
    if not empty_land(district, seat) or district.pods == 0:
        return best
    ticks = ticks_left(district) - _ticks_to(district, HUB, _WALK) - JOB_TICKS
    parcels, left = _reachable_by_tow(district, seat, ticks), productions_left(district)
    powered = founder.stock[Good.POWER] > count(founder.land & consumers(district))
    power = best_site_for(district, private, seat, style, parcels, Good.POWER)
    # Without power to spare only a power pod can be chosen, and often it does not pay.
    if not powered and power.profit <= 0:
        return best
    for service in range(GOODS):
        if founder.cash >= pod_cost(district, service):
            option = power
            if service != Good.POWER:
                option = best_site_for(district, private, seat, style, parcels, service)
            profit = option.profit
            if service != Good.POWER and not powered:
                profit = profit * (left - 1) // left - district.chassis // left
            if profit > max(best.profit, 0):
                best = site(option.parcel, service, profit)
    # A pod that would stand idle can as well wait a quarter, which also spares the grid.
    return best if powered or best.service == Good.POWER else site(NONE, NONE, NO_PROFIT)


@jit
def _deliver(district: District, private: Private, seat: int, style: Style) -> int:
    parcels, service = empty_land(district, seat), district.rover.towing
    for parcel in members(parcels):
        late = _ticks_to(district, parcel, PACE_TOWING) >= ticks_left(district)
        if late or not permitted(parcel, service):
            parcels &= ~bit(parcel)
    if not parcels:
        return _go_and(district, HUB, job_action(Do.RETURN))
    parcel = lowest(parcels)
    if count(parcels) > 1:
        parcel = best_site_for(district, private, seat, style, parcels, service).parcel
    return _go_and(district, parcel, job_action(Do.DEPLOY))


@jit
def _prospect(district: District, private: Private, seat: int, style: Style, unknown: int) -> int:
    """The free parcel most worth a survey, or NONE when the founder knows enough."""
    founder, here = district.founders[seat], cell_under(district.rover)
    leads = district.free & (known_fibre(district, private, 2) | known_fibre(district, private, 3))
    enough = count(founder.surveyed) >= style.surveys * district.quarter
    if enough or count(leads) >= style.leads or is_last_quarter(district):
        return NONE
    found, candidates = findings(district, private), district.free & unknown
    own_compute = founder.land & district.sites[Good.COMPUTE]
    # Promise and parcel share one number, since a plain maximum over all cells is vectorised.
    best = 0
    for parcel in range(CELLS):
        promise = 100 + inferred_fibre(found, parcel) - _TENTHS_PER_WIDTH * MANHATTAN[here, parcel]
        promise += 6 if own_compute & NEIGHBOURS[parcel] else 0
        best = max(best, (promise * 64 + 63 - parcel) * (candidates >> parcel & 1))
    return 63 - best % 64 if best else NONE
