"""Testable agnostic learning: test that the marginal looks Gaussian, then regress in L1.

There is no shift here. The claim is an error within ε of the best halfspace's. It follows from the
test only at a degree that grows with 1/ε and is out of reach, so it is not certified.
"""

import numpy as np
from scipy.optimize import linprog

from shiftproof.arrays import Floats
from shiftproof.errors import CheckError, refuse_above
from shiftproof.tds.base import BaseLearner, checked_choice, signs
from shiftproof.tds.geometry import polynomials
from shiftproof.tds.geometry.hermite import gaussian_moments_match
from shiftproof.tds.learner import Labels, Result

MAX_VALUES = 2_000_000


def least_absolute_deviations(features: Floats, y: Labels) -> Floats:
    """Through the dual, max y·u with featuresᵀu = 0 and |u| ≤ 1, which has few constraints."""
    scale = np.maximum(np.abs(features).max(axis=0), 1)
    solution = linprog(
        -y,
        A_eq=(features / scale).T,
        b_eq=np.zeros(len(scale)),
        bounds=(-1, 1),
        options={"presolve": False},
    )
    if not solution.success:
        raise CheckError(f"L1 regression failed: {solution.message}")
    return np.asarray(-solution.eqlin.marginals / scale)


def best_cut(scores: Floats, y: Labels) -> float:
    """The t for which sign(scores − t) makes the fewest errors."""
    values, position = np.unique(scores, return_inverse=True)
    cuts = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
    return float(cuts[np.append(0, np.bincount(position, weights=y).cumsum()).argmin()])


class Agnostic(BaseLearner):
    """`test` takes unlabelled rows of the training population, and checks to one degree more."""

    assumption = "no shift; low-degree polynomials approximate every halfspace"
    excess = True

    def __init__(self, *, epsilon: float = 0.1, delta: float = 0.05, degree: int = 3) -> None:
        super().__init__(epsilon=epsilon, delta=delta)
        self.degree = checked_choice("degree", degree, range(1, 8))

    def _fit(self, x: Floats, y: Labels) -> None:
        polynomials.terms_up_to(x.shape[1], self.degree + 1)  # refuses now what `test` would
        terms = polynomials.terms_up_to(x.shape[1], self.degree)
        refuse_above(len(x) * len(terms), MAX_VALUES, "values of polynomial features")
        features = np.vstack(list(polynomials.feature_blocks(x, terms, hermite=True)))
        weights = least_absolute_deviations(features, y)
        cut = best_cut(features @ weights, y)
        self.classifier = lambda z: signs(
            polynomials.evaluate(z, terms, weights, hermite=True) - cut
        )

    def _test(self, x: Floats) -> Result:
        match, evidence = gaussian_moments_match(x, self.degree + 1, self.delta)
        return self._result(self.epsilon if match else 1.0, evidence, certified=False)
