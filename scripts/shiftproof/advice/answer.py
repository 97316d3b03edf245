"""What `advise` answers. Accuracies and gains are shares of 1."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Worth:
    """Of one kind of row."""

    name: str
    rows: int
    gain: Estimate
    """From its last doubling."""
    forecast: Estimate
    """For its next."""
    verdict: str
    """`gain`, `loss` or `cannot tell`, allowing for the number of kinds."""


@dataclass(frozen=True)
class Purchase:
    name: str
    rows: int
    cost: float
    gain: float


@dataclass(frozen=True)
class Advice:
    model: str
    threshold: float | None
    """For a tuned threshold and two classes: the minority's chance above which to predict it."""
    balanced_accuracy: Estimate
    beats_guessing: bool
    candidates: dict[str, float]
    """Each one's cross-validated accuracy. The best of them is flattered by being the best."""
    minority: Worth
    majority: Worth
    """With more than two classes or groups, the rarer half of them and the commoner half."""
    each: list[Worth]
    """Each class or group, if there are more than two."""
    undersampling_loss: Estimate
    """Weighting less undersampling, with the kind of model held fixed."""
    purchases: list[Purchase] | None
    """How to spend the budget, if there is one."""
    notes: list[str]
    predict: Callable[[object], NDArray[np.str_]] = field(repr=False)
    """The class of each new row or image, by the model fitted to all the data."""

    @property
    def minority_gain(self) -> Estimate:
        return self.minority.gain

    @property
    def majority_gain(self) -> Estimate:
        return self.majority.gain

    def summary(self) -> dict[str, Any]:
        """Ready for JSON."""
        shown = [item.name for item in fields(self) if item.repr]
        plain = {name: value for name, value in asdict(self).items() if name in shown}
        return plain | {f"{kind}_gain": plain[kind]["gain"] for kind in ("minority", "majority")}
