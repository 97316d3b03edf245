"""Columns as a matrix of features. Whatever is fitted is fitted on training rows only."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from shiftproof.arrays import Floats, Mask, Rows
from shiftproof.data.table import Table
from shiftproof.data.table.values import Kind
from shiftproof.data.tails import robust_knots, stray_cells
from shiftproof.errors import InputError

MAX_LEVELS = 50
"""The most frequent values of a column get a feature each; the rarer ones share one."""
MAX_FEATURES = 5_000
MAX_ENTRIES = 400_000_000
IDENTIFIER = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|row ?(names?)?|unnamed:? \d+))$|[a-z]I[dD]$"
)

LEFT_OUT = "left out, for it looks like an identifier"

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
    knots: tuple[list[float], list[float]] | None = None
    """Values are first replaced by interpolation between these, if there are any."""

    @property
    def names(self) -> list[str]:
        value = [self.column] if self.deviation > 0 else []
        return [*value, f"{self.column} missing"] if self.has_gaps else value

    def read(self, table: Table) -> Floats:
        return table.numbers(self.column, self.kind)

    def write(self, numbers: Floats, out: NDArray[Any]) -> None:
        missing = np.isnan(numbers)
        if self.deviation > 0:
            numbers = np.interp(numbers, *self.knots) if self.knots else numbers
            np.multiply(numbers - self.mean, 1 / self.deviation, out=out[:, 0])
            out[:, 0][missing] = 0
        if self.has_gaps:
            out[:, -1] = missing

    def unseen(self, numbers: Floats) -> Mask:
        missing = np.isnan(numbers)
        unseen = missing & (not self.has_gaps)
        return unseen if self.deviation > 0 else unseen | (~missing & (numbers != self.mean))


@dataclass(frozen=True)
class OneHot:
    """An indicator for each frequent value. The empty cell is a value; an unseen one sets none."""

    column: str
    values: tuple[str, ...]
    """Every value in the training rows, the frequent ones first."""
    levels: tuple[str, ...]
    """Those with an indicator, as features are named."""

    @property
    def names(self) -> list[str]:
        return [f"{self.column}={level}" for level in self.levels] if self.levels[1:] else []

    def read(self, table: Table) -> Floats:
        return table.categories(self.column).recoded(self.values, -1).astype(np.float64)

    def write(self, codes: Floats, out: NDArray[Any]) -> None:
        out[:] = np.minimum(codes, MAX_LEVELS)[:, None] == np.arange(out.shape[1])

    def unseen(self, codes: Floats) -> Mask:
        return codes < 0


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
        robust: bool = False,
    ) -> Self:
        """On the training `rows`, from all columns but `drop`, which must include the label.

        With `robust`, a few extreme values cannot flatten the rest of their column.
        """
        kinds, identifiers = feature_kinds(table, drop, categorical)
        for name in identifiers:
            table.note(name, LEFT_OUT)
        encoder = cls(fit_columns(table, kinds, rows, robust=robust), tuple(identifiers))
        if not encoder.names:
            raise InputError(f"{table.source} has no feature that varies over the training rows")
        return encoder

    @classmethod
    def parse(cls, stored: dict[str, Any]) -> Self:
        """From what `asdict` gave."""
        columns = ((OneHot if "levels" in each else Scaled)(**each) for each in stored["columns"])
        return cls(tuple(columns), tuple(stored["identifiers"]))

    @property
    def names(self) -> list[str]:
        """One for each feature."""
        return [name for column in self.columns for name in column.names]

    def read(self, table: Table, rows: Selection = ALL) -> Floats:
        """Rows by columns: numbers as they are, and categories by rank of frequency, or −1."""
        values = np.empty((len(table.rows[rows]), len(self.columns)), order="F")
        for place, column in enumerate(self.columns):
            values[:, place] = column.read(table)[rows]
        return values

    def expand(self, values: Floats, dtype: DTypeLike = np.float64) -> NDArray[Any]:
        """The features of what `read` gave."""
        out = np.empty((len(values), len(self.names)), dtype, order="F")
        start = 0
        for column, cells in zip(self.columns, values.T, strict=True):
            if width := len(column.names):
                column.write(cells, out[:, start : start + width])
                start += width
        return out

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
        return self.expand(self.read(table, rows), dtype)

    def unseen(self, table: Table) -> dict[str, Mask]:
        """By column, the rows with something that the features cannot express.

        That is a new category, a first missing value, or a change in a constant column.
        """
        masks = {column.column: column.unseen(column.read(table)) for column in self.columns}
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
        else:
            kinds[name] = kind
    return kinds, identifiers


def fit_columns(
    table: Table, kinds: dict[str, Kind], rows: Selection = ALL, *, robust: bool
) -> tuple[Scaled | OneHot, ...]:
    def fitted(name: str, kind: Kind) -> Scaled | OneHot:
        # In a column of gaps, nothing shows that it is for numbers.
        if kind == "category" or np.isnan(table.numbers(name, kind)[rows]).all():
            return _one_hot(table, name, rows)
        if robust and (far := stray_cells(table.numbers(name, kind))).size:
            cell = f"{table.cell(int(far[0]), name)} in row {table.rows[far[0]]}"
            more = f", like {far.size - 1:,} more," if far.size > 1 else ""
            table.note(
                name, f"{cell}{more} lies far from the rest; empty it if it stands for a gap"
            )
        return scaled(name, kind, table.numbers(name, kind)[rows], robust=robust)

    return tuple(fitted(name, kind) for name, kind in kinds.items())


def scaled(name: str, kind: Kind, numbers: Floats, *, robust: bool) -> Scaled:
    present = numbers[~np.isnan(numbers)]
    gaps = present.size < numbers.size
    if present.min() == present.max():
        return Scaled(name, kind, float(present[0]), 0.0, gaps)
    knots = robust_knots(present) if robust else None
    present = np.interp(present, *knots) if knots else present
    return Scaled(name, kind, float(present.mean()), float(present.std()), gaps, knots)


def _one_hot(table: Table, name: str, rows: Selection) -> OneHot:
    found = table.categories(name)
    counts = np.bincount(found.codes[rows] + 1)
    frequent = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    if len(frequent) > MAX_LEVELS:
        table.note(name, f"all but the {MAX_LEVELS} most frequent values share one feature")
    names, keys = ("", *found.names), ("", *found.keys)
    levels = [*(keys[i] for i in frequent[:MAX_LEVELS]), "(other)"][: len(frequent)]
    return OneHot(name, tuple(names[i] for i in frequent), tuple(levels))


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
