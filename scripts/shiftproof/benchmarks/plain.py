"""Our studies as they are plainly written with scikit-learn's defaults, to be timed beside us."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingClassifier as Boosting
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    StratifiedKFold,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shiftproof.arrays import Floats, Mask

PLAIN = "the same in plain scikit-learn"


def plain_certify(x: Floats, y: Mask, test: Floats) -> float:
    """The doubly robust estimate alone, with no margin and no guard."""
    known, held, labels, truth = train_test_split(x, y, test_size=0.5, random_state=0)
    models = make_pipeline(StandardScaler(), LogisticRegression()), Boosting()
    model = max(models, key=lambda each: cross_val_score(each, known, labels, cv=2).mean())
    wrong = model.fit(known, labels).predict(held) != truth
    held, test = (
        np.column_stack([rows, model.predict_proba(rows).max(1)]) for rows in (held, test)
    )
    both, side = np.vstack([held, test]), np.repeat([0, 1], [len(held), len(test)])
    domain = Boosting(class_weight="balanced")
    chances = cross_val_predict(domain, both, side, cv=2, method="predict_proba")[: len(held)]
    expected = cross_val_predict(Boosting(), held, wrong, cv=2, method="predict_proba")[:, 1]
    ahead = Boosting().fit(held, wrong).predict_proba(test)[:, 1].mean()
    return float(ahead + np.mean(chances[:, 1] / chances[:, 0] * (wrong - expected)))


def plain_advice_fold(x: Floats, y: Mask) -> list[float]:
    """One of five outer folds: choose among six candidates, then refit the best on less data."""
    generator = np.random.default_rng(0)
    known, new = next(StratifiedKFold(5, shuffle=True, random_state=0).split(x, y))

    def accuracy(candidate: tuple[Any, bool], training: Any, judged: Any) -> float:
        model, undersampled = candidate
        if undersampled:
            parts = [generator.permutation(training[y[training] == k]) for k in (False, True)]
            training = np.concatenate([part[: min(map(len, parts))] for part in parts])
        right = clone(model).fit(x[training], y[training]).predict(x[judged]) == y[judged]
        return float(np.mean([right[y[judged] == k].mean() for k in (False, True)]))

    candidates = []
    for kind in (LogisticRegression, Boosting):
        tuned = TunedThresholdClassifierCV(kind(), cv=0.2, refit=False)
        candidates += [(kind(class_weight="balanced"), False), (kind(), True), (tuned, False)]
    inner = [(known[a], known[b]) for a, b in StratifiedKFold(4).split(known, y[known])]
    best = max(candidates, key=lambda each: sum(accuracy(each, a, b) for a, b in inner))
    found = [accuracy(each, known, new) for each in candidates]
    for label, share in ((k, share) for k in (False, True) for share in (1 / 2, 1 / 8)):
        kept = (y[known] != label) | (generator.random(len(known)) < share)
        found.append(accuracy(best, known[kept], new))
    return found
