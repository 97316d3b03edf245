"""Cells from a file of any supported format, or from data in memory."""

import re
import zipfile
from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from shiftproof.data.source import MAX_BYTES
from shiftproof.data.table.layout import (
    HEAD,
    Cells,
    below_header,
    check_size,
    column_names,
    header_row,
)
from shiftproof.errors import InputError

PIECE = 1 << 27
"""Text is unpacked so many bytes at a time, until it ends or passes the limit."""


def file_cells(path: Path) -> Cells:
    if not path.is_file():
        raise InputError(f"{path} is not a file" if path.exists() else f"{path} does not exist")
    _check_bytes(path, path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(4)
    if start == b"\xd0\xcf\x11\xe0":
        raise InputError(f"{path} is old Excel; save it as CSV, TSV, Parquet or xlsx")
    return {b"PAR1": _read_parquet, b"PK\x03\x04": _read_workbook}.get(start, _read_delimited)(path)


def memory_cells(source: str, data: Any) -> Cells:
    """From a pandas or Polars frame, a mapping of columns, or a matrix (columns x1, x2, ...)."""
    if isinstance(data, pl.DataFrame):
        columns = [(column.name, column) for column in data]
    elif isinstance(data, Mapping) or hasattr(data, "columns"):
        columns = [(name, _series(source, values)) for name, values in data.items()]
    elif np.ndim(data) == 2:
        columns = [(f"x{i + 1}", _series(source, v)) for i, v in enumerate(np.asarray(data).T)]
    else:
        raise InputError(f"{source} must be a path, a data frame, a mapping of columns or a matrix")
    lengths = sorted({len(values) for _, values in columns}) or [0]
    if len(lengths) > 1:
        raise InputError(f"{source}: columns have from {lengths[0]} to {lengths[-1]} rows")
    check_size(source, lengths[0], len(columns))
    names = column_names(source, [name for name, _ in columns])
    frame = pl.DataFrame({name: values for name, (_, values) in zip(names, columns, strict=True)})
    return Cells(frame, np.arange(frame.height) + 1)


def _series(source: str, values: Any) -> pl.Series:
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"{source}: each column must hold one value a row")
    declared = hasattr(values, "cat") or hasattr(values, "categories")
    if array.dtype.kind in "biuf" and not declared:
        return pl.Series(values=array)
    if array.dtype.kind == "M":
        return pl.Series(array.astype("datetime64[us]"))
    if hasattr(values, "isna"):
        array = np.where(values.isna(), np.array(None), array)
    text = pl.Series([None if v is None else str(v) for v in array.tolist()], dtype=pl.String)
    return text.cast(pl.Categorical) if declared else text


def _check_bytes(path: Path, size: int) -> None:
    if size > (limit := MAX_BYTES["own_table"]):
        raise InputError(f"{path} holds {size / 1e9:.1f} GB; the limit is {limit / 1e9:.0f} GB")


def _unpacked(path: Path) -> bytes:
    from xopen import xopen

    pieces = MAX_BYTES["own_table"] // PIECE + 1
    try:
        with xopen(path, "rb", threads=0) as file:
            content = b"".join(islice(iter(lambda: file.read(PIECE), b""), pieces))
    except Exception as error:  # each kind of compression has errors of its own
        raise InputError(f"{path} cannot be read: {error}") from None
    _check_bytes(path, len(content))
    return content


def _read_delimited(path: Path) -> Cells:
    from shiftproof.data.table.delimited import as_utf8, read_text

    return read_text(str(path), *as_utf8(str(path), _unpacked(path)))


def _read_parquet(path: Path) -> Cells:
    try:
        scan = pl.scan_parquet(path.resolve(), glob=False)
        check_size(str(path), scan.select(pl.len()).collect().item(), len(scan.collect_schema()))
        frame = scan.collect()
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} is not a readable Parquet file: {error}") from None
    return memory_cells(str(path), frame.drop("__index_level_0__", strict=False))


def _read_workbook(path: Path) -> Cells:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        _check_workbook_size(path)
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        visible = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in visible)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
        grid = sheet.to_python(skip_empty_area=False) if sheet else []
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a readable xlsx workbook: {error}") from None
    head = [[_text(cell) for cell in row] for row in grid[:HEAD]]
    head = head[: header_row(str(path), head) + 1]
    check_size(str(path), len(grid), len(head[-1]))
    body = pl.DataFrame(
        pl.Series(str(i), [_text(row[i]) or None for row in grid[len(head) :]], dtype=pl.String)
        for i in range(len(head[-1]))
    )
    cells = below_header(str(path), head, body)
    if sheet and len(visible) > 1:
        cells.notes.append(f"{path}: read {sheet.name!r}, the largest of {len(visible)} sheets")
    return cells


def _check_workbook_size(path: Path) -> None:
    """Before unpacking: one far cell makes a small file a huge grid."""
    with zipfile.ZipFile(path) as archive:
        _check_bytes(path, sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            with archive.open(name) as member:
                extent = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', member.read(4096))
            if extent:
                columns = sum((c - 64) * 26**i for i, c in enumerate(reversed(extent[1])))
                check_size(str(path), int(extent[2]), columns)


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
