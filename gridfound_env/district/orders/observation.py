"""Writing what one founder knows (G26) and what the rules imply by it, as flat vectors."""

import math

from ...compiling.bits import NONE, count, has, members
from ...compiling.jit import jit
from ...compiling.records import Floats
from ...core.board import CELLS, DRY_LAND, HUB, MANHATTAN, MAX_GRADE, NEIGHBOURS, SEATS
from ...core.layout import overlay, scaler
from ...core.yields import GOODS, Good, coolant_requirement
from ..accounts import valuation
from ..clocks import beats_left, ticks_left
from ..contracts import stands
from ..depot import depot_ask, depot_bid
from ..encoding.actions import RIVALS, rival_seat
from ..exchange import closing_reference
from ..fibre import locate_peaks
from ..holdings import (
    TYPICAL_FIBRE,
    consumers,
    empty_land,
    known_fibre,
    public_fibre,
    scanned,
    service_at,
    sites_of,
    surplus,
)
from ..land import highest_bidder
from ..production import season
from ..state import District, Order, Private, State
from ..words import TICKS_PER_SECOND, Awaited, JobKind, Phase, Side
from .features import (
    OBSERVATION,
    STATE,
    CriticState,
    DistrictRow,
    Observation,
    OwnRow,
    ParcelRow,
    RankedRow,
)
from .giving import awaited_step, parcels_on_offer
from .jobs import parcels_for
from .names import JOB, JOB_KIND, JOB_REPLACES, JOB_SERVICE, SURVEY
from .questions import is_heeded, questions_left
from .sites import Knowledge, adds, grade, ranked

TENTH = 0.1
LAND_BID_SCALE = 500

_ROW = OBSERVATION.shapes["parcels"][1]
_PARCEL_FACTORS = 1 / OBSERVATION.scale[:_ROW]
_blank_observation, _scale_observation = overlay(Observation), scaler(OBSERVATION)
_blank_state, _scale_state = overlay(CriticState), scaler(STATE)


@jit
def write_observation(
    district: District, private: Private, order: Order, seat: int, is_asked: bool, vector: Floats
) -> None:
    # Most observations show no unseen parcel, and need not look for the peaks.
    is_choosing = district.phase == Phase.LAND_AUCTION or (
        is_asked and district.phase <= Phase.SHIFT
    )
    unseen = district.founders[seat].land & DRY_LAND & ~scanned(district, seat)
    peaks = locate_peaks(district, private) if is_choosing or unseen else (0, 0, 0, 0)
    known = Knowledge(district, private, seat, peaks)
    _fill(known, order, is_asked, _blank_observation(vector), vector)
    _scale_observation(vector)


@jit
def write_state(game: State, observer: int, vector: Floats) -> None:
    district, state, fibre = game.district, _blank_state(vector), game.secrets.fibre
    own = game.private[observer]
    known = Knowledge(district, own, observer, locate_peaks(district, own))
    _fill(
        known, game.orders[observer], has(game.turn.deciding, observer), state.observation, vector
    )
    for cell in range(CELLS):
        state.hidden[cell].fibre = fibre[cell]
    for place in range(SEATS):
        seat = (observer + place) % SEATS
        row, private = state.secrets[place], game.private[seat]
        for parcel in members(district.founders[seat].land):
            if has(district.sites[Good.COMPUTE], parcel):
                row.compute_fibre += fibre[parcel]
            else:
                row.idle_fibre += fibre[parcel]
        row.free_fibre = _best_free_grade(district, private)
        row.target, row.quantity = _quoted(district, private.target), private.quantity
    _scale_state(vector)


@jit
def _fill(
    known: Knowledge, order: Order, is_asked: bool, seen: Observation, vector: Floats
) -> None:
    district = known.district
    _fill_district(district, seen.district)
    _fill_founders(district, known.seat, seen)
    _fill_own(known, seen.own)
    seen.question.asked, seen.question.allowance = is_asked, max(questions_left(district, order), 0)
    if district.phase == Phase.LAND_AUCTION:
        _fill_lot(known, seen)
    elif Phase.DECLARATION <= district.phase <= Phase.MARKET:
        _fill_market(district, known.private, known.seat, seen)
    elif is_asked and district.phase <= Phase.SHIFT:
        offered = parcels_on_offer(district, known.private, order)
        _fill_choices(known, order, offered, seen)
        for parcel in members(offered):
            # The scaler skips this block, which is mostly empty.
            for column in range(_ROW):
                vector[parcel * _ROW + column] *= _PARCEL_FACTORS[column]


