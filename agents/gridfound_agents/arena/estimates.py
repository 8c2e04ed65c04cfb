"""Means with 95% intervals, for which the seed and not the game is the unit of evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
# Less than this is rounding error.
NO_VARIANCE = 1e-24
Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    """A value, with each seed's share of its error.

    Shares are kept by seed number, so estimates from the same seeds combine with their covariance:
    a difference is paired, and a mean over tables does not count a lucky map ten times.
    A mean over training runs also has the error that other runs would change: see `across_runs`.
    """

    value: float
    errors: NDArray[np.float64]
    seeds: int
    # For each method: the variance of its mean over runs, and that figure's degrees of freedom.
    between_runs: tuple[tuple[float, int], ...] = ()
    # The part of the seeds' variance that those hold already.
    overlap: float = 0.0

    @property
    def _of_seeds(self) -> float:
        return max(math.fsum(self.errors**2) - self.overlap, 0.0)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self._of_seeds + sum(variance for variance, _ in self.between_runs))

    @property
    def _quantile(self) -> float:
        """Seeds and runs each have their own degrees of freedom, as in Banerjee's interval."""
        for_seeds = student_quantile(self.seeds - 1)
        of_runs = sum(variance for variance, _ in self.between_runs)
        if of_runs <= NO_VARIANCE:
            return for_seeds
        # Welch's, for a difference between methods.
        freedom = of_runs**2 / sum(variance**2 / each for variance, each in self.between_runs)
        weighted = self._of_seeds * for_seeds**2 + of_runs * student_quantile(freedom) ** 2
        return math.sqrt(weighted / (self._of_seeds + of_runs))

    def interval(self) -> Interval | None:
        """Student's interval, or None from a single seed."""
        if self.seeds < 2:
            return None
        reach = self._quantile * self.standard_error
        return self.value - reach, self.value + reach

    def rate_interval(self) -> Interval:
        """Wilson's interval, at the number of independent trials that would vary as much."""
        if self.seeds < 2:
            return 0.0, 1.0
        rate, variance = self.value, self.standard_error**2
        # When all seeds agree, their spread says nothing, and each counts as one trial.
        trials = rate * (1 - rate) / variance if variance > NO_VARIANCE else self.seeds
        pull = self._quantile**2 / trials
        centre = (rate + pull / 2) / (1 + pull)
        reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
        return max(min(centre - reach, rate), 0.0), min(max(centre + reach, rate), 1.0)

    def gap_interval(self) -> Interval:
        """For a difference between rates, which seeds that all agree cannot pin down exactly."""
        if self.seeds < 2:
            return -1.0, 1.0
        t = self._quantile
        varies = self.standard_error**2 > NO_VARIANCE
        reach = t * self.standard_error if varies else t**2 / (self.seeds + t**2)
        return max(self.value - reach, -1.0), min(self.value + reach, 1.0)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return _combined(self.value - other.value, (self, other), (1, -1))

    def __truediv__(self, other: "Estimate") -> "Estimate":
        ratio = self.value / other.value
        return _combined(ratio, (self, other), (1 / other.value, -ratio / other.value))


def mean_by_seed(totals: NDArray[Any], counts: NDArray[Any], numbers: NDArray[Any]) -> Estimate:
    """The mean of `counts[g]` values that add up to `totals[g]` in a game of seed `numbers[g]`."""
    totals, counts = np.bincount(numbers, totals), np.bincount(numbers, counts)
    seeds, size = int(np.count_nonzero(counts)), math.fsum(counts)
    value = math.fsum(totals) / size
    unbiased = math.sqrt(seeds / max(seeds - 1, 1))
    return Estimate(value, (totals - value * counts) * unbiased / size, seeds)


def average(estimates: Sequence[Estimate]) -> Estimate:
    value = math.fsum(each.value for each in estimates) / len(estimates)
    return _combined(value, estimates, [1 / len(estimates)] * len(estimates))


def across_runs(runs: Sequence[Estimate]) -> Estimate:
    """The mean of a method's runs, which played the same seeds, as an estimate for the method.

    The runs' spread holds the luck of training, and the luck of play in which they differ. It
    misses the luck that they share, such as a rich map, which the seeds' spread adds.
    """
    if (count := len(runs)) == 1:
        return runs[0]
    mean = average(runs)
    spread = math.fsum((run.value - mean.value) ** 2 for run in runs) / (count * (count - 1))
    unshared = math.fsum((run - mean).standard_error ** 2 for run in runs) / (count * (count - 1))
    return Estimate(mean.value, mean.errors, mean.seeds, ((spread, count - 1),), unshared)


def _combined(value: float, parts: Sequence[Estimate], slopes: Sequence[float]) -> Estimate:
    errors = np.zeros(max(len(part.errors) for part in parts))
    between: list[tuple[float, int]] = []
    overlap = 0.0
    for part, slope in zip(parts, slopes, strict=True):
        errors[: len(part.errors)] += slope * part.errors
        # Different methods' runs are independent.
        between += [(slope**2 * variance, freedom) for variance, freedom in part.between_runs]
        overlap += slope**2 * part.overlap
    return Estimate(value, errors, min(part.seeds for part in parts), tuple(between), overlap)


def student_quantile(freedom: float) -> float:
    """The 97.5% point of Student's t, to three figures or better, without needing SciPy."""
    if freedom <= 4:
        known = (2.776445, 3.182446, 4.302653, 12.706205)
        if freedom == int(freedom):
            return known[-int(freedom)]
        # Between whole numbers, its logarithm is nearly straight in 1 / freedom.
        return math.exp(np.interp(1 / freedom, (1 / 4, 1 / 3, 1 / 2, 1), np.log(known)))
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    # The Cornish-Fisher expansion.
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))
