"""What users' data sets share: two classes, two groups, and a test set that leaks nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from shiftproof.arrays import Codes, Mask
from shiftproof.data.about import About
from shiftproof.data.prepared import Prepared
from shiftproof.data.source import Source
from shiftproof.data.table import Categories
from shiftproof.errors import InputError


class Binary(NamedTuple):
    codes: Codes
    names: tuple[str, str]

    def of(self, column: str) -> "Binary":
        """With names such as "sex: F", which read well without their column."""
        return Binary(self.codes, (f"{column}: {self.names[0]}", f"{column}: {self.names[1]}"))


def binary(values: Categories, chosen: str | None, setting: str) -> Binary:
    """The chosen value against the rest, or else the rarer of two values against the other."""
    counts = np.bincount(values.codes, minlength=len(values.names))
    commonest = np.argsort(-counts, kind="stable")[:10]
    found = ", ".join(f"{values.names[code]!r} ({counts[code]:,})" for code in commonest)
    if len(counts) < 2:
        raise InputError(f"two values are needed to pick the {setting}, but all rows have {found}")
    if chosen is None and len(counts) > 2:
        raise InputError(
            f"there are {len(counts):,} values, among them {found}; "
            f"name one with `--config {setting}=VALUE`"
        )
    code = int(commonest[1]) if chosen is None else values.code(chosen)
    name = values.names[code]
    other = values.names[1 - code] if len(counts) == 2 else f"not {name}"
    return Binary((values.codes == code).astype(np.int64), (other, name))


def linked(first: Codes, second: Codes) -> Codes:
    """One code for rows that are joined by a chain of equal codes of either kind."""
    nodes = len(first)
    links = coo_array((np.ones(nodes, bool), (first, second + nodes)), shape=(2 * nodes,) * 2)
    codes: Codes = connected_components(links, directed=False)[1][first].astype(np.int64)
    return codes


def random_test(cluster: Codes, strata: Codes, share: float) -> Mask:
    """That share of the clusters, in each stratum. A cluster's stratum is its rarest row's."""
    rarity = np.argsort(np.argsort(np.bincount(strata), kind="stable"))
    stratum = np.full(cluster.max() + 1, len(rarity))
    np.minimum.at(stratum, cluster, rarity[strata])
    generator, held = np.random.default_rng(0), np.zeros(len(stratum), bool)
    for level in range(len(rarity)):
        members = generator.permutation(np.flatnonzero(stratum == level))
        held[members[: round(share * len(members))]] = True
    return held[cluster]


@dataclass
class Split:
    """Rows' classes, groups and clusters, and which of them are for testing."""

    source: Source
    classes: Binary
    groups: Binary | None
    cluster: Codes
    notes: list[str] = field(default_factory=list)
    given: Mask | None = None
    """The test rows, where the data says which they are. Else they are drawn at random."""

    def __post_init__(self) -> None:
        self.group = self.groups or self.classes
        if shared := len(self.cluster) - len(np.unique(self.cluster)):
            self.notes.append(
                f"{shared:,} rows repeat another row's features or entity. Rows so linked are "
                "never on both sides of the split between training and test."
            )
        self.keep = np.ones(len(self.cluster), bool)
        if self.given is None:
            strata = 2 * self.group.codes + self.classes.codes
            self.test = random_test(self.cluster, strata, self.source.test_share)
        else:
            self.test = self.given
            self.keep = ~(self.test & np.isin(self.cluster, self.cluster[~self.test]))
            if left_out := np.sum(~self.keep):
                self.notes.append(f"{left_out:,} test rows linked to training rows are left out.")
        for codes, names in (self.classes, self.group):
            for code, name in enumerate(names):
                training, test = (
                    np.sum(rows & (codes == code)) for rows in (~self.test, self.test & self.keep)
                )
                if not training or not test:
                    raise InputError(
                        f"{name!r} has {training:,} training rows and {test:,} test rows, and "
                        "needs both; rows with equal features or one entity stay on one side"
                    )

    def prepared(self, x: NDArray[Any], axes: Sequence[int] | None = None) -> Prepared:
        """With `axes`, networks standardise over them, by the training rows' moments."""
        mean, std = np.zeros(x.shape[-1]), np.ones(x.shape[-1])
        if axes:
            mean, std = moments(x, np.flatnonzero(~self.test), tuple(axes))
        keep = slice(None) if self.keep.all() else self.keep
        return Prepared(
            x=np.ascontiguousarray(x[keep]),
            y=self.classes.codes[keep],
            group=self.group.codes[keep],
            test=self.test[keep],
            cluster=self.cluster[keep],
            mean=mean.astype(np.float32),
            std=np.where(std > 0, std, 1).astype(np.float32),
            about=About(
                name=Path(self.source.path).absolute().name,
                shift="group" if self.groups else "label",
                majority=self.group.names[0],
                minority=self.group.names[1],
                positive=self.classes.names[1],
                prevalence=float(self.classes.codes.mean()),
                notes=self.notes,
            ),
        )


def moments(x: NDArray[Any], rows: Codes, axes: tuple[int, ...]) -> tuple[Any, Any]:
    """The mean and standard deviation, without a copy of all the rows in floating point."""
    parts = np.array_split(rows, -(-len(rows) // 256))
    weights = [len(part) for part in parts]
    mean = np.average([x[part].mean(axes, dtype=float) for part in parts], 0, weights)
    variance = np.average([((x[part] - mean) ** 2).mean(axes) for part in parts], 0, weights)
    return mean, np.sqrt(variance)
