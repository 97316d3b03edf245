"""Cross-validate every candidate, and then the chosen one on less data.

Each fold is judged by the candidate and threshold that did best on the other folds. So a result
carries no bias from the choice, and neither does a gain.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shiftproof.advice.folds import Round
from shiftproof.advice.learners import REMEDIES, Learner, Task
from shiftproof.arrays import Floats, Mask, Rows
from shiftproof.stats.thresholds import best_threshold, by_code, predictions


class Study:
    """Results are by judged row, in the order of `judged`: 1 where it was predicted rightly."""

    def __init__(self, task: Task, plan: Round, tick: Callable[[], object]) -> None:
        self.task, self.plan, self._tick, self._shares = task, plan, tick, task.class_shares
        rows = np.concatenate([new for _, new in plan.folds])
        fold = np.repeat(np.arange(len(plan.folds)), [len(new) for _, new in plan.folds])
        self._order = np.argsort(rows)
        self.judged, self._fold = rows[self._order], fold[self._order]
        self._y, self._group = task.y[self.judged], task.group[self.judged]
        self.learners = [Learner(kind, remedy) for kind in task.kinds for remedy in REMEDIES]
        every = range(len(plan.folds))
        self._scores = {each: self._cross([each] * len(every)) for each in self.learners}
        self._cuts = {
            each: [self.threshold(each, self._fold != k) for k in every] for each in self.learners
        }
        self.right = {e: self._right([e] * len(every), self._scores[e]) for e in self.learners}
        self.chosen = [self._best(self._fold != k) for k in every]

    def threshold(self, learner: Learner, rows: Mask | slice = slice(None)) -> float:
        if learner.remedy != "with a tuned threshold":
            return 0
        scores = self._scores[learner][rows]
        return best_threshold(scores, self._y[rows], self._group[rows], self._shares)

    def accuracy(self, learner: Learner, rows: Mask | slice = slice(None)) -> float:
        return float(by_code(self.right[learner][rows], self._group[rows]).mean())

    def of(self, learners: list[Learner]) -> Floats:
        """With one learner for each fold."""
        return np.array([self.right[each] for each in learners])[
            self._fold, np.arange(len(self._y))
        ]

    def with_less(self, thinned: Mask, share: float) -> Floats:
        """The chosen learners, if only that share of the `thinned` rows had been there."""
        kept = ~thinned | (self.plan.depth < share)
        return self._right(self.chosen, self._cross(self.chosen, kept))

    def _best(self, rows: Mask) -> Learner:
        return max(self.learners, key=lambda each: self.accuracy(each, rows))

    def _cross(self, learners: list[Learner], kept: Mask | None = None) -> NDArray[Any]:
        scores = []
        for learner, (known, new) in zip(learners, self.plan.folds, strict=True):
            training: Rows = known if kept is None or not kept[known].any() else known[kept[known]]
            scores.append(self.task.fit(learner, training).scores(self.task.rows[new]))
            self._tick()
        return np.concatenate(scores)[self._order]

    def _right(self, learners: list[Learner], scores: NDArray[Any]) -> Floats:
        right = np.empty(len(self._y))
        for k, learner in enumerate(learners):
            rows = self._fold == k
            predicted = predictions(scores[rows], self._cuts[learner][k], self._shares)
            right[rows] = predicted == self._y[rows]
        return right
