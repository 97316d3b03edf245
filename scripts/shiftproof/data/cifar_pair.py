"""Two classes of CIFAR-10 as a data set."""

import numpy as np

from shiftproof.data.about import CIFAR, About
from shiftproof.data.cifar import fetch
from shiftproof.data.cifar.facts import BATCH_ROWS, CHECKSUMS, CLASSES, MEAN, STD
from shiftproof.data.prepared import Prepared
from shiftproof.data.source import Source


def two_classes(batches: dict[str, bytes], source: Source) -> Prepared:
    """All images of two classes; the official test images are the test set."""
    majority, minority, ratio = str(source.majority), str(source.minority), source.ratio
    wanted = [CLASSES.index(name) for name in (majority, minority)]
    parts = [np.frombuffer(batches[name], np.uint8).reshape(BATCH_ROWS, -1) for name in CHECKSUMS]
    parts = [part[np.isin(part[:, 0], wanted)] for part in parts]
    rows = np.concatenate(parts)
    y = (rows[:, 0] == wanted[1]).astype(np.int64)
    return Prepared(
        x=np.ascontiguousarray(rows[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)),
        y=y,
        group=y,
        test=np.arange(len(y)) >= len(y) - len(parts[-1]),
        cluster=np.arange(len(y)),
        mean=255 * np.array(MEAN, np.float32),
        std=255 * np.array(STD, np.float32),
        about=About(
            name=CIFAR,
            shift="label",
            majority=majority,
            minority=minority,
            positive=minority,
            prevalence=1 / (1 + (ratio or 1)),
            notes=["The test set is the official one. The data is by Krizhevsky (2009)."],
        ),
    )


def prepare(source: Source) -> Prepared:
    return two_classes(fetch(source.path), source)
