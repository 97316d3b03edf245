"""The interface of every learner: fit on labelled rows, then test on unlabelled rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Floats, Mask

Labels: TypeAlias = NDArray[np.int64]
"""Each is −1 or +1."""
Classifier: TypeAlias = Callable[[Floats], Labels]
Verdict: TypeAlias = Literal["accept", "reject", "unproven"]
"""The last means that the learner's test passed, at a degree or size that proves nothing."""


@dataclass(frozen=True)
class Result:
    """A learner's answer for one test sample."""

    verdict: Verdict
    classifier: Classifier
    bound: float
    """On the classifier's test error, with probability 1 − δ. It is 1 where nothing is proven."""
    certified: bool
    """Whether this learner can prove a bound, under `assumption`, at this size and degree."""
    scope: Literal["rows", "population"]
    """Whether the bound is about these test rows or the population they were drawn from."""
    assumption: str
    reason: str
    decided: Mask | None = None
    """The test rows on which every classifier that fits the training rows agrees."""
    excess: bool = False
    """Whether the bound is on the error above the best halfspace's, and not on the error."""
    estimate: float | None = None
    """What an uncertified learner has in place of a bound. It can be far too low."""


class Learner(Protocol):
    """Made with the keywords `epsilon` (the largest bound to accept) and `delta`."""

    def fit(self, x: Floats, y: Labels) -> Self: ...

    def test(self, x: Floats) -> Result: ...
