"""What a site yields and what founders consume (§2, §4, §5). The 1983 rules agree on it all."""

import numpy as np

from ..compiling.bits import bit, count, has
from ..compiling.jit import Code, jit
from .board import CANAL, NEIGHBOURS
from .chance import pick


class Good(Code):
    """A commodity, and the service that produces it."""

    COOLANT = 0
    POWER = 1
    HARDWARE = 2
    COMPUTE = 3


GOODS = 4
MAX_OUTPUT = 8
OUTFIT_FEE = np.array([25, 50, 75, 100])


@jit
def permitted(parcel: int, service: int) -> bool:
    return service <= Good.POWER or not has(CANAL, parcel)


@jit
def base_output(parcel: int, service: int, brownfield: int, fibre: int) -> int:
    """The terrain table, given the parcel's brownfield grade (0 for none) and fibre grade."""
    if has(CANAL, parcel):
        return 4 if service == Good.COOLANT else 2 if service == Good.POWER else 0
    # Grades are stored in one byte, which uncompiled arithmetic would overflow.
    if service == Good.COMPUTE:
        return int(fibre)
    if service == Good.HARDWARE:
        return 1 + int(brownfield)
    if brownfield:
        return 1
    return 2 if service == Good.COOLANT else 3


@jit
def adjacent_bonus(sites: int, parcel: int) -> int:
    """`sites` are the owner's installations of the same service."""
    return 1 if sites & NEIGHBOURS[parcel] else 0


@jit
def scale_bonus(sites: int) -> int:
    return count(sites) // 3


@jit
def coolant_requirement(quarter: int) -> int:
    return 3 if quarter <= 4 else 4 if quarter <= 8 else 5


@jit
def spoilage(good: int, stock: int) -> int:
    """Units of old stock that do not last."""
    return stock // 2 if good == Good.COOLANT else stock // 4 if good == Good.POWER else 0


@jit
def power_cuts(word: int, consumers: int, power: int) -> int:
    """The random sites among `consumers` that go without, when each needs one of `power`."""
    unpowered = 0
    for _ in range(count(consumers) - power):
        unpowered |= bit(pick(word, consumers & ~unpowered))
    return unpowered
