"""From the scores of a job's runs to its record."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Rows
from shiftproof.data.prepared import Prepared
from shiftproof.files import digest, replacing
from shiftproof.training.metrics import best_threshold, measure
from shiftproof.training.plan import Plan
from shiftproof.training.record import (
    DataFacts,
    Divergence,
    Record,
    RunResult,
    Training,
    score_files,
)


class Outcome(NamedTuple):
    """A positive score predicts the minority class."""

    training: Training
    test_scores: NDArray[Any]
    validation_rows: Rows
    validation_scores: NDArray[Any]

    def result(self, data: Prepared) -> RunResult:
        rows = self.validation_rows
        threshold = best_threshold(self.validation_scores, data.y[rows], data.group[rows])
        metrics = measure(self.test_scores, data, threshold)
        return RunResult(**vars(self.training), **vars(metrics), tuned_threshold=threshold)


def write_record(
    target: Path,
    plan: Plan,
    data: Prepared,
    outcomes: Sequence[Outcome | Divergence],
    versions: dict[str, str],
    commit: str | None,
) -> None:
    """The record lands last, so where it exists the job is complete."""
    finished = [outcome for outcome in outcomes if isinstance(outcome, Outcome)]
    test_file, validation_file = score_files(target)
    with replacing(test_file) as partial:
        np.save(partial, np.array([outcome.test_scores for outcome in finished], np.float32))
    arrays: dict[str, Any] = {}
    for position, outcome in enumerate(finished):
        arrays[f"rows_{position}"] = outcome.validation_rows
        arrays[f"scores_{position}"] = outcome.validation_scores
    with replacing(validation_file) as partial:
        np.savez(partial, **arrays)
    Record(
        settings=replace(plan.portable(), batch_size=plan.resolved_batch_size(data)),
        data=DataFacts(**vars(data.about), checksum=data.checksum, test_rows=int(data.test.sum())),
        commit=commit,
        versions=versions,
        runs=[outcome.result(data) for outcome in finished],
        diverged=[outcome for outcome in outcomes if isinstance(outcome, Divergence)],
        score_checksums=[digest(test_file), digest(validation_file)],
    ).save(target)
