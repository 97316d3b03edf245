"""Plain cross-entropy after dropping rows until no group has more than the rarest."""

from collections.abc import Sequence

from shiftproof.arrays import Rows
from shiftproof.training.method import Method, undersampled


class Undersample(Method):
    def rows(self, groups: Sequence[Rows], progress: float) -> Rows:
        return undersampled(groups)
