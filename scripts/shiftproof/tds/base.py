"""What the learners share: checks of their input, and the step from a bound to a verdict."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from numbers import Integral
from typing import ClassVar, Literal, Self

import numpy as np

from shiftproof.arrays import Floats, Mask
from shiftproof.errors import InputError, refuse_above
from shiftproof.stats.binomial import clopper_pearson_upper
from shiftproof.tds.learner import Classifier, Labels, Result, Verdict

MAX_CELLS = 20_000_000
"""The largest matrix of rows by features that a learner builds: 160 MB."""
MAX_VALUE = 1e30
"""Eighth powers of this are still finite."""


def signs(scores: Floats) -> Labels:
    return np.where(scores >= 0, 1, -1)


@dataclass(frozen=True)
class Halfspace:
    """The classifier sign(normal·x − threshold)."""

    normal: Floats
    threshold: float

    def __call__(self, x: Floats) -> Labels:
        return signs(x @ self.normal - self.threshold)


def check_chances(**chances: float) -> None:
    for name, value in chances.items():
        if not 0 < value < 1:
            raise InputError(f"{name} must lie strictly between 0 and 1, not {value}")


def checked_choice(name: str, value: int, choices: range) -> int:
    if not isinstance(value, Integral) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r}")
    return value


def checked_rows(x: Floats, name: str, columns: int | None = None) -> Floats:
    try:
        rows = np.asarray(x, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"the {name} rows must be a matrix of numbers") from None
    if rows.ndim != 2 or rows.size == 0:
        raise InputError(f"the {name} rows must be a non-empty matrix, not of shape {rows.shape}")
    if columns not in (None, rows.shape[1]):
        raise InputError(f"the {name} rows have {rows.shape[1]} columns, not {columns}")
    refuse_above(rows.size, MAX_CELLS, f"{name} values")
    if not -MAX_VALUE <= rows.min() <= rows.max() <= MAX_VALUE:
        raise InputError(f"the {name} rows hold a value that is missing or beyond ±{MAX_VALUE:g}")
    return rows


def check_cube(x: Floats) -> None:
    if (np.abs(x) != 1).any():
        raise InputError("rows on the cube must hold only −1 and +1")


def checked_labels(y: Labels, rows: int) -> Labels:
    labels = np.asarray(y)
    if labels.shape != (rows,):
        raise InputError(f"{rows} rows need {rows} labels, not an array of shape {labels.shape}")
    if not np.isin(labels, (-1, 1)).all():
        raise InputError("each label must be −1 or +1")
    return labels.astype(np.int64)


class BaseLearner(ABC):
    """A learner that accepts on a proven bound of at most ε. Subclasses see only checked input."""

    assumption: ClassVar[str]
    scope: ClassVar[Literal["rows", "population"]] = "population"
    excess: ClassVar[bool] = False
    classifier: Classifier
    """Set by `fit`."""

    def __init__(self, *, epsilon: float = 0.1, delta: float = 0.05) -> None:
        check_chances(epsilon=epsilon, delta=delta)
        self.epsilon, self.delta = epsilon, delta
        self._columns: int | None = None

    def fit(self, x: Floats, y: Labels) -> Self:
        self._columns = None
        x = checked_rows(x, "training")
        self._fit(x, checked_labels(y, len(x)))
        self._columns = x.shape[1]
        return self

    def test(self, x: Floats) -> Result:
        if self._columns is None:
            raise InputError("call fit before test")
        return self._test(checked_rows(x, "test", self._columns))

    @abstractmethod
    def _fit(self, x: Floats, y: Labels) -> None: ...

    @abstractmethod
    def _test(self, x: Floats) -> Result: ...

    def _result(self, bound: float, reason: str, decided: Mask | None = None) -> Result:
        """From a bound that is proven."""
        bound = float(bound) if bound < 1 else 1.0
        return Result(
            verdict="accept" if bound <= self.epsilon else "reject",
            classifier=self.classifier,
            bound=bound,
            certified=True,
            scope=self.scope,
            assumption=self.assumption,
            reason=reason,
            decided=decided,
            excess=self.excess,
        )

    def _unproven(self, estimate: float, reason: str, *, passed: bool) -> Result:
        """From a test that proves nothing, so that it can reject but never accept."""
        verdict: Verdict = "unproven" if passed and estimate <= self.epsilon else "reject"
        nothing = self._result(1.0, reason)
        return replace(nothing, verdict=verdict, certified=False, estimate=float(estimate))

    def _from_decided(self, decided: Mask, delta: float, notes: str = "") -> Result:
        """The classifier is right on decided rows, so its error is at most the rate of the rest."""
        rows, undecided = len(decided), int((~decided).sum())
        reason = f"the training rows leave {undecided:,} of {rows:,} test rows undecided{notes}"
        return self._result(clopper_pearson_upper(undecided, rows, delta), reason, decided)
