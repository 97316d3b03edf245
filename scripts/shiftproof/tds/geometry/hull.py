"""The convex hull of a few columns' worth of rows, and the shadows that points cast from it."""

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from shiftproof.arrays import Floats, Mask
from shiftproof.tds.geometry.span import with_intercept

MAX_FACETS = 20_000
BLOCK_CELLS = 1 << 18


def _largest(planes: Floats, x: Floats) -> Floats:
    """For each row (x, 1), the largest value of any of the affine functions."""
    step = max(1, BLOCK_CELLS // len(planes))
    blocks = [(planes @ x[start : start + step].T).max(axis=0) for start in range(0, len(x), step)]
    return np.concatenate([np.empty(0), *blocks])


class Hull:
    """Rows join in growing batches until the facets pass MAX_FACETS; the rest are left out.

    Raises ValueError if the rows lie in a hyperplane.
    """

    def __init__(self, x: Floats) -> None:
        if len(x) <= x.shape[1] or not np.ptp(x, axis=0).all():
            raise ValueError("flat hull")
        self._centre, self._scale = x.mean(axis=0), np.ptp(x, axis=0)
        x = (x - self._centre) / self._scale
        if x.shape[1] == 1:
            self._facets = np.array([[1, -x.max()], [-1, x.min()]])
            self._neighbours = np.array([[1], [0]])
            return
        order = np.random.default_rng(0).permutation(len(x))
        corners, used = x[:0], 0
        while used < len(x):
            batch = order[used : max(4 * used, 256)]
            corners, used = np.vstack([corners, x[batch]]), used + len(batch)
            try:
                hull = ConvexHull(corners)
            except QhullError:
                if used < len(x):
                    continue
                raise ValueError("flat hull") from None
            corners = corners[hull.vertices]
            if len(hull.equations) > MAX_FACETS:
                break
        self._facets, self._neighbours = hull.equations, hull.neighbors

    def lift(self, x: Floats) -> Floats:
        """The coordinates that the other methods take."""
        return with_intercept((x - self._centre) / self._scale)

    def height(self, points: Floats) -> Floats:
        """Above the highest facet: positive outside the hull."""
        return _largest(self._facets, points)

    def shadow(self, blocker: Floats, points: Floats) -> Mask:
        """The points whose hull with this one would hold `blocker`, which lies outside.

        The shadow is a cone. Each wall passes through the blocker and a ridge of its horizon,
        where a facet that it sees meets one that it does not.
        """
        heights = self._facets @ blocker
        visible = np.flatnonzero(heights > 0)
        row, side = np.nonzero(heights[self._neighbours[visible]] <= 0)
        seen, hidden = visible[row], self._neighbours[visible[row], side]
        share = (heights[seen] / (heights[seen] - heights[hidden]))[:, None]
        walls = share * self._facets[hidden] + (1 - share) * self._facets[seen]
        behind = points @ self._facets[visible[0]] >= heights[visible[0]] - 1e-12
        behind[behind] = _largest(-walls, points[behind]) <= 1e-12
        return np.asarray(behind)
