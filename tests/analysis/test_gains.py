import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from shiftproof.analysis.gains import Accuracies
from shiftproof.analysis.runs import METRICS, by_cell
from shiftproof.errors import InputError
from shiftproof.report.sections.experiment import headline, verdicts
from shiftproof.stats.intervals import student, with_test_rows

BASE, DOGS, CATS = (50, 10), (50, 40), (90, 10)


@settings(max_examples=25)
@given(st.lists(st.integers(0, 1000), min_size=2, max_size=8, unique=True))
def test_the_interval_is_students(values):
    found = student(values)
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval()
    )


def test_one_seed_cannot_tell():
    assert (student([0.3]).low, student([0.3]).verdict) == (None, "cannot tell")


@pytest.mark.parametrize("copies", [1, 5])
def test_intervals_cover_the_sampling_of_test_rows(copies):
    """Seeds that agree, on rows that come in identical copies: the true gain is 0.1."""
    generator = np.random.default_rng(0)
    group, cluster = np.repeat([0, 1], [200 * copies, 25 * copies]), np.arange(225).repeat(copies)
    covered = 0
    for _ in range(400):
        rows = generator.choice([-1.0, 0, 1], 225, p=[0.1, 0.7, 0.2]).repeat(copies)
        found = with_test_rows(np.tile(rows, (3, 1)), group, cluster)
        covered += found.low <= 0.1 <= found.high
    assert 0.92 <= covered / 400 <= 0.995


def runs(method, accuracies, validation=0.5):
    shared = dict.fromkeys(METRICS, validation) | {"protocol": "p", "path": "a.json", "curve": {}}
    return [
        shared
        | {
            "method": method,
            "n_majority": size[0],
            "n_minority": size[1],
            "seed": seed,
            "test_accuracy": value,
        }
        for size, values in accuracies.items()
        for seed, value in enumerate(values)
    ]


def gains(accuracies):
    return pd.DataFrame(Accuracies(by_cell(runs("m", accuracies))).gain_rows())


def test_gains_are_paired_over_the_seeds_that_both_sizes_have():
    base, dogs = [0.5, 0.6, 0.7, 0.1], [0.55, 0.66, 0.74]
    (row,) = gains({BASE: base, DOGS: dogs}).itertuples()
    assert (row.low, row.high) == pytest.approx(
        stats.ttest_rel(dogs, base[:3]).confidence_interval()
    )
    assert (row.comparison, row.seeds, row.verdict) == ("minority", 3, "gain")


@pytest.mark.parametrize(
    ("dogs", "words"),
    [
        ([0.70, 0.71, 0.72], ["dogs raises", "as the paper claims", "More dogs help"]),
        ([0.40, 0.41, 0.42], ["dogs lowers", "Against the paper's claim", "More dogs harm"]),
        (
            [0.50, 0.60, 0.70],
            ["cannot tell whether added dogs", "cannot tell whether more dogs help"],
        ),
    ],
)
def test_the_findings_follow_the_data(dogs, words):
    table = gains({BASE: [0.6, 0.6, 0.6], DOGS: dogs, CATS: [0.6, 0.61, 0.59]})
    assert [word for word in words if word not in headline(table) + verdicts(table)] == []


def test_the_best_method_is_chosen_on_validation_rows():
    lucky, sound = runs("lucky", {BASE: [0.9]}, 0.6), runs("sound", {BASE: [0.5]}, 0.7)
    assert Accuracies(by_cell(lucky + sound)).chosen() == "sound"


def test_records_are_never_pooled_across_protocols_or_counted_twice():
    first, second = runs("m", {BASE: [0.5, 0.6]})
    with pytest.raises(InputError, match="repeat a run"):
        by_cell([first, first])
    with pytest.raises(InputError, match="differ in protocol"):
        by_cell([first, second | {"protocol": "q"}])
