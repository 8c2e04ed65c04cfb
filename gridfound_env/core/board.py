"""The five-by-nine board. A set of parcels is an integer with one bit per cell."""

from collections.abc import Iterable

import numpy as np

from ..compiling.bits import bit, count, members
from ..compiling.jit import jit
from ..compiling.records import Ints
from .chance import mix, uniform

SEATS = 4
ALL_SEATS = 2**SEATS - 1
ROWS, COLUMNS = 5, 9
CELLS = ROWS * COLUMNS
HUB = CELLS // 2
CANAL_COLUMN = COLUMNS // 2
MAX_GRADE = 3
PEAKS = 4

LABELS = tuple(f"{row}{column + 1}" for row in "ABCDE" for column in range(COLUMNS))


def set_of(cells: Iterable[int]) -> int:
    return sum(bit(cell) for cell in cells)


ALL_CELLS = set_of(range(CELLS))
PARCELS = ALL_CELLS & ~bit(HUB)
CANAL = set_of(range(CANAL_COLUMN, CELLS, COLUMNS)) & PARCELS
DRY_LAND = PARCELS & ~CANAL

_ROW, _COLUMN = np.divmod(np.arange(CELLS), COLUMNS)
MANHATTAN = abs(_ROW[:, None] - _ROW) + abs(_COLUMN[:, None] - _COLUMN)
# RINGS[distance, cell] is the set of cells at that Manhattan distance.
RINGS = np.array([[set_of(np.flatnonzero(row == d)) for row in MANHATTAN] for d in range(3)])
NEIGHBOURS = RINGS[1].copy()

_LEFT_GRADE = np.array([1] * 5 + [2] * 6 + [3] * 5)


@jit
def deal_brownfields(word: int, grades: Ints) -> int:
    """Put one brownfield each side of the canal in every row, with grades adding up to 4."""
    brownfields = 0
    for row in range(ROWS):
        left = row * COLUMNS + uniform(mix(word, 3 * row), 0, CANAL_COLUMN - 1)
        right = row * COLUMNS + uniform(mix(word, 3 * row + 1), CANAL_COLUMN + 1, COLUMNS - 1)
        grade = _LEFT_GRADE[uniform(mix(word, 3 * row + 2), 0, len(_LEFT_GRADE) - 1)]
        grades[left], grades[right] = grade, 4 - grade
        brownfields |= bit(left) | bit(right)
    return brownfields


@jit
def draw_peaks(word: int, allowed: int, peaks: int = 0) -> int:
    """Add cells among `allowed` to `peaks` until there are four."""
    tries = 0
    while count(peaks) < PEAKS:
        peaks |= bit(uniform(mix(word, tries), 0, CELLS - 1)) & allowed
        tries += 1
    return peaks


@jit
def cells_of_grade(peaks: int, grade: int) -> int:
    """The cells whose largest `3 - distance` to a peak, at least 0, is `grade`."""
    closer = 0
    for distance in range(MAX_GRADE):
        ring = 0
        for peak in members(peaks):
            ring |= RINGS[distance, peak]
        if MAX_GRADE - distance == grade:
            return ring & ~closer
        closer |= ring
    return ALL_CELLS & ~closer


@jit
def write_grades(peaks: int, cells: int, grades: Ints) -> None:
    """Set the hidden grade of each of `cells`."""
    for grade in range(MAX_GRADE + 1):
        for cell in members(cells_of_grade(peaks, grade) & cells):
            grades[cell] = grade


@jit
def redraw_peaks(word: int, known: tuple[int, int, int, int]) -> int:
    """Uniform peaks among those that give every cell of `known[grade]` that grade."""
    allowed = ALL_CELLS
    for grade in range(MAX_GRADE):
        for cell in members(known[grade]):
            for distance in range(MAX_GRADE - grade):
                allowed &= ~RINGS[distance, cell]
    tries = 0
    while True:
        peaks = draw_peaks(mix(word, tries), allowed, known[MAX_GRADE])
        wrong = 0
        for grade in range(MAX_GRADE - 1, 0, -1):
            wrong = wrong or known[grade] & ~cells_of_grade(peaks, grade)
        if not wrong:
            return peaks
        tries += 1
