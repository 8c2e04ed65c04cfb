"""Means with 95% intervals, for which the seed and not the game is the unit of evidence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..quantiles import student_quantile

# Less than this is rounding error.
NO_VARIANCE = 1e-24
Interval = tuple[float, float]


class Unanimous(NamedTuple):
    """A mean on which all seeds agreed, as a term of an estimate. It shows no spread."""

    weight: float
    value: float
    seeds: int

    def reach(self, low: float, high: float) -> list[float]:
        """How far down and up other seeds could move the estimate, if each counts as one trial."""
        share, pull = (self.value - low) / (high - low), student_quantile(self.seeds - 1) ** 2
        ends = _wilson(min(max(share, 0), 1), pull / self.seeds)
        return sorted(self.weight * (end - share) * (high - low) for end in ends)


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
    unanimous: tuple[Unanimous, ...] = ()

    @property
    def _of_seeds(self) -> float:
        return max(math.fsum(self.errors**2) - self.overlap, 0.0)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self._of_seeds + sum(variance for variance, _ in self.between_runs))

    @property
    def _quantile(self) -> float:
        """Banerjee's quantile, in which seeds and runs each have their own degrees of freedom."""
        for_seeds = student_quantile(self.seeds - 1)
        of_runs = sum(variance for variance, _ in self.between_runs)
        if of_runs <= NO_VARIANCE:
            return for_seeds
        # Welch's, for a difference between methods.
        freedom = of_runs**2 / sum(variance**2 / each for variance, each in self.between_runs)
        weighted = self._of_seeds * for_seeds**2 + of_runs * student_quantile(freedom) ** 2
        return math.sqrt(weighted / (self._of_seeds + of_runs))

    def interval(self, bounds: Interval | None = None) -> Interval | None:
        """Student's interval, or None from a single seed. `bounds` are those of each value."""
        if self.seeds < 2:
            return None
        reach = self._quantile * self.standard_error
        return self._widened(reach, reach, bounds)

    def rate_interval(self) -> Interval:
        """Wilson's interval, at the number of independent trials that would vary as much."""
        if self.seeds < 2:
            return 0.0, 1.0
        rate, variance = self.value, self.standard_error**2
        pull = self._quantile**2 * variance / (rate * (1 - rate)) if 0 < rate < 1 else 0.0
        low, high = _wilson(rate, pull)
        low, high = self._widened(rate - low, high - rate, (0, 1))
        return max(low, 0.0), min(high, 1.0)

    def gap_interval(self, bounds: Interval = (0, 1)) -> Interval:
        """The interval of a difference between measures with these bounds, by default a rate's."""
        span = float(bounds[1] - bounds[0])
        if self.seeds < 2:
            return -span, span
        t = self._quantile
        if self.standard_error**2 > NO_VARIANCE:
            low, high = self._widened(t * self.standard_error, t * self.standard_error, bounds)
        else:
            low, high = (self.value + sign * span * t**2 / (self.seeds + t**2) for sign in (-1, 1))
        return max(low, -span), min(high, span)

    def _widened(self, down: float, up: float, bounds: Interval | None) -> Interval:
        """The interval with this reach, and the doubt that its unanimous terms leave."""
        terms = self.unanimous
        if not terms and self.standard_error**2 <= NO_VARIANCE:
            terms = (Unanimous(1, self.value, self.seeds),)
        reaches = [(down, up), *(term.reach(*bounds) for term in terms if bounds)]
        down, up = (math.hypot(*side) for side in zip(*reaches, strict=True))
        return self.value - down, self.value + up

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
    errors = (totals - value * counts) * unbiased / size
    agreed = () if math.fsum(errors**2) > NO_VARIANCE else (Unanimous(1, value, seeds),)
    return Estimate(value, errors, seeds, unanimous=agreed)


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
    # More runs on the same seeds say no more about other seeds.
    agreed = _scaled(mean.unanimous, math.sqrt(count))
    return Estimate(mean.value, mean.errors, mean.seeds, ((spread, count - 1),), unshared, agreed)


def _combined(value: float, parts: Sequence[Estimate], slopes: Sequence[float]) -> Estimate:
    errors = np.zeros(max(len(part.errors) for part in parts))
    between: list[tuple[float, int]] = []
    overlap, agreed = 0.0, tuple[Unanimous, ...]()
    for part, slope in zip(parts, slopes, strict=True):
        errors[: len(part.errors)] += slope * part.errors
        # Different methods' runs are independent.
        between += [(slope**2 * variance, freedom) for variance, freedom in part.between_runs]
        overlap += slope**2 * part.overlap
        agreed += _scaled(part.unanimous, slope)
    seeds = min(part.seeds for part in parts)
    return Estimate(value, errors, seeds, tuple(between), overlap, agreed)


def _scaled(terms: Sequence[Unanimous], factor: float) -> tuple[Unanimous, ...]:
    return tuple(term._replace(weight=factor * term.weight) for term in terms)


def _wilson(rate: float, pull: float) -> Interval:
    """Wilson's interval, where `pull` is the squared quantile over the number of trials."""
    centre = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull**2 / 4) / (1 + pull)
    return (min(centre - reach, rate) if rate else 0.0), max(centre + reach, rate)
