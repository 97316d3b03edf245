"""A folder with one folder of images for each class, as torchvision's ImageFolder reads it."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from shiftproof.data.own.holdout import Split, binary
from shiftproof.data.prepared import Prepared
from shiftproof.data.repeats import equal_rows
from shiftproof.data.source import Source
from shiftproof.data.table import read_table
from shiftproof.errors import InputError

SUFFIXES = {".bmp", ".gif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}


def pixels(file: Path, side: int) -> NDArray[np.uint8]:
    try:
        with Image.open(file) as stored:
            stored.draft("RGB", (side, side))  # a JPEG file decodes faster at a smaller scale
            image = ImageOps.exif_transpose(stored)
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{file} cannot be read as an image: {error}") from None
    if image.mode.startswith("I;16"):  # converting would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):
        raise InputError(f"{file} has 32-bit pixels of unknown range; pass them as an .npz file")
    return np.asarray(image.convert("RGB").resize((side, side), Image.Resampling.BILINEAR))


def prepare(source: Source) -> Prepared:
    found, side = source.files(), source.image_size
    files = [file for file in found if file.suffix.lower() in SUFFIXES]
    if not files:
        raise InputError(f"{source.path} needs one folder of images for each class, and has none")
    parts = [file.relative_to(source.path).parts for file in files]
    filled = {part[0] for part in parts}
    for folder in Path(source.path).iterdir():
        if folder.is_dir() and folder.name[0] != "." and folder.name not in filled:
            raise InputError(f"the class {folder.name!r} has 0 of the {len(files):,} images")

    # train/CLASS/… and test/CLASS/… name their own split; val/ goes with train/.
    tops = {name.lower() for name in filled}
    nested = "train" in tops and tops <= {"train", "val", "valid", "validation", "test"}
    if nested and min(map(len, parts)) < 3:
        raise InputError(f"{source.path}: each of {sorted(tops)} needs a folder for each class")
    test = np.array([part[0].lower() == "test" for part in parts])
    labels = read_table({"class": [part[nested] for part in parts]}).categories("class")
    classes = binary(labels, source.minority, "minority")

    x = np.empty((len(files), side, side, 3), np.uint8)
    for row, file in enumerate(files):
        x[row] = pixels(file, side)
    notes = [f"Images are scaled to {side} by {side} pixels."]
    if skipped := len(found) - len(files):
        notes.append(f"{skipped:,} files that are not images are left out.")
    given = test if nested and test.any() else None
    return Split(source, classes, None, equal_rows(x), notes, given).prepared(x, axes=(0, 1, 2))
