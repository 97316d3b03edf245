"""The expected excess risk of a binning estimator, with no sampling.

Risk is a sum over bins, so it needs only the chance that each bin predicts +1. A group's net vote
in a bin is a sum of independent terms in {+1, 0, −1}, with a characteristic function in closed
form. Inverting it is exact up to rounding.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Complexes, Floats
from shiftproof.minimax.distributions import Shift
from shiftproof.minimax.fourier import TAIL, log_power, radius, turn
from shiftproof.minimax.voting import Ballot, ballot, bin_count

SERIES_TERMS = 512
"""Past this many, convolving the two groups' laws is the cheaper way."""
BLOCK = 2**16
"""Array elements at a time, to stay in the processor's cache."""


def exact_risk(
    shift: Shift, n_majority: int, n_minority: int, estimator: str = "usb", bins: int | None = None
) -> float:
    """Test error above the best classifier's, averaged over all training sets of these sizes."""
    voting = ballot(estimator, n_majority, n_minority)
    edges = np.linspace(0, 1, bin_count(bins, n_minority) + 1)
    return shift.excess_risk(edges, chance_positive(shift.masses(edges), voting))


def approximation_error(shift: Shift, bins: int) -> float:
    """The excess risk of the best classifier that is constant on each bin."""
    return float(np.minimum(*shift.costs(np.linspace(0, 1, bins + 1))).sum())


@dataclass(frozen=True)
class _NetVote:
    """One group's +1 labels minus its −1 labels. Arrays are columns, with a row for each bin."""

    voters: int
    plus: Floats
    minus: Floats
    weight: NDArray[np.int64]

    def __getitem__(self, bins: NDArray[np.intp]) -> "_NetVote":
        return _NetVote(self.voters, self.plus[bins], self.minus[bins], self.weight[bins])

    @property
    def mean(self) -> Floats:
        return self.voters * (self.plus - self.minus)

    @property
    def variance(self) -> Floats:
        return self.voters * (self.plus + self.minus - (self.plus - self.minus) ** 2)

    @property
    def decay(self) -> Floats:
        """The characteristic function at t has modulus at most exp(−decay · (1 − cos t))."""
        inside = self.plus + self.minus
        return self.voters * inside * (1 - inside)

    def log_characteristic(self, t: Floats) -> Complexes:
        up = turn(t)
        return log_power(self.plus * up + self.minus * up.conj(), self.voters)


def chance_positive(masses: Floats, voting: Ballot) -> Floats:
    """The chance that each bin predicts +1, given `Shift.masses`."""
    # Where one group votes alone its weight is of no account.
    weights = np.where(masses.any(axis=1).all(axis=0), np.c_[list(voting.weights)], 1)
    groups = [
        _NetVote(voters, mass[0, :, None], mass[1, :, None], weight[:, None])
        for voters, mass, weight in zip(voting.voters, masses, weights, strict=True)
    ]
    mean = np.sum([group.weight * group.mean for group in groups], axis=0)
    variance = np.sum([group.weight**2 * group.variance for group in groups], axis=0)
    reach = np.ceil(radius(variance, 2 * weights.max(axis=0)[:, None])) + 1
    decay = np.sum([group.decay * (group.weight == 1) for group in groups], axis=0)
    terms = _terms(decay, 2 * reach + 1)[:, 0]

    chance = (mean > 0).astype(float)[:, 0]
    in_doubt = (np.abs(mean) < reach)[:, 0]
    short = in_doubt & (terms <= SERIES_TERMS)
    for bins in _blocks(short, int(terms.max(where=short, initial=1))):
        chosen = [group[bins] for group in groups]
        chance[bins] = _by_series(chosen, np.round(mean[bins]), reach[bins], terms[bins])
    long = in_doubt & ~short
    for bins in _blocks(long, _window(groups[0])):
        chance[bins] = _by_convolution(groups[0][bins], groups[1][bins])
    return np.asarray(chance.clip(0, 1))


def _terms(decay: Floats, period: Floats | int) -> Floats:
    """How many of the frequencies 2πk/period, k = 1, 2, …, can have a coefficient that counts."""
    highest = np.arccos(1 - TAIL / np.maximum(decay, TAIL / 2))
    return np.asarray(np.minimum(np.ceil(highest * period / (2 * np.pi)), period // 2))


def _blocks(chosen: NDArray[np.bool_], width: int) -> Iterator[NDArray[np.intp]]:
    bins, rows = np.flatnonzero(chosen), max(1, BLOCK // width)
    return (bins[start : start + rows] for start in range(0, len(bins), rows))


def _by_series(groups: list[_NetVote], centre: Floats, reach: Floats, terms: Floats) -> Floats:
    """Sum the Fourier series of the total vote's law from 1 to the top of centre ± reach."""
    period, top = 2 * reach + 1, centre + reach
    k = np.arange(1, terms.max() + 1)
    t = 2 * np.pi * np.minimum(k, reach) / period
    exponent = sum(group.log_characteristic(group.weight * t) for group in groups)
    coefficients = np.exp(exponent - 0.5j * t * (1 + top)).real * (k <= reach)
    waves = (coefficients * np.sin(top * t / 2) / np.sin(t / 2)).sum(axis=1, keepdims=True)
    return np.asarray(((top + 2 * waves) / period)[:, 0])


def _by_convolution(majority: _NetVote, minority: _NetVote) -> Floats:
    """Over the minority's net vote, average the chance that the majority's tips the total."""
    majority_start, majority_law = _law(majority)
    minority_start, minority_law = _law(minority)
    at_most = np.cumulative_sum(majority_law, axis=1, include_initial=True)
    against = -(minority_start + np.arange(minority_law.shape[1])) * minority.weight
    needed = (against // majority.weight + 1 - majority_start).clip(0, majority_law.shape[1])
    return np.asarray(1 - (minority_law * np.take_along_axis(at_most, needed, axis=1)).sum(axis=1))


def _window(vote: _NetVote) -> int:
    """Enough values to hold the law in any bin, as a length that the FFT factors well."""
    least = 2 * int(radius(vote.variance.max(), 2)) + 4
    unit = 1 << (least.bit_length() - 3)
    return -(-least // unit) * unit


def _law(vote: _NetVote) -> tuple[NDArray[np.int64], Floats]:
    """For each bin, a first value and the probabilities of it and the values after."""
    size = _window(vote)
    start = np.round(vote.mean).astype(np.int64) - size // 2
    t = 2 * np.pi * np.arange(_terms(vote.decay, size).max() + 1) / size
    return start, np.fft.irfft(np.exp(vote.log_characteristic(t) - 1j * t * start).conj(), size)
