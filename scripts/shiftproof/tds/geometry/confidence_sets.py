"""Ellipsoids and cones around {θ : loss(θ) ≤ level}, and the worst error over each.

Around any centre θ₀, with slope b = −∇loss(θ₀) and Δ = θ − θ₀, the set is

    F(Δ) ≤ level − loss(θ₀) + b·Δ,

where F is what the loss exceeds its tangent by. `_curvature` proves F(Δ) ≥ min(ρ², reach·ρ) for
a norm ρ of Δ. Nothing here relies on an optimiser having converged: a poor centre only gives a
larger region.
"""

from dataclasses import dataclass

import numpy as np

from shiftproof.arrays import Floats, Mask
from shiftproof.tds.geometry.likelihood import error_chance, gram, loss, newton
from shiftproof.tds.geometry.span import lengths

MAX_ROUNDS = 12
MOST_CURVED = 1 / (12 * np.sqrt(3))
"""Half the largest second derivative of σ."""


@dataclass(frozen=True)
class Region:
    """The θ = s·(r·centre + axes·u) with ‖u‖ ≤ 1 and r in `stretch`; s ≥ 1 in a cone, else 1."""

    centre: Floats
    axes: Floats
    cone: bool = False
    stretch: tuple[float, float] = (1.0, 1.0)

    def worst_errors(self, rows: Floats) -> tuple[float, Mask]:
        """For rows signed by their predictions: the most errors to expect, and the decided rows.

        One θ cannot be the worst for all rows at once. So each row's chance of error is bounded
        by a quadratic in u (or by a constant, where that is likely to cost less), and the sum is
        maximised over the ball.
        """
        margins, moves = rows @ self.centre, transformed(rows, self.axes)
        margins = np.minimum(self.stretch[0] * margins, self.stretch[1] * margins)
        spread = lengths(moves)
        decided = margins > spread
        constant = error_chance(margins - spread)
        chance = error_chance(margins)
        slope = chance * (1 - chance)
        bend = _bend(margins, spread, slope)
        if self.cone:  # a wrong sign, scaled up, is a certain error
            constant[~decided] = 1
            jump = (1 - chance - slope * margins) / np.maximum(margins, 1e-100) ** 2
            bend = np.where(decided, bend, np.maximum(bend, jump))
        totals = [constant.sum()]
        for typical in (1.5, 4):
            curved = chance + bend * spread**2 * (typical / moves.shape[1]) < constant
            curved &= (margins > 0) | (not self.cone)
            linear = np.linalg.norm((slope * curved) @ moves)
            quadratic = np.linalg.eigvalsh(gram(moves, bend * curved))[-1]
            totals.append(np.where(curved, chance, constant).sum() + linear + quadratic)
        return float(min(totals)), decided


def transformed(rows: Floats, matrix: Floats) -> Floats:
    """rows·matrix, stored by columns, which makes weighting the rows several times faster."""
    return (matrix.T @ rows.T).T


def ellipsoid(rows: Floats, level: float, centre: Floats, root: Floats) -> Region | None:
    """For a centre near the loss's minimum; `root` is about the Hessian's inverse root.

    With ‖b‖ the dual norm, min(ρ², reach·ρ) ≤ slack + ‖b‖ρ bounds ρ if reach > ‖b‖.
    """
    margins = rows @ centre
    slack = max(level - loss(margins), 1.0)
    root, reach = _curvature(rows, margins, root, np.sqrt(slack))
    tilt = float(np.linalg.norm(error_chance(margins) @ rows @ root))
    if reach <= tilt:
        return None
    radius = max(tilt / 2 + np.sqrt(tilt**2 / 4 + slack), slack / (reach - tilt))
    return _trimmed(rows, level, Region(centre, radius * root))


