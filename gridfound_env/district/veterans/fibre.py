"""What a veteran knows and expects of the fibre."""

from typing import NamedTuple

from ...compiling.bits import has
from ...compiling.jit import jit
from ..fibre import Peaks, locate_peaks, unseen_grade
from ..founders.outlook import Findings, fibre_outlook, findings
from ..state import District, Private


class FibreMap(NamedTuple):
    found: Findings
    peaks: Peaks


@jit
def fibre_map(district: District, private: Private) -> FibreMap:
    return FibreMap(findings(district, private), locate_peaks(district, private))


@jit
def expected_grade(fibre: FibreMap, parcel: int) -> int:
    """In tenths."""
    if has(fibre.found.known, parcel):
        return fibre_outlook(fibre.found, parcel)
    return unseen_grade(fibre.peaks, parcel)
