"""A user's table as a data set."""

from pathlib import Path

import numpy as np

from shiftproof.arrays import Codes, Mask
from shiftproof.data.features import Encoder, feature_kinds
from shiftproof.data.own.holdout import Split, binary, linked
from shiftproof.data.prepared import Prepared
from shiftproof.data.repeats import equal_rows
from shiftproof.data.source import Source
from shiftproof.data.table import Table, read_table
from shiftproof.data.table.values import Kind
from shiftproof.errors import InputError


def latest(table: Table, column: str, share: float) -> Mask:
    """About that share of the rows, all later than every other row."""
    times = table.numbers(column)
    if (missing := np.isnan(times)).any():
        raise table.error(int(missing.argmax()), column, "is no time; fill it or delete the row")
    cut = np.quantile(times, 1 - share, method="lower")
    later: Mask = times > cut if cut < times.max() else times == cut
    return later


def duplicates(table: Table, kinds: dict[str, Kind]) -> Codes:
    """One code for rows that agree in these columns, whatever their identifiers or labels."""
    if not kinds:
        raise InputError(f"{table.source} has no feature that varies over the training rows")
    columns = [
        table.categories(name).codes if kind == "category" else table.numbers(name, kind)
        for name, kind in kinds.items()
    ]
    return equal_rows(np.nan_to_num(np.column_stack(columns), copy=False, nan=np.inf))


def prepare(source: Source) -> Prepared:
    table = read_table(source.path, decimal=source.decimal)
    if source.label is None:
        columns = ", ".join(table.names[:30])
        raise InputError(f"name the column of classes with `--config label=COLUMN`: {columns}")
    classes = binary(table.labels(source.label), source.minority, "minority")
    groups = None
    if source.group:
        groups = binary(table.labels(source.group), source.minority_group, "minority_group")
        groups = groups.of(table.find(source.group))
    roles = [name for name in (source.label, source.entity, source.time) if name]
    if source.group and table.find(source.group) == table.find(source.label):
        raise InputError("`group` and `label` name one column; leave `group` out for label shift")
    drop = roles + source.drop
    cluster = duplicates(table, feature_kinds(table, drop, source.categorical)[0])
    if source.entity:
        cluster = linked(cluster, table.labels(source.entity).codes)
    notes, test = [f"The classes are in the column {table.find(source.label)!r}."], None
    if source.time:
        test = latest(table, source.time, source.test_share)
        notes.append(f"The test rows are the latest by {table.find(source.time)!r}.")
    split = Split(source, classes, groups, cluster, notes, test)
    encoder = Encoder.fit(table, ~split.test, drop=drop, categorical=source.categorical)
    x = encoder.transform(table, dtype=np.float32)
    notes += [note.replace(table.source, Path(table.source).name) + "." for note in table.notes]
    return split.prepared(x)
