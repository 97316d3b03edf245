"""Whitened coordinates for the affine span of the training rows, in a few matrix products."""

import numpy as np

from shiftproof.arrays import Floats, Mask

FLAT = 1e-11
"""A direction whose spread is below this, in standardised columns, is rounding error."""
CLEAR = 1e-3
"""A spread above this is measured well enough by the covariance, which squares it."""


def with_intercept(x: Floats) -> Floats:
    return np.column_stack([x, np.ones(len(x))])


def lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))


class Span:
    """Constant, duplicated and one-hot columns lose their redundant directions here."""

    def __init__(self, x: Floats) -> None:
        self._constant = (x == x[0]).all(axis=0)
        mean = x.mean(axis=0)
        mean[np.abs(mean) < 1e-14 * np.abs(x[:32]).max(axis=0)] = 0  # centred already
        self._centre = np.where(self._constant, x[0], mean)
        centred = self._centred(x)
        covariance = centred.T @ centred / len(x)
        scale = np.sqrt(np.diag(covariance))
        self._constant |= scale == 0
        standardise = np.eye(len(scale))[:, ~self._constant] / scale[~self._constant]
        variance, directions = np.linalg.eigh(standardise.T @ covariance @ standardise)
        axes, spread = standardise @ directions, np.sqrt(np.abs(variance))
        if (narrow := spread < CLEAR).any():
            factor = np.linalg.qr(centred @ axes[:, narrow], mode="r") / np.sqrt(len(x))
            _, measured, turn = np.linalg.svd(factor)
            axes[:, narrow] = axes[:, narrow] @ turn.T
            spread[narrow] = np.pad(measured, (0, len(turn) - len(measured)))
        self._whitening = axes[:, spread > FLAT] / spread[spread > FLAT]
        self._flat = axes[:, spread <= FLAT]

    def coordinates(self, x: Floats) -> Floats:
        """A linear image of (x, 1), whose second moment on the training rows is the identity."""
        columns = np.empty((self._whitening.shape[1] + 1, len(x)))
        np.matmul(self._whitening.T, self._centred(x).T, out=columns[:-1])
        columns[-1] = 1
        return columns.T

    def scores(self, x: Floats, normal: Floats) -> Floats:
        """`coordinates(x) @ normal`, without forming the coordinates."""
        return np.asarray(self._centred(x) @ (self._whitening @ normal[:-1]) + normal[-1])

    def contains(self, x: Floats) -> Mask:
        inside = (x[:, self._constant] == self._centre[self._constant]).all(axis=1)
        if self._flat.size:
            inside &= lengths(self._centred(x) @ self._flat) <= 100 * FLAT
        return np.asarray(inside)

    def _centred(self, x: Floats) -> Floats:
        return x - self._centre if self._centre.any() else x