@jit
def _fill_subject(known: Knowledge, parcel: int, row: ParcelRow) -> None:
    _fill_parcel(known, parcel, row)
    for neighbour in members(NEIGHBOURS[parcel] & known.district.free):
        row.fibre_nearby += grade(known, neighbour) * TENTH


@jit
def _fill_parcel(known: Knowledge, parcel: int, row: ParcelRow) -> None:
    district, pod = known.district, service_at(known.district, parcel)
    for service in range(GOODS):
        row.adds[service] = adds(known, parcel, service) * TENTH
    row.fibre, row.distance = grade(known, parcel) * TENTH, MANHATTAN[HUB, parcel]
    row.unseen = has(DRY_LAND & ~scanned(district, known.seat), parcel)
    row.own_neighbours = count(NEIGHBOURS[parcel] & DRY_LAND & district.founders[known.seat].land)
    if pod != NONE:
        row.pod, row.earns = pod + 1, adds(known, parcel, pod) * district.price[pod] * TENTH


@jit
def _fill_choices(known: Knowledge, order: Order, offered: int, seen: Observation) -> None:
    district, row, step = known.district, seen.ranked, awaited_step(known.district, order)
    for parcel in members(offered):
        _fill_parcel(known, parcel, seen.parcels[parcel])
    for parcel in members(district.free if offered else 0):
        fibre = seen.parcels[parcel].fibre if has(offered, parcel) else grade(known, parcel) * TENTH
        for neighbour in members(NEIGHBOURS[parcel] & offered):
            seen.parcels[neighbour].fibre_nearby += fibre
    if district.phase == Phase.GRANT:
        for parcel in members(offered):
            for service in range(GOODS):
                row.adds[service] = max(row.adds[service], seen.parcels[parcel].adds[service])
    elif step == Awaited.NONE:
        _fill_jobs(known, row)
    else:
        job, service = JOB_KIND[order.job], JOB_SERVICE[order.job]
        if job <= JobKind.LIST:
            seen.question.job[job] = 1
        if service != NONE:
            seen.question.service[service] = 1
        if step != Awaited.PARCEL:
            seen.question.second = 1
            _fill_subject(known, order.parcel, seen.subject)


@jit
def _fill_jobs(known: Knowledge, row: RankedRow) -> None:
    district = known.district
    for job in range(SURVEY - JOB + 1):
        service, replaces = JOB_SERVICE[job], JOB_REPLACES[job]
        best = ranked(known, parcels_for(district, known.private, job, False), service, replaces)
        if best == NONE:
            continue
        if service == NONE:
            row.survey = grade(known, best) * TENTH
        elif replaces == NONE:
            row.adds[service] = adds(known, best, service) * TENTH
        else:
            row.refit_adds[job - GOODS] = adds(known, best, service) * TENTH
            row.refit_loses[job - GOODS] = adds(known, best, replaces) * TENTH
    row.packet_caught = district.packet.caught
    if district.rover.towing != NONE:
        row.towing[district.rover.towing] = 1


@jit
def _fill_district(district: District, row: DistrictRow) -> None:
    if district.phase <= Phase.MARKET:
        row.phase[district.phase] = 1
    row.seconds_left = ticks_left(district) / TICKS_PER_SECOND
    if district.phase == Phase.LAND_AUCTION or district.phase == Phase.MARKET:
        row.last_beat = beats_left(district) <= 0
    left = district.rules.quarters - district.quarter
    row.quarter, row.quarters_left = district.quarter, left
    if left < 3:
        row.last_quarters[left] = 1
    row.season[season(district.quarter)] = 1
    row.requirement = coolant_requirement(district.quarter + 1)
    row.reliability = district.reliability
    row.reliability_needed = district.rules.certification_reliability
    row.frauds, row.free_parcels = district.frauds, count(district.free)
    for good in range(GOODS):
        row.price[good] = district.price[good]
    for good in range(Good.COMPUTE):
        row.depot[good] = district.depot[good]
    row.pods, row.chassis = district.pods, district.chassis
    row.power_use = count(consumers(district))


