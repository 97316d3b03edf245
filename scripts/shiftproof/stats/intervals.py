"""Intervals for a mean over seeds, given the test rows or allowing for their sampling."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

LEVEL = 0.95


@dataclass(frozen=True)
class Interval:
    mean: float
    seeds: int
    low: float | None = None
    high: float | None = None
    """None from a single seed."""

    @property
    def verdict(self) -> str:
        """For a difference."""
        if self.low is None or self.high is None or self.low <= 0 <= self.high:
            return "cannot tell"
        return "gain" if self.low > 0 else "loss"


def critical_value(freedom: float) -> float:
    return float(stdtrit(freedom, (1 + LEVEL) / 2))


def student(values: ArrayLike, variance: float = 0, freedom: float = math.inf) -> Interval:
    """Student's t over seeds, plus an independent `variance`, by Welch and Satterthwaite."""
    sample = np.asarray(values, float)
    mean, seeds = float(sample.mean()), len(sample)
    if seeds < 2:
        return Interval(mean, seeds)
    between = sample.var(ddof=1) / seeds
    if between + variance == 0:
        return Interval(mean, seeds, mean, mean)
    combined = (between + variance) ** 2 / (between**2 / (seeds - 1) + variance**2 / freedom)
    half = critical_value(combined) * math.sqrt(between + variance)
    return Interval(mean, seeds, mean - half, mean + half)


def with_test_rows(values: NDArray[Any], group: NDArray[Any], cluster: NDArray[Any]) -> Interval:
    """For the group-balanced mean of `values`, which are by seed and test row.

    The rows' variance is cluster-robust. Each group gets one imagined row that is off by 1, so
    that a few rows that happen to agree do not give an interval of no width.
    """
    sizes = np.bincount(group)
    weights = 1 / (2 * sizes[group])
    by_row = values.mean(axis=0)
    residuals = weights * (by_row - (np.bincount(group, by_row) / sizes)[group])
    clusters = max(2, min(len(np.unique(cluster[group == member])) for member in (0, 1)))
    variance = np.sum(np.bincount(cluster, residuals) ** 2) * clusters / (clusters - 1)
    return student(values @ weights, variance + np.sum(1 / (2.0 * sizes) ** 2), clusters - 1)
