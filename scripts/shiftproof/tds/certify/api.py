"""`certify`: train a linear classifier, and bound its error on the test rows' population."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Mask
from shiftproof.data.table.values import Mark
from shiftproof.stats.binomial import clopper_pearson_upper
from shiftproof.tds.base import BaseLearner
from shiftproof.tds.certify.coverage import Coverage
from shiftproof.tds.certify.diagnosis import Cause, diagnose, diagnose_audit, poor_fit
from shiftproof.tds.certify.fit_check import lack_of_fit
from shiftproof.tds.certify.problem import Problem, read_problem
from shiftproof.tds.logistic import Logistic

AUDIT_ASSUMPTION = "none, if the audit rows are a fresh random sample of the test population"


@dataclass(frozen=True)
class Certificate:
    verdict: Literal["accept", "reject"]
    error_bound: float
    """With probability 1 − δ, under `assumption`. It is 1 if the data contradict that."""
    assumption: str
    method: Literal["logistic", "version space", "audit"]
    reason: str
    cause: Cause | None
    advice: str | None
    epsilon: float
    delta: float
    outside_share: float
    """Of the test rows: those beyond the training data, where only the assumption speaks."""
    undecided_share: float
    training_rows: int
    test_rows: int
    features: int
    notes: list[str]
    rows: NDArray[np.int64] = field(repr=False)
    """Each test row's number: as a spreadsheet shows it, or from 1 where there is no header."""
    predictions: NDArray[Any] = field(repr=False)
    decided: Mask = field(repr=False)
    """Whether every model that the training rows allow makes the same prediction."""

    def summary(self) -> dict[str, Any]:
        """All but the arrays, ready for JSON."""
        return {item.name: getattr(self, item.name) for item in fields(self) if item.repr}


def certify(
    train: object,
    test: object,
    label: str | None = None,
    *,
    epsilon: float = 0.1,
    delta: float = 0.05,
    noise_free: bool = False,
    audit: object = None,
    drop: Iterable[str] = (),
    categorical: Iterable[str] = (),
    decimal: Mark | None = None,
) -> Certificate:
    """Accept if the error on the population of `test` is at most ε, with probability 1 − δ.

    A table is a path, a data frame, a mapping of columns or a matrix. `train` and `audit` hold the
    column `label`, or are pairs (rows, labels). A label column in `test` is never read.
    """
    learner = _learner(noise_free)(epsilon=epsilon, delta=delta)
    problem = read_problem(
        train, test, label, audit, drop=drop, categorical=categorical, decimal=decimal
    )
    result = learner.fit(problem.x, problem.y).test(problem.test)
    coverage = Coverage(problem.x, problem.test)
    misfit = _misfit(learner, problem, coverage)
    method: Literal["logistic", "version space", "audit"]
    if problem.audit:
        x, y = problem.audit
        errors = int((result.classifier(x) != y).sum())
        method, assumption = "audit", AUDIT_ASSUMPTION
        bound = clopper_pearson_upper(errors, len(y), delta)
        reason = f"the classifier errs on {errors:,} of {len(y):,} audit rows"
        why = diagnose_audit(learner, problem, errors, len(y), misfit) if bound > epsilon else None
    else:
        method, assumption = "version space" if noise_free else "logistic", result.assumption
        if misfit:
            bound, why = 1.0, poor_fit(learner, problem, misfit)
            reason = "the assumption fails"
            if result.bound < 1:
                reason += f", so the bound of {result.bound:.3f} that rests on it is withheld"
        else:
            bound, reason = result.bound, result.reason
            why = diagnose(learner, problem, bound) if bound > epsilon else None
    assert result.decided is not None
    decided = result.decided & (misfit is None)
    if why:
        reason = f"{why.cause}: {why.evidence}; {reason}. To do better, {why.advice}"
    return Certificate(
        verdict="reject" if why else "accept",
        error_bound=bound,
        assumption=assumption,
        method=method,
        reason=reason,
        cause=why.cause if why else None,
        advice=why.advice if why else None,
        epsilon=epsilon,
        delta=delta,
        outside_share=float(coverage.outside.mean()),
        undecided_share=float((~decided).mean()),
        training_rows=len(problem.y),
        test_rows=len(decided),
        features=len(problem.names),
        notes=problem.notes,
        rows=problem.rows,
        predictions=problem.classes[(result.classifier(problem.test) + 1) // 2],
        decided=decided,
    )


def _learner(noise_free: bool) -> type[BaseLearner]:
    if not noise_free:
        return Logistic
    from shiftproof.tds.version_space import VersionSpace  # its solvers are slow to import

    return VersionSpace


def _misfit(learner: Any, problem: Problem, coverage: Coverage) -> str | None:
    if isinstance(learner, Logistic):
        x, resemblances = problem.x, coverage.resemblances()
        return lack_of_fit(x, problem.y, learner.log_odds(x), resemblances, problem.names)
    return None if learner.separable else "no halfspace fits the training labels"
