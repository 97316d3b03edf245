"""From a data set to the advice on it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, stdtr
from tqdm import tqdm

from shiftproof.advice import forecast
from shiftproof.advice.answer import Advice, Estimate, Purchase, Worth
from shiftproof.advice.folds import FOLDS, rounds
from shiftproof.advice.inputs import Inputs
from shiftproof.advice.learners import REMEDIES, Fitted, Learner
from shiftproof.advice.study import FITS, Study
from shiftproof.arrays import Floats, Mask
from shiftproof.data.sizes import halves
from shiftproof.errors import InputError
from shiftproof.stats.intervals import LEVEL, critical_value, rows_variance
from shiftproof.stats.thresholds import by_code, predictions

SHARED = 1.5
"""Folds share training rows, so their mean varies more than that of independent rows would."""
MOST_ROUNDS, ROWS_IN_ALL = 2, 4_000
"""Small data is cross-validated again, with other folds."""
FEWEST_FOR_DEEPER = 40


class Measures:
    def __init__(self, inputs: Inputs, tick: Callable[[], object], count: int) -> None:
        task = inputs.task
        plans = list(rounds(count, inputs.strata, inputs.cluster, inputs.times))
        judged = np.concatenate([task.y[:0], *(new for _, new in plans[0].folds)])
        counts = np.bincount(task.group[judged], minlength=len(inputs.names))
        if len(plans[0].folds) < 2 or counts.min() < 2:
            raise InputError(
                f"too few later rows can be judged, such as {counts.min()} of "
                f"{inputs.names[counts.argmin()]!r}; those of an entity with earlier rows cannot be"
            )
        self.studies = [Study(task, plan, tick) for plan in plans]
        self._group, self._cluster = (
            c[self.studies[0].judged] for c in (task.group, inputs.cluster)
        )
        self.right = np.array([study.of(study.chosen) for study in self.studies])

    def spread(self, values: Floats) -> tuple[float, float, float]:
        """The balanced mean of values by round and row, its variance and degrees of freedom.

        More rounds add no rows, so the variance is that of one.
        """
        variances, freedom = zip(
            *(rows_variance(v, self._group, self._cluster) for v in values), strict=True
        )
        mean = by_code(values.mean(axis=0), self._group).mean()
        return float(mean), SHARED * float(np.mean(variances)), freedom[0]

    def estimate(self, values: Floats, floor: float = -1, doubt: float = 0) -> Estimate:
        mean, variance, freedom = self.spread(values)
        half = critical_value(freedom) * (variance + (doubt * mean) ** 2) ** 0.5
        return Estimate(mean, max(mean - half, floor), min(mean + half, 1))

    def worth(self, name: str, rows: Mask, steps: list[int], level: float) -> Worth:
        """`steps` are the numbers of halvings to try. A verdict needs that `level`."""
        gains = {
            count: self.right - [study.with_less(rows, 0.5**count) for study in self.studies]
            for count in steps
        }
        mean, variance, freedom = self.spread(gains[1])
        is_told = 2 * stdtr(freedom, -abs(mean) / variance**0.5) < level
        verdict = "cannot tell" if not is_told else "gain" if mean > 0 else "loss"
        ahead = self.estimate(forecast.next_doubling(gains), doubt=forecast.DOUBT)
        # One more sample would also differ from its expectation, about as the last one did.
        luck = critical_value(freedom) * variance**0.5 * forecast.DECAY / 2
        ahead = Estimate(ahead.value, max(ahead.low - luck, -1), min(ahead.high + luck, 1))
        return Worth(name, int(rows.sum()), self.estimate(gains[1]), ahead, verdict)

    def undersampling_loss(self) -> Estimate:
        def by(study: Study, remedy: int) -> Floats:
            return study.of([Learner(each.kind, REMEDIES[remedy]) for each in study.chosen])

        return self.estimate(np.array([by(study, 0) - by(study, 1) for study in self.studies]))


def measure(inputs: Inputs, costs: Mapping[str, float], budget: float | None) -> Advice:
    """`costs` are by the name of a group."""
    task, names = inputs.task, inputs.names
    classes, each_names = len(inputs.classes), names if len(names) > 2 else []
    count = min(max(ROWS_IN_ALL // (len(task.y) * (classes - 1)), 1), MOST_ROUNDS)
    fits = count * (FITS * len(REMEDIES) * len(task.kinds) + FOLDS * (4 + len(each_names)))
    with tqdm(
        desc="Cross-validating", total=fits, unit=" fits", delay=5, leave=False, mininterval=1
    ) as bar:
        found = Measures(inputs, bar.update, count)
        accuracy = found.estimate(found.right, floor=0)
        guessing = by_code(
            task.y == np.bincount(task.y, 1 / np.bincount(task.group)[task.group]).argmax(),
            task.group,
        )
        beats_guessing = bool(accuracy.low > guessing.mean())
        level = (1 - LEVEL) / (2 + len(each_names)) if beats_guessing else 0
        majority, minority = (
            found.worth(
                name, rows, [1, forecast.DEEPER] if rows.sum() >= FEWEST_FOR_DEEPER else [1], level
            )
            for name, codes in zip(inputs.halves, halves(range(len(names))), strict=True)
            for rows in [np.isin(task.group, codes)]
        )
        each = [found.worth(n, task.group == k, [1], level) for k, n in enumerate(each_names)]
    candidates = {
        learner: float(np.mean([study.accuracy(learner) for study in found.studies]))
        for learner in found.studies[0].learners
    }
    best = max(candidates, key=candidates.__getitem__)
    cut = float(np.mean([study.threshold(best) for study in found.studies]))

    @cache
    def fitted() -> Fitted:
        return task.fit(best, np.random.default_rng(0).permutation(len(task.y)))

    def predict(data: object) -> NDArray[np.str_]:
        scores = fitted().scores(inputs.read_new(data))
        return np.array(inputs.classes)[predictions(scores, cut, task.class_shares)]

    prior = np.log(task.class_shares[1] / task.class_shares[0]) if task.group is task.y else 0
    is_cut = best.remedy == "with a tuned threshold" and classes == 2
    return Advice(
        model=str(best),
        threshold=float(expit(cut + prior)) if is_cut else None,
        balanced_accuracy=accuracy,
        beats_guessing=beats_guessing,
        candidates={str(learner): value for learner, value in candidates.items()},
        minority=minority,
        majority=majority,
        each=each,
        undersampling_loss=found.undersampling_loss(),
        purchases=_purchases(each or [majority, minority], costs, budget, beats_guessing)
        if budget
        else None,
        notes=inputs.notes,
        predict=predict,
    )


def _purchases(
    kinds: Sequence[Worth], costs: Mapping[str, float], budget: float, is_useful: bool
) -> list[Purchase]:
    rows, prices = [kind.rows for kind in kinds], [costs[kind.name] for kind in kinds]
    gains = [kind.forecast.value if is_useful else 0 for kind in kinds]
    bought = zip(kinds, forecast.spend(budget, rows, gains, prices), prices, strict=True)
    return [
        Purchase(kind.name, n, n * price, forecast.gain_from(n, kind.rows, kind.forecast.value))
        for kind, n, price in bought
        if n
    ]
