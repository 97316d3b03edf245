"""From settings to a data source, and the sizes to draw from it."""

from pathlib import Path

from shiftproof.data.cifar.facts import CLASSES, PER_CLASS
from shiftproof.data.sizes import Wanted, resolve
from shiftproof.data.source import Kind, Source
from shiftproof.errors import InputError, suggestion
from shiftproof.workflow.settings import Settings

PAPER_DATA = ("cat", "dog", 5)

TABLE_SETTINGS = ("entity", "time", "drop", "categorical", "decimal")
APPLICABLE = {
    "cifar_pair": ("majority", "minority", "ratio"),
    "own_images": ("minority",),
    "own_arrays": ("minority", "label", "group", "minority_group"),
    "own_table": ("minority", "label", "group", "minority_group", *TABLE_SETTINGS),
}


def data_source(settings: Settings) -> Source:
    path = Path(settings.dataset).expanduser()
    kind: Kind
    if settings.dataset.lower().replace("-", "") == "cifar10":
        kind = "cifar_pair"
    elif path.is_dir():
        kind = "own_images"
    elif path.is_file():
        kind = "own_arrays" if path.suffix.lower() == ".npz" else "own_table"
    else:
        raise InputError(f"dataset: there is no file or folder {settings.dataset!r}")
    for name in {name for names in APPLICABLE.values() for name in names} - set(APPLICABLE[kind]):
        if getattr(settings, name):
            raise InputError(f"the setting {name} does not apply to dataset={settings.dataset}")
    if settings.minority_group and not settings.group:
        raise InputError("minority_group needs `group`, the column that holds the groups")
    if kind == "cifar_pair":
        return cifar_source(settings)
    values = {name: getattr(settings, name) for name in APPLICABLE[kind]}
    if kind == "own_images":
        values["image_size"] = settings.image_size
    source = Source(kind, str(path), test_share=settings.test_share, **values)
    source.check_size()
    return source


def cifar_source(settings: Settings) -> Source:
    majority = (settings.majority or PAPER_DATA[0]).strip().lower()
    minority = (settings.minority or PAPER_DATA[1]).strip().lower()
    for name in (majority, minority):
        if name not in CLASSES:
            raise InputError(f"CIFAR-10 has no class {name!r}; {suggestion(name, CLASSES)}")
    if majority == minority:
        raise InputError(f"majority and minority are both {majority!r}; name two classes")
    ratio = float(settings.ratio or PAPER_DATA[2])
    return Source("cifar_pair", settings.cifar_source, majority, minority, ratio)


def planned_sizes(settings: Settings, source: Source) -> list[Wanted]:
    """The base, then even steps from it to more minority, more majority and more of both."""
    if source.ratio is None:
        return settings.sizes or series((0.5, 0.5), [(0.5, 1), (1, 0.5), (1, 1)], settings.steps)
    majority = settings.cifar_share * PER_CLASS / 2
    minority = majority / source.ratio
    ends = [
        (majority, min(4 * minority, 2 * majority)),
        (1.8 * majority, minority),
        (2 * majority, 2 * minority),
    ]
    # Below 2, a count would be read as a share of the class.
    steps = series((majority, max(minority, 2)), ends, settings.steps)
    names = str(source.majority), str(source.minority)
    return list(resolve(settings.sizes or steps, (PER_CLASS, PER_CLASS), names))


def series(base: Wanted, ends: list[Wanted], steps: list[int]) -> list[Wanted]:
    return [base] + [
        (base[0] + (end[0] - base[0]) * step / count, base[1] + (end[1] - base[1]) * step / count)
        for end, count in zip(ends, steps, strict=True)
        for step in range(1, count + 1)
    ]
