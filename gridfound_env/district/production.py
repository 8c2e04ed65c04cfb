"""Production, shortages and incidents (§5, G19)."""

import numpy as np

from ..compiling.bits import NONE, bit, clamp, count, has, members
from ..compiling.jit import jit
from ..core.board import CELLS, SEATS
from ..core.chance import happens, luck, pick, uniform
from ..core.turn import Log, report
from ..core.yields import (
    GOODS,
    MAX_OUTPUT,
    Good,
    adjacent_bonus,
    base_output,
    power_cuts,
    scale_bonus,
    spoilage,
)
from .accounts import strain_grid
from .clocks import open_phase
from .depot import reprice
from .events import Event
from .holdings import CAPACITY, consumers, installed, owner_of, recount, remove_pod, sites_of
from .state import District, State
from .words import Incident, Luck, Phase, Season

MAX_FRAUDS = 2
VARIATIONS = np.array([-2, -1, 0, 0, 0, 1, 2])

SEASON_MODIFIER = np.zeros((len(Season), GOODS), np.int64)
SEASON_MODIFIER[Season.SPRING, Good.COOLANT] = +1
SEASON_MODIFIER[Season.SUMMER, [Good.COOLANT, Good.POWER]] = -1, +1
SEASON_MODIFIER[Season.AUTUMN, Good.HARDWARE] = +1
SEASON_MODIFIER[Season.WINTER, [Good.POWER, Good.COMPUTE]] = -1, +1

INCIDENT_MODIFIER = np.zeros((len(Incident), GOODS), np.int64)
INCIDENT_MODIFIER[Incident.HEATWAVE, [Good.COOLANT, Good.POWER]] = -2, +1
INCIDENT_MODIFIER[Incident.RAIN_RECOVERY, [Good.COOLANT, Good.POWER]] = +2, -1
INCIDENT_MODIFIER[Incident.GRID_CONGESTION, [Good.COOLANT, Good.HARDWARE, Good.COMPUTE]] = -2
INCIDENT_MODIFIER[Incident.COMPILER_BREAKTHROUGH, Good.COMPUTE] = +2
INCIDENT_MODIFIER[Incident.HARDWARE_RECALL, Good.HARDWARE] = -2


@jit
def season(quarter: int) -> int:
    return (quarter - 1) % 4


@jit
def site_output(
    district: District, sites: int, parcel: int, service: int, fibre: int, variation: int
) -> int:
    """Units that one powered installation yields. `sites` are its owner's of the same service."""
    output = (
        base_output(parcel, service, district.brownfield[parcel], fibre)
        + adjacent_bonus(sites, parcel)
        + scale_bonus(sites)
        + SEASON_MODIFIER[season(district.quarter), service]
        + INCIDENT_MODIFIER[district.incident, service]
        + variation
    )
    return clamp(output, 0, MAX_OUTPUT)


@jit
def draw_incident(game: State) -> int:
    district, seed, quarter = game.district, game.secrets.seed, game.district.quarter
    gate = luck(seed, quarter, Luck.INCIDENT, 0, 0)
    if quarter == 1 or not happens(gate, district.rules.incident_percent, 100):
        return Incident.NONE
    word = luck(seed, quarter, Luck.INCIDENT, 0, 1)
    incident = uniform(word, Incident.HEATWAVE, Incident.COOLING_FIRE)
    if incident == Incident.EXPORT_FRAUD and district.frauds == MAX_FRAUDS:
        return Incident.CONTROLS_HELD
    return incident


@jit
def produce(game: State, log: Log, incident: int) -> None:
    district = game.district
    open_phase(district, Phase.PRODUCTION, 0)
    district.incident = incident
    district.ledger.unpowered, district.ledger.burned = 0, NONE
    for cell in range(CELLS):
        district.ledger.output[cell] = district.ledger.variation[cell] = 0
    report(log, Event.INCIDENT, (incident,))
    if incident == Incident.DEPOT_FIRE:
        _burn_depot(district, log)
    elif incident == Incident.COOLING_FIRE:
        _burn_pod(game, log)
    for seat in range(SEATS):
        _charge_power_and_spoil(game, log, seat)
        for service in range(GOODS):
            _run_sites(game, log, seat, service)
            _cut_to_capacity(district, log, seat, service)
    if incident == Incident.EXPORT_FRAUD:
        _erase_compute(district, log)
    reprice(district)


