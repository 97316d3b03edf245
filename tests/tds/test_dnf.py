from itertools import combinations, product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shiftproof.tds import DNF
from shiftproof.tds.worst_marginal import cube

POINTS = cube(3)
TERMS = np.array(
    [
        (POINTS[:, bits] == signs).all(axis=1)
        for bits in combinations(range(3), 2)
        for signs in product((-1, 1), repeat=2)
    ]
)
FORMULAS = np.unique(np.array(list(product((0, 1), repeat=len(TERMS)))) @ TERMS > 0, axis=0)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, len(FORMULAS) - 1), st.lists(st.integers(0, 7), min_size=1, max_size=7))
def test_a_row_is_decided_exactly_if_all_fitting_formulas_agree(truth, seen):
    labels = FORMULAS[truth]
    fitting = FORMULAS[(FORMULAS[:, seen] == labels[seen]).all(axis=1)]
    result = DNF(width=2).fit(POINTS[seen], np.where(labels[seen], 1, -1)).test(POINTS)
    assert result.decided.tolist() == (fitting == labels).all(axis=0).tolist()
    assert ((result.classifier(POINTS) > 0) == labels)[result.decided].all()


def test_parity_is_no_narrow_dnf():
    result = DNF(width=2).fit(POINTS, POINTS.prod(axis=1)).test(POINTS)
    assert (result.verdict, result.reason) == (
        "reject",
        "no DNF of width 2 fits the training labels",
    )
