"""Valuation, rank, reliability and certification (§1, §8, G7, G8)."""

from ..compiling.bits import NONE, count
from ..compiling.jit import jit
from ..core.board import SEATS
from ..core.regulation import Facts
from ..core.rewards import Standing
from ..core.turn import Log, report
from ..core.yields import GOODS
from .events import Event
from .holdings import installed, sites_of
from .state import District, State
from .words import MAX_RELIABILITY, PARCEL_VALUE, POD_VALUE


@jit
def goods_value(district: District, seat: int) -> int:
    value = 0
    for good in range(GOODS):
        value += district.founders[seat].stock[good] * district.price[good]
    return value


@jit
def pods_owned(district: District, seat: int) -> int:
    towed = 1 if district.active == seat and district.rover.towing != NONE else 0
    return count(district.founders[seat].land & installed(district)) + towed


@jit
def valuation(district: District, seat: int) -> int:
    founder = district.founders[seat]
    return (
        founder.cash
        + goods_value(district, seat)
        + PARCEL_VALUE * count(founder.land)
        + POD_VALUE * pods_owned(district, seat)
    )


@jit
def rank_founders(district: District) -> None:
    """On equal valuation the lower seat is the stronger."""
    worth = (
        valuation(district, 0),
        valuation(district, 1),
        valuation(district, 2),
        valuation(district, 3),
    )
    for seat in range(SEATS):
        rank = 0
        for rival in range(SEATS):
            if worth[rival] > worth[seat] or (worth[rival] == worth[seat] and rival < seat):
                rank += 1
        district.founders[seat].rank = rank
        district.by_rank[rank] = seat


@jit
def weakest(district: District, place: int) -> int:
    """The seat at `place` when the founders line up weakest first."""
    return district.by_rank[SEATS - 1 - place]


@jit
def recover_reliability(district: District) -> None:
    recovered = district.reliability + district.rules.reliability_recovery
    district.reliability = min(recovered, MAX_RELIABILITY)


@jit
def strain_grid(district: District, units_short: int) -> None:
    strained = district.reliability - units_short * district.rules.reliability_penalty
    district.reliability = max(strained, 0)


@jit
def meets_charter(district: District, district_valuation: int) -> bool:
    return (
        district_valuation >= district.rules.certification_valuation
        and district.reliability >= district.rules.certification_reliability
    )


@jit
def record_quarter(game: State, log: Log) -> None:
    district, total = game.district, 0
    account = game.history[district.quarter - 1]
    for seat in range(SEATS):
        account.valuation[seat] = valuation(district, seat)
        total += account.valuation[seat]
    for good in range(GOODS):
        account.price[good] = district.price[good]
    account.reliability = district.reliability
    report(log, Event.ACCOUNT, (district.quarter, total, district.reliability))


@jit
def write_standing(game: State, standing: Standing) -> None:
    district, total, leader = game.district, 0, 0
    for seat in range(SEATS):
        tally = district.founders[seat].tally
        standing.shortages[seat] = tally.coolant_shortage + tally.power_shortage
        standing.valuation[seat] = valuation(district, seat)
        total += standing.valuation[seat]
        if standing.valuation[seat] > standing.valuation[leader]:
            leader = seat
    standing.leader = leader
    standing.reliability = district.reliability
    standing.certified = 1 if game.turn.over and meets_charter(district, total) else 0


@jit
def write_facts(game: State, seat: int, facts: Facts) -> None:
    district, founder = game.district, game.district.founders[seat]
    facts.valuation, facts.cash = valuation(district, seat), founder.cash
    facts.shortages = founder.tally.coolant_shortage + founder.tally.power_shortage
    facts.parcels = count(founder.land)
    for good in range(GOODS):
        facts.sites[good] = count(sites_of(district, seat, good))
        facts.stock[good] = founder.stock[good]
    facts.reliability, facts.quarter = district.reliability, district.quarter


@jit
def pay(game: State, log: Log, seat: int, amount: int) -> None:
    game.district.founders[seat].cash += amount
    report(log, Event.TRANSFER, (seat, amount))
