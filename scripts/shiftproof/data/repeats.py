"""Equal rows, and which of them are copies rather than coincidences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Codes, Floats, Mask

CHANCE = 0.05
"""A repeat is suspect if independent columns would give its row fewer equals than this. It is
certainly a copy if they would give the whole table fewer such pairs."""
DISAGREEING = 0.02
"""Columns depend on each other, so suspects are coincidences if more of their labels differ."""
FEW_PATTERNS = 100
"""With fewer distinct rows, and fewer than a tenth of all, rows are kinds and not individuals."""
COMMON = 0.05
"""So is any row that makes up this share of the table."""


def equal_rows(x: NDArray[Any]) -> Codes:
    """For each row, the position of the first that equals it."""
    flat = x.reshape(len(x), -1)
    if flat.dtype.kind == "f":
        flat = np.add(flat, 0, order="C")  # adding 0 turns −0.0 into 0.0
        flat[np.isnan(flat)] = np.inf
    hashes = np.fromiter((hash(row.tobytes()) for row in flat), np.int64, len(flat))
    _, first, place = np.unique(hashes, return_index=True, return_inverse=True)
    return first[place]


def copies(x: Floats, y: Codes) -> Codes:
    """As `equal_rows`, but a row whose repeat chance can explain stands for itself."""
    first, own = equal_rows(x), np.arange(len(x))
    sizes = np.bincount(first, minlength=len(x))
    repeated = np.flatnonzero((sizes > 1) & (sizes <= max(5, COMMON * len(x))))
    if not repeated.size or np.count_nonzero(sizes) < min(FEW_PATTERNS, len(x) / 10):
        return own
    equals = np.full(len(repeated), float(len(x)))
    for column in x.T:
        others = _occurrences(column, column[repeated]) - sizes[repeated]
        # A value that no other row has recurs as readily as the column's values do at all.
        distinct = column[sizes > 0]
        recurrence = (1 + np.sum(_occurrences(distinct, distinct) > 1)) / len(distinct)
        equals *= (others + recurrence) / len(x)
    suspect, certain = (
        np.isin(first, repeated[equals < limit]) & (first != own)
        for limit in (CHANCE, CHANCE / len(x))
    )
    are_copies = certain.sum() >= suspect.sum() / 2 or agree(y, first, suspect)
    return np.where(suspect if are_copies else certain, first, own)


def agree(y: Codes, first: Codes, repeats: Mask) -> bool:
    """Whether nearly all of these rows have the label of the first row that equals them."""
    return bool((y != y[first])[repeats].sum() <= DISAGREEING * repeats.sum())


def _occurrences(column: Floats, values: Floats) -> Codes:
    ordered = np.sort(column)
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")
