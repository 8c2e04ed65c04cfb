"""A nudge toward building, which takes three right moves in a row that random play never finds."""

import numpy as np

from gridfound_env import Layout
from gridfound_env.compiling.records import Floats
from gridfound_env.core.board import MANHATTAN

from .potential import in_game_units

# A pod in tow counts as this much of an installed one on the spot, and as nothing this far off.
ON_THE_SPOT, OUT_OF_REACH = 0.8, 12


def can_nudge(layout: Layout) -> bool:
    """The classic rules build in one move, and have no use for it."""
    return "towing" in layout.columns["district"]


def building_progress(layout: Layout, observations: Floats) -> Floats:
    """Pods installed, and part of one for a pod in tow that is nearing an empty parcel.

    Each further pod of a service counts for less, or the first service found would be the only one
    ever tried.
    """
    pods = in_game_units(layout, observations, "founders", "sites")[:, 0]
    towed = layout.feature(observations, "district", "towing")
    towing = towed.any(axis=1)
    owner, service, focus = (
        layout.feature(observations[towing], "parcels", name)
        for name in ("owner", "service", "focus")
    )
    is_empty = (owner[..., 0] > 0) & ~service.any(axis=2)
    distance = np.where(is_empty, MANHATTAN[focus[..., 0].argmax(axis=1)], OUT_OF_REACH).min(axis=1)
    pods[towing] += towed[towing] * ON_THE_SPOT * (1 - distance[:, None] / OUT_OF_REACH)
    return np.log2(1 + pods).sum(axis=1)
