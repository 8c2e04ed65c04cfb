"""Spending a shift: build and refit, then survey and lie in wait for the packet, then pitch."""

from typing import NamedTuple

import numpy as np

from ...compiling.bits import NONE, has, members
from ...compiling.jit import jit
from ...core.board import DRY_LAND, HUB, MANHATTAN
from ...core.turn import PASS
from ...core.yields import GOODS, OUTFIT_FEE, Good, permitted
from ..clocks import ticks_left
from ..encoding.actions import PARCEL, POD, job_action
from ..founders.outlook import productions_left
from ..holdings import empty_land, installed, is_last_quarter, scanned, service_at
from ..jobs import JOB_TICKS, SURVEY_TICKS, pod_cost
from ..land import SQUARED_HUB_DISTANCE
from ..rover import PACE_ON_FOOT, PACE_TOWING, WIDTH, cell_under, distance_to, standing_on
from ..state import District, Private
from ..words import POD_VALUE, Do, Listing
from .fibre import FibreMap, expected_grade
from .sites import NO_INCOME, Appraisal, appraise, best_use, income, is_powered, may_build
from .styles import Style

# Trips are planned at the pace over rough ground, so that they are never late.
_WALK, _TOW = PACE_ON_FOOT * 3 // 4, PACE_TOWING * 3 // 4
_CHASE = (PACE_ON_FOOT + _WALK) // 2
_HUB_DISTANCE = np.ceil(WIDTH * np.sqrt(SQUARED_HUB_DISTANCE)).astype(np.int64)
_TENTHS_PER_WIDTH = 2
_WEST_POST, _EAST_POST = HUB - 1, HUB + 1
_PATROL_TICKS = 50


class PodPlan(NamedTuple):
    """A pod to put on a parcel. If one stands there already, the job is a refit."""

    parcel: int
    service: int
    gain: int
    ticks: int  # that it takes, from the hub


@jit
def _plan(parcel: int, service: int, gain: int, ticks: int) -> PodPlan:
    return PodPlan(parcel, service, gain, ticks)


@jit
def _ticks_from_hub(parcel: int, pace: int) -> int:
    return _HUB_DISTANCE[parcel] // pace + 1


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
    appraisal = appraise(district, private, seat, style)
    if district.rover.towing != NONE:
        return _deliver(district, style, appraisal)
    job = plan_build(district, style, appraisal)
    if job.parcel == NONE:
        job = plan_refit(district, style, appraisal)
    spare = ticks_left(district) - job.ticks
    if _can_catch_packet(district, spare):
        return PARCEL + district.packet.parcel
    if job.parcel != NONE:
        return _start(district, seat, job, spare)
    prospect = _prospect(district, seat, style, appraisal.fibre)
    if prospect != NONE:
        return _go_and(district, prospect, job_action(Do.SURVEY))
    if _awaits_packet(district):
        # A rover on the move is told at once when the packet shows.
        return PARCEL + (_EAST_POST if standing_on(district.rover) == _WEST_POST else _WEST_POST)
    return _go_and(district, HUB, job_action(Do.PITCH))


@jit
def _start(district: District, seat: int, job: PodPlan, spare: int) -> int:
    # Fibre could change what to build, so look first if there is time.
    unseen = has(DRY_LAND & ~scanned(district, seat), job.parcel)
    if unseen and _can_survey(district, job.parcel, spare):
        return _go_and(district, job.parcel, job_action(Do.SURVEY))
    if has(installed(district), job.parcel):
        return _go_and(district, job.parcel, job_action(Do.LIFT))
    return _go_and(district, HUB, POD + job.service)


@jit
def plan_build(district: District, style: Style, appraisal: Appraisal) -> PodPlan:
    """The new pod that gains most, of those that cash, power and the clock allow."""
    seat, best = appraisal.seat, _plan(NONE, NONE, 0, 0)
    left, cash = productions_left(district), district.founders[seat].cash
    for parcel in members(empty_land(district, seat) if district.pods else 0):
        ticks = JOB_TICKS + _ticks_from_hub(parcel, _TOW)
        if _ticks_to(district, HUB, _WALK) + ticks >= ticks_left(district):
            continue
        # A pod that would stand idle can wait a quarter, unless the depot is running out.
        runs = is_powered(district, seat, parcel) or district.pods <= style.last_pods
        for service in range(GOODS):
            cost = pod_cost(district, service)
            if may_build(style, parcel, service) and cost <= cash:
                earned = income(district, style, appraisal, parcel, service)
                gain = earned * left - cost + POD_VALUE
                if gain > best.gain and (runs or service == Good.POWER):
                    best = _plan(parcel, service, gain, ticks)
    return best


