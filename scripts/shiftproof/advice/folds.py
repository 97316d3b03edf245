"""Folds that respect entities, copies and time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shiftproof.arrays import Codes, Floats, Mask, Rows
from shiftproof.data.split import latest, places, shuffled_strata

FOLDS = 5
LATER_SHARE = 0.5
"""With a time, this share of the rows is judged, each tenth by a model of all earlier rows."""


class Round(NamedTuple):
    """One cross-validation."""

    folds: list[tuple[Rows, Rows]]
    """The rows to train on, in random order, and those to judge."""
    depth: Floats
    """From 0 to 1 in each stratum, and alike within a cluster. The rows below a half are half."""


def rounds(count: int, strata: Codes, cluster: Codes, times: Floats | None) -> Iterator[Round]:
    for seed in range(count):
        place, size = places(cluster, shuffled_strata(strata, seed))
        order = np.random.default_rng(seed).permutation(len(strata))
        parts = [(place % FOLDS != k, place % FOLDS == k) for k in range(FOLDS)]
        parts = parts if times is None else list(_forward(times, cluster))
        folds = [(order[known[order]], np.flatnonzero(new)) for known, new in parts if new.any()]
        yield Round(folds, (place + 0.5) / size)


def _forward(times: Floats, cluster: Codes) -> Iterator[tuple[Mask, Mask]]:
    """Rows of an entity that has earlier rows are not judged."""
    done = np.zeros(len(times), bool)
    for step in range(1, FOLDS + 1):
        later = latest(times, LATER_SHARE * step / FOLDS)
        if not later.all():
            yield ~later, later & ~done & ~np.isin(cluster, cluster[~later])
        done = later
