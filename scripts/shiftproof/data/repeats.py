"""Equal rows, and which of them are copies rather than coincidences."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Codes, Floats

CHANCE = 0.01
"""A repeat is a copy if independent columns would make fewer such pairs than this in all."""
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


def copies(x: Floats) -> Codes:
    """As `equal_rows`, but a row whose repeat chance can explain stands for itself."""
    first, own = equal_rows(x), np.arange(len(x))
    sizes = np.bincount(first, minlength=len(x))
    repeated = np.flatnonzero((sizes > 1) & (sizes <= max(5, COMMON * len(x))))
    if not repeated.size or np.count_nonzero(sizes) < min(FEW_PATTERNS, len(x) / 10):
        return own
    pairs = np.full(len(repeated), float(len(x)) ** 2)
    for column in x.T:
        others = _occurrences(column, column[repeated]) - sizes[repeated]
        # A value that no other row has recurs as readily as the column's values do at all.
        distinct = column[sizes > 0]
        recurrence = (1 + np.sum(_occurrences(distinct, distinct) > 1)) / len(distinct)
        pairs *= (others + recurrence) / len(x)
    return np.where(np.isin(first, repeated[pairs < CHANCE]), first, own)


def _occurrences(column: Floats, values: Floats) -> Codes:
    ordered = np.sort(column)
    return np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values, "left")
