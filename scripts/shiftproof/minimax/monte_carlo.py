"""Excess risk by simulation: on bin counts, or point by point through a fitted estimator."""

from typing import NamedTuple

import numpy as np

from shiftproof.arrays import Floats
from shiftproof.minimax.distributions import Shift
from shiftproof.minimax.estimators import StepClassifier
from shiftproof.minimax.limits import MAX_POINTS, MAX_RUNS, check_count, check_sizes
from shiftproof.minimax.voting import ballot, bin_count

COUNTS_AT_ONCE = 2**18


class Estimate(NamedTuple):
    """The mean excess risk of independent runs."""

    mean: float
    stderr: float
    runs: int
    span: float
    """The width of an interval that holds the excess risk of every possible run."""

    @classmethod
    def of(cls, risks: Floats, span: float) -> "Estimate":
        stderr = risks.std(ddof=1) / np.sqrt(risks.size)
        return cls(float(risks.mean()), float(stderr), risks.size, float(span))


def batches(runs: int, counts_per_run: int) -> list[int]:
    """Split the runs, so that memory does not grow with runs × counts."""
    size = max(1, COUNTS_AT_ONCE // counts_per_run)
    return [min(size, runs - start) for start in range(0, check_runs(runs), size)]


def check_runs(runs: int) -> int:
    return check_count("the number of runs", runs, MAX_RUNS, least=2)


def simulate_counts(
    shift: Shift,
    n_majority: int,
    n_minority: int,
    estimator: str = "usb",
    bins: int | None = None,
    *,
    runs: int = 2000,
    seed: int = 0,
) -> Estimate:
    """Draw each training set as multinomial counts, in time that does not grow with its size."""
    voting = ballot(estimator, n_majority, n_minority)
    bins = bin_count(bins, n_minority)
    edges = np.linspace(0, 1, bins + 1)
    masses = shift.masses(edges)
    if_negative, if_positive = shift.costs(edges)
    change = if_positive - if_negative
    rng = np.random.default_rng(seed)
    risks = []
    for size in batches(runs, 2 * bins):
        votes = np.zeros((size, bins), dtype=np.int64)
        for voters, weight, mass in zip(voting.voters, voting.weights, masses, strict=True):
            present = mass.any(axis=1)
            counts = rng.multinomial(voters, mass[present].ravel() / mass.sum(), size)
            votes += weight * (np.array([1, -1])[present] @ counts.reshape(size, -1, bins))
        risks.append(if_negative.sum() + ((votes > 0) * change).sum(axis=1))
    return Estimate.of(np.concatenate(risks), np.abs(change).sum())


def simulate_points(
    shift: Shift,
    n_majority: int,
    n_minority: int,
    classifier: StepClassifier,
    *,
    runs: int = 20,
    seed: int = 0,
) -> Estimate:
    """Draw every point, fit the classifier, and integrate its excess risk exactly."""
    sizes = check_sizes(n_majority, n_minority, MAX_POINTS)
    rng = np.random.default_rng(seed)
    risks = np.empty(check_runs(runs))
    for run in range(runs):
        classifier.fit(*shift.sample(*sizes, rng))
        edges = classifier.edges_
        risks[run] = shift.excess_risk(edges, classifier.predict((edges[:-1] + edges[1:]) / 2) > 0)
    return Estimate.of(risks, shift.largest_excess_risk)
