"""Two classes of CIFAR-10 as a data set."""

from dataclasses import replace

import numpy as np

from shiftproof.data.about import CIFAR, About
from shiftproof.data.cifar import fetch
from shiftproof.data.cifar.facts import BATCH_ROWS, CHECKSUMS, CLASSES, MEAN, STD
from shiftproof.data.prepared import Prepared
from shiftproof.data.source import Source

CREDIT = "The test set is the official one. The data is by Krizhevsky (2009)."


def of_classes(batches: dict[str, bytes], about: About) -> Prepared:
    """All images of the classes that `about` names; the official test images are the test set."""
    wanted = [CLASSES.index(name) for name in about.classes]
    parts = [np.frombuffer(batches[name], np.uint8).reshape(BATCH_ROWS, -1) for name in CHECKSUMS]
    parts = [part[np.isin(part[:, 0], wanted)] for part in parts]
    rows = np.concatenate(parts)
    y = (rows[:, :1] == wanted).argmax(axis=1)
    return Prepared(
        x=np.ascontiguousarray(rows[:, 1:].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)),
        y=y,
        group=y,
        test=np.arange(len(y)) >= len(y) - len(parts[-1]),
        cluster=np.arange(len(y)),
        mean=255 * np.array(MEAN, np.float32),
        std=255 * np.array(STD, np.float32),
        about=about,
    )


def two_classes(batches: dict[str, bytes], source: Source) -> Prepared:
    names, prevalence = [str(source.majority), str(source.minority)], 1 / (1 + (source.ratio or 1))
    return of_classes(batches, About.of(CIFAR, names, None, prevalence=prevalence, notes=[CREDIT]))


def prepare(source: Source) -> Prepared:
    data = two_classes(fetch(source.path), source)
    return embedded(data, source.backbone) if source.backbone else data


def embedded(data: Prepared, backbone: str) -> Prepared:
    """With a pretrained model's features in place of the pixels."""
    from shiftproof.data.own.embedding import array_batches, embed, embedding_note

    x, _, side = embed(
        backbone, lambda _: array_batches(data.x, 255), len(data.y), 32, data.checksum
    )
    note = embedding_note(backbone, side)
    about = replace(
        data.about, name=f"{data.about.name}, embedded", notes=[*data.about.notes, note]
    )
    mean, std = x[~data.test].mean(axis=0), x[~data.test].std(axis=0) + 1e-6
    return replace(
        data, x=x, mean=mean, std=std, about=about, reading={"backbone": (backbone, side)}
    )
