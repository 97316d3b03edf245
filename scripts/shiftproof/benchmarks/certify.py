"""`certify` beside the drift tests that it replaces, and the table reader beside pandas."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import polars as pl

from shiftproof.arrays import Floats, Mask
from shiftproof.benchmarks.case import Case
from shiftproof.data.table import read_table
from shiftproof.tds.certify.api import certify
from shiftproof.tds.drift import domain_classifier_test, mmd_test

PEERS = {
    "domain classifier": domain_classifier_test,
    "MMD on only 2,000 + 2,000 of the rows": mmd_test,
}
PEER_COMMAND = """
import sys, pandas
from shiftproof.tds.drift import {0}
train, test = map(pandas.read_csv, sys.argv[1:])
print({0}(train.drop(columns="y").to_numpy(), test.to_numpy()))
"""


def cases() -> Iterator[Case]:
    x, y, test = _sample(10_000, 20, steepness=20)
    size = "10,000 + 10,000 rows, d = 20"
    pl.DataFrame(x).with_columns(y=y).write_csv("train.csv", float_precision=6)
    pl.DataFrame(test).write_csv("test.csv", float_precision=6)
    command = ["shiftproof", "certify", "train.csv", "test.csv", "--label", "y"]
    work = partial(certify, (x, y), test)
    for name, peer in PEERS.items():
        yield Case("certify, accepting", "python", size, work, name, partial(peer, x, test))
        script = ["python", "-c", PEER_COMMAND.format(peer.__name__), "train.csv", "test.csv"]
        yield Case("certify, accepting", "command", size, command, name, script)
    whole = partial(mmd_test, x, test, max_rows=len(x))
    yield Case("certify, accepting", "python", size, work, "MMD on all the rows", whole)
    for feature, rows, width, steepness, noise_free in (
        ("certify, explaining a rejection", 10_000, 20, 3, False),
        ("certify --noise-free", 10_000, 20, 1e12, True),
        ("certify, accepting", 100_000, 50, 20, False),
    ):
        x, y, test = _sample(rows, width, steepness)
        yield Case(
            feature,
            "python",
            f"{rows:,} + {rows:,} rows, d = {width}",
            partial(certify, (x, y), test, noise_free=noise_free),
            "domain classifier",
            partial(domain_classifier_test, x, test),
        )
    for rows in (10_000, 1_000_000):
        path = f"{rows}.csv"
        pl.DataFrame(_sample(rows, 10, 1)[0]).write_csv(path, float_precision=6)
        size = f"{rows:,} rows, 10 columns"
        ours, theirs = partial(_read_numbers, path), partial(pd.read_csv, path)
        yield Case("read a CSV table", "python", size, ours, "pandas", theirs)


def _sample(rows: int, width: int, steepness: float) -> tuple[Floats, Mask, Floats]:
    """Logistic labels, and test rows with another mean and scale."""
    rng = np.random.default_rng(7)
    x, test = rng.normal(size=(2, rows, width))
    normal = rng.normal(size=width)
    y = rng.logistic(size=rows) < x @ normal * steepness / np.linalg.norm(normal)
    return x, y, 1.2 * test + 0.1


def _read_numbers(path: str) -> list[Floats]:
    table = read_table(path)
    return [table.numbers(name) for name in table.names]
