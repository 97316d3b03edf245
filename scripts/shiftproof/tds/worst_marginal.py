"""The test marginal that most fools a check of low-degree characters, by linear programming."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from shiftproof.arrays import Floats, Mask
from shiftproof.errors import CheckError, refuse_above
from shiftproof.tds.geometry.polynomials import feature_blocks, subsets_up_to

MAX_COLUMNS = 10


def cube(columns: int) -> Floats:
    refuse_above(columns, MAX_COLUMNS, "columns of a cube listed in full")
    return 1.0 - 2 * (np.arange(2**columns)[:, None] >> np.arange(columns) & 1)


def worst_marginal(wrong: Mask, degree: int, tolerance: float = 0.0) -> Floats:
    """Masses on the rows of `cube` that put the most on the `wrong` ones.

    Every character of degree 1 to `degree` keeps its mean within `tolerance` of zero.
    """
    points = cube(len(wrong).bit_length() - 1)
    (characters,) = feature_blocks(points, subsets_up_to(points.shape[1], degree))
    slack = np.full(characters.shape[1], tolerance)
    means = LinearConstraint(characters.T, np.append(1, -slack[1:]), np.append(1, slack[1:]))
    solution = milp(-wrong.astype(float), constraints=means, bounds=Bounds(0, 1))
    if not solution.success:
        raise CheckError(f"the search for the worst marginal failed: {solution.message}")
    masses = np.maximum(solution.x, 0)
    return np.asarray(masses / masses.sum())
