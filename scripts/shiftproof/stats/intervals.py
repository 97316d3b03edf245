"""Intervals for a mean over seeds, given the test rows or allowing for their sampling."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

LEVEL = 0.95


@dataclass(frozen=True)
class Interval:
    mean: float
    seeds: int
    low: float | None = None
    high: float | None = None
    """None from a single seed."""
    p_value: float = 1.0
    """That the mean is zero."""

    def within(self, least: float, most: float) -> "Interval":
        if self.low is None or self.high is None:
            return self
        return replace(self, low=max(self.low, least), high=min(self.high, most))

    def negated(self) -> "Interval":
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return replace(self, mean=-self.mean, low=low, high=high)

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
        return Interval(mean, seeds, mean, mean, float(mean == 0))
    combined = (between + variance) ** 2 / (between**2 / (seeds - 1) + variance**2 / freedom)
    error = math.sqrt(between + variance)
    half, p_value = critical_value(combined) * error, 2 * stdtr(combined, -abs(mean) / error)
    return Interval(mean, seeds, mean - half, mean + half, float(p_value))


def rows_variance(
    values: NDArray[Any], group: NDArray[Any], cluster: NDArray[Any]
) -> tuple[float, int]:
    """Of the group-balanced mean of the rows' values, with its degrees of freedom.

    It is cluster-robust. Each group gets one imagined row that is off by 1, so that a few rows
    that happen to agree do not give an interval of no width.
    """
    sizes = np.bincount(group)
    weights = 1 / (len(sizes) * sizes)
    residuals = weights[group] * (values - (np.bincount(group, values) / sizes)[group])
    filled = (int(np.count_nonzero(np.bincount(cluster[group == k]))) for k in range(len(sizes)))
    clusters = max(2, min(filled))
    variance = np.sum(np.bincount(cluster, residuals) ** 2) * clusters / (clusters - 1)
    return float(variance + np.sum(weights**2)), clusters - 1


def with_test_rows(values: NDArray[Any], group: NDArray[Any], cluster: NDArray[Any]) -> Interval:
    """For the group-balanced mean of `values`, which are by seed and test row."""
    sizes = np.bincount(group)
    means = values @ (1 / (len(sizes) * sizes[group]))
    return student(means, *rows_variance(values.mean(axis=0), group, cluster))


def holm(p_values: list[float]) -> list[float]:
    """Adjusted, so that the chance of any false finding among them is at most the level."""
    order = np.argsort(p_values)
    scaled = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted: list[float] = np.maximum.accumulate(scaled).clip(max=1)[np.argsort(order)].tolist()
    return adjusted
