"""Columns as a matrix of features. Whatever is fitted is fitted on training rows only."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shiftproof.arrays import Mask, Rows
from shiftproof.data.table import Table
from shiftproof.data.table.values import Kind
from shiftproof.errors import InputError

MAX_LEVELS = 50
"""The most frequent values of a column get a feature each; the rarer ones share one."""
MAX_FEATURES = 2_000
MAX_ENTRIES = 400_000_000
IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|row ?(names?)?|unnamed:? \d+))$|[a-z]I[dD]$"
)

Selection: TypeAlias = Mask | Rows | slice
ALL = slice(None)


@dataclass(frozen=True)
class Scaled:
    """Numbers or times, standardised. A missing one becomes the mean and sets an indicator."""

    column: str
    kind: Kind
    mean: float
    deviation: float
    """Zero if the values are constant, and then they give no feature."""
    has_gaps: bool

    @property
    def names(self) -> list[str]:
        value = [self.column] if self.deviation > 0 else []
        return [*value, f"{self.column} missing"] if self.has_gaps else value

    def write(self, table: Table, rows: Selection, out: NDArray[Any]) -> None:
        numbers = table.numbers(self.column, self.kind)[rows]
        missing = np.isnan(numbers)
        if self.deviation > 0:
            np.multiply(numbers - self.mean, 1 / self.deviation, out=out[:, 0])
            out[:, 0][missing] = 0
        if self.has_gaps:
            out[:, -1] = missing

    def unseen(self, table: Table) -> Mask:
        numbers = table.numbers(self.column, self.kind)
        missing = np.isnan(numbers)
        unseen = missing & (not self.has_gaps)
        return unseen if self.deviation > 0 else unseen | (~missing & (numbers != self.mean))


@dataclass(frozen=True)
class OneHot:
    """An indicator for each frequent value. The empty cell is a value; an unseen one sets none."""

    column: str
    keys: tuple[str, ...]
    """Every value in the training rows, the frequent ones first."""

    @property
    def names(self) -> list[str]:
        levels = [*self.keys[:MAX_LEVELS], "(other)"][: len(self.keys)]
        return [f"{self.column}={level}" for level in levels] if len(levels) > 1 else []

    def write(self, table: Table, rows: Selection, out: NDArray[Any]) -> None:
        codes = table.categories(self.column).recoded(self.keys, -1)[rows]
        out[:] = np.minimum(codes, MAX_LEVELS)[:, None] == np.arange(out.shape[1])

    def unseen(self, table: Table) -> Mask:
        return table.categories(self.column).recoded(self.keys, -1) < 0


@dataclass(frozen=True)
class Encoder:
    columns: tuple[Scaled | OneHot, ...]
    identifiers: tuple[str, ...]
    """Columns that name rows rather than describe them, and are left out."""

    @classmethod
    def fit(
        cls,
        table: Table,
        rows: Selection = ALL,
        *,
        drop: Iterable[str] = (),
        categorical: Iterable[str] = (),
    ) -> Self:
        """On the training `rows`, from all columns but `drop`, which must include the label."""
        kinds, identifiers = feature_kinds(table, drop, categorical)
        columns = (
            _one_hot(table, name, rows) if kind == "category" else _scaled(table, name, kind, rows)
            for name, kind in kinds.items()
        )
        encoder = cls(tuple(columns), tuple(identifiers))
        if not encoder.names:
            raise InputError(f"{table.source} has no feature that varies over the training rows")
        return encoder

    @property
    def names(self) -> list[str]:
        """One for each feature."""
        return [name for column in self.columns for name in column.names]

    def transform(
        self, table: Table, rows: Selection = ALL, dtype: DTypeLike = np.float64
    ) -> NDArray[Any]:
        """Rows by features, for any table that has the fitted columns, in any order."""
        height, width = len(table.rows[rows]), len(self.names)
        if width > MAX_FEATURES or height * width > MAX_ENTRIES:
            raise InputError(
                f"{table.source} gives {height:,} rows of {width:,} features; the limits are "
                f"{MAX_FEATURES:,} features and {MAX_ENTRIES:,} entries, so drop some columns"
            )
        out = np.empty((height, width), dtype, order="F")
        start = 0
        for column in self.columns:
            if column.names:
                column.write(table, rows, out[:, start : start + len(column.names)])
                start += len(column.names)
        return out

    def unseen(self, table: Table) -> dict[str, Mask]:
        """By column, the rows with something that the features cannot express.

        That is a new category, a first missing value, or a change in a constant column.
        """
        masks = {column.column: column.unseen(table) for column in self.columns}
        return {name: mask for name, mask in masks.items() if mask.any()}


def feature_kinds(
    table: Table, drop: Iterable[str], categorical: Iterable[str]
) -> tuple[dict[str, Kind], list[str]]:
    """The columns that describe rows, each with its kind, and those that only name them."""
    dropped, declared = set(map(table.find, drop)), set(map(table.find, categorical))
    kinds: dict[str, Kind] = {}
    identifiers = []
    for name in (name for name in table.names if name not in dropped):
        kind = "category" if name in declared else table.kind(name)
        if name not in declared and _is_identifier(table, name, kind):
            identifiers.append(name)
            table.note(name, "left out, for it looks like an identifier")
        else:
            kinds[name] = kind
    return kinds, identifiers


def _scaled(table: Table, name: str, kind: Kind, rows: Selection) -> Scaled | OneHot:
    numbers = table.numbers(name, kind)[rows]
    present = numbers[~np.isnan(numbers)]
    if not present.size:  # nothing shows that the column is for numbers
        return _one_hot(table, name, rows)
    gaps = present.size < numbers.size
    if present.min() == present.max():
        return Scaled(name, kind, float(present[0]), 0.0, gaps)
    return Scaled(name, kind, float(present.mean()), float(present.std()), gaps)


def _one_hot(table: Table, name: str, rows: Selection) -> OneHot:
    found = table.categories(name)
    counts = np.bincount(found.codes[rows] + 1)
    keys = ("", *found.keys)
    frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(frequent) > MAX_LEVELS:
        table.note(name, f"all but the {MAX_LEVELS} most frequent values share one feature")
    return OneHot(name, tuple(keys[i] for i in frequent))


def _is_identifier(table: Table, name: str, kind: Kind) -> bool:
    """Mostly distinct text; or whole numbers that count the rows, or are distinct and so named."""
    named = bool(IDENTIFIER.search(name))
    if kind == "time" or (len(table) < 20 and not named):
        return False
    if kind == "category":
        return len(table.categories(name).keys) > len(table) / 2
    numbers = table.numbers(name, kind)
    if not (numbers[:8] % 1 == 0).all() or not (numbers % 1 == 0).all():
        return False
    if named:
        return len(np.unique(numbers)) > len(table) / 2
    return bool(numbers[0] in (0, 1) and (np.diff(numbers) == 1).all())