@jit
def _fill_founders(district: District, observer: int, seen: Observation) -> None:
    own, total, best_rival = valuation(district, observer), 0, 0
    for place in range(SEATS):
        seat = (observer + place) % SEATS
        founder, row = district.founders[seat], seen.founders[place]
        worth = valuation(district, seat) if place else own
        total, best_rival = total + worth, max(best_rival, worth if place else 0)
        row.cash = row.pocket = founder.cash
        row.valuation, row.rank = worth, founder.rank
        for good in range(GOODS):
            row.stock[good] = founder.stock[good]
            row.sites[good] = count(sites_of(district, seat, good))
            row.usual_output[good] = founder.usual_output[good]
            seen.district.usual_output[good] += row.usual_output[good]
        row.empty_parcels = count(empty_land(district, seat))
        row.buying, row.selling = founder.side == Side.BUY, founder.side == Side.SELL
        row.quote = _quoted(district, founder.quote)
    share = SEATS / max(total, 1)
    for place in range(SEATS):
        seen.founders[place].lead = float(seen.founders[place].valuation) * share
    seen.district.certification = total / max(district.rules.certification_valuation, 1)
    seen.own.ahead, seen.own.behind = max(own - best_rival, 0), max(best_rival - own, 0)


@jit
def _fill_own(known: Knowledge, row: OwnRow) -> None:
    district, founder = known.district, known.district.founders[known.seat]
    power = founder.stock[Good.POWER] - count(founder.land & consumers(district))
    row.spare_power, row.short_power = max(power, 0), max(-power, 0)
    pods, compute, idle = district.sites[Good.COMPUTE], 10 * founder.usual_output[Good.COMPUTE], 0
    for parcel in members(founder.land & pods & ~public_fibre(district)):
        compute += grade(known, parcel) - 10 * TYPICAL_FIBRE
    for parcel in members(founder.land & DRY_LAND & ~pods):
        idle += grade(known, parcel)
    row.free_fibre = _best_free_grade(district, known.private)
    row.compute, row.idle_fibre = max(compute, 0) * TENTH, idle * TENTH


@jit
def _best_free_grade(district: District, private: Private) -> int:
    best = MAX_GRADE
    while best and not known_fibre(district, private, best) & district.free:
        best -= 1
    return best


@jit
def _quoted(district: District, price: int) -> float:
    if price == 0 or district.phase == Phase.LAND_AUCTION:
        return price / LAND_BID_SCALE
    return math.sqrt(price / depot_ask(district, district.market.good))


@jit
def _fill_lot(known: Knowledge, seen: Observation) -> None:
    district, row = known.district, seen.lot
    _fill_subject(known, district.lot.parcel, seen.subject)
    row.reserve, row.target = district.lot.reserve, known.private.target
    row.lots_to_come = district.listed
    rival = highest_bidder(district, known.seat)
    if rival != NONE:
        row.best_bid = district.founders[rival].quote
    if district.lot.seller != NONE:
        seen.founders[(district.lot.seller - known.seat) % SEATS].selling = 1


@jit
def _fill_market(district: District, private: Private, observer: int, seen: Observation) -> None:
    row, good, bid, ask = seen.market, district.market.good, 0, 0
    row.good[good] = 1
    row.depot_bid, row.depot_ask = depot_bid(district, good), depot_ask(district, good)
    row.depot_offer, row.stock = district.depot[good], district.founders[observer].stock[good]
    row.closing_reference = closing_reference(district) / district.price[good]
    row.target, row.quantity = _quoted(district, private.target), private.quantity
    row.offered = stands(district, private.proposal)
    for place in range(SEATS):
        spare = surplus(district, (observer + place) % SEATS, good)
        seen.founders[place].surplus, seen.founders[place].shortfall = max(spare, 0), max(-spare, 0)
    for rival in range(RIVALS):
        seat = rival_seat(observer, rival)
        founder, offer = district.founders[seat], private.offers[seat]
        row.rivals_surplus += seen.founders[1 + rival].surplus
        row.rivals_shortfall += seen.founders[1 + rival].shortfall
        if founder.side == Side.BUY:
            bid = max(bid, founder.quote)
        elif founder.side == Side.SELL:
            ask = min(ask, founder.quote) if ask else founder.quote
        if is_heeded(district, offer):
            row.offer_price[rival] = _quoted(district, offer.price)
            row.offer_quantity[rival] = offer.quantity
    row.best_bid, row.best_ask = _quoted(district, bid), _quoted(district, ask)
