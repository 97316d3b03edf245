"""Plain cross-entropy after repeating rows until every group has as many as the commonest."""

from collections.abc import Sequence

import numpy as np

from shiftproof.arrays import Rows
from shiftproof.training.method import Method


class Oversample(Method):
    def rows(self, groups: Sequence[Rows], progress: float) -> Rows:
        count = max(map(len, groups))
        return np.concatenate([np.resize(rows, count) for rows in groups])
