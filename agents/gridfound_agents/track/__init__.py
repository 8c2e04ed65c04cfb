"""The from-scratch track: learning curves on the ladder, at one budget. See `docs/track.md`."""

from .exports import marl_eval
from .rows import Row, read_row, shipped_rows, write_row
from .scoring import score
from .statistics import interquartile_mean, probability_of_improvement

__all__ = [
    "Row",
    "interquartile_mean",
    "marl_eval",
    "probability_of_improvement",
    "read_row",
    "score",
    "shipped_rows",
    "write_row",
]
