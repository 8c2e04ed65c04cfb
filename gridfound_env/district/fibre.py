"""The expected grade of unseen fibre, worked out from where the four peaks can still be (G5)."""

import numpy as np

from ..compiling.bits import count, has, members
from ..compiling.jit import jit
from ..core.board import ALL_CELLS, DRY_LAND, MAX_GRADE, RINGS
from .holdings import known_fibre
from .state import District, Private

# For each peak, the cells where it may be.
Peaks = tuple[int, int, int, int]
# WITHIN[distance, cell] is the set of cells no farther from it than that.
WITHIN = np.bitwise_or.accumulate(RINGS)


@jit
def _possible_peaks(district: District, private: Private) -> int:
    """The cells that are not too near a known grade to be a peak."""
    cells = ALL_CELLS
    for grade in range(MAX_GRADE):
        for parcel in members(known_fibre(district, private, grade)):
            cells &= ~WITHIN[MAX_GRADE - 1 - grade, parcel]
    return cells


@jit
def _with_peak_in(peaks: Peaks, ring: int) -> Peaks:
    """Explain one more grade, by a peak already placed if possible. 0 is one not yet placed."""
    for cells in peaks:
        if cells and not cells & ~ring:
            return peaks
    a, b, c, d = peaks
    if a & ring:
        return a & ring, b, c, d
    if b & ring:
        return a, b & ring, c, d
    if c & ring:
        return a, b, c & ring, d
    if d & ring:
        return a, b, c, d & ring
    return peaks if d else (ring, a, b, c)


@jit
def locate_peaks(district: District, private: Private) -> Peaks:
    """From the grades that one founder knows."""
    possible, peaks = _possible_peaks(district, private), (0, 0, 0, 0)
    for distance in range(MAX_GRADE):
        for parcel in members(known_fibre(district, private, MAX_GRADE - distance)):
            peaks = _with_peak_in(peaks, RINGS[distance, parcel] & possible)
    a, b, c, d = peaks
    return a or possible, b or possible, c or possible, d or possible


@jit
def _placings_outside(peaks: Peaks, cells: int) -> int:
    a, b, c, d = peaks
    return count(a & ~cells) * count(b & ~cells) * count(c & ~cells) * count(d & ~cells)


@jit
def unseen_grade(peaks: Peaks, parcel: int) -> int:
    """In tenths. A grade is 3, less 1 for each of the distances 0 to 2 with no peak within it."""
    misses = 0
    for distance in range(MAX_GRADE):
        misses += _placings_outside(peaks, WITHIN[distance, parcel])
    return 10 * MAX_GRADE - 10 * misses // max(_placings_outside(peaks, 0), 1)


@jit
def likely_grade(district: District, private: Private, peaks: Peaks, parcel: int) -> int:
    """In tenths: the grade if the founder knows it, and otherwise the expected one."""
    one, two = known_fibre(district, private, 1), known_fibre(district, private, 2)
    three = known_fibre(district, private, 3)
    if has(DRY_LAND & ~(known_fibre(district, private, 0) | one | two | three), parcel):
        return unseen_grade(peaks, parcel)
    return 10 * has(one | three, parcel) + 20 * has(two | three, parcel)
