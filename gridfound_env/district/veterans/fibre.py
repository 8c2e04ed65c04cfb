"""Unseen fibre, worked out from where the four peaks can still be (G5)."""

from typing import NamedTuple

import numpy as np

from ...compiling.bits import count, has, members
from ...compiling.jit import jit
from ...core.board import ALL_CELLS, MAX_GRADE, RINGS
from ..founders.outlook import Findings, fibre_outlook, findings
from ..holdings import known_fibre
from ..state import District, Private

# WITHIN[distance, cell] is the set of cells no farther from it than that.
WITHIN = np.bitwise_or.accumulate(RINGS)


class FibreMap(NamedTuple):
    found: Findings
    peaks: tuple[int, int, int, int]  # for each peak, the cells where it may be


@jit
def _possible_peaks(district: District, private: Private) -> int:
    """The cells that are not too near a known grade to be a peak."""
    cells = ALL_CELLS
    for grade in range(MAX_GRADE):
        for parcel in members(known_fibre(district, private, grade)):
            cells &= ~WITHIN[MAX_GRADE - 1 - grade, parcel]
    return cells


@jit
def _with_peak_in(peaks: tuple[int, int, int, int], ring: int) -> tuple[int, int, int, int]:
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
def fibre_map(district: District, private: Private) -> FibreMap:
    possible, peaks = _possible_peaks(district, private), (0, 0, 0, 0)
    for distance in range(MAX_GRADE):
        for parcel in members(known_fibre(district, private, MAX_GRADE - distance)):
            peaks = _with_peak_in(peaks, RINGS[distance, parcel] & possible)
    a, b, c, d = peaks
    peaks = (a or possible, b or possible, c or possible, d or possible)
    return FibreMap(findings(district, private), peaks)


@jit
def _placings_outside(fibre: FibreMap, cells: int) -> int:
    placings = 1
    for peak in fibre.peaks:
        placings *= count(peak & ~cells)
    return placings


@jit
def expected_grade(fibre: FibreMap, parcel: int) -> int:
    """In tenths. A grade is 3, less 1 for each of the distances 0 to 2 with no peak within it."""
    if has(fibre.found.known, parcel):
        return fibre_outlook(fibre.found, parcel)
    misses = 0
    for distance in range(MAX_GRADE):
        misses += _placings_outside(fibre, WITHIN[distance, parcel])
    return 10 * MAX_GRADE - 10 * misses // max(_placings_outside(fibre, 0), 1)
