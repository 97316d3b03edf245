"""Where a data set comes from, and how to read it."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from shiftproof.errors import InputError
from shiftproof.files import digest, is_hidden
from shiftproof.keys.digests import key_of

Kind: TypeAlias = Literal["cifar_pair", "cifar_tail", "own_table", "own_images", "own_arrays"]

MAX_VALUES = 2_000_000_000
"""In all the images of a data set."""
MAX_BYTES = {"own_table": 2 * 10**9, "own_arrays": 2 * MAX_VALUES, "own_images": 50 * 10**9}
READERS = {
    "cifar_pair": "data.cifar_pair",
    "cifar_tail": "data.cifar_tail",
    "own_table": "data.own.tabular",
    "own_images": "data.own.images",
    "own_arrays": "data.own.arrays",
}
TABLE_SETTINGS = ("entity", "time", "drop", "categorical", "decimal")
APPLICABLE = {
    "cifar_pair": ("majority", "minority", "ratio", "backbone"),
    "cifar_tail": ("ratio", "backbone"),
    "own_images": ("minority", "backbone"),
    "own_arrays": ("minority", "label", "group", "minority_group", "entity", "backbone"),
    "own_table": ("minority", "label", "group", "minority_group", *TABLE_SETTINGS),
}
DEFAULT_BACKBONE = "vit_small_patch14_dinov2.lvd142m"


def kind_of(path: Path) -> Kind:
    if path.is_dir():
        return "own_images"
    if not path.is_file():
        raise InputError(f"there is no file or folder {str(path)!r}")
    return "own_arrays" if path.suffix.lower() == ".npz" else "own_table"


def check_applicable(kind: Kind, settings: Mapping[str, object], data: str) -> None:
    for name in {name for names in APPLICABLE.values() for name in names} - set(APPLICABLE[kind]):
        if settings.get(name):
            raise InputError(f"the setting {name} does not apply to dataset={data}")
    if settings.get("minority_group") and not settings.get("group"):
        raise InputError("minority_group needs `group`, the column that holds the groups")


def backbone_identity(backbone: str | None) -> object:
    """Its name, or the content of its folder."""
    if backbone and (folder := Path(backbone).expanduser()).is_dir():
        return [digest(file) for file in sorted(folder.iterdir()) if file.is_file()]
    return backbone


def files_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, unless they lead back up."""
    above = (*above, folder.resolve())
    for path in folder.iterdir():
        if is_hidden(Path(path.name)):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in above:
            yield from files_under(path, above)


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
    backbone: str | None = None
    ratios: list[float] = field(default_factory=list)
    """Where there are several. `ratio` is then the smallest."""

    @property
    def is_cifar(self) -> bool:
        return self.kind in ("cifar_pair", "cifar_tail")

    @property
    def reader(self) -> str:
        """The module whose `prepare` reads it."""
        return READERS[self.kind]

    def files(self) -> list[Path]:
        """The file, or the folder's files in a fixed order, hidden ones aside."""
        if self.is_cifar:
            return []
        root = Path(self.path)
        if root.is_file():
            return [root]
        return sorted(file for file in files_under(root) if file.parent != root)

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
        settings = asdict(self) | {"path": None, "backbone": backbone_identity(self.backbone)}
        # Folders of results are named by this, so a later setting counts only where it is set.
        unset = [name for name in ("backbone", "ratios") if not settings[name]]
        return key_of({name: settings[name] for name in settings if name not in unset}, contents)

    def stamps(self) -> list[tuple[Path, int]]:
        """These change with any write, even one that is undone."""
        return [(file, file.stat().st_ctime_ns) for file in self.files()]
