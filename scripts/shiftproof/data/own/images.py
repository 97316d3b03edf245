"""A folder with one folder of images for each class, as torchvision's ImageFolder reads it."""

from functools import partial
from pathlib import Path

import numpy as np

from shiftproof.data.own.dataset import Dataset, named
from shiftproof.data.own.embedding import embed, embedding_note
from shiftproof.data.own.holdout import prepared
from shiftproof.data.own.pixels import SUFFIXES, batches, survey
from shiftproof.data.prepared import Prepared
from shiftproof.data.repeats import equal_rows
from shiftproof.data.source import Source
from shiftproof.data.table import read_table
from shiftproof.errors import InputError
from shiftproof.files import digest, is_hidden


def read(source: Source) -> Dataset:
    found, side = source.files(), source.image_size
    files = [file for file in found if file.suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(f"{source.path} needs one folder of images for each class, and has none")
    parts = [file.relative_to(source.path).parts for file in files]
    filled = {part[0] for part in parts}
    for folder in Path(source.path).iterdir():
        if folder.is_dir() and not is_hidden(Path(folder.name)) and folder.name not in filled:
            raise InputError(f"the class {folder.name!r} has 0 of the {len(files):,} images")

    # train/CLASS/… and test/CLASS/… name their own split; val/ goes with train/.
    tops = {name.lower() for name in filled}
    nested = "train" in tops and tops <= {"train", "val", "valid", "validation", "test"}
    if nested and min(map(len, parts)) < 3:
        raise InputError(f"{source.path}: each of {sorted(tops)} needs a folder for each class")
    test = np.array([part[0].lower() == "test" for part in parts])
    labels = read_table({"class": [part[nested] for part in parts]}).categories("class")
    classes = named(labels, source.minority, "minority")

    skipped = len(found) - len(files)
    notes = [f"{skipped:,} files that are not images are left out."] if skipped else []
    peak, own_side = survey(files)
    given = test if nested and test.any() else None
    dataset = partial(Dataset, source, classes=classes, groups=None, given=given, peak=peak)
    if source.backbone:
        images, content = partial(batches, files, peak=peak), list(map(digest, files))
        x, prints, side = embed(source.backbone, images, len(files), own_side, content)
        notes.append(embedding_note(source.backbone, side))
        table, backbone = read_table(x), (source.backbone, side)
        return dataset(table, cluster=equal_rows(prints), notes=notes, backbone=backbone)
    pixels = np.concatenate(list(batches(files, side, peak)))
    notes.append(f"Images are scaled to {side} by {side} pixels.")
    return dataset(pixels, cluster=equal_rows(pixels), notes=notes)


def prepare(source: Source) -> Prepared:
    return prepared(read(source))
