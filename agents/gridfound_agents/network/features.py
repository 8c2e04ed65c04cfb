"""What the network reads: a summary of every observation, and a row for each parcel.

Nothing here is learned. Parcel rows are 45 times the work of the rest, so they are made only for
decisions in which a parcel can be picked.
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridfound_env.compiling.jit import jit, kernel
from gridfound_env.compiling.records import Floats, Indices, Mask
from gridfound_env.core.board import CELLS, HUB, MANHATTAN, SEATS
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.core.yields import GOODS

# Every ruleset puts its parcel actions here.
PARCEL_ACTIONS = slice(1, 1 + CELLS)

_DISTANCE = (MANHATTAN / 4).astype(np.float32)
# How many cells touch each cell, and which: they come first among its nearest.
_SIDES = (MANHATTAN == 1).sum(axis=1)
_NEAREST = np.argsort(MANHATTAN, kind="stable")[:, 1:5].copy()
_FACTS = 6


class Inputs(NamedTuple):
    """NumPy arrays or torch tensors."""

    summaries: Any  # [decision, value]
    picking: Any  # the decisions in which a parcel can be picked
    parcels: Any  # [one of those, cell, value]


class Features:
    """A parcel's row is its own values, its neighbours' sums, the services that the observer runs
    next door, and its distances from the hub and from the parcel in focus.

    A summary is all of the observation but the parcels, then the row of the parcel in focus, the
    largest values among the observer's empty parcels, and the largest and mean among free ones.
    """

    def __init__(self, ruleset: Ruleset) -> None:
        layout = ruleset.observation
        width = layout.shapes["parcels"][1]
        self.actions = len(ruleset.action_names)
        self.observation_size = layout.size
        self.parcel_size = 2 * width + GOODS + _FACTS
        self.summary_size = layout.size - CELLS * width + 2 * self.parcel_size + 2 * width
        self._write = _build_writer(ruleset, self.parcel_size)

    def __call__(self, observations: Floats, masks: Mask | None = None) -> Inputs:
        """Without masks, every decision gets its parcel rows."""
        observations = np.ascontiguousarray(observations, np.float32)
        count = len(observations)
        if observations.shape != (count, self.observation_size):
            raise ValueError(
                f"observations must be shaped (rows, {self.observation_size}), "
                f"not {observations.shape}"
            )
        if masks is None:
            picking = np.arange(count)
        elif masks.shape == (count, self.actions):
            picking = np.flatnonzero(masks[:, PARCEL_ACTIONS].any(axis=1))
        else:
            raise ValueError(f"masks must be shaped {(count, self.actions)}, not {masks.shape}")
        summaries = np.zeros((count, self.summary_size), np.float32)
        parcels = np.empty((len(picking), CELLS, self.parcel_size), np.float32)
        scratch = np.empty(self.parcel_size, np.float32)
        self._write(observations, summaries, picking, parcels, scratch)
        return Inputs(summaries, picking, parcels)


@functools.cache
def _build_writer(ruleset: Ruleset, parcel_size: int) -> Any:
    layout = ruleset.observation
    width, board = layout.shapes["parcels"][1], layout.blocks["parcels"].stop
    owner, service, focus = (
        layout.columns["parcels"][name].start for name in ("owner", "service", "focus")
    )
    in_focus = layout.size - board
    best_empty = in_focus + parcel_size
    best_free = best_empty + parcel_size
    mean_free = best_free + width

    @jit
    def is_clear(seen: Floats, start: int, count: int) -> bool:
        total = np.float32(0)
        for column in range(count):
            total += seen[start + column]
        return total == 0

    @jit
    def is_own_empty(seen: Floats, cell: int) -> bool:
        return seen[cell * width + owner] > 0 and is_clear(seen, cell * width + service, GOODS)

    @jit
    def is_free(seen: Floats, cell: int) -> bool:
        return cell != HUB and is_clear(seen, cell * width + owner, SEATS)

    @jit
    def focused_cell(seen: Floats) -> int:
        for cell in range(CELLS):
            if seen[cell * width + focus] > 0:
                return cell
        return HUB

    @jit
    def write_parcel(seen: Floats, cell: int, focused: int, row: Floats) -> None:
        services, facts = 2 * width, 2 * width + GOODS
        own = seen[cell * width :]
        for column in range(width):
            row[column] = own[column]
        for column in range(width, facts + 1):
            row[column] = 0
        for side in range(_SIDES[cell]):
            other = seen[_NEAREST[cell, side] * width :]
            for column in range(width):
                row[width + column] += other[column] * np.float32(0.5)
            if other[owner]:
                for good in range(GOODS):
                    row[services + good] = max(row[services + good], other[service + good])
                if is_clear(other, service, GOODS):
                    row[facts] = 1
        row[facts + 1], row[facts + 2] = is_own_empty(seen, cell), is_free(seen, cell)
        row[facts + 3], row[facts + 4] = _DISTANCE[cell, HUB], _DISTANCE[cell, focused]
        row[facts + 5] = cell == HUB

    @jit
    def write_summary(seen: Floats, summary: Floats, row: Floats) -> None:
        for index in range(in_focus):
            summary[index] = seen[board + index]
        focused = focused_cell(seen)
        write_parcel(seen, focused, focused, summary[in_focus:best_empty])
        for cell in range(CELLS):
            if is_own_empty(seen, cell):
                write_parcel(seen, cell, focused, row)
                for column in range(parcel_size):
                    summary[best_empty + column] = max(summary[best_empty + column], row[column])
            elif is_free(seen, cell):
                for column in range(width):
                    value = seen[cell * width + column]
                    summary[best_free + column] = max(summary[best_free + column], value)
                    summary[mean_free + column] += value * np.float32(8 / CELLS)

    def write(
        observations: Floats, summaries: Floats, picking: Indices, parcels: Floats, scratch: Floats
    ) -> None:
        for index in range(len(observations)):
            write_summary(observations[index], summaries[index], scratch)
        for index in range(len(picking)):
            seen = observations[picking[index]]
            focused = focused_cell(seen)
            for cell in range(CELLS):
                write_parcel(seen, cell, focused, parcels[index, cell])

    return kernel(write, f"{ruleset.name}.features", (Path(__file__).parent, ruleset.folder))
