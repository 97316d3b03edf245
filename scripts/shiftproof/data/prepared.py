"""The one file that every data source becomes, and that training reads."""

import hashlib
import json
import zipfile
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Codes, Floats, Mask
from shiftproof.data.about import About
from shiftproof.data.sizes import halves
from shiftproof.errors import InputError
from shiftproof.files import replacing

TEXT = ("about", "reading")


@dataclass(frozen=True)
class Prepared:
    x: NDArray[Any]
    """Rows by features, or images by height, width and channels."""
    y: Codes
    """From 0, the commonest class. Of two, 1 is the minority."""
    group: Codes
    """Likewise for the groups. Under label shift it equals `y`."""
    test: Mask
    cluster: Codes
    """Equal for rows that are not independent: duplicates, or rows of one entity."""
    mean: NDArray[np.float32]
    std: NDArray[np.float32]
    """Networks see (x − mean) / std, for each feature or channel."""
    about: About
    reading: dict[str, Any] = field(default_factory=dict)
    """How raw rows or images became `x`, as JSON holds it."""

    @cached_property
    def classes(self) -> int:
        return int(self.y.max()) + 1

    @cached_property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    @cached_property
    def class_shares(self) -> Floats:
        """Outside the test set."""
        return np.asarray(np.bincount(self.y[~self.test]) / np.sum(~self.test))

    @property
    def available(self) -> tuple[int, int]:
        """The majority and minority rows that samples are drawn from."""
        majority, minority = halves(np.bincount(self.group[~self.test]).tolist())
        return sum(majority), sum(minority)

    def arrays(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in TEXT}

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256()
        for array in self.arrays().values():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def save(self, target: Path, key: str = "") -> None:
        with replacing(target) as partial:
            about, reading = json.dumps(asdict(self.about)), json.dumps(self.reading)
            np.savez(partial, about=about, reading=reading, key=key, **self.arrays())

    @classmethod
    def load(cls, path: Path, key: str = "") -> Self:
        """Given a `key`, the file must have been saved with it."""
        try:
            with path.open("rb") as stream, np.load(stream) as file:
                arrays = dict(file)
            about = About(**json.loads(arrays.pop("about").item()))
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} is damaged ({error}); delete it, and it is remade") from None
        saved_key = str(arrays.pop("key", ""))
        if key and key != saved_key:
            raise InputError(f"{path} is not the planned data; delete it, and it is remade")
        return cls(about=about, reading=json.loads(str(arrays.pop("reading", "{}"))), **arrays)
