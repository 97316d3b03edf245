"""A table's columns, as numbers, times or categories.

A column is interpreted when it is asked for, so one that nobody uses cannot cause an error.
"""

import os
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from shiftproof.arrays import Floats
from shiftproof.data.table import values
from shiftproof.data.table.categories import SHORT_NUMBER, Categories, categories_of
from shiftproof.data.table.formats import file_cells, memory_cells
from shiftproof.data.table.layout import Cells, fold, header_hint
from shiftproof.errors import InputError, suggestion

LARGEST = 1e100
"""Sums of squares of numbers up to this size stay finite."""


class Table:
    """Columns are named without regard to letter case or spacing."""

    def __init__(self, source: str, cells: Cells, decimal: values.Mark | None = None) -> None:
        if cells.frame.is_empty():
            raise InputError(f"{source} has no rows of data")
        self.source = source
        self.names = tuple(cells.frame.columns)
        self.rows = cells.rows
        self.notes = cells.notes
        self._cells = cells
        self._decimal = decimal
        self._columns = {fold(column.name): column for column in cells.frame}
        self._numbers: dict[str, Floats] = {}
        self._categories: dict[str, Categories] = {}
        self._plain_numbers: dict[str, pl.Series | None] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._columns

    def find(self, name: str) -> str:
        """The column's name as the header spells it."""
        return self._column(name).name

    def cell(self, position: int, name: str) -> object:
        """As it was given: text from a file of text, else a value of the column's own type."""
        cell = self._as_given(name)[position]
        objects = self._cells.objects.get(self.find(name))
        return cell if cell is None or objects is None else objects.item(position)

    def error(self, position: int, name: str, problem: str) -> InputError:
        """About the cell at this position (from 0), with its file, row, column and text."""
        value = self.cell(position, name)
        cell = "an empty cell" if value is None else repr(str(value)[:60])
        place = f"{self.source}, row {self.rows[position]}, column {self.find(name)!r}"
        return InputError(f"{place}: {cell} {problem}")

    def kind(self, name: str) -> values.Kind:
        column = self._column(name)
        if column.dtype == pl.String:
            return values.kind_of(column) if self._plain(column) is None else "number"
        if column.dtype in (pl.Date, pl.Datetime):
            return "time"
        return "number" if column.dtype.is_numeric() or column.dtype.is_temporal() else "category"

    def numbers(self, name: str, kind: values.Kind | None = None) -> Floats:
        """Numbers, or times as days since 1970; NaN where missing. Anything else is refused."""
        if fold(name) not in self._numbers:
            try:
                numbers = self._parse(name, kind or self.kind(name)).to_numpy()
            except values.CellError as error:
                raise self.error(error.position, name, str(error)) from None
            if np.fmax.reduce(numbers) > LARGEST or np.fmin.reduce(numbers) < -LARGEST:
                huge = int((np.abs(numbers) > LARGEST).argmax())
                raise self.error(huge, name, "is too large; correct or empty it")
            self._numbers[fold(name)] = numbers
        return self._numbers[fold(name)]

    def categories(self, name: str) -> Categories:
        """Any column, by its distinct values."""
        if fold(name) not in self._categories:
            self._categories[fold(name)] = found = categories_of(self._as_given(name))
            if merged := found.merged():
                more = f", and likewise {len(merged) - 1:,} more" if merged[1:] else ""
                self.note(name, f"{_listed(merged[0])} are read as one value{more}")
            if apart := found.apart():
                self.note(name, f"{_listed(apart)} each fill many rows, so they stay apart")
        return self._categories[fold(name)]

    def labels(self, name: str) -> Categories:
        """Classes, groups or entities: categories of which every row must have one."""
        found = self.categories(name)
        words = [key for key in found.keys if key not in values.MISSING]
        numeric = bool(words) and all(SHORT_NUMBER.fullmatch(key) for key in words)
        markers = values.MISSING if numeric else values.NO_VALUE
        if (missing := np.isin([*map(fold, found.keys), ""], markers)[found.codes]).any():
            raise self.error(int(missing.argmax()), name, "is no value; fill it or delete the row")
        if "na" in found.keys:
            self.note(name, "'NA' is read as a value of its own, not as missing")
        return found

    def note(self, name: str, remark: str) -> None:
        if (note := f"{self.source}, column {self.find(name)!r}: {remark}") not in self.notes:
            self.notes.append(note)

    def _column(self, name: str) -> pl.Series:
        if name not in self:
            hint = suggestion(name, self.names) if len(self.names) <= 200 else "check the header"
            raise InputError(
                f"{self.source} has no column {name!r}; {header_hint(self.names) or hint}"
            )
        column = self._columns[fold(name)]
        if isinstance(column.dtype, pl.List | pl.Array | pl.Struct | pl.Binary | pl.Object):
            raise InputError(f"{self.source}, column {name!r}: drop it; it holds {column.dtype}")
        return column

    def _as_given(self, name: str) -> pl.Series:
        column = self._column(name)
        reread = self._cells.text
        return reread(column.name) if reread and column.dtype != pl.String else column

    def _parse(self, name: str, kind: values.Kind) -> pl.Series:
        column = (
            self._as_given(name) if kind == "time" or self._decimal == "," else self._column(name)
        )
        if kind == "time":
            dated = column.dtype in (pl.Date, pl.Datetime)
            return values.days(column) if dated else values.parse_times(column.cast(pl.String))
        if column.dtype.is_numeric() or column.dtype == pl.Boolean:
            return column if column.dtype == pl.Float64 else column.cast(pl.Float64)
        if column.dtype in (pl.Duration, pl.Time):
            return column.cast(pl.Duration("us")).dt.total_microseconds() / 1e6
        text = column.cast(pl.String)
        mark = self._decimal
        if mark is None and values.needs_mark(text):
            mark = self._mark(text)
        plain = None if mark == "," else self._plain(text)
        return values.parse_numbers(text, mark) if plain is None else plain

    def _plain(self, text: pl.Series) -> pl.Series | None:
        if text.name not in self._plain_numbers:
            self._plain_numbers[text.name] = values.plain_numbers(text)
        return self._plain_numbers[text.name]

    def _mark(self, text: pl.Series) -> values.Mark:
        """The decimal mark of a column such as 1.234, which only the rest of the file can tell."""
        commas = text.str.contains(",").any()
        separator = self._cells.separator
        if not commas and (not separator or (separator != ";" and "," not in self._marks)):
            return "."
        if len(self._marks) == 1 and separator:
            return next(iter(self._marks))
        raise values.CellError(
            text.str.contains(r"\d[.,]"),
            "may have a decimal or a thousands mark; drop thousands marks, or set the decimal mark",
        )

    @cached_property
    def _marks(self) -> set[values.Mark]:
        text = [column for column in self._cells.frame.head(1000) if column.dtype == pl.String]
        return values.marks_shown(pl.concat(text))


def _listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:6]) + (", ..." if names[6:] else "")


def read_table(
    data: object, *, name: str = "the table", decimal: values.Mark | None = None
) -> Table:
    """From a path, a pandas or Polars frame, a mapping of columns or a matrix.

    Messages call data in memory `name`. `decimal` is the decimal mark, if the file cannot tell.
    """
    if isinstance(data, Table):
        return data
    if isinstance(data, str | os.PathLike):
        return Table(str(Path(data)), file_cells(Path(data)), decimal)
    return Table(name, memory_cells(name, data), decimal)
