"""Help with building, read from the learner's own observation.

A pod costs more than it books at, so building is punished long before it pays. It also takes three
right moves in a row, which random play almost never finds.
"""

import numpy as np

from gridfound_env import Layout
from gridfound_env.core.board import MANHATTAN
from gridfound_env.core.records import Floats
from gridfound_env.core.rewards import CREDITS_PER_POINT

SHAPED_RULESET = "district"
# Grant, land auction and shift.
PHASES_BEFORE_PRODUCTION = 3
# How each reward counts the observer's gains, and each rival's.
SHARES = {"wealth": [1, 0, 0, 0], "lead": [1, -1 / 3, -1 / 3, -1 / 3], "district": [1 / 4] * 4}
# A pod in tow counts as this much of one installed when it is on the spot, and nothing this far off.
ON_THE_SPOT, OUT_OF_REACH = 0.8, 12


def coming_output(layout: Layout, observations: Floats, reward: str) -> Floats:
    """What usual output at today's prices would earn, over every production to come."""

    def read(block: str, name: str) -> Floats:
        return _read(layout, observations, block, name)

    output = np.array(SHARES[reward], np.float32) @ read("founders", "usual_output")
    quarterly = (output * read("district", "price")).sum(axis=1)
    this_quarter = read("district", "phase")[:, :PHASES_BEFORE_PRODUCTION].sum(axis=1)
    productions = read("district", "quarters_left")[:, 0] + this_quarter
    return quarterly * productions / CREDITS_PER_POINT


def building_progress(layout: Layout, observations: Floats) -> Floats:
    """Pods installed, and part of one for a pod in tow that is nearing an empty parcel."""
    progress = _read(layout, observations, "founders", "sites")[:, 0].sum(axis=1)
    towing = layout.feature(observations, "district", "towing").any(axis=1)
    owner, service, focus = (
        layout.feature(observations[towing], "parcels", name)
        for name in ("owner", "service", "focus")
    )
    is_empty = (owner[..., 0] > 0) & ~service.any(axis=2)
    distance = np.where(is_empty, MANHATTAN[focus[..., 0].argmax(axis=1)], OUT_OF_REACH).min(axis=1)
    progress[towing] += ON_THE_SPOT * (1 - distance / OUT_OF_REACH)
    return progress


def _read(layout: Layout, observations: Floats, block: str, name: str) -> Floats:
    """A feature in the game's own units."""
    return layout.feature(observations, block, name) * layout.feature(layout.scale, block, name)
