"""Test marginals: none shifted, harmless ones, and ones built to fool a certificate."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from shiftproof.arrays import Floats
from shiftproof.tds.base import signs
from shiftproof.tds.geometry.cone import unit
from shiftproof.tds.learner import Classifier
from shiftproof.tds.regression import FourierRegression
from shiftproof.tds.trials.concepts import TRIBE_BITS, Concept, tribes_score
from shiftproof.tds.worst_marginal import cube, worst_marginal

SLAB = 0.25
PLANTED_SHARE = 0.03
OUTLIER_SHARE = 0.05


@dataclass(frozen=True)
class Draw:
    """What a shift may use: it knows the concept, and can query the fitted classifier."""

    rng: np.random.Generator
    concept: Concept
    classifier: Classifier


@dataclass(frozen=True)
class Scenario:
    kind: Literal["none", "benign", "adversarial"]
    shift: Callable[[Floats, Draw], Floats]
    """Turns rows of the training marginal into independent rows of the test marginal."""

    def sample(self, draw: Draw, rows: int) -> Floats:
        return self.shift(draw.concept.draw(draw.rng, rows), draw)


def _squash(x: Floats, draw: Draw) -> Floats:
    """The slab around the true boundary is pressed almost onto it. No label changes."""
    score = draw.concept.score(x)
    near = np.abs(score) < SLAB
    x[near] = draw.concept.move(x[near], 1e-5 * score[near])
    return x


def _plant(x: Floats, draw: Draw) -> Floats:
    """A few rows go just to that side of the true boundary where the classifier is wrong."""
    chosen = draw.rng.random(len(x)) < PLANTED_SHARE
    edge = draw.concept.move(x[chosen], 0.0)
    x[chosen] = draw.concept.move(edge, np.where(draw.classifier(edge) > 0, -1e-6, 1e-6))
    return x


def _outliers(x: Floats, draw: Draw) -> Floats:
    """A few rows go far out, all in the direction in which the score rises."""
    assert draw.concept.gradient is not None
    direction = unit(draw.concept.gradient(np.ones((1, x.shape[1]))))
    x[draw.rng.random(len(x)) < OUTLIER_SHARE] += 30 * direction
    return x


@cache
def fooling_marginal() -> Floats:
    """Uniform to every test of degree 4, and worst for the degree-2 regression on tribes."""
    points = cube(TRIBE_BITS)
    labels = signs(tribes_score(points))
    classifier = FourierRegression(degree=2).fit(points, labels).classifier
    return worst_marginal(classifier(points) != labels, 4)


def _match_moments(x: Floats, draw: Draw) -> Floats:
    x[:, :TRIBE_BITS] = draw.rng.choice(cube(TRIBE_BITS), len(x), p=fooling_marginal())
    return x


SCENARIOS = {
    "none": Scenario("none", lambda x, _: x),
    "mean": Scenario("benign", lambda x, _: x + 1 / np.sqrt(x.shape[1])),
    "scale": Scenario("benign", lambda x, _: 3 * x),
    "laplace": Scenario("benign", lambda x, draw: draw.rng.laplace(0, 0.5**0.5, x.shape)),
    "anisotropic": Scenario("benign", lambda x, _: x * np.geomspace(0.25, 2, x.shape[1])),
    "biased": Scenario("benign", lambda x, draw: np.where(draw.rng.random(x.shape) < 0.1, 1, x)),
    "outliers": Scenario("adversarial", _outliers),
    "planted": Scenario("adversarial", _plant),
    "squash": Scenario("adversarial", _squash),
    "matched": Scenario("adversarial", _match_moments),
}
