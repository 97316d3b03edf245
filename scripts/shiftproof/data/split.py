"""The one splitter. Rows of a cluster stay together, in test, validation and cross-validation.

Samples depend on seed and group alone, so sizes are nested and methods are paired.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shiftproof.arrays import Codes, Floats, Mask, Rows
from shiftproof.data.prepared import Prepared
from shiftproof.data.sizes import FOLD, Size, halves
from shiftproof.errors import InputError


class Sample(NamedTuple):
    training: Rows
    validation: Rows


def places(cluster: Codes, orders: Sequence[Rows]) -> tuple[Codes, Codes]:
    """For each row, its cluster's place among those of its stratum, and how many those are.

    `orders` are the strata's rows, shuffled. A cluster belongs to the rarest one that it is in.
    """
    place, count = np.full((2, cluster.max() + 1), -1)
    for order in sorted(orders, key=len):
        ids, first = np.unique(cluster[order], return_index=True)
        new = ids[np.argsort(first)]
        new = new[place[new] < 0]
        place[new], count[new] = np.arange(len(new)), len(new)
    return place[cluster], count[cluster]


def shuffled_strata(strata: Codes, seed: int) -> list[Rows]:
    generator, counts = np.random.default_rng(seed), np.bincount(strata)
    members = np.split(np.argsort(strata, kind="stable"), counts.cumsum()[:-1])
    return [generator.permutation(rows) for rows in sorted(members, key=len)]


def random_test(cluster: Codes, strata: Codes, share: float) -> Mask:
    """That share of the clusters, in each stratum."""
    place, count = places(cluster, shuffled_strata(strata, 0))
    return np.asarray(place < np.round(share * count))


def latest(times: Floats, share: float) -> Mask:
    """About that share of the rows, all later than every other row."""
    cut = np.quantile(times, 1 - share, method="lower")
    return np.asarray(times > cut if cut < times.max() else times == cut)


def draw(data: Prepared, size: Size, seed: int) -> Sample:
    """A prefix of one permutation for each group, with every fifth cluster for validation."""
    pools = [np.flatnonzero((data.group == group) & ~data.test) for group in range(data.groups)]
    orders = [np.random.default_rng([seed, k]).permutation(pool) for k, pool in enumerate(pools)]
    held = places(data.cluster, orders)[0] % FOLD == FOLD - 1
    counts = _counts(size, data.about.profiles or [list(map(len, pools))], list(map(len, pools)))
    rows = np.concatenate([order[:count] for order, count in zip(orders, counts, strict=True)])
    sample = Sample(rows[~held[rows]], rows[held[rows]])
    if len(np.unique(data.group[sample.training])) < data.groups or not sample.validation.size:
        raise InputError(f"sizes: {size} holds too few rows or entities to train and to validate")
    return sample


def _counts(size: Size, profiles: list[list[int]], available: list[int]) -> list[int]:
    """Each half's rows, shared among its groups as in the profile that is nearest to `size`."""

    def distance(profile: list[int]) -> float:
        commoner, rarer = map(sum, halves(profile))
        return abs(float(np.log(commoner / rarer * size[1] / size[0])))

    counts = []
    parts = zip(size, halves(min(profiles, key=distance)), halves(available), strict=True)
    for total, shares, most in parts:
        due = np.concatenate([np.arange(n) / share for n, share in zip(most, shares, strict=True)])
        owners = np.repeat(np.arange(len(most)), most)[np.argsort(due, kind="stable")[:total]]
        counts += np.bincount(owners, minlength=len(most)).tolist()
    return counts
