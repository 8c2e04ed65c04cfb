"""What a unit of each good will be worth to a founder over the next few productions."""

from typing import NamedTuple

from ...compiling.bits import NONE, clamp, count
from ...compiling.jit import jit
from ...core.board import PARCELS, SEATS
from ...core.yields import Good, coolant_requirement
from ..depot import FULL_POD_STOCK, HARDWARE_PER_POD, repriced, supply
from ..founders.outlook import PARCELS_A_QUARTER, district_output, next_production, productions_left
from ..holdings import consumers, installed
from ..production import SEASON_MODIFIER, season
from ..state import District
from .needs import grid_worth, net_output, power_use, relieved_rival, rivals_net_output
from .styles import Style

SITE_OUTPUT = 4


class Worth(NamedTuple):
    """Of a unit a quarter: from one more site, and from one that it already runs."""

    added: int
    present: int


class Outlook(NamedTuple):
    horizon: int
    worths: tuple[Worth, Worth, Worth, Worth]  # by good
    running_cost: int  # of a site that burns power, for a quarter
    idle_cost: int  # to the grid, of one that goes without


@jit
def horizon_of(district: District, style: Style) -> int:
    return clamp(productions_left(district), 1, style.horizon)


@jit
def forecast(district: District, style: Style, good: int, extra_output: int, steps: int) -> int:
    """A repriced good's mean reference over the next `steps` productions (G20)."""
    first, free = next_production(district), count(district.free)
    building = count(PARCELS & ~district.free & ~installed(district))
    if first > district.quarter:
        building, free = building + min(free, PARCELS_A_QUARTER), max(free - PARCELS_A_QUARTER, 0)
    output, sites = district_output(district, good) + extra_output, count(district.sites[good])
    # Founders use or lose nearly all the coolant that they hold.
    held = district.depot[good] if good == Good.COOLANT else supply(district, good)
    price, users, total = district.price[good], count(consumers(district)), 0
    for step in range(steps):
        if good == Good.COOLANT:
            used = SEATS * coolant_requirement(first + step) if step else 0
            wanted = SEATS * coolant_requirement(first + step + 1)
        elif good == Good.POWER:
            users += building * 3 // 4
            used, wanted = users + max(held - users, 0) // 8, users + SEATS
        else:
            used = HARDWARE_PER_POD * building
            wanted = FULL_POD_STOCK + HARDWARE_PER_POD * min(free, 4)
        made = max(output + SEASON_MODIFIER[season(first + step), good] * sites, 0)
        held = max(held - used, 0) + made
        price = repriced(good, price, wanted, held)
        total += price
        output += price * style.response // 100
        building, free = min(free, PARCELS_A_QUARTER), max(free - PARCELS_A_QUARTER, 0)
    return total // steps


@jit
def _gap_filled(gap: int, worth: int) -> Worth:
    """Each unit that goes to fill a `gap` in output has this `worth`."""
    added, present = clamp(gap, 0, SITE_OUTPUT), clamp(gap + SITE_OUTPUT, 0, SITE_OUTPUT)
    return Worth(added * worth // SITE_OUTPUT, present * worth // SITE_OUTPUT)


@jit
def _relief_output(district: District, seat: int, style: Style, good: int) -> int:
    """Its part of the output that a relieved rival lacks."""
    rival = relieved_rival(district, seat, style, good)
    deficit = 0 if rival == NONE else max(-net_output(district, rival, good), 0)
    share = style.relief_power_share if good == Good.POWER else style.relief_coolant_share
    return deficit * share // 100


@jit
def _power_security(district: District, seat: int, style: Style, horizon: int) -> Worth:
    """For power that it needs, and cannot count on buying."""
    stored = district.founders[seat].stock[Good.POWER] - power_use(district, seat)
    spare = max(rivals_net_output(district, seat, Good.POWER), 0) * style.power_trust // 100
    held = district.depot[Good.POWER] + max(stored, 0) * style.store_trust // 100
    spare += held // horizon
    margin = style.power_margin + (style.growth_margin if district.free else 0)
    gap = margin - net_output(district, seat, Good.POWER) - spare
    gap += _relief_output(district, seat, style, Good.POWER)
    worth = style.power_security + grid_worth(district, seat, style) * style.own_power_share // 100
    return _gap_filled(gap, worth)


@jit
def _coolant_duty(district: District, seat: int, style: Style, horizon: int) -> Worth:
    """For coolant that its shifts would go without, at the grid's cost."""
    spare = (
        rivals_net_output(district, seat, Good.COOLANT) + district.depot[Good.COOLANT] // horizon
    )
    gap = -net_output(district, seat, Good.COOLANT) - max(spare, 0) * style.coolant_trust // 100
    gap += _relief_output(district, seat, style, Good.COOLANT)
    return _gap_filled(gap, grid_worth(district, seat, style) * style.own_coolant_share // 100)


@jit
def _market_worth(district: District, seat: int, style: Style, good: int, horizon: int) -> Worth:
    """The forecast price, less what the site's own output takes off its lead in that good."""
    share = (style.coolant_share, style.power_share, style.hardware_share)[good]
    lead = net_output(district, seat, good) - rivals_net_output(district, seat, good) // (SEATS - 1)
    if good == Good.HARDWARE:
        lead += district.founders[seat].stock[good] // horizon
    fewer = forecast(district, style, good, -SITE_OUTPUT, horizon)
    now = forecast(district, style, good, 0, horizon)
    more = forecast(district, style, good, SITE_OUTPUT, horizon)
    added = 100 * more - (now - more) * lead * style.price_impact // SITE_OUTPUT
    present = 100 * now - (fewer - now) * (lead - SITE_OUTPUT) * style.price_impact // SITE_OUTPUT
    # A site is never worth less than the next would be, or it would be refitted to and fro.
    return Worth(max(added, 0) * share // 10_000, max(present, added, 0) * share // 10_000)


@jit
def _worth(district: District, seat: int, style: Style, good: int, horizon: int) -> Worth:
    if good == Good.COMPUTE:
        price = district.price[good] if productions_left(district) == 1 else style.compute_worth
        return Worth(price, price)
    market = _market_worth(district, seat, style, good, horizon)
    if good == Good.HARDWARE:
        return market
    if good == Good.POWER:
        need = _power_security(district, seat, style, horizon)
    else:
        need = _coolant_duty(district, seat, style, horizon)
    # The last production meets nobody's need.
    useful = min(productions_left(district) - 1, horizon)
    added, present = need.added * useful // horizon, need.present * useful // horizon
    return Worth(market.added + added, market.present + present)


@jit
def outlook_of(district: District, seat: int, style: Style) -> Outlook:
    horizon = horizon_of(district, style)
    power = _worth(district, seat, style, Good.POWER, horizon)
    worths = (
        _worth(district, seat, style, Good.COOLANT, horizon),
        power,
        _worth(district, seat, style, Good.HARDWARE, horizon),
        _worth(district, seat, style, Good.COMPUTE, horizon),
    )
    running_cost = power.added * style.running_share // 100
    return Outlook(horizon, worths, running_cost, grid_worth(district, seat, style))