def _trimmed(rows: Floats, level: float, whole: Region) -> Region:
    """The set reaches less far towards θ = 0 than away from it, and that side costs the errors.

    The loss lies above its tangent at a shrunk centre, of slope −b, which bounds
    r = b·θ / b·centre from below. What is left of θ lies in a projection of the ellipsoid.
    """
    centre, margins = whole.centre, rows @ whole.centre
    least = 1 - 0.6 / max(float(np.linalg.norm(np.linalg.solve(whole.axes, centre))), 1.0)
    for _ in range(2):
        slope = error_chance(least * margins) @ rows
        if (pull := float(slope @ centre)) <= 0:
            return whole
        least -= (level - loss(least * margins)) / pull
    along = slope @ whole.axes / pull
    length = float(np.linalg.norm(along))
    if least <= 0 or length < 0.25 or 1 - least > 0.8 * length:
        return whole
    return Region(centre, whole.axes - np.outer(centre, along), stretch=(least, 1 + length))


def cone(rows: Floats, level: float, best: Floats) -> Region | None:
    """For nearly separable rows, whose set is long or endless. The centre is `best`, shrunk.

    As min(ρ², reach·ρ) ≥ reach·ρ − reach²/4, the set has reach·ρ ≤ b·θ − tip for the `tip` below.
    So θ = s·θ′ with s ≥ 1 and b·θ′ = tip, and by the triangle inequality the norm of θ′ is at most
    the larger of θ₀'s and tip/reach. The plane and the ball meet in an ellipsoid.
    """
    margins = rows @ best
    for scale in 0.88 ** np.arange(1, 25):
        pull = scale * error_chance(scale * margins) @ margins
        if level - loss(scale * margins) < 0.35 * pull:  # the tip will be over half-way out
            break
    centre, root = newton(rows, max(pull, 1.0), scale * best)
    margins = rows @ centre
    slope = error_chance(margins) @ rows
    root, reach = _curvature(rows, margins, root, np.sqrt(max(float(slope @ centre), 1.0) / 2))
    tip = float(slope @ centre) - (level - loss(margins)) - reach**2 / 4
    if tip <= 0 or reach <= 0:
        return None
    normal = slope @ root
    foot = normal * tip / (normal @ normal)
    ball = max(float(np.linalg.norm(np.linalg.solve(root, centre))), float(tip / reach))
    radius = np.sqrt(max(ball**2 - float(foot @ foot), 0.0))
    plane = np.eye(len(centre)) - np.outer(normal, normal) / (normal @ normal)
    return Region(root @ foot, radius * root @ plane, cone=True)


def _curvature(rows: Floats, margins: Floats, root: Floats, wanted: float) -> tuple[Floats, float]:
    """R and a reach near `wanted`, such that F(R·u) ≥ min(‖u‖², reach·‖u‖) for all u.

    Inside a trial ellipsoid a row's margin m moves by at most some T. The loss is least curved
    away from zero, so the row adds at least k·t² to F when it moves by t, where k is exact for the
    move from |m| to |m| + T. That gives F ≥ ‖u‖² on the largest ball inside the trial ellipsoid,
    and convexity gives the rest. The result is the next trial.
    """
    chance = error_chance(np.abs(margins))
    trial = root * wanted * 1.8
    for _ in range(MAX_ROUNDS):
        moves = transformed(rows, trial)
        most = np.maximum(lengths(moves), 1e-4)
        least = (np.log1p(chance * np.expm1(-most)) + chance * most) / most**2
        values, vectors = np.linalg.eigh(gram(moves, np.maximum(least, 0)))
        if values[0] <= 1e-13 * values[-1]:
            return root, 0.0
        root, reach = trial @ vectors / np.sqrt(values), float(np.sqrt(values[0]))
        if reach >= wanted and values[-1] < 2 * values[0]:
            break
        trial = root * wanted * 1.1
    return root, reach


def _bend(margins: Floats, spread: Floats, slope: Floats) -> Floats:
    """k with σ(−m − t) ≤ σ(−m) − σ′(m)·t + k·t² whenever |t| ≤ spread.

    For m ≥ 0 the second derivative is at most σ′(m)·exp|t|. Past the t at which that reaches 1,
    the quadratic is above 1 already.
    """
    slope = np.maximum(slope, 1e-300)
    far = np.clip(spread, 1e-3, -np.log(slope))
    bend = slope * (np.expm1(far) - far) / far**2
    return np.asarray(np.where(margins >= 0, np.minimum(bend, MOST_CURVED), MOST_CURVED))
