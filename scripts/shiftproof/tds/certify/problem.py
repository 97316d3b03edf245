"""A user's tables as the matrices and ±1 labels that a learner takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Floats, Mask
from shiftproof.data.features import Encoder
from shiftproof.data.table import Categories, Table, read_table
from shiftproof.data.table.layout import fold
from shiftproof.data.table.values import Mark
from shiftproof.errors import InputError
from shiftproof.tds.base import MAX_CELLS
from shiftproof.tds.learner import Labels
from shiftproof.tds.logistic import MAX_FEATURES


@dataclass(frozen=True)
class Problem:
    x: Floats
    y: Labels
    test: Floats
    audit: tuple[Floats, Labels] | None
    names: list[str]
    """Of the features."""
    classes: NDArray[Any]
    """The labels that −1 and +1 stand for."""
    rows: NDArray[np.int64]
    """Each test row's number in its file."""
    notes: list[str]


def read_problem(
    train: object,
    test: object,
    label: str | None,
    audit: object,
    *,
    drop: Iterable[str],
    categorical: Iterable[str],
    decimal: Mark | None,
) -> Problem:
    training, answers, column = _labelled(train, label, "train", decimal)
    classes, values = _two_classes(answers, column)
    unused = [*drop, *[column] * (answers is training)]
    encoder = Encoder.fit(training, drop=unused, categorical=categorical)
    x, notes = _features(encoder, training), training.notes
    known = set(map(fold, training.names))
    del training, answers  # their text takes several times the memory of their features

    testing = read_table(test, name="test", decimal=decimal)
    z = _features(encoder, testing)
    for name in testing.names:
        if fold(name) not in known:
            testing.note(name, "not used, for the training rows lack it")
    unseen = _unseen(encoder, testing)
    notes = notes + testing.notes

    def widened(matrix: Floats, flag: Mask | bool) -> Floats:
        """A last feature, zero in training, takes rows with unseen values out of its span."""
        return (
            np.vstack([matrix.T, np.broadcast_to(flag, len(matrix))]).T if unseen.any() else matrix
        )

    sample = None
    if audit is not None:
        audited, truth, name = _labelled(audit, label, "audit", decimal)
        codes = truth.labels(name).recoded(classes.keys, -1)
        if (codes < 0).any():
            raise truth.error(int(codes.argmin()), name, "is not a label of the training rows")
        sample = widened(_features(encoder, audited), False), 2 * codes - 1
        notes += audited.notes
    return Problem(
        x=widened(x, False),
        y=2 * classes.codes - 1,
        test=widened(z, unseen),
        audit=sample,
        names=encoder.names,
        classes=values,
        rows=testing.rows,
        notes=notes,
    )


def _two_classes(table: Table, column: str) -> tuple[Categories, NDArray[Any]]:
    """Also the two labels, in the type that they were given in."""
    classes = table.labels(column)
    if len(classes.keys) != 2:
        counts = zip(classes.names[:5], np.bincount(classes.codes), strict=False)
        found = ", ".join(f"{name!r} in {count:,} row(s)" for name, count in counts)
        raise InputError(
            f"{table.source}, column {column!r}: labels need exactly two values, "
            f"not {len(classes.keys):,}: {found}" + (", ..." if len(classes.keys) > 5 else "")
        )
    values = [table.cell(int((classes.codes == code).argmax()), column) for code in (0, 1)]
    return classes, np.array(classes.names if isinstance(values[0], str) else values)


def _unseen(encoder: Encoder, table: Table) -> Mask:
    unseen = np.zeros(len(table), dtype=bool)
    for name, rows in encoder.unseen(table).items():
        unseen |= rows
        table.note(
            name,
            f"{rows.sum():,} row(s), first row {table.rows[rows][0]}, have a value or gap "
            "that no training row has, and count as undecided",
        )
    return unseen


def _labelled(
    data: object, label: str | None, name: str, decimal: Mark | None
) -> tuple[Table, Table, str]:
    """The rows, the table that holds their labels, and its column."""
    if isinstance(data, tuple) and len(data) == 2:
        rows = read_table(data[0], name=name, decimal=decimal)
        answers = read_table({"label": data[1]}, name=name)
        if len(rows) != len(answers):
            raise InputError(f"{name} has {len(rows):,} rows but {len(answers):,} labels")
        return rows, answers, "label"
    if not isinstance(label, str):
        raise InputError(f"name the label column, or give {name} as a pair (rows, labels)")
    table = read_table(data, name=name, decimal=decimal)
    return table, table, table.find(label)


def _features(encoder: Encoder, table: Table) -> Floats:
    width = len(encoder.names)
    if width >= MAX_FEATURES or len(table) * (width + 1) > MAX_CELLS:
        raise InputError(
            f"{table.source} gives {len(table):,} rows of {width:,} features; certify takes "
            f"under {MAX_FEATURES} features and {MAX_CELLS:,} values, so drop columns or rows"
        )
    return encoder.transform(table)
