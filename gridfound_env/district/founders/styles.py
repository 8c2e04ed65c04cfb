"""What sets one scripted founder apart from another."""

from typing import NamedTuple

import numpy as np

from ...compiling.jit import jit
from ..encoding.actions import Rung


class Style(NamedTuple):
    # Whether it keeps two units above the reserve.
    coolant_buffer: int = 0
    power_buffer: int = 0
    # Its liking for each service's revenue, in percent.
    coolant_liking: int = 100
    power_liking: int = 100
    hardware_liking: int = 100
    compute_liking: int = 100
    # What it would pay to spare the grid one unit of shortage.
    civic_worth: int = 110
    # Its first asking price when the depot can meet demand, and when it cannot.
    premium: int = Rung.HIGH
    scarcity_premium: int = Rung.X1_5
    # The stages of a market, out of seven, for which it holds that price.
    patience: int = 2
    # It keeps compute while the export price is below this.
    compute_floor: int = 85
    speculates: int = 0
    gives: int = 0
    corners_hardware: int = 0
    corners_utilities: int = 0
    # Surveys a quarter, and the good free parcels that it wants to know of.
    surveys: int = 6
    leads: int = 3
    # The percent of a parcel's expected profit that it will bid away.
    land_share: int = 30


STYLES = {
    "cooperative": Style(
        coolant_buffer=1, coolant_liking=110, premium=Rung.LOW, patience=1, gives=1
    ),
    "systems": Style(power_buffer=1, power_liking=125),
    "broker": Style(
        premium=Rung.ASK, scarcity_premium=Rung.X2, patience=3, compute_floor=100, speculates=1
    ),
    "frontier": Style(compute_liking=115, surveys=10, leads=6),
    # Held out of all training: each stresses one skill.
    "cornerer": Style(hardware_liking=150, corners_hardware=1),
    "freerider": Style(coolant_liking=0, civic_worth=0),
    "overbidder": Style(land_share=120),
    "gouger": Style(premium=Rung.ASK, scarcity_premium=Rung.X4, patience=5, corners_utilities=1),
}
PROFILES = tuple(STYLES)
# Compiled code reads a style in place, as a record with the same field names.
_RECORD = np.dtype((np.record, [(name, "i8") for name in Style._fields]))
_TABLE = np.array(list(STYLES.values()), _RECORD)


@jit
def style_of(profile: int) -> Style:
    return _TABLE[profile]
