"""What a site earns in a quarter, and so which service a parcel should have."""

from typing import NamedTuple

from ...compiling.bits import NONE, bit, clamp, count, has, members
from ...compiling.jit import jit
from ...core.board import NEIGHBOURS
from ...core.yields import GOODS, MAX_OUTPUT, Good, adjacent_bonus, base_output, permitted
from ..founders.outlook import productions_left
from ..holdings import consumers, sites_of
from ..production import SEASON_MODIFIER, season
from ..state import District, Private
from .fibre import FibreMap, expected_grade, fibre_map
from .outlook import Outlook, outlook_of
from .styles import Style

NO_INCOME = -(10**6)


class Appraisal(NamedTuple):
    """All that a founder works out once, to compare many sites."""

    seat: int
    fibre: FibreMap
    outlook: Outlook


@jit
def appraise(district: District, private: Private, seat: int, style: Style) -> Appraisal:
    return Appraisal(seat, fibre_map(district, private), outlook_of(district, seat, style))


@jit
def may_build(style: Style, parcel: int, service: int) -> bool:
    return permitted(parcel, service) and (service == Good.COMPUTE or not style.compute_only)


@jit
def is_powered(district: District, seat: int, parcel: int) -> bool:
    """Whether the power in stock would run a site here as well as the founder's others."""
    founder = district.founders[seat]
    return founder.stock[Good.POWER] > count(founder.land & consumers(district) & ~bit(parcel))


@jit
def _gift_to_others(district: District, style: Style, others: int, parcel: int) -> int:
    """The output, in tenths, that a site adds to the founder's `others` of its service."""
    tenths = 0
    for neighbour in members(others & NEIGHBOURS[parcel]):
        tenths += 10 - 10 * adjacent_bonus(others, neighbour)
    group = count(others)
    step = 10 * group if group % 3 == 2 else 0
    # While the group can grow, each site is a third of the way to the next step.
    growing = style.scale_share if district.free and productions_left(district) > 1 else 0
    return tenths + (step * (100 - growing) + 10 * group * growing // 3) // 100


@jit
def _added_output(
    district: District, style: Style, appraisal: Appraisal, parcel: int, service: int
) -> int:
    """All the output that the founder owes to this site, in tenths."""
    others = sites_of(district, appraisal.seat, service) & ~bit(parcel)
    if service == Good.COMPUTE:
        tenths = expected_grade(appraisal.fibre, parcel)
    else:
        tenths = 10 * base_output(parcel, service, district.brownfield[parcel], 0)
    tenths += 10 * (adjacent_bonus(others, parcel) + (count(others) + 1) // 3)
    if productions_left(district) == 1:
        tenths += 10 * SEASON_MODIFIER[season(district.quarter), service]
    return min(tenths, 10 * MAX_OUTPUT) + _gift_to_others(district, style, others, parcel)


@jit
def income(
    district: District, style: Style, appraisal: Appraisal, parcel: int, service: int
) -> int:
    """What a site of this service earns here in a quarter, whether it stands yet or not."""
    seat, outlook = appraisal.seat, appraisal.outlook
    tenths = _added_output(district, style, appraisal, parcel, service)
    stands = has(sites_of(district, seat, service), parcel)
    if service == Good.COMPUTE:
        room = 10 * (style.compute_ceiling - district.founders[seat].usual_output[service])
        tenths = (3 * clamp(room + (tenths if stands else 0), 0, tenths) + tenths) // 4
    worth = outlook.worths[service]
    revenue = tenths * (worth.present if stands else worth.added) // 10
    if service == Good.POWER:
        return revenue
    if not is_powered(district, seat, parcel):
        revenue -= (revenue + outlook.idle_cost) * style.idle_share // (100 * outlook.horizon)
    return revenue - outlook.running_cost


@jit
def best_use(
    district: District, style: Style, appraisal: Appraisal, parcel: int
) -> tuple[int, int]:
    """The service that earns most on a parcel, and its income."""
    best, most = NONE, NO_INCOME
    for service in range(GOODS):
        if may_build(style, parcel, service):
            earned = income(district, style, appraisal, parcel, service)
            if earned > most:
                best, most = service, earned
    return best, most
