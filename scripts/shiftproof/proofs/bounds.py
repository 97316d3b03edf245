"""The four minimax theorems with explicit constants, as floats.

Features lie in [0, 1], and risk is measured on the equal mixture of the two groups. The classes:

- "label": the majority has label +1, the minority −1, and both class densities are 1-Lipschitz.
- "group": both groups share P(y = 1 | x), which is 1-Lipschitz. Their marginals are arbitrary,
  with 1 − TV between them at least `overlap`.

The ledger derives each constant (the claims `theorem-*-constant`).
"""

import math

from shiftproof.errors import InputError, suggestion
from shiftproof.minimax.effective import effective_size

LOWER_CONSTANT = {"label": math.exp(-1 / 23) / 288, "group": math.exp(-1 / 92) / 64 / 4 ** (1 / 3)}
UPPER_CONSTANT = {"label": 2 ** (-11 / 3) + 2 ** (-7 / 6), "group": 1 / 2 + 8 ** (-1 / 2)}


def lower_bound(setting: str, n_majority: float, n_minority: float, overlap: float = 0.0) -> float:
    """Theorems 4.1 and 4.2: every estimator has at least this excess risk somewhere in the class.

    It bounds the worst case, not the risk on a given distribution. The witness is the average over
    a hard family, so it also bounds that family's Bayes excess risk and its worst member's risk:

    - "label": c / n_min^(1/3), whatever `n_majority` and `overlap`. The family has
      K = ⌊n_min^(1/3)⌋ hats with signs from {−1, 0, 1} in each class.
    - "group": c / N^(1/3) with N = n_min (2 − overlap) + n_maj · overlap. The family has
      K = 2⌊(N/2)^(1/3)⌋ hats with signs ±1, and the hats on the minority's half suffice.

    Both need n_majority ≥ n_minority ≥ 1.
    """
    _validate(setting, n_minority)
    if not n_majority >= n_minority:
        raise InputError(f"n_majority ({n_majority}) must be at least n_minority ({n_minority})")
    if setting == "group" and not 0 <= overlap <= 1:
        raise InputError(f"overlap must lie between 0 and 1, not {overlap}")
    size = effective_size(n_majority, n_minority, overlap if setting == "group" else None)
    return LOWER_CONSTANT[setting] / math.cbrt(size)


def upper_bound(setting: str, n_minority: float) -> float:
    """Theorems 5.1 and 5.2: C / n_min^(1/3) bounds the excess risk of undersampled binning.

    It holds for every distribution in the class, any overlap and any n_majority ≥ n_minority ≥ 1.
    The estimator keeps n_min random majority points, uses exactly M = ⌈n_min^(1/3)⌉ equal bins and
    predicts +1 on a strict majority. Nothing is claimed for other bins or other estimators.
    """
    _validate(setting, n_minority)
    return UPPER_CONSTANT[setting] / math.cbrt(n_minority)


def _validate(setting: str, n_minority: float) -> None:
    if setting not in LOWER_CONSTANT:
        raise InputError(f"unknown setting {setting!r}; {suggestion(setting, LOWER_CONSTANT)}")
    if not n_minority >= 1:
        raise InputError(f"n_minority must be at least 1, not {n_minority}")
