"""Rows side by side, at their last point."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..arena.estimates import mean_by_seed
from ..reports.glossary import Sheet
from .rows import Row
from .statistics import Statistic, interquartile_mean, probability_of_improvement


def sheets(rows: Sequence[Row]) -> list[Sheet]:
    terms, found = rows[0].terms, list[Sheet]()
    for measure, title in (("certified_win_rate", "Certified wins"), ("win_rate", "Wins")):
        lines = [_line(row, row.scores(measure)[-1]) for row in rows]
        header = ["Method", "Runs", "IQM", "Mean", terms.tables[0]]
        note = "With 95% intervals." if not found else ""
        found.append(Sheet(f"{title} after {terms.steps[-1]:,} steps", header, lines, note))
    pairs = [(row, other) for at, row in enumerate(rows) for other in rows[at + 1 :]]
    if pairs:
        lines = [
            [
                f"{a.name} over {b.name}",
                _shown(probability_of_improvement(a.scores()[-1], b.scores()[-1])),
            ]
            for a, b in pairs
        ]
        header = ["Methods", "Probability"]
        found.append(Sheet("Probability of improvement, in certified wins", header, lines))
    return found


def _line(row: Row, scores: NDArray[np.float64]) -> list[str]:
    figures = interquartile_mean(scores), _mean(scores.mean(axis=1)), _mean(scores[:, 0])
    return [row.name, str(len(scores)), *map(_shown, figures)]


def _mean(runs: NDArray[np.float64]) -> Statistic:
    """With Student's interval, for which a whole run is the unit."""
    mean = mean_by_seed(runs, np.ones(len(runs)), np.arange(len(runs)))
    ends = mean.interval((0, 1))
    return Statistic(mean.value, ends and (max(ends[0], 0), min(ends[1], 1)))


def _shown(statistic: Statistic) -> str:
    value, ends = statistic
    return f"{value:.1%}" + (f" ({100 * ends[0]:.1f}–{100 * ends[1]:.1f})" if ends else "")
