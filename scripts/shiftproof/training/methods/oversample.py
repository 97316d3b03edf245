"""Plain cross-entropy after repeating minority rows up to the majority's count."""

import numpy as np

from shiftproof.arrays import Rows
from shiftproof.training.method import Method


class Oversample(Method):
    def rows(self, majority: Rows, minority: Rows, progress: float) -> Rows:
        count = max(len(majority), len(minority))
        return np.concatenate([np.resize(majority, count), np.resize(minority, count)])
