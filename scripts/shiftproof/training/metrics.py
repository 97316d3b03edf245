"""Test metrics from scores. A positive score predicts the minority class."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Codes, Mask
from shiftproof.data.prepared import Prepared
from shiftproof.training.record import Metrics


def _by_code(right: Mask, codes: Codes) -> tuple[float, float]:
    return float(right[codes == 0].mean()), float(right[codes == 1].mean())


def best_threshold(scores: NDArray[Any], y: Codes, group: Codes) -> float:
    """The cut between two scores with the best balanced accuracy; of equals, the nearest to 0."""
    levels, level = np.unique(scores.astype(float), return_inverse=True)
    if len(levels) < 2:
        return 0.0
    # Raising the cut past a row makes it right if it is negative, and else wrong. Each row weighs
    # as much as the other group has rows: whole numbers, so that ties are exact.
    gains = np.bincount(level, (1 - 2 * y) * np.bincount(group)[1 - group]).cumsum()[:-1]
    cuts = ((levels[:-1] + levels[1:]) / 2)[gains == gains.max()]
    return float(cuts[np.abs(cuts).argmin()])


def measure(scores: NDArray[Any], data: Prepared, tuned_threshold: float) -> Metrics:
    y, group, prevalence = data.y[data.test], data.group[data.test], data.about.prevalence
    right = (scores > 0) == y
    majority, minority = _by_code(right, group)
    specificity, recall = _by_code(right, y)
    flagged = prevalence * recall + (1 - prevalence) * (1 - specificity)

    # The ROC curve, with one point for each distinct score.
    levels, level = np.unique(-scores, return_inverse=True)
    false_rate, true_rate = (
        np.bincount(level[y == label], minlength=len(levels)).cumsum() / np.sum(y == label)
        for label in (0, 1)
    )
    precisions = prevalence * true_rate / (prevalence * true_rate + (1 - prevalence) * false_rate)
    return Metrics(
        test_accuracy=(majority + minority) / 2,
        majority_accuracy=majority,
        minority_accuracy=minority,
        worst_group_accuracy=min(majority, minority),
        balanced_accuracy=(specificity + recall) / 2,
        test_auc=float(np.trapezoid(np.r_[0, true_rate], np.r_[0, false_rate])),
        average_precision=float(np.sum(np.diff(true_rate, prepend=0) * precisions)),
        precision=prevalence * recall / flagged if flagged else None,
        recall=recall,
        tuned_accuracy=sum(_by_code((scores.astype(float) > tuned_threshold) == y, group)) / 2,
    )
