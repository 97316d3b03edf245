"""Which differences in accuracy a set of methods and sizes can show."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shiftproof.data.sizes import Size
from shiftproof.tables import MEAN
from shiftproof.training.registry import PAPER_METHODS

Cell: TypeAlias = tuple[str, Size]
"""A method and a size."""
Weights: TypeAlias = Mapping[Cell, float]


@dataclass(frozen=True)
class Contrast:
    method: str
    comparison: str
    after: Size
    before: Size
    weights: Weights


def paired(weights: Weights, values: Mapping[Cell, Mapping[int, Any]]) -> NDArray[Any]:
    """The weighted sum of the cells' values, for each seed that all of them have."""
    seeds = sorted(set.intersection(*(set(values.get(cell, ())) for cell in weights)))
    return np.array([sum(w * values[cell][seed] for cell, w in weights.items()) for seed in seeds])


def series_of(size: Size, base: Size) -> str:
    """Which rows were added to the base."""
    if size[0] == base[0]:
        return "base" if size[1] == base[1] else "minority"
    return "majority" if size[1] == base[1] else "both"


def change(methods: Sequence[str], after: Size, before: Size) -> dict[Cell, float]:
    """From one size to another, averaged over the methods."""
    weights = {(method, after): 1 / len(methods) for method in methods}
    return weights | {(method, before): -1 / len(methods) for method in methods}


class Design:
    """The methods and sizes of some cells."""

    def __init__(self, cells: Collection[Cell]) -> None:
        self.cells = cells
        self.methods = list(dict.fromkeys(method for method, _ in cells))
        self.sizes = sorted({size for _, size in cells}, key=sum)
        self.base, self.largest = self.sizes[0], self.sizes[-1]
        self.ends = {series_of(size, self.base): size for size in self.sizes}

    def pools(self, *, with_mean: bool) -> dict[str, list[str]]:
        """Each method alone, and the paper's together. No other method moves their mean."""
        papers = [method for method in self.methods if method in PAPER_METHODS]
        complete = [m for m in papers if all((m, end) in self.cells for end in self.ends.values())]
        pools = {method: [method] for method in self.methods}
        return pools | {MEAN: complete} if with_mean and len(complete) > 1 else pools

    def size_pairs(self) -> dict[str, tuple[Size, Size]]:
        ends = self.ends
        pairs = {name: (size, self.base) for name, size in ends.items() if name != "base"}
        if {"minority", "majority"} <= ends.keys():
            # (minority − base) − (majority − base), in which the base cancels.
            pairs["minority_minus_majority"] = ends["minority"], ends["majority"]
        return pairs

    def contrasts(self, *, with_mean: bool = True) -> Iterator[Contrast]:
        for name, pool in self.pools(with_mean=with_mean).items():
            for comparison, (after, before) in self.size_pairs().items():
                yield Contrast(name, comparison, after, before, change(pool, after, before))
        size = self.largest if ("undersample", self.largest) in self.cells else self.base
        for method in self.methods:
            if method != "undersample":
                weights = {(method, size): 1.0, ("undersample", size): -1.0}
                yield Contrast(method, "over_undersampling", size, size, weights)
