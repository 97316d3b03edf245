"""From scores to classes, at the threshold that gives the best balanced accuracy.

For two classes a score is the log-odds of class 1, and the threshold cuts it. For more, the scores
are logits, and the threshold is how many times the log of each class's share is taken off them.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Codes, Floats

STRENGTHS = np.arange(-4, 9) / 4


def by_code(values: NDArray[Any], codes: Codes) -> Floats:
    """The mean for each code that occurs."""
    counts = np.bincount(codes)
    return np.asarray(np.bincount(codes, values)[counts > 0] / counts[counts > 0])


def predictions(scores: NDArray[Any], threshold: float, shares: Floats) -> Codes:
    if scores.ndim == 1:
        return (scores.astype(float) > threshold).astype(np.int64)
    return np.asarray((scores - threshold * np.log(shares)).argmax(axis=1))


def best_threshold(scores: NDArray[Any], y: Codes, group: Codes, shares: Floats) -> float:
    """Of equally good ones, the nearest to 0."""
    if scores.ndim == 2:
        cuts = STRENGTHS
        gains = np.array([by_code(predictions(scores, c, shares) == y, group).mean() for c in cuts])
    else:
        levels, level = np.unique(scores.astype(float), return_inverse=True)
        # Raising the cut past a row makes it right if it is negative, and else wrong.
        gains = np.bincount(level, (1 - 2 * y) / np.bincount(group)[group]).cumsum()[:-1]
        cuts = (levels[:-1] + levels[1:]) / 2
    if not cuts.size:
        return 0.0
    best = cuts[gains >= gains.max() - 1e-10]
    return float(best[np.abs(best).argmin()])
