"""Where a data set comes from, and how to read it."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from shiftproof.errors import InputError
from shiftproof.files import digest
from shiftproof.keys.digests import key_of

Kind: TypeAlias = Literal["cifar_pair", "own_table", "own_images", "own_arrays"]

MAX_VALUES = 2_000_000_000
"""In all the images of a data set."""
MAX_BYTES = {"own_table": 2 * 10**9, "own_arrays": 2 * MAX_VALUES, "own_images": 50 * 10**9}
READERS = {
    "cifar_pair": "data.cifar_pair",
    "own_table": "data.own.tabular",
    "own_images": "data.own.images",
    "own_arrays": "data.own.arrays",
}


@dataclass(frozen=True)
class Source:
    """The fields after `path` are the settings of the same names."""

    kind: Kind
    path: str
    majority: str | None = None
    minority: str | None = None
    ratio: float | None = None
    label: str | None = None
    group: str | None = None
    minority_group: str | None = None
    entity: str | None = None
    time: str | None = None
    drop: list[str] = field(default_factory=list)
    categorical: list[str] = field(default_factory=list)
    decimal: Literal[".", ","] | None = None
    test_share: float = 0.2
    image_size: int = 32

    @property
    def reader(self) -> str:
        """The module whose `prepare` reads it."""
        return READERS[self.kind]

    def files(self) -> list[Path]:
        """The file, or the folder's files in a fixed order, hidden ones aside."""
        if self.kind == "cifar_pair":
            return []
        root = Path(self.path)
        if root.is_file():
            return [root]
        found = (file for part in root.iterdir() for file in part.rglob("*") if file.is_file())
        return sorted(
            file for file in found if not any(p[0] == "." for p in file.relative_to(root).parts)
        )

    def check_size(self) -> None:
        """Refuse what is plainly too large before any of it is read."""
        files, limit = self.files(), MAX_BYTES[self.kind]
        if (size := sum(file.stat().st_size for file in files)) > limit:
            raise InputError(f"{self.path} holds {size:,} bytes; the limit is {limit:,}")
        if len(files) > (most := MAX_VALUES // (3 * self.image_size**2)):
            raise InputError(f"{self.path} holds {len(files):,} images; the limit is {most:,}")

    def identity(self) -> str:
        """From content and settings, so that a moved or touched file is the same data set."""
        contents = [(file.relative_to(self.path).as_posix(), digest(file)) for file in self.files()]
        return key_of(asdict(self) | {"path": None}, contents)

    def stamps(self) -> list[tuple[Path, int]]:
        """These change with any write, even one that is undone."""
        return [(file, file.stat().st_ctime_ns) for file in self.files()]