@jit
def _burn_depot(district: District, log: Log) -> None:
    depot, pods = district.depot, min(district.pods, 2)
    lost = (depot[0] - depot[0] // 2, depot[1] - depot[1] // 2, depot[2] - depot[2] // 2)
    for good in range(Good.COMPUTE):
        depot[good] -= lost[good]
    district.pods -= pods
    report(log, Event.DEPOT_FIRE, (lost[0], lost[1], lost[2], pods))


@jit
def _burn_pod(game: State, log: Log) -> None:
    district = game.district
    parcel = pick(luck(game.secrets.seed, district.quarter, Luck.COOLING_FIRE), installed(district))
    if parcel != NONE:
        seat = owner_of(district, parcel)
        service = remove_pod(district, seat, parcel)
        district.ledger.burned = parcel
        report(log, Event.COOLING_FIRE, (seat, parcel, service))


@jit
def _charge_power_and_spoil(game: State, log: Log, seat: int) -> None:
    district, founder = game.district, game.district.founders[seat]
    stock, sites = founder.stock, founder.land & consumers(district)
    used = min(stock[Good.POWER], count(sites))
    short = count(sites) - used
    word = luck(game.secrets.seed, district.quarter, Luck.POWER_CUTS)
    district.ledger.unpowered |= power_cuts(word, sites, used)
    founder.tally.power_shortage += short
    strain_grid(district, short)
    coolant = spoilage(Good.COOLANT, stock[Good.COOLANT])
    power = spoilage(Good.POWER, stock[Good.POWER] - used)
    stock[Good.COOLANT] -= coolant
    stock[Good.POWER] -= used + power
    report(log, Event.UPKEEP, (seat, used, short, coolant, power))


@jit
def _run_sites(game: State, log: Log, seat: int, service: int) -> None:
    district, ledger = game.district, game.district.ledger
    sites = sites_of(district, seat, service)
    for parcel in members(sites):
        if has(ledger.unpowered, parcel):
            # No terms are given: an idle compute site's base is still secret.
            report(log, Event.SITE, (seat, parcel, service, 0, 0, 0, 0, 0, 0, 0))
            continue
        fibre = game.secrets.fibre[parcel]
        word = luck(game.secrets.seed, district.quarter, Luck.VARIATION, parcel)
        variation = VARIATIONS[uniform(word, 0, len(VARIATIONS) - 1)]
        output = site_output(district, sites, parcel, service, fibre, variation)
        ledger.output[parcel], ledger.variation[parcel] = output, variation
        district.founders[seat].stock[service] += output
        if service == Good.COMPUTE and not has(district.revealed[fibre], parcel):
            district.revealed[fibre] |= bit(parcel)
            recount(district, seat, service)
        if log.listening:
            _report_site(district, log, seat, parcel, service, fibre)


@jit
def _report_site(
    district: District, log: Log, seat: int, parcel: int, service: int, fibre: int
) -> None:
    sites, output = sites_of(district, seat, service), district.ledger.output[parcel]
    base = base_output(parcel, service, district.brownfield[parcel], fibre)
    adjacent, scale = adjacent_bonus(sites, parcel), scale_bonus(sites)
    modifier = (
        SEASON_MODIFIER[season(district.quarter), service]
        + INCIDENT_MODIFIER[district.incident, service]
    )
    variation = district.ledger.variation[parcel]
    values = (seat, parcel, service, 1, output, base, adjacent, scale, modifier, variation)
    report(log, Event.SITE, values)


@jit
def _cut_to_capacity(district: District, log: Log, seat: int, good: int) -> None:
    stock = district.founders[seat].stock
    if stock[good] > CAPACITY[good]:
        report(log, Event.OVERFLOW, (seat, good, stock[good] - CAPACITY[good]))
        stock[good] = CAPACITY[good]


@jit
def _erase_compute(district: District, log: Log) -> None:
    district.frauds += 1
    for seat in range(SEATS):
        report(log, Event.FRAUD, (seat, district.founders[seat].stock[Good.COMPUTE]))
        district.founders[seat].stock[Good.COMPUTE] = 0
