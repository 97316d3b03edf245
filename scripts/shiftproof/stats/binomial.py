"""Confidence bounds on a proportion."""

import numpy as np
from scipy.special import betaincinv

FALSE_ALARM = 1e-4


def clopper_pearson_upper(count: int, trials: int, delta: float) -> float:
    """The rate is at most this, with probability 1 − δ. For the lower bound, count the rest."""
    return 1.0 if count >= trials else float(betaincinv(count + 1, trials - count, 1 - delta))


def exceeds(count: int, trials: int, rate: float) -> bool:
    """Whether so many events are more than `rate` explains, but for a chance of `FALSE_ALARM`."""
    return 1 - clopper_pearson_upper(trials - count, trials, FALSE_ALARM) > rate


def relative_entropy(p: float, q: float) -> float:
    """Of a coin with bias p from one with bias q, for 0 < q < 1."""
    return float(sum(a * np.log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a > 0))


def hoeffding_upper(mean: float, count: int, delta: float) -> float:
    """With probability 1 − δ, the expectation of `count` draws in [0, 1] is at most this."""
    low, high = mean, 1.0
    while high - low > 1e-9:
        middle = (low + high) / 2
        if count * relative_entropy(mean, middle) < np.log(1 / delta):
            low = middle
        else:
            high = middle
    return high
