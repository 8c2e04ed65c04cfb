"""Who knows which crystite grades: each player's own chart, and the one that computers share."""

from ..compiling.bits import bit, has, members
from ..compiling.jit import jit
from ..core.board import DRY_LAND, RINGS
from .state import Colony, Minds, Private, State
from .words import CRATER_GRADE

# `chart[grade]` holds the cells known to have at least that grade.
Chart = tuple[int, int, int, int, int]


@jit
def true_grade(game: State, plot: int) -> int:
    """The river reads 0."""
    return CRATER_GRADE if has(game.colony.craters, plot) else int(game.secrets.grade[plot])


@jit
def charted_grade(chart: Chart, plot: int) -> int:
    """An unknown grade counts as 0."""
    grade = 0
    for level in range(1, CRATER_GRADE + 1):
        grade += chart[level] >> plot & 1
    return grade


@jit
def own_chart(colony: Colony, private: Private) -> Chart:
    """From a player's assays and what is public."""
    three = colony.revealed[3] | private.grades[3] | colony.craters
    two = colony.revealed[2] | private.grades[2] | three
    one = colony.revealed[1] | private.grades[1] | two
    return colony.revealed[0] | private.grades[0] | one, one, two, three, colony.craters


@jit
def inferred(chart: Chart) -> Chart:
    """Add what follows from a grade falling by at most one with each step. Craters tell nothing."""
    known, one, two, three, four = chart
    for cell in members(three & ~four):
        two |= RINGS[1, cell]
        one |= RINGS[1, cell] | RINGS[2, cell]
    for cell in members(two & ~three):
        one |= RINGS[1, cell]
    return known | one, one, two, three, four


@jit
def shared_chart(minds: Minds) -> Chart:
    return minds.chart[0], minds.chart[1], minds.chart[2], minds.chart[3], minds.chart[4]


@jit
def infer(minds: Minds) -> None:
    chart = inferred(shared_chart(minds))
    for level in range(CRATER_GRADE + 1):
        minds.chart[level] = chart[level]


@jit
def tell_computers(game: State, plot: int) -> None:
    chart, grade = game.secrets.minds.chart, true_grade(game, plot)
    for level in range(CRATER_GRADE + 1):
        chart[level] = chart[level] & ~bit(plot) | (bit(plot) if level <= grade else 0)


@jit
def deposit_bit(colony: Colony, plot: int) -> int:
    """The plot as a set, if its grade says anything about the deposits."""
    return bit(plot) & DRY_LAND & ~colony.craters


@jit
def reveal(game: State, plot: int) -> None:
    game.colony.revealed[game.secrets.grade[plot]] |= deposit_bit(game.colony, plot)
    tell_computers(game, plot)
