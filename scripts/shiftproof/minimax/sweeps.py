"""The sweeps: which quantity varies in each, and what is held fixed."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, product, takewhile

from shiftproof.minimax.limits import MAX_POINTS, check_count
from shiftproof.minimax.measure import Point, bayes_row, binning_row, equal_hats, neighbours_row
from shiftproof.minimax.monte_carlo import check_runs
from shiftproof.minimax.shapes import random_wave, sine_wave
from shiftproof.minimax.voting import ESTIMATORS, ceil_root
from shiftproof.tables import Row

SMALLEST = 10**3
FIXED_MINORITY = 10**4
"""Where another quantity varies. It is also the least that a sweep may stop at."""
LARGEST = 10**7
IMBALANCE = 10
BOTH_SETTINGS = (None, 0.5)
"""As overlaps: label shift, and group shift halfway between disjoint and equal groups."""


@dataclass(frozen=True)
class Effort:
    max_minority: int
    runs: int
    knn_max_minority: int

    def __post_init__(self) -> None:
        check_count("the largest minority", self.max_minority, LARGEST, FIXED_MINORITY)
        check_count("the largest k-NN minority", self.knn_max_minority, MAX_POINTS, FIXED_MINORITY)
        check_runs(self.runs)


def half_decades(first: int, last: int) -> list[int]:
    return list(takewhile(lambda n: n <= last, (round(first * 10 ** (i / 2)) for i in count())))


def _growing(
    sweep: str, effort: Effort, overlaps: tuple[float | None, ...] = BOTH_SETTINGS
) -> Iterator[Point]:
    for overlap, size in product(overlaps, half_decades(SMALLEST, effort.max_minority)):
        yield Point(sweep, IMBALANCE * size, size, overlap)


def _every_exact_estimator(point: Point, runs: int) -> Iterator[Row]:
    yield from (binning_row(point, estimator, runs) for estimator in ESTIMATORS)
    yield bayes_row(point, runs)


def minority(effort: Effort) -> Iterator[Row]:
    """Both groups grow, in a fixed ratio: the rate."""
    for point in _growing("minority", effort):
        yield from _every_exact_estimator(point, effort.runs)
        if point.n_minority <= effort.knn_max_minority:
            yield neighbours_row(point, runs=max(effort.runs // 50, 20))


def majority(effort: Effort) -> Iterator[Row]:
    """Only the majority grows, under label shift and with disjoint groups: the floor."""
    for overlap, size in product((None, 0.0), half_decades(1, 1000)):
        point = Point("majority", size * FIXED_MINORITY, FIXED_MINORITY, overlap)
        yield from _every_exact_estimator(point, effort.runs)


def overlap(effort: Effort) -> Iterator[Row]:
    """The groups go from disjoint to equal. At both ends, the rate of undersampling too."""
    for value in (0.0, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 1.0):
        point = Point("overlap", 100 * FIXED_MINORITY, FIXED_MINORITY, value)
        yield from _every_exact_estimator(point, effort.runs)
    for sweep, value in (("no_overlap", 0.0), ("full_overlap", 1.0)):
        for point in _growing(sweep, effort, (value,)):
            yield binning_row(point, "usb", effort.runs)


def collapse(effort: Effort) -> Iterator[Row]:
    """With hats on the minority's half only, the Bayes risk should depend on N alone."""
    sizes = half_decades(SMALLEST, effort.max_minority)[::2]
    for value, ratio, size in product((0.0, 0.1, 0.5, 1.0), (1, 10, 100), sizes):
        point = Point("collapse", ratio * size, size, value)
        yield bayes_row(point, effort.runs, minority_half=True)


def bins(effort: Effort) -> Iterator[Row]:
    """Bias against variance."""
    for value, power in product(BOTH_SETTINGS, range(2, 19)):
        point = Point("bins", IMBALANCE * FIXED_MINORITY, FIXED_MINORITY, value)
        yield binning_row(point, "usb", effort.runs, bins=round(2 ** (power / 2)))


def controls(effort: Effort) -> Iterator[Row]:
    """Undersampling with the wrong number of bins, or on a distribution that is not the worst."""
    waves = {"one_hat": equal_hats(1), "sine": sine_wave(), "random": random_wave()}
    for point in _growing("aligned", effort):
        size = point.n_minority
        hats = ceil_root(size, 3)
        yield binning_row(point, "usb", effort.runs, wave=equal_hats(hats)) | {"hats": hats}
        for sweep, degree in (("many_bins", 2), ("few_bins", 5)):
            number = ceil_root(size, degree)
            yield binning_row(replace(point, sweep=sweep), "usb", effort.runs, bins=number)
        for sweep, wave in waves.items():
            yield binning_row(replace(point, sweep=sweep), "usb", effort.runs, wave=wave)


SWEEPS: tuple[Callable[[Effort], Iterator[Row]], ...] = (
    minority,
    majority,
    overlap,
    collapse,
    bins,
    controls,
)
