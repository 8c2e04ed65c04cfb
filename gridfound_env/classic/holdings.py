"""The map, and what a player owns and needs."""

import numpy as np

from ..compiling.bits import NONE, bit, count, has, members
from ..compiling.jit import jit
from ..core.board import CANAL_COLUMN, CELLS, COLUMNS, MAX_GRADE, ROWS, SEATS
from ..core.chance import uniform
from ..core.turn import Log, report
from ..core.yields import (
    GOODS,
    MAX_OUTPUT,
    adjacent_bonus,
    base_output,
    coolant_requirement,
    permitted,
    scale_bonus,
)
from .clocks import rounds_left
from .events import Event
from .state import Colony
from .words import CRATER_GRADE, MAX_ROUNDS, Good, Level

_ROW, _COLUMN = np.divmod(np.arange(CELLS), COLUMNS)
# From the store. The river is slow going.
DISTANCE = np.maximum(abs(_COLUMN - CANAL_COLUMN), 2 * abs(_ROW - ROWS // 2))
DISTANCE += _COLUMN == CANAL_COLUMN


@jit
def worst(colony: Colony, place: int) -> int:
    """The seat at `place` when the players line up worst rank first."""
    return colony.by_rank[SEATS - 1 - place]


@jit
def computers(colony: Colony) -> int:
    seats = 0
    for seat in range(SEATS):
        seats |= bit(seat) if colony.players[seat].computer else 0
    return seats


@jit
def installed(colony: Colony) -> int:
    return colony.sites[0] | colony.sites[1] | colony.sites[2] | colony.sites[3]


@jit
def sites_of(colony: Colony, seat: int, good: int) -> int:
    return colony.players[seat].land & colony.sites[good]


@jit
def mules_of(colony: Colony, seat: int) -> int:
    return colony.players[seat].land & installed(colony)


@jit
def consumers(colony: Colony) -> int:
    """The mules that need energy."""
    return installed(colony) & ~colony.sites[Good.ENERGY]


@jit
def owner_of(colony: Colony, plot: int) -> int:
    for seat in range(SEATS):
        if has(colony.players[seat].land, plot):
            return seat
    return NONE


@jit
def good_at(colony: Colony, plot: int) -> int:
    for good in range(GOODS):
        if has(colony.sites[good], plot):
            return good
    return NONE


@jit
def goods_made(colony: Colony) -> int:
    """How many goods mules can be outfitted for: crystite is for tournaments."""
    return GOODS if colony.level == Level.TOURNAMENT else GOODS - 1


@jit
def allows(colony: Colony, plot: int, good: int) -> bool:
    return good < goods_made(colony) and permitted(plot, good)


@jit
def remove_mule(colony: Colony, plot: int) -> int:
    """Empty a plot, and return the good that it made, or NONE."""
    good = good_at(colony, plot)
    if good != NONE:
        colony.sites[good] &= ~bit(plot)
    return good


@jit
def destroy_mule(colony: Colony, log: Log, plot: int) -> None:
    good = remove_mule(colony, plot)
    colony.ledger.output[plot] = 0
    if good != NONE:
        seat = owner_of(colony, plot)
        colony.players[seat].tally.pods_lost += 1
        report(log, Event.LOST_MULE, (seat, plot, good))


@jit
def random_mountain(colony: Colony, word: int, plots: int) -> int:
    """The plot of a uniform mountain among those on `plots`, or NONE."""
    total = 0
    for plot in members(plots & colony.mountainous):
        total += int(colony.mountains[plot])
    left = uniform(word, 1, max(total, 1))
    for plot in members(plots & colony.mountainous):
        left -= int(colony.mountains[plot])
        if left <= 0:
            return plot
    return NONE


@jit
def public_grades(colony: Colony) -> int:
    """The plots whose grade everybody knows."""
    revealed = colony.revealed
    return revealed[0] | revealed[1] | revealed[2] | revealed[3] | colony.craters


@jit
def public_grade(colony: Colony, plot: int) -> int:
    """0 if it is not known to all, as that of a crystite mule's plot always is."""
    if has(colony.craters, plot):
        return CRATER_GRADE
    for grade in range(1, MAX_GRADE + 1):
        if has(colony.revealed[grade], plot):
            return grade
    return 0


@jit
def capacity(colony: Colony, sites: int, plot: int, good: int) -> int:
    """An installed mule's output before luck. `sites` are its owner's of the same good."""
    grade = public_grade(colony, plot) if good == Good.CRYSTITE else 0
    base = base_output(plot, good, int(colony.mountains[plot]), grade)
    return base + scale_bonus(sites) + adjacent_bonus(sites, plot)


@jit
def usual_output(colony: Colony, seat: int, good: int) -> int:
    sites, total = sites_of(colony, seat, good), 0
    for plot in members(sites):
        total += min(capacity(colony, sites, plot, good), MAX_OUTPUT)
    return total


@jit
def food_need(round_: int) -> int:
    return coolant_requirement(round_) if round_ <= MAX_ROUNDS else 0


@jit
def energy_need(colony: Colony, seat: int) -> int:
    return count(colony.players[seat].land & consumers(colony))


@jit
def use_of(colony: Colony, seat: int, good: int) -> int:
    """What this round takes from a player's stock."""
    if good == Good.FOOD:
        return food_need(colony.round_number)
    return energy_need(colony, seat) if good == Good.ENERGY else 0


@jit
def requirement(colony: Colony, seat: int, good: int) -> int:
    """What a player should hold for next round. A computer keeps one more energy."""
    if good > Good.ENERGY or rounds_left(colony) == 0:
        return 0
    if good == Good.FOOD:
        return food_need(colony.round_number + 1)
    return energy_need(colony, seat) + 1 + colony.players[seat].computer


@jit
def surplus(colony: Colony, seat: int, good: int) -> int:
    """Stock above the requirement; negative for a shortfall."""
    return colony.players[seat].stock[good] - requirement(colony, seat, good)


@jit
def colony_stock(colony: Colony, good: int) -> int:
    """The players' and the store's."""
    total = colony.store[good]
    for seat in range(SEATS):
        total += colony.players[seat].stock[good]
    return total
