"""Plain cross-entropy after dropping majority rows down to the minority's count."""

from shiftproof.arrays import Rows
from shiftproof.training.method import Method, undersampled


class Undersample(Method):
    def rows(self, majority: Rows, minority: Rows, progress: float) -> Rows:
        return undersampled(majority, minority)
