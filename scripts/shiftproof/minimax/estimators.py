"""Classifiers on [0, 1] that are fitted to points, in the manner of scikit-learn."""

from abc import ABC, abstractmethod
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shiftproof.arrays import Floats
from shiftproof.errors import InputError
from shiftproof.minimax.distributions import Sample
from shiftproof.minimax.limits import check_count
from shiftproof.minimax.voting import Ballot, ballot, bin_count, ceil_root


class StepClassifier(ABC):
    """Once fitted, it predicts `labels_[i]` from `edges_[i]` up to `edges_[i + 1]`."""

    edges_: Floats
    labels_: NDArray[np.int64]

    def __init__(self, estimator: str, seed: int) -> None:
        self.estimator = estimator
        self.seed = seed

    def fit(self, x: ArrayLike, y: ArrayLike, minority: ArrayLike | None = None) -> Self:
        """Labels are +1 and −1. `minority` marks that group's points; by default, class −1."""
        x, y = _points(x), np.asarray(y)
        group = y == -1 if minority is None else np.asarray(minority)
        if not x.shape == y.shape == group.shape:
            raise InputError("x, y and minority must have one entry for each point")
        if not ((y == 1) | (y == -1)).all():
            raise InputError("labels must be +1 or -1")
        if not ((group == 0) | (group == 1)).all():
            raise InputError("minority must be true or false for each point")
        group = group.astype(bool)
        majority = np.flatnonzero(~group)
        voting = ballot(self.estimator, majority.size, x.size - majority.size)
        if voting.voters[0] < majority.size:
            rng = np.random.default_rng(self.seed)
            kept = group.copy()
            kept[rng.choice(majority, voting.voters[0], replace=False, shuffle=False)] = True
            x, y, group = x[kept], y[kept], group[kept]
        self.edges_, votes = self._vote(Sample(x, y.astype(np.int64), group), voting)
        self.labels_ = np.where(votes > 0, 1, -1)
        return self

    def predict(self, x: ArrayLike) -> NDArray[np.int64]:
        if not hasattr(self, "labels_"):
            raise InputError("call fit before predict")
        return self.labels_[np.searchsorted(self.edges_[1:-1], _points(x), side="right")]

    @abstractmethod
    def _vote(self, voters: Sample, voting: Ballot) -> tuple[Floats, NDArray[np.int64]]:
        """Edges from 0 to 1, and the net vote between each edge and the next."""


class Binning(StepClassifier):
    """A vote in each of `bins` equal bins. With "usb" it is the source's estimator, eq. 5."""

    def __init__(self, estimator: str = "usb", bins: int | None = None, seed: int = 0) -> None:
        super().__init__(estimator, seed)
        self.bins = bins

    def _vote(self, voters: Sample, voting: Ballot) -> tuple[Floats, NDArray[np.int64]]:
        bins = bin_count(self.bins, voting.voters[1])
        edges = np.arange(bins + 1) / bins
        index = (voters.x * bins).astype(np.intp).clip(max=bins - 1)
        # Rounding in x · bins can carry a point across an edge; `predict` goes by the edges.
        index += (voters.x >= edges[index + 1]) & (index < bins - 1)
        index -= voters.x < edges[index]
        counts = np.bincount(4 * index + 2 * voters.minority + (voters.y < 0), minlength=4 * bins)
        return edges, counts.reshape(bins, 4) @ np.outer(voting.weights, [1, -1]).ravel()


class NearestNeighbours(StepClassifier):
    """k-NN after undersampling. By default k is odd and near m^(2/3), for m points kept."""

    def __init__(self, neighbours: int | None = None, seed: int = 0) -> None:
        super().__init__("usb", seed)
        self.neighbours = neighbours

    def _vote(self, voters: Sample, voting: Ballot) -> tuple[Floats, NDArray[np.int64]]:
        size = voters.x.size
        default = min(ceil_root(size**2, 3) | 1, size - 1)
        k = default if self.neighbours is None else self.neighbours
        k = check_count("the number of neighbours", k, size)
        order = np.argsort(voters.x)
        x, total = voters.x[order], np.cumulative_sum(voters.y[order], include_initial=True)
        # On a line the k nearest points are consecutive, and the window moves on at midpoints.
        votes = total[k:] - total[:-k]
        flips = np.flatnonzero(np.diff(votes > 0))
        edges = np.concatenate([[0], (x[flips] + x[flips + k]) / 2, [1]])
        return edges, votes[np.append(0, flips + 1)]


def _points(x: ArrayLike) -> Floats:
    points = np.asarray(x, dtype=float)
    if points.ndim == 2 and points.shape[1] == 1:
        points = points[:, 0]
    if points.ndim != 1 or not ((points >= 0) & (points <= 1)).all():
        raise InputError("x must be one column of numbers from 0 to 1")
    return points
