"""What a founder owns, knows and keeps in reserve."""

import numpy as np

from ..compiling.bits import NONE, bit, count, has, members
from ..compiling.jit import jit
from ..core.board import MAX_GRADE, SEATS
from ..core.yields import (
    GOODS,
    MAX_OUTPUT,
    Good,
    adjacent_bonus,
    base_output,
    coolant_requirement,
    scale_bonus,
)
from .state import District, Private

CAPACITY = np.array([99, 99, 50, 50])
TYPICAL_FIBRE = 1


@jit
def installed(district: District) -> int:
    return district.sites[0] | district.sites[1] | district.sites[2] | district.sites[3]


@jit
def consumers(district: District) -> int:
    """The installations that need power."""
    return installed(district) & ~district.sites[Good.POWER]


@jit
def sites_of(district: District, seat: int, service: int) -> int:
    return district.founders[seat].land & district.sites[service]


@jit
def empty_land(district: District, seat: int) -> int:
    return district.founders[seat].land & ~installed(district)


@jit
def owner_of(district: District, parcel: int) -> int:
    for seat in range(SEATS):
        if has(district.founders[seat].land, parcel):
            return seat
    return NONE


@jit
def service_at(district: District, parcel: int) -> int:
    for service in range(GOODS):
        if has(district.sites[service], parcel):
            return service
    return NONE


@jit
def known_fibre(district: District, private: Private, grade: int) -> int:
    """The parcels that this founder knows to have `grade`."""
    return district.revealed[grade] | private.fibre[grade]


@jit
def public_fibre(district: District) -> int:
    return district.revealed[0] | district.revealed[1] | district.revealed[2] | district.revealed[3]


@jit
def scanned(district: District, seat: int) -> int:
    return district.founders[seat].surveyed | public_fibre(district)


@jit
def revealed_grade(district: District, parcel: int, unknown: int) -> int:
    for grade in range(MAX_GRADE + 1):
        if has(district.revealed[grade], parcel):
            return grade
    return unknown


@jit
def usual_output(district: District, seat: int, service: int) -> int:
    """A quarter's output before seasons, luck and shortages, from public facts alone."""
    sites, total = sites_of(district, seat, service), 0
    for parcel in members(sites):
        fibre = revealed_grade(district, parcel, TYPICAL_FIBRE)
        base = base_output(parcel, service, district.brownfield[parcel], fibre)
        total += min(base + adjacent_bonus(sites, parcel) + scale_bonus(sites), MAX_OUTPUT)
    return total


@jit
def recount(district: District, seat: int, service: int) -> None:
    """Refresh `usual_output`, which is stored because every observation shows it."""
    district.founders[seat].usual_output[service] = usual_output(district, seat, service)


@jit
def remove_pod(district: District, seat: int, parcel: int) -> int:
    """Empty one of the seat's parcels, and return the service that stood there."""
    service = service_at(district, parcel)
    district.sites[service] &= ~bit(parcel)
    recount(district, seat, service)
    return service


@jit
def is_last_quarter(district: District) -> bool:
    return district.quarter == district.rules.quarters


@jit
def reserve(district: District, seat: int, good: int) -> int:
    """What "protect reserve" keeps back from a sale (§6)."""
    if good > Good.POWER or is_last_quarter(district):
        return 0
    if good == Good.COOLANT:
        return coolant_requirement(district.quarter + 1)
    return count(district.founders[seat].land & consumers(district)) + 1


@jit
def surplus(district: District, seat: int, good: int) -> int:
    """Stock above the reserve; negative for a shortfall."""
    return district.founders[seat].stock[good] - reserve(district, seat, good)


@jit
def room(district: District, seat: int, good: int) -> int:
    return max(CAPACITY[good] - district.founders[seat].stock[good], 0)


@jit
def starting_cash(district: District, seat: int) -> int:
    own = district.rules.starting_cash_by_seat[seat]
    return district.rules.starting_cash if own == NONE else own
