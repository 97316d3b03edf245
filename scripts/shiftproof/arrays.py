"""Names for the kinds of array that the packages pass around."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Mask: TypeAlias = NDArray[np.bool_]
Rows: TypeAlias = NDArray[np.int64]
"""Positions in another array."""
Codes: TypeAlias = NDArray[np.int64]
"""A class, group or other category for each row, numbered from 0."""