@jit
def plan_refit(district: District, style: Style, appraisal: Appraisal) -> PodPlan:
    """The change of service that gains most, if any gains enough."""
    founder, best = district.founders[appraisal.seat], _plan(NONE, NONE, style.refit_gain, 0)
    for parcel in members(founder.land & installed(district)):
        towing = 2 * (JOB_TICKS + _ticks_from_hub(parcel, _TOW))
        if _ticks_to(district, parcel, _WALK) + towing >= ticks_left(district):
            continue
        service, earned = best_use(district, style, appraisal, parcel)
        present = service_at(district, parcel)
        if service != NONE and service != present and OUTFIT_FEE[service] <= founder.cash:
            earned -= income(district, style, appraisal, parcel, present)
            gain = earned * appraisal.outlook.horizon - OUTFIT_FEE[service]
            if gain > best.gain:
                best = _plan(parcel, service, gain, towing + _ticks_from_hub(parcel, _WALK))
    return best


@jit
def _can_deliver(district: District, style: Style, seat: int, parcel: int, service: int) -> bool:
    if service == district.rover.towing:
        return permitted(parcel, service) and _ticks_to(district, parcel, _TOW) <= ticks_left(
            district
        )
    ticks = _ticks_to(district, HUB, _TOW) + JOB_TICKS + _ticks_from_hub(parcel, _TOW)
    affordable = OUTFIT_FEE[service] <= district.founders[seat].cash
    return may_build(style, parcel, service) and affordable and ticks < ticks_left(district)


@jit
def _deliver(district: District, style: Style, appraisal: Appraisal) -> int:
    """Take the pod in tow where it earns most, by way of a refit if that pays."""
    seat, towing, best = appraisal.seat, district.rover.towing, _plan(NONE, NONE, NO_INCOME, 0)
    for parcel in members(empty_land(district, seat)):
        for service in range(GOODS):
            if _can_deliver(district, style, seat, parcel, service):
                gain = income(district, style, appraisal, parcel, service)
                gain *= appraisal.outlook.horizon
                gain -= 0 if service == towing else OUTFIT_FEE[service]
                if gain > best.gain:
                    best = _plan(parcel, service, gain, 0)
    if best.parcel == NONE:
        return _go_and(district, HUB, job_action(Do.RETURN))
    if best.service != towing:
        return _go_and(district, HUB, POD + best.service)
    return _go_and(district, best.parcel, job_action(Do.DEPLOY))


@jit
def _can_catch_packet(district: District, spare: int) -> bool:
    packet = district.packet.parcel
    if packet == NONE or standing_on(district.rover) == packet:
        return False
    chase = _ticks_to(district, packet, _CHASE)
    in_time = district.tick + chase < district.packet.hides_at
    return in_time and chase + _ticks_from_hub(packet, _WALK) < spare


@jit
def _awaits_packet(district: District) -> bool:
    if district.packet.caught:
        return False
    home = district.tick + _ticks_to(district, HUB, _WALK)
    return max(home, district.packet.earliest) + _PATROL_TICKS < district.bell


@jit
def _can_survey(district: District, parcel: int, ticks: int) -> bool:
    return (
        _ticks_to(district, parcel, _WALK) + SURVEY_TICKS + _ticks_from_hub(parcel, _WALK) < ticks
    )


@jit
def _prospect(district: District, seat: int, style: Style, fibre: FibreMap) -> int:
    """The free parcel most worth a survey, if any is."""
    if is_last_quarter(district):
        return NONE
    here, best, most = cell_under(district.rover), NONE, NO_INCOME
    for parcel in members(district.free & DRY_LAND & ~scanned(district, seat)):
        grade = expected_grade(fibre, parcel)
        promise = grade - _TENTHS_PER_WIDTH * MANHATTAN[here, parcel]
        better = grade >= style.survey_grade and promise > most
        if better and _can_survey(district, parcel, ticks_left(district)):
            best, most = parcel, promise
    return best
