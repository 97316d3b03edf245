"""The one file that every data source becomes, and that training reads."""

import hashlib
import json
import zipfile
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from shiftproof.arrays import Codes, Mask
from shiftproof.data.about import About
from shiftproof.errors import InputError
from shiftproof.files import replacing


@dataclass(frozen=True)
class Prepared:
    x: NDArray[Any]
    """Rows by features, or images by height, width and channels."""
    y: Codes
    """1 for the minority class, else 0."""
    group: Codes
    """1 for the minority group, else 0. Under label shift it equals `y`."""
    test: Mask
    cluster: Codes
    """Equal for rows that are not independent: duplicates, or rows of one entity."""
    mean: NDArray[np.float32]
    std: NDArray[np.float32]
    """Networks see (x − mean) / std, for each feature or channel."""
    about: About

    @property
    def available(self) -> tuple[int, int]:
        """The majority and minority rows that samples are drawn from."""
        majority, minority = np.bincount(self.group[~self.test], minlength=2)
        return int(majority), int(minority)

    def arrays(self) -> dict[str, Any]:
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name != "about"}

    @cached_property
    def checksum(self) -> str:
        digest = hashlib.sha256()
        for array in self.arrays().values():
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    def save(self, target: Path, key: str = "") -> None:
        with replacing(target) as partial:
            np.savez(partial, about=json.dumps(asdict(self.about)), key=key, **self.arrays())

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
        return cls(about=about, **arrays)
