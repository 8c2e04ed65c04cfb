"""The depot's pods and prices (§6, G6, G9, G10, G20)."""

import numpy as np

from ..compiling.bits import clamp, count
from ..compiling.jit import jit
from ..core.board import PARCELS, SEATS
from ..core.yields import Good, coolant_requirement
from .holdings import consumers, installed
from .state import District

FULL_POD_STOCK = 16
HARDWARE_PER_POD = 2
OPENING_PRICE = np.array([30, 25, 50])
LOWEST_PRICE = np.array([15, 15, 25, 50])
HIGHEST_PRICE = np.array([200, 200, 250, 150])


@jit
def depot_bid(district: District, good: int) -> int:
    return district.price[good]


@jit
def depot_ask(district: District, good: int) -> int:
    spread = district.rules.compute_spread if good == Good.COMPUTE else district.rules.depot_spread
    return district.price[good] + spread


@jit
def manufacture_pods(district: District) -> int:
    wanted = max(FULL_POD_STOCK - district.pods, 0)
    built = min(wanted, district.depot[Good.HARDWARE] // HARDWARE_PER_POD)
    district.depot[Good.HARDWARE] -= built * HARDWARE_PER_POD
    district.pods += built
    return built


@jit
def pod_demand(district: District) -> int:
    undeveloped = PARCELS & ~district.free & ~installed(district)
    return min(8, min(4, count(district.free)) + count(undeveloped))


@jit
def chassis_price(district: District) -> int:
    scarcity = max(0, FULL_POD_STOCK - district.pods)
    price = 50 + 2 * district.price[Good.HARDWARE] + 10 * scarcity + 10 * pod_demand(district)
    return clamp(price, 100, 700)


@jit
def district_stock(district: District, good: int) -> int:
    """Units held by the depot and the founders."""
    units = district.depot[good]
    for seat in range(SEATS):
        units += district.founders[seat].stock[good]
    return units


@jit
def supply(district: District, good: int) -> int:
    pods = district.pods if good == Good.HARDWARE else 0
    return district_stock(district, good) + HARDWARE_PER_POD * pods


@jit
def demand(district: District, good: int) -> int:
    if good == Good.COOLANT:
        return SEATS * coolant_requirement(min(district.quarter + 1, district.rules.quarters))
    if good == Good.POWER:
        return count(consumers(district)) + SEATS
    return FULL_POD_STOCK + HARDWARE_PER_POD * pod_demand(district)


@jit
def within_bounds(good: int, price: int) -> int:
    return clamp(price, LOWEST_PRICE[good], HIGHEST_PRICE[good])


@jit
def repriced(good: int, reference: int, wanted: int, held: int) -> int:
    """`reference × (1/4 + 3/4 × wanted/held)`, the ratio held within 1/2–2, rounded half up."""
    # Doubling both keeps the lower bound on the ratio a whole number.
    held = 2 * max(held, 1)
    wanted = clamp(2 * wanted, held // 2, 2 * held)
    return within_bounds(good, (reference * (held + 3 * wanted) + 2 * held) // (4 * held))


@jit
def reprice(district: District) -> None:
    for good in range(Good.COMPUTE):
        wanted, held = demand(district, good), supply(district, good)
        district.price[good] = repriced(good, district.price[good], wanted, held)
