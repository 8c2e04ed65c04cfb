"""What founders and the grid need, and what meeting that need is worth."""

from ...compiling.bits import NONE, clamp, count
from ...compiling.jit import jit
from ...core.board import SEATS
from ...core.yields import OUTFIT_FEE, Good, coolant_requirement
from ..accounts import valuation
from ..depot import depot_ask
from ..holdings import consumers, installed, reserve, sites_of, surplus
from ..state import District
from .styles import Style

MEAN_EXPORT_PRICE = 100
# What a founder's first site is taken to earn, before it has one.
FIRST_SITE_EARNINGS = 200


@jit
def power_use(district: District, seat: int) -> int:
    return count(district.founders[seat].land & consumers(district))


@jit
def net_output(district: District, seat: int, good: int) -> int:
    """A quarter's usual output less its use. Below 0, the founder depends on others."""
    output = district.founders[seat].usual_output[good]
    if good == Good.COOLANT:
        return output - coolant_requirement(min(district.quarter + 1, district.rules.quarters))
    return output - (power_use(district, seat) if good == Good.POWER else 0)


@jit
def rivals_net_output(district: District, seat: int, good: int) -> int:
    total = 0
    for rival in range(SEATS):
        total += 0 if rival == seat else net_output(district, rival, good)
    return total


@jit
def rivals_shortfall(district: District, seat: int, good: int) -> int:
    """The units that rivals lack of their reserves."""
    total = 0
    for rival in range(SEATS):
        total += 0 if rival == seat else max(-surplus(district, rival, good), 0)
    return total


@jit
def power_earnings(district: District, seat: int) -> int:
    """What a unit of power earns a founder: the mean revenue of the sites that burn it."""
    output, sites = district.founders[seat].usual_output, power_use(district, seat)
    revenue = output[Good.COMPUTE] * MEAN_EXPORT_PRICE
    for good in (Good.COOLANT, Good.HARDWARE):
        revenue += output[good] * district.price[good]
    return max(revenue // max(sites, 1), FIRST_SITE_EARNINGS)


@jit
def _shortages(district: District, seat: int) -> int:
    tally = district.founders[seat].tally
    return tally.coolant_shortage + tally.power_shortage


@jit
def _in_hand(district: District) -> int:
    return district.reliability - district.rules.certification_reliability


@jit
def _is_at_stake(district: District) -> bool:
    """Whether shortages can still decide if the district is certified."""
    rules, left = district.rules, district.rules.quarters - district.quarter
    counts = rules.reliability_penalty > 0 and rules.certification_reliability > 0
    return counts and _in_hand(district) + left * rules.reliability_recovery >= 0


@jit
def free_rider(district: District, seat: int, style: Style) -> int:
    """A rival who builds little but compute, makes no coolant, and has no power to spare."""
    left = district.rules.quarters - district.quarter
    if _in_hand(district) >= style.calm_cushion + left * style.calm_a_quarter:
        return NONE
    for rival in range(SEATS):
        compute = count(sites_of(district, rival, Good.COMPUTE))
        sites = count(district.founders[rival].land & installed(district))
        leans = compute > 0 and 100 * compute >= style.rider_share * sites
        leans = leans and net_output(district, rival, Good.POWER) <= 0
        if rival != seat and leans and not sites_of(district, rival, Good.COOLANT):
            return rival
    return NONE


@jit
def relieved_rival(district: District, seat: int, style: Style, good: int) -> int:
    """The free rider, if the grid needs it supplied. It gets power only while it is not winning."""
    if not style.relief_lead or not _is_at_stake(district):
        return NONE
    rider = free_rider(district, seat, style)
    if rider == NONE or good == Good.COOLANT:
        return rider
    left = district.rules.quarters - district.quarter
    lacking = style.relief_cushion + left * style.relief_a_quarter - _in_hand(district)
    lead = style.relief_lead + style.relief_urgency * lacking // 10
    trails = 100 * valuation(district, rider) < lead * valuation(district, seat)
    return rider if trails else NONE


@jit
def grid_worth(district: District, seat: int, style: Style) -> int:
    """What sparing the grid one missing unit is worth. Nothing, once it cannot be certified."""
    if not _is_at_stake(district):
        return 0
    rules, left = district.rules, district.rules.quarters - district.quarter
    # The grid is first for those to mend who have strained it most.
    blame = 0
    for rival in range(SEATS):
        blame += rules.reliability_penalty * (
            _shortages(district, seat) - _shortages(district, rival)
        )
    wanted = style.cushion + left * style.cushion_a_quarter + blame * style.blame_share // 100
    return style.alarm * clamp(wanted - _in_hand(district), 0, style.worst_alarm)


@jit
def running_costs(district: District, seat: int, style: Style, pods: int) -> int:
    """The cash for so many pods, and for the utilities that it must buy before it sells compute."""
    cost = pods * (district.chassis + OUTFIT_FEE[Good.COMPUTE])
    for good in (Good.COOLANT, Good.POWER):
        lacking = reserve(district, seat, good) - district.founders[seat].usual_output[good]
        premium = style.scarcity_premium if district.depot[good] < lacking else 0
        cost += max(lacking, 0) * (depot_ask(district, good) + premium)
    return cost
