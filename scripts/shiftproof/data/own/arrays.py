"""A user's .npz file: `x` and `y`, and optionally `group` and `test`."""

import zipfile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.data.features import MAX_ENTRIES, MAX_FEATURES, Encoder
from shiftproof.data.own.holdout import Binary, Split, binary
from shiftproof.data.prepared import Prepared
from shiftproof.data.repeats import equal_rows
from shiftproof.data.source import MAX_BYTES, MAX_VALUES, Source
from shiftproof.data.table import read_table
from shiftproof.errors import InputError

MOST_CHANNELS = 4
SIDES = range(4, 129)


def load(path: str) -> dict[str, NDArray[Any]]:
    """By name in lower case."""
    try:
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > (limit := MAX_BYTES["own_arrays"]):
            raise ValueError(f"it unpacks to {size:,} bytes; the limit is {limit:,}")
        with np.load(path) as file:
            return {name.lower(): file[name] for name in file.files}
    except (ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} cannot be read as arrays of numbers or text: {error}") from None


def inputs(x: NDArray[Any], path: str) -> NDArray[Any]:
    """Rows of features, or images with their channels last."""
    if x.dtype.kind not in "biuf" or not 2 <= x.ndim <= 4:
        raise InputError(f"{path}: x must be rows or images of numbers, not {x.dtype} {x.shape}")
    if x.ndim == 2:
        if x.shape[1] > MAX_FEATURES or x.size > MAX_ENTRIES:
            limits = f"{MAX_FEATURES:,} features and {MAX_ENTRIES:,} entries"
            raise InputError(f"{path}: x has shape {x.shape}; the limits are {limits}")
        return x.astype(np.float64)
    x = x[..., None] if x.ndim == 3 else x
    x = np.moveaxis(x, 1, -1) if x.shape[1] <= MOST_CHANNELS < x.shape[3] else x
    if x.size > MAX_VALUES or any(side not in SIDES for side in x.shape[1:3]):
        limits = f"{SIDES[0]} to {SIDES[-1]} pixels a side and {MAX_VALUES:,} values in all"
        raise InputError(f"{path}: images of shape {x.shape} are past the limits, {limits}")
    return x if x.dtype == np.uint8 else x.astype(np.float32)


def prepare(source: Source) -> Prepared:
    arrays, path = load(source.path), source.path

    def column(name: str) -> NDArray[Any]:
        if name.lower() not in arrays:
            raise InputError(f"{path} has no array {name!r}, only {', '.join(arrays)}")
        values = arrays[name.lower()]
        if name != "x" and values.shape not in ((len(x),), (len(x), 1)):
            raise InputError(f"{path}: {name} has shape {values.shape}, but x has {len(x):,} rows")
        return values if name == "x" else values.ravel()

    def two_values(name: str, chosen: str | None, setting: str) -> Binary:
        return binary(read_table({name: column(name)}, name=path).labels(name), chosen, setting)

    x = inputs(column("x"), path)
    allowed = np.isfinite(x) | np.isnan(x) if x.ndim == 2 else np.isfinite(x)
    if not allowed.all():
        raise InputError(f"{path}: x{np.argwhere(~allowed)[0].tolist()} is not a finite number")
    classes = two_values(source.label or "y", source.minority, "minority")
    groups, notes, test = None, [], None
    if source.group:
        groups = two_values(source.group, source.minority_group, "minority_group").of(source.group)
    elif "group" in arrays:
        notes.append("The array 'group' is not used; the setting group=group would balance it.")
    if "test" in arrays:
        if not np.isin(test := column("test"), (0, 1)).all():
            raise InputError(f"{path}: test must be true or false for each row")
        test = test.astype(bool)
    split = Split(source, classes, groups, equal_rows(x), notes, test)
    if x.ndim == 4:
        return split.prepared(x, axes=(0, 1, 2))
    table = read_table(x, name=path)
    x = Encoder.fit(table, ~split.test).transform(table, dtype=np.float32)
    notes += [f"{note.replace(path, 'x')}." for note in table.notes]
    return split.prepared(x)
