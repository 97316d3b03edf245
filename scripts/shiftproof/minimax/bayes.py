"""The Bayes rule of each hard family: it knows the hats, and learns only their signs.

Its excess risk, averaged over uniform signs, is a lower bound for every estimator (Lemma A.1).
"""

from collections import Counter
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Floats
from shiftproof.errors import InputError
from shiftproof.minimax.likelihood import (
    LEAST_POINTS,
    Evidence,
    posterior_mean_exceeds,
    total_variation,
)
from shiftproof.minimax.limits import MAX_HATS, check_count, check_overlap, check_sizes
from shiftproof.minimax.monte_carlo import Estimate, batches

LEVELS = 64
"""Simulation counts points by the hat's value, in this many levels, and loses 1/LEVELS² of the
Fisher information."""
LABEL_GUESSING, GROUP_GUESSING = 1 / 36, 1 / 16
"""K times the risk of the Bayes rule when it has no data."""

# The trapezoid rule in u, where logit m = 5 sinh u, converges geometrically on 0 < m < 1.
_U = np.arange(-47, 48) / 20
MEANS = 1 / (1 + np.exp(-5 * np.sinh(_U)))
MEAN_WEIGHTS = MEANS * (1 - MEANS) * 5 * np.cosh(_U) / 20


def label_bayes_risk(hats: int, n_majority: int | None, n_minority: int) -> float:
    """Under label shift. With `n_majority=None` the majority's density is known."""
    hats = check_count("the number of hats", hats, MAX_HATS)
    sizes = check_sizes(n_minority if n_majority is None else n_majority, n_minority)
    if n_majority is None:
        return (1 - total_variation(hats, [Evidence(sizes[1], 1 / hats)])) / (144 * hats)
    if n_minority < LEAST_POINTS * hats:
        raise InputError(
            f"with a finite majority the exact Bayes risk needs {LEAST_POINTS} minority points "
            "for each hat; use simulate_label_bayes"
        )
    # E|a − b| = 2 ∫₀¹ P(a > m) + P(b > m) − 2 P(a > m) P(b > m) dm for the two posterior means,
    # which are independent and symmetric.
    a, b = (_posterior_tail(hats, size) for size in sizes)
    gap = 2 * ((a + b - 2 * a * b) * MEAN_WEIGHTS).sum()
    return max(float(8 / 9 - gap), 0.0) / (32 * hats)


def group_bayes_risk(
    hats: int, n_majority: int, n_minority: int, overlap: float, *, minority_half: bool = False
) -> float:
    """Under group shift. With `minority_half`, only the hats inside [1/2, 1] have a sign."""
    kinds = _kinds_of_hat(hats, n_majority, n_minority, overlap, minority_half)
    missed = sum(count * (1 - total_variation(hats, groups)) for groups, count in kinds.items())
    return missed / (16 * hats**2)


def simulate_label_bayes(
    hats: int, n_majority: int, n_minority: int, *, runs: int = 2000, seed: int = 0
) -> Estimate:
    """Each run draws one hat's two signs and its data, and takes the posterior expected loss."""
    hats = check_count("the number of hats", hats, MAX_HATS)
    rng = np.random.default_rng(seed)
    signs = np.array([-1, 0, 1])
    a, b = (
        _posteriors(hats, signs, (Evidence(size, 1 / hats),), runs, rng)
        for size in check_sizes(n_majority, n_minority)
    )
    distance = np.einsum("ri,ij,rj->r", a, np.abs(signs[:, None] - signs), b)
    regret = distance - np.abs(((a - b) * signs).sum(axis=1))
    return Estimate.of(regret / (32 * hats), span=2 / (32 * hats))


def simulate_group_bayes(
    hats: int,
    n_majority: int,
    n_minority: int,
    overlap: float,
    *,
    minority_half: bool = False,
    runs: int = 2000,
    seed: int = 0,
) -> Estimate:
    """Each run draws one hat of each kind and its data, and takes the posterior expected loss."""
    kinds = _kinds_of_hat(hats, n_majority, n_minority, overlap, minority_half)
    rng = np.random.default_rng(seed)
    wrong = [
        count * _posteriors(hats, np.array([-1, 1]), groups, runs, rng).min(axis=1)
        for groups, count in kinds.items()
    ]
    return Estimate.of(np.sum(wrong, axis=0) / (8 * hats**2), span=kinds.total() / (16 * hats**2))


@lru_cache(maxsize=256)
def _posterior_tail(hats: int, size: int) -> Floats:
    return posterior_mean_exceeds(hats, size, MEANS)


def _kinds_of_hat(
    hats: int, n_majority: int, n_minority: int, overlap: float, minority_half: bool
) -> Counter[tuple[Evidence, ...]]:
    """How many hats see each amount of data: left of 1/2, astride it, and right of it."""
    hats = check_count("the number of hats", hats, MAX_HATS, least=1 + minority_half)
    n_majority, n_minority = check_sizes(n_majority, n_minority)
    check_overlap(overlap)
    places = [(overlap, hats // 2), (1, hats % 2), (2 - overlap, hats // 2)]
    kinds: Counter[tuple[Evidence, ...]] = Counter()
    for density, count in places[:1] if minority_half else places:
        groups = Evidence(n_majority, density / hats), Evidence(n_minority, (2 - density) / hats)
        kinds += {groups: count}
    return kinds


def _posteriors(
    hats: int,
    signs: NDArray[np.int64],
    groups: tuple[Evidence, ...],
    runs: int,
    rng: np.random.Generator,
) -> Floats:
    """A row for each run: the posterior over `signs`, when the true one is drawn uniformly."""
    phi = np.arange(1 - LEVELS, LEVELS, 2) / (4 * hats * LEVELS)
    likelihood = 1 + np.outer(signs, phi)
    logs = []
    for size in batches(runs, LEVELS):
        points = sum(rng.binomial(group.size, group.share, size) for group in groups)
        counts = rng.multinomial(points, rng.choice(likelihood, size) / LEVELS)
        logs.append(np.einsum("rl,sl->rs", counts, np.log(likelihood)))
    log_likelihood = np.concatenate(logs)
    weights = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))
