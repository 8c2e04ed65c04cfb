"""Agarwal et al.'s statistics of scores shaped `[run, table]`, as `rliable` defines them.

Each interval is the middle 95% of a stratified bootstrap, which draws each table's runs afresh.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Scores = NDArray[np.float64]
RESAMPLES, RESAMPLES_AT_ONCE = 5000, 100


class Statistic(NamedTuple):
    value: float
    interval: tuple[float, float] | None  # None from a single run


def interquartile_mean(scores: ArrayLike) -> Statistic:
    """The mean of the middle half of all the scores."""
    return _bootstrapped(_middle_half, scores)


def probability_of_improvement(scores: ArrayLike, others: ArrayLike) -> Statistic:
    """The chance that a run of the first beats one of the second at a table. A tie counts half."""
    return _bootstrapped(_share_ahead, scores, others)


def _middle_half(scores: Scores) -> Scores:
    ranked = np.sort(scores.reshape(*scores.shape[:-2], -1))
    cut = ranked.shape[-1] // 4
    return ranked[..., cut : ranked.shape[-1] - cut].mean(axis=-1)


def _share_ahead(scores: Scores, others: Scores) -> Scores:
    signs = np.sign(scores[..., :, None, :] - others[..., None, :, :])
    return (signs.mean(axis=(-3, -2, -1)) + 1) / 2


def _bootstrapped(statistic: Callable[..., Scores], *given: ArrayLike) -> Statistic:
    methods = [np.asarray(each, np.float64) for each in given]
    for each in methods:
        if each.ndim != 2 or not each.size or each.shape[1] != methods[0].shape[1]:
            raise ValueError(f"scores must be [run, table], at the same tables, not {each.shape}")
        if not np.isfinite(each).all():
            raise ValueError("scores must be finite numbers")
    value, rng = float(statistic(*methods)), np.random.default_rng(0)
    if min(map(len, methods)) < 2:
        return Statistic(value, None)

    def resampled(scores: Scores) -> Scores:
        runs = rng.integers(len(scores), size=(RESAMPLES_AT_ONCE, *scores.shape))
        return scores[runs, np.arange(scores.shape[1])]

    drawn = [statistic(*map(resampled, methods)) for _ in range(RESAMPLES // RESAMPLES_AT_ONCE)]
    low, high = np.quantile(drawn, (0.025, 0.975)).tolist()
    return Statistic(value, (low, high))
