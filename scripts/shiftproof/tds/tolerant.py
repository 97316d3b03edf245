"""Tolerant TDS learning: a few wild test rows cost their own mass, not the certificate."""

import numpy as np
from scipy.special import erfc

from shiftproof.arrays import Floats, Mask
from shiftproof.errors import InputError
from shiftproof.tds.gaussian import GaussianHalfspace

MAX_PASSES = 100


def spectral_filter(x: Floats, limit: float = 2.0) -> Mask:
    """The rows left after cutting heavy tails until no second moment exceeds `limit`.

    Each pass cuts the top eigenvector's tail at the smallest radius beyond which the kept rows
    have twice the Gaussian's mass, so that about half of what goes, or more, is not Gaussian.
    Masses are shares of all the rows. The poster's limit is 10; a radius exists from 2 up.
    """
    if not limit >= 2:
        raise InputError(f"the filter's limit must be at least 2, not {limit}")
    kept = np.ones(len(x), dtype=bool)
    for _ in range(MAX_PASSES):
        rows = x[kept]
        moments, directions = np.linalg.eigh(rows.T @ rows / len(x))
        if moments[-1] <= limit:
            break
        distance = np.abs(rows @ directions[:, -1])
        radii = np.sort(distance)[::-1]
        heavy = np.arange(1, len(rows) + 1) / len(x) >= 2 * erfc(radii / np.sqrt(2))
        kept[kept] = distance < radii[heavy].min(initial=np.inf)
    return kept


class TolerantHalfspace(GaussianHalfspace):
    """Case II counts filtered rows as errors and certifies the rest. Case I needs no filter."""

    def _errors_at_most(self, x: Floats) -> float:
        unfiltered = super()._errors_at_most(x)
        kept = spectral_filter(x)
        if kept.all():
            return unfiltered
        return min(unfiltered, int((~kept).sum()) + super()._errors_at_most(x[kept]))
