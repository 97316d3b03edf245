"""Two-sample drift tests, the usual alternative to a certificate. Each returns a p-value.

They say whether the rows changed, not whether a classifier is still right.
"""

import numpy as np
from scipy.stats import ks_2samp, mannwhitneyu

from shiftproof.arrays import Floats

BLOCK = 512
"""Rows of the kernel matrix held at once."""


def ks_test(train: Floats, test: Floats) -> float:
    """Kolmogorov–Smirnov on each column, with Bonferroni's correction."""
    pairs = zip(train.T, test.T, strict=True)
    smallest = min(ks_2samp(a, b, method="asymp").pvalue for a, b in pairs)
    return min(1.0, float(smallest) * train.shape[1])


def mmd_test(
    train: Floats, test: Floats, *, permutations: int = 199, max_rows: int = 2000, seed: int = 0
) -> float:
    """Maximum mean discrepancy on standardised columns, calibrated by permutation.

    The kernel is Gaussian, as wide as the median distance. Time is quadratic, so each side is
    cut to a random `max_rows` rows.
    """
    rng = np.random.default_rng(seed)
    train, test = (x[rng.permutation(len(x))[:max_rows]] for x in (train, test))
    pooled = np.vstack([train, test])
    spread = pooled.std(axis=0)
    pooled = ((pooled - pooled.mean(axis=0)) / np.where(spread > 0, spread, 1)).astype(np.float32)
    squares = (pooled**2).sum(axis=1)
    some = rng.permutation(len(pooled))[:BLOCK]
    distances = squares[some, None] + squares[some] - 2 * pooled[some] @ pooled[some].T
    width = max(float(np.median(distances)), 1e-3)

    observed = np.repeat([1 / len(train), -1 / len(test)], [len(train), len(test)])
    weights = np.tile(observed.astype(np.float32), (permutations + 1, 1))
    weights[1:] = rng.permuted(weights[1:], axis=1)
    statistics = np.zeros(permutations + 1)
    for start in range(0, len(pooled), BLOCK):
        # The kernel is symmetric: form the blocks from the diagonal on, and count them twice.
        block = slice(start, start + BLOCK)
        kernel = 2 * pooled[start:] @ pooled[block].T
        kernel -= squares[start:, None]
        kernel -= squares[block]
        kernel /= width
        np.exp(kernel, out=kernel)
        kernel[BLOCK:] *= 2
        statistics += ((weights[:, start:] @ kernel) * weights[:, block]).sum(axis=1)
    return float((statistics >= statistics[0] - 1e-8).mean())


def domain_classifier_test(train: Floats, test: Floats, *, seed: int = 0) -> float:
    """Boosted trees learn to tell the samples apart on half of the rows.

    A one-sided rank test on the other half asks whether their AUC exceeds one half.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    rng = np.random.default_rng(seed)
    (train_fit, train_held), (test_fit, test_held) = (
        np.array_split(rng.permutation(x), 2) for x in (train, test)
    )
    model = HistGradientBoostingClassifier(
        max_iter=30, learning_rate=0.3, max_leaf_nodes=16, max_bins=63, random_state=seed
    )
    model.fit(np.vstack([train_fit, test_fit]), np.repeat([0, 1], [len(train_fit), len(test_fit)]))
    scores = model.decision_function(test_held), model.decision_function(train_held)
    p_value = float(mannwhitneyu(*scores, alternative="greater").pvalue)
    return 1.0 if np.isnan(p_value) else p_value
