"""Samples depend on seed and group alone, so sizes are nested and methods are paired."""

from typing import NamedTuple

import numpy as np

from shiftproof.arrays import Rows
from shiftproof.data.prepared import Prepared
from shiftproof.data.sizes import FOLD, Size


class Sample(NamedTuple):
    training: Rows
    validation: Rows


def draw(data: Prepared, size: Size, seed: int) -> Sample:
    """A prefix of one permutation for each group, with every fifth position for validation."""
    training, validation = [], []
    for group, count in enumerate(size):
        pool = np.flatnonzero((data.group == group) & ~data.test)
        rows = np.random.default_rng([seed, group]).permutation(pool)[:count]
        held = np.arange(count) % FOLD == FOLD - 1
        training.append(rows[~held])
        validation.append(rows[held])
    return Sample(np.concatenate(training), np.concatenate(validation))
