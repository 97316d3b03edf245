"""Why a certificate was refused, and what would help."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from shiftproof.stats.binomial import clopper_pearson_upper, hoeffding_upper
from shiftproof.tds.base import BaseLearner
from shiftproof.tds.certify.problem import Problem
from shiftproof.tds.logistic import Logistic

Cause: TypeAlias = Literal["labels too noisy", "too little data", "poor fit", "shift"]

HELD_OUT = 5
"""One training row in this many is held out."""
SEPARABLE = 0.005
"""A penalised fit errs on fewer training rows than this if a halfspace separates them."""
MANY_ROWS = 10**6


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    evidence: str
    advice: str


@dataclass(frozen=True)
class Rehearsal:
    """The same check where there is no shift: on held-out training rows."""

    bound: float
    error: float
    """On the held-out rows."""
    training_error: float
    """Of the real classifier, on the rows that it was fitted to."""


def rehearse(learner: BaseLearner, problem: Problem) -> Rehearsal:
    x, y = problem.x, problem.y
    order = np.random.default_rng(1).permutation(len(y))
    held, kept = np.split(order, [max(len(y) // HELD_OUT, 1)])
    kept.sort()
    again = type(learner)(epsilon=learner.epsilon, delta=learner.delta)
    result = again.fit(x.T.take(kept, axis=1).T, y[kept]).test(x[held[: len(problem.test)]])
    error = float((result.classifier(x[held]) != y[held]).mean())
    return Rehearsal(result.bound, error, _training_error(learner, problem))


def poor_fit(learner: BaseLearner, problem: Problem, evidence: str) -> Diagnosis:
    if isinstance(learner, Logistic):
        change = "add features that make the log-odds linear, such as squares or bins"
    else:
        change = "leave out --noise-free to allow for noisy labels"
    audit = _audit_advice(learner, _training_error(learner, problem))
    return Diagnosis("poor fit", evidence, f"{change}, or {audit}")


def diagnose(learner: BaseLearner, problem: Problem, bound: float) -> Diagnosis:
    """For a model that fits, but whose bound is above ε."""
    epsilon, held = learner.epsilon, rehearse(learner, problem)
    audit = _audit_advice(learner, held.error)
    if held.bound <= epsilon:
        return Diagnosis(
            "shift",
            f"held-out training rows pass the same check, with a bound of {held.bound:.3f}",
            f"add labelled training rows that resemble the test rows, or {audit}",
        )
    also = ", and the shift makes it worse" if bound > 1.5 * held.bound else ""
    if min(held.error, held.training_error) >= epsilon:
        return _too_noisy(held, also)
    advice = f"add training rows, drop features, or {audit}"
    sampling = hoeffding_upper(held.error, len(problem.test), learner.delta / 2) - held.error
    if sampling > (bound - held.error) / 2 and len(problem.test) < len(problem.y):
        advice = f"add test rows, for {len(problem.test):,} say too little about their population"
    elif isinstance(learner, Logistic) and held.training_error < SEPARABLE:
        advice += "; if you know that the labels have no noise, use --noise-free"
    return Diagnosis(
        "too little data",
        f"held-out training rows have an error of {held.error:.3f}, yet fail the same check "
        f"with a bound of {held.bound:.3f}{also}",
        advice,
    )


def diagnose_audit(
    learner: BaseLearner, problem: Problem, errors: int, rows: int, misfit: str | None
) -> Diagnosis:
    """For an audit whose bound is above ε."""
    epsilon = learner.epsilon
    if 1 - clopper_pearson_upper(rows - errors, rows, learner.delta) <= epsilon:
        size = _audit_size(learner, errors / rows)
        return Diagnosis(
            "too little data",
            "the audit cannot tell on which side of epsilon the error lies",
            f"draw a new audit of at least {size:,} rows" if size else "draw a new, larger audit",
        )
    held = rehearse(learner, problem)
    if held.error < epsilon:
        evidence = f"the error on held-out training rows is only {held.error:.3f}"
        return Diagnosis("shift", evidence, "train on labelled rows of the test population")
    if misfit:
        return Diagnosis("poor fit", misfit, "add features that make the boundary linear")
    if held.training_error < epsilon:
        evidence = f"the error is {held.error:.3f} on held-out training rows, and low on the others"
        return Diagnosis("too little data", evidence, "add training rows, or drop features")
    return _too_noisy(held, "")


def _training_error(learner: BaseLearner, problem: Problem) -> float:
    return float((learner.classifier(problem.x) != problem.y).mean())


def _too_noisy(held: Rehearsal, also: str) -> Diagnosis:
    return Diagnosis(
        "labels too noisy",
        f"the error on held-out training rows is already {held.error:.3f}{also}",
        "add features that predict the label, or raise --epsilon; more rows will not be enough",
    )


def _audit_advice(learner: BaseLearner, error: float) -> str:
    size = _audit_size(learner, error)
    count = f"at least {size:,}" if size else "some"
    return f"label {count} random test rows and pass them as --audit"


def _audit_size(learner: BaseLearner, error: float) -> int | None:
    """About the fewest rows with which this error rate passes, if any number of them does."""
    rows = int(np.ceil(np.log(learner.delta) / np.log1p(-learner.epsilon)))
    while error < learner.epsilon and rows < MANY_ROWS:
        if clopper_pearson_upper(round(error * rows), rows, learner.delta) <= learner.epsilon:
            return rows
        rows += 1 + rows // 20
    return None
