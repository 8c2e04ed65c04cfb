"""What the per-parcel network reads: a summary of every observation, and a row for each parcel.

Nothing here is learned. Parcel rows are 45 times the work of the rest, so they are made only for
decisions in which a parcel can be picked.
"""

import functools
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridfound_env.compiling.jit import jit, kernel
from gridfound_env.compiling.records import Floats, Indices
from gridfound_env.core.board import CELLS, HUB, MANHATTAN, SEATS
from gridfound_env.core.ruleset import Ruleset
from gridfound_env.core.yields import GOODS

from .made_for import MadeFor
from .vectors import add, larger, loader, nonzero, spread, store, times

# Every ruleset puts its parcel actions here.
PARCEL_ACTIONS = slice(1, 1 + CELLS)

DISTANCE = (MANHATTAN / 4).astype(np.float32)
# How many cells touch each cell, and which: they come first among its nearest.
_SIDES = (MANHATTAN == 1).sum(axis=1)
_NEAREST = np.argsort(MANHATTAN, kind="stable")[:, 1:5].copy()
_FACTS = 6
_UNSCALED = (np.empty(0, np.float32),) * 2
# Standardised inputs are held within this many spreads of their mean.
INPUT_LIMIT = 5.0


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
        self._write = _build_writer(ruleset.plain, self.parcel_size)

    def __call__(
        self, observations: Floats, masks: NDArray[Any] | None = None, scales: Any = _UNSCALED
    ) -> Inputs:
        """Without masks, every decision gets its parcel rows.

        `scales` is a mean and a gain with which to standardise each summary while it is at hand.
        """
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
        summaries = np.empty((count, self.summary_size), np.float32)
        parcels = np.empty((len(picking), CELLS, self.parcel_size), np.float32)
        scratch = np.empty(self.parcel_size, np.float32)
        self._write(observations, summaries, picking, parcels, scratch, scales)
        return Inputs(summaries, picking, parcels)


@functools.cache
def features_of(made_for: MadeFor) -> Features:
    return Features(made_for.ruleset)


@functools.cache
def _build_writer(ruleset: Ruleset, parcel_size: int) -> Any:
    layout = ruleset.observation
    width, board = layout.shapes["parcels"][1], layout.blocks["parcels"].stop
    owner, service, focus = (
        layout.columns["parcels"][name].start for name in ("owner", "service", "focus")
    )
    # Places in the part of a summary that follows the observation's own values.
    best_empty = parcel_size
    best_free = best_empty + parcel_size
    mean_free = best_free + width

    load, load_parcel, load_goods, load_seats = map(loader, (width, parcel_size, GOODS, SEATS))

    @jit
    def is_own_empty(seen: Floats, cell: int) -> bool:
        has_pod = nonzero(load_goods(seen, cell * width + service)) != 0
        return (seen[cell * width + owner] > 0) & (not has_pod)

    @jit
    def is_free(seen: Floats, cell: int) -> bool:
        return (cell != HUB) & (nonzero(load_seats(seen, cell * width + owner)) == 0)

    @jit
    def focused_cell(seen: Floats) -> int:
        for cell in range(CELLS):
            if seen[cell * width + focus] > 0:
                return cell
        return HUB

    @jit
    def write_parcel(seen: Floats, cell: int, focused: int, row: Floats) -> None:
        own, facts = load(seen, cell * width), 2 * width + GOODS
        around, services, beside_empty = spread(0, own), spread(0, load_goods(seen, 0)), False
        for side in range(_SIDES[cell]):
            other = _NEAREST[cell, side]
            around = add(around, times(load(seen, other * width), spread(0.5, own)))
            is_own = spread(seen[other * width + owner] != 0, services)
            services = larger(services, times(is_own, load_goods(seen, other * width + service)))
            beside_empty |= is_own_empty(seen, other)
        store(row, 0, own)
        store(row, width, around)
        store(row, 2 * width, services)
        row[facts], row[facts + 1] = beside_empty, is_own_empty(seen, cell)
        row[facts + 2], row[facts + 5] = is_free(seen, cell), cell == HUB
        row[facts + 3], row[facts + 4] = DISTANCE[cell, HUB], DISTANCE[cell, focused]

    @jit
    def write_summary(seen: Floats, whole: Floats, row: Floats) -> None:
        others = seen[board:]
        for index in range(len(others)):
            whole[index] = others[index]
        summary, focused = whole[len(others) :], focused_cell(seen)
        write_parcel(seen, focused, focused, summary)
        empty = spread(0, load_parcel(row, 0))
        best = mean = spread(0, load(seen, 0))
        for cell in range(CELLS):
            if is_own_empty(seen, cell):
                write_parcel(seen, cell, focused, row)
                empty = larger(empty, load_parcel(row, 0))
            values = times(load(seen, cell * width), spread(is_free(seen, cell), best))
            best, mean = larger(best, values), add(mean, times(values, spread(8 / CELLS, best)))
        store(summary, best_empty, empty)
        store(summary, best_free, best)
        store(summary, mean_free, mean)

    def write(
        observations: Floats,
        summaries: Floats,
        picking: Indices,
        parcels: Floats,
        scratch: Floats,
        scales: Any,
    ) -> None:
        (mean, gain), limit = scales, np.float32(INPUT_LIMIT)
        for index in range(len(observations)):
            summary = summaries[index]
            write_summary(observations[index], summary, scratch)
            for place in range(len(mean)):
                value = (summary[place] - mean[place]) * gain[place]
                value = limit if value > limit else value
                summary[place] = -limit if value < -limit else value
        for index in range(len(picking)):
            seen = observations[picking[index]]
            focused = focused_cell(seen)
            for cell in range(CELLS):
                write_parcel(seen, cell, focused, parcels[index, cell])

    sources = Path(__file__), Path(__file__).with_name("vectors.py"), *ruleset.sources
    return kernel(write, f"{ruleset.name}.features", sources)
