from dataclasses import fields
from pathlib import Path

import pytest

from shiftproof.analysis.runs import runs_of
from shiftproof.training.plan import Plan
from shiftproof.training.record import Curve, DataFacts, Metrics, Record, RunResult

NAMES = {"name": "pets", "shift": "label", "majority": "a", "minority": "b", "positive": "b"}
DATA = DataFacts(**NAMES, prevalence=0.2, checksum="c", test_rows=10)


@pytest.fixture(scope="session")
def runs():
    def made_up(method, accuracies, validation=0.6, **settings):
        """`accuracies` holds a value for each seed, by size."""
        records = {}
        for size, values in accuracies.items():
            for seed, value in enumerate(values):
                result = RunResult(
                    **{metric.name: value for metric in fields(Metrics)},
                    n_majority=size[0],
                    n_minority=size[1],
                    validation_accuracy=validation,
                    seconds=1,
                    cpu_seconds=1,
                    device="cpu",
                    curve=Curve([], [], []),
                )
                plan = Plan(method, seed, [size], **settings)
                records[Path(f"{method}-{seed}-{size}")] = Record(plan, DATA, None, {}, [result])
        return runs_of(records)

    return made_up
