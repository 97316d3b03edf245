"""What more rows would bring, if the error falls as a power of their number."""

import math
from collections.abc import Sequence

import numpy as np

from shiftproof.arrays import Floats

DECAY = 0.5
"""Each doubling gains this share of what the last one did, as at a parametric rate. The paper's
worst-case n^(−1/3) would give 0.79, which overstated the gains on public tables."""
DOUBT = 0.6
"""The standard deviation of that rule's error, as a share of the forecast."""
DEEPER = 3
"""The second look at the curve goes so many halvings back, where the signal is larger."""
PORTIONS = 200


def next_doubling(gains: dict[int, Floats]) -> Floats:
    """From the gains over so many doublings. Their noise is alike, so this is least squares."""
    spans = {steps: sum(DECAY**-k for k in range(1, steps + 1)) for steps in gains}
    weighted = np.sum([spans[steps] * gain for steps, gain in gains.items()], axis=0)
    return np.asarray(weighted / sum(span**2 for span in spans.values()))


def gain_from(added: float, rows: int, doubling: float) -> float:
    """Of adding so many rows, where `doubling` is the forecast for as many again."""
    return doubling * (1 - math.pow(DECAY, math.log2(1 + added / rows))) / (1 - DECAY)


def spend(
    budget: float, rows: Sequence[int], doublings: Sequence[float], costs: Sequence[float]
) -> list[int]:
    """The rows to buy of each kind. Gains are concave, so each portion goes where it gains most."""
    bought, left = [0] * len(rows), budget
    while True:
        lots = [min(max(budget / PORTIONS // cost, 1), left // cost) for cost in costs]
        rates = [
            (gain_from(had + lot, n, gain) - gain_from(had, n, gain)) / (lot * cost) if lot else 0
            for had, lot, n, gain, cost in zip(bought, lots, rows, doublings, costs, strict=True)
        ]
        best = int(np.argmax(rates))
        if rates[best] <= 0:
            return bought
        bought[best] += int(lots[best])
        left -= lots[best] * costs[best]
