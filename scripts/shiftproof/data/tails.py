"""Keep a few extreme values from flattening the rest of their column."""

from statistics import NormalDist

import numpy as np

from shiftproof.arrays import Floats, Rows

KNOTS = 256
SAMPLE = 20_000
"""Quantiles are taken from about this many evenly spaced rows."""
HEAVY = 1.5
"""A deviation of so many interquartile ranges is twice a normal column's."""
REACH = 10
"""In standard deviations: where an ordinary column is cut, in case a later row holds a stray."""
FAR = 200
"""In widths of the middle nine tenths."""
NORMAL_SCORES = np.array([NormalDist().inv_cdf((k + 0.5) / KNOTS) for k in range(KNOTS)])


def robust_knots(numbers: Floats) -> tuple[list[float], list[float]]:
    """A rising map: to the normal scores of the ranks for a heavy tail, and else the identity."""
    ordered = _ordered_sample(numbers)
    quantiles = ordered[((np.arange(KNOTS) + 0.5) / KNOTS * len(ordered)).astype(int)]
    values, place = np.unique(quantiles, return_inverse=True)
    spread, ends = numbers.std(), np.array([numbers.min(), numbers.max()])
    if len(values) == 1:  # next to nothing differs from it, so only the side matters
        return np.nextafter(values[0], [-np.inf, values[0], np.inf]).tolist(), [-1, 0, 1]
    if spread > HEAVY * (quantiles[3 * KNOTS // 4] - quantiles[KNOTS // 4]):
        return values.tolist(), (np.bincount(place, NORMAL_SCORES) / np.bincount(place)).tolist()
    ends += REACH * spread * np.array([-1, 1])
    return ends.tolist(), ends.tolist()


def stray_cells(numbers: Floats) -> Rows:
    sample = _ordered_sample(numbers[~np.isnan(numbers)])
    low, high = sample[len(sample) // 20], sample[-1 - len(sample) // 20]
    reach = FAR * (high - low) or np.inf
    return np.flatnonzero((numbers < low - reach) | (numbers > high + reach))


def _ordered_sample(numbers: Floats) -> Floats:
    """An odd stride, so that alternating rows are both met."""
    return np.sort(numbers[:: len(numbers) // SAMPLE | 1])
