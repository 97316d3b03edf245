from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from scipy.stats import ttest_rel

from shiftproof.analysis.comparisons import Comparisons
from shiftproof.analysis.gains import Accuracies
from shiftproof.analysis.runs import by_cell, read_records, runs_of
from shiftproof.analysis.sweeps import Sweeps
from shiftproof.stats.intervals import holm
from shiftproof.training.record import Divergence


@pytest.fixture(scope="module")
def records(root):
    return read_records(sorted(root.glob("results/archive/grid/records/*.json")))


def test_holm_has_the_textbook_values():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])


def test_every_pair_is_a_paired_test_and_a_verdict_needs_the_correction(records):
    cells = by_cell(runs_of(records))
    pairs = pd.DataFrame(Comparisons(Accuracies(cells), {}).pair_rows())
    assert len(pairs) == 13 * 4 * 3
    for row in pairs.itertuples():
        sides = (
            cells[name, (row.n_majority, row.n_minority)] for name in (row.method, row.against)
        )
        test = ttest_rel(*([side[k].result.test_accuracy for k in range(5)] for side in sides))
        assert (row.low, row.high, row.p_value) == pytest.approx(
            (*test.confidence_interval(), test.pvalue)
        )
    assert ((pairs.verdict != "cannot tell") == (pairs.p_adjusted < 0.05)).all()
    assert (pairs.p_value < 0.05).sum() > (pairs.p_adjusted < 0.05).sum()


def test_a_sweep_chooses_on_validation_rows_and_never_a_value_that_diverged(records):
    record = next(each for each in records.values() if each.settings.method == "iw_ce")

    def variant(rate, validation, test, diverged=()):
        run = replace(record.runs[0], validation_accuracy=validation, test_accuracy=test)
        settings = replace(record.settings, learning_rate=rate)
        return replace(record, settings=settings, runs=[run], diverged=list(diverged))

    tried = [
        variant(0.1, 0.6, 0.9),
        variant(0.2, 0.7, 0.5),
        variant(9, 0.8, 0.8, [Divergence(1, 1, "")]),
    ]
    sweeps = Sweeps(runs_of({Path(str(k)): each for k, each in enumerate(tried)}), tried)
    assert [run.result.test_accuracy for run in sweeps.chosen()] == [0.5]
    shown = [(row["value"], row.get("test_accuracy"), row["chosen"]) for row in sweeps.rows()]
    assert shown == [("0.1", 0.9, False), ("0.2", 0.5, True), ("9", None, False)]


def test_archived_runs_are_labelled_and_paired_by_seed(records):
    cells = by_cell(runs_of(records))
    fresh = {cell: runs for cell, runs in cells.items() if cell == ("tilted", (2500, 500))}
    first, *_ = rows = list(Comparisons(Accuracies(fresh), cells).pair_rows())
    assert {row["archived"] for row in rows} == {True}
    assert (first["method"], first["seeds"]) == ("tilted", 5)
    itself = next(r for r in rows if (r["method"], r["against"]) == ("tilted", "tilted (archived)"))
    assert (itself["gain"], itself["verdict"]) == (0, "cannot tell")
