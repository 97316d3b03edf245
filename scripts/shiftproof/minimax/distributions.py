"""Pairs of distributions on [0, 1] × {+1, −1}, and the source's hard families of them.

The test distribution is the equal mixture of the majority's and the minority's.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shiftproof.arrays import Floats
from shiftproof.errors import InputError
from shiftproof.minimax.limits import MAX_HATS, check_count, check_overlap
from shiftproof.minimax.polyline import Polyline


class Sample(NamedTuple):
    """Training data, in the order that an estimator's `fit` takes."""

    x: Floats
    y: NDArray[np.int64]
    minority: NDArray[np.bool_]


class Shift(ABC):
    """A majority and a minority distribution."""

    setting: ClassVar[str]

    @property
    @abstractmethod
    def margin(self) -> Polyline:
        """P_test(x, +1) − P_test(x, −1). The best classifier predicts its sign."""

    @abstractmethod
    def masses(self, edges: Floats) -> Floats:
        """Probabilities by group (majority, minority), label (+1, −1) and interval."""

    @abstractmethod
    def sample(self, n_majority: int, n_minority: int, rng: np.random.Generator) -> Sample:
        """Independent points, the majority's first."""

    @cached_property
    def _margin_parts(self) -> tuple[Polyline, Polyline]:
        return self.margin.positive_part(), self.margin.affine(-1).positive_part()

    @property
    def largest_excess_risk(self) -> float:
        """That of the classifier which is wrong everywhere."""
        return sum(part.area for part in self._margin_parts)

    def costs(self, edges: Floats) -> tuple[Floats, Floats]:
        """The excess risk of predicting −1, and of predicting +1, throughout each interval."""
        positive, negative = self._margin_parts
        return positive.integrals(edges), negative.integrals(edges)

    def excess_risk(self, edges: Floats, chance_positive: ArrayLike) -> float:
        """Of a classifier that predicts +1 throughout each interval with the given chance."""
        if_negative, if_positive = self.costs(edges)
        chance = np.asarray(chance_positive, dtype=float)
        return float(((1 - chance) * if_negative + chance * if_positive).sum())


@dataclass(frozen=True)
class LabelShift(Shift):
    """The majority is class +1 and the minority is class −1, each with its own density of x."""

    majority: Polyline
    minority: Polyline
    setting: ClassVar[str] = "label"

    def __post_init__(self) -> None:
        for group, density in (("majority", self.majority), ("minority", self.minority)):
            if density.values.min() < 0:
                raise InputError(f"the {group}'s density is negative in places")
            if abs(density.area - 1) > 1e-10:
                raise InputError(
                    f"the {group}'s density integrates to {density.area:.12g}, not 1; "
                    "use its normalised()"
                )

    @cached_property
    def margin(self) -> Polyline:
        knots = np.union1d(self.majority.knots, self.minority.knots)
        return Polyline(knots, (self.majority(knots) - self.minority(knots)) / 2)

    def masses(self, edges: Floats) -> Floats:
        masses = np.zeros((2, 2, len(edges) - 1))
        masses[0, 0] = self.majority.integrals(edges) / self.majority.area
        masses[1, 1] = self.minority.integrals(edges) / self.minority.area
        return masses.clip(0, 1)

    def sample(self, n_majority: int, n_minority: int, rng: np.random.Generator) -> Sample:
        x = [self.majority.draw(n_majority, rng), self.minority.draw(n_minority, rng)]
        minority = np.repeat([False, True], [n_majority, n_minority])
        return Sample(np.concatenate(x), np.where(minority, -1, 1), minority)


@dataclass(frozen=True)
class GroupShift(Shift):
    """Both groups share P(y = +1 | x), and differ in where x lies.

    The majority's density is 2 − overlap on [0, 1/2) and overlap after; the minority's is its
    mirror image. So x is uniform at test time.
    """

    positive_rate: Polyline
    overlap: float
    setting: ClassVar[str] = "group"

    def __post_init__(self) -> None:
        check_overlap(self.overlap)
        if self.positive_rate.values.min() < 0 or self.positive_rate.values.max() > 1:
            raise InputError("P(y = +1 | x) must lie between 0 and 1")

    @cached_property
    def margin(self) -> Polyline:
        return self.positive_rate.affine(2, -1)

    def masses(self, edges: Floats) -> Floats:
        left, right = (
            np.array([self.positive_rate.integrals(half), np.diff(half)])
            for half in (np.minimum(edges, 0.5), np.maximum(edges, 0.5))
        )
        dense, sparse = 2 - self.overlap, self.overlap
        masses = np.array([dense * left + sparse * right, sparse * left + dense * right])
        masses[:, 1] -= masses[:, 0]
        return masses.clip(0, 1)

    def sample(self, n_majority: int, n_minority: int, rng: np.random.Generator) -> Sample:
        minority = np.repeat([False, True], [n_majority, n_minority])
        on_right = minority ^ (rng.random(minority.size) < self.overlap / 2)
        x = (rng.random(minority.size) + on_right) / 2
        return Sample(x, np.where(rng.random(x.size) < self.positive_rate(x), 1, -1), minority)


def hat(x: ArrayLike, hats: int) -> Floats:
    """φ_K of the source's eq. 6, with K = hats: odd, 1-Lipschitz, and 0 beyond ±1/(2K)."""
    height = 1 / (4 * hats)
    return np.asarray(np.sign(x) * np.maximum(height - np.abs(np.abs(x) - height), 0))


def hat_wave(signs: Sequence[int]) -> Polyline:
    """W_v: one hat for each sign, the j-th scaled by it and centred at (j − 1/2)/K."""
    hats = check_count("the number of signs", len(signs), MAX_HATS)
    if wrong := [sign for sign in signs if sign not in (-1, 0, 1)]:
        raise InputError(f"each sign must be -1, 0 or 1, not {wrong[0]!r}")
    corners = hat(np.arange(-2, 2) / (4 * hats), hats)
    return Polyline(np.linspace(0, 1, 4 * hats + 1), np.append(np.outer(signs, corners), 0))


def label_family(majority: Sequence[int], minority: Sequence[int]) -> LabelShift:
    """The source's section B.1: each class has density 1 + W_v, with its own signs v."""
    if len(majority) != len(minority):
        raise InputError(
            f"the majority has {len(majority)} signs and the minority {len(minority)}; "
            "each needs one for every hat"
        )
    return LabelShift(hat_wave(majority).affine(1, 1), hat_wave(minority).affine(1, 1))


def group_family(signs: Sequence[int], overlap: float) -> GroupShift:
    """The source's section C.1: P(y = +1 | x) = (1 + W_v)/2."""
    return GroupShift(hat_wave(signs).affine(0.5, 0.5), overlap)
