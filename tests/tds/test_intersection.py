import numpy as np
import pytest
from scipy.optimize import linprog

from shiftproof.tds.geometry import hull
from shiftproof.tds.intersection import Intersection


def truth(x):
    return np.where((x[:, 0] < 0.6) & (x[:, -1] > -1.2), 1, -1)


def in_hull(point, rows):
    lifted = np.vstack([rows.T, np.ones(len(rows))])
    return linprog(np.zeros(len(rows)), A_eq=lifted, b_eq=np.append(point, 1)).status == 0


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.normal(size=(20, 1)),
        lambda rng: rng.normal(size=(20, 2)),
        lambda rng: rng.normal(size=(30, 4)),
        lambda rng: rng.integers(-2, 3, size=(30, 3)) * 1.0,
    ],
    ids=["line", "plane", "four columns", "lattice"],
)
def test_decided_rows_match_linear_programming(draw):
    rng = np.random.default_rng(0)
    x, z = draw(rng), draw(rng)
    positives, negatives = x[truth(x) > 0], x[truth(x) < 0]
    expected = [
        in_hull(row, positives)
        if label > 0
        else any(in_hull(negative, np.vstack([positives, row])) for negative in negatives)
        for row, label in zip(z, truth(z), strict=True)
    ]
    result = Intersection().fit(x, truth(x)).test(z)
    assert result.decided.tolist() == expected
    assert (result.classifier(z) == truth(z))[result.decided].all()


def test_a_hull_cut_short_is_still_sound(monkeypatch):
    x, z = np.random.default_rng(1).normal(size=(2, 3000, 3))
    full = Intersection().fit(x, truth(x)).test(z)
    monkeypatch.setattr(hull, "MAX_FACETS", 1)
    cut = Intersection().fit(x, truth(x)).test(z)
    assert cut.bound > full.bound
    assert (cut.classifier(z) == truth(z))[cut.decided].all()


def test_labels_that_are_not_convex_are_rejected():
    x = np.random.default_rng(2).normal(size=(200, 2))
    result = Intersection(epsilon=0.99).fit(x, np.sign(x[:, 0] * x[:, 1])).test(x)
    assert (result.verdict, result.reason) == ("reject", "no convex set fits the training labels")


def test_the_relevant_plane_is_found_among_many_columns():
    x, z = np.random.default_rng(3).normal(size=(2, 4000, 12))
    result = Intersection().fit(x, truth(x)).test(z)
    assert (result.classifier(z) != truth(z)).mean() < 0.02
    assert not result.certified
