"""The runs in a set of records, and their tidy rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TypeAlias

from shiftproof.analysis.contrasts import Cell
from shiftproof.errors import InputError
from shiftproof.keys.digests import key_of
from shiftproof.tables import Row
from shiftproof.training.record import Curve, Metrics, Record, RunResult

METRICS = (*(metric.name for metric in fields(Metrics)), "validation_accuracy")
IDENTITY = ("method", "n_majority", "n_minority", "seed")
RESULTS = ("best_epoch", *METRICS, "one_class", "seconds", "cpu_seconds", "device")
RUN_COLUMNS = (*IDENTITY, *RESULTS, "commit", "protocol", "variant")
CURVE_COLUMNS = (*IDENTITY, "epoch", *(column.name for column in fields(Curve)))
DIVERGED_COLUMNS = (*IDENTITY, "reason", "variant")


@dataclass(frozen=True)
class Run:
    record: Record
    path: Path
    position: int
    """In the record's runs, and in its files of scores."""

    @property
    def result(self) -> RunResult:
        return self.record.runs[self.position]

    @property
    def method(self) -> str:
        return self.record.settings.method

    @property
    def seed(self) -> int:
        return self.record.settings.seed

    @property
    def protocol(self) -> str:
        """Equal for runs whose results can be compared."""
        settings = self.record.settings
        return key_of(settings.departures(), settings.options, self.record.data.checksum)

    def identity(self) -> Row:
        return dict(zip(IDENTITY, (self.method, *self.result.size, self.seed), strict=True))

    def row(self) -> Row:
        results = {name: getattr(self.result, name) for name in RESULTS}
        return self.identity() | results | {"commit": self.record.commit, "protocol": self.protocol}


Cells: TypeAlias = dict[Cell, dict[int, Run]]
"""Runs by method and size, then by seed."""


def read_records(paths: Iterable[Path]) -> dict[Path, Record]:
    return {path: Record.load(path) for path in paths}


def runs_of(records: Mapping[Path, Record]) -> list[Run]:
    return [Run(each, path, i) for path, each in records.items() for i in range(len(each.runs))]


def by_cell(runs: Iterable[Run], records: Iterable[Record] = ()) -> Cells:
    """Without the methods that diverged in `records`: their other runs would flatter them."""
    diverged = {record.settings.method for record in records if record.diverged}
    cells: Cells = {}
    for run in (run for run in runs if run.method not in diverged):
        seeds = cells.setdefault((run.method, run.result.size), {})
        if other := seeds.get(run.seed):
            raise InputError(f"{other.path} and {run.path} repeat a run; remove one")
        if (other := next(iter(seeds.values()), run)).protocol != run.protocol:
            raise InputError(f"{other.path} and {run.path} differ in protocol; remove one")
        seeds[run.seed] = run
    return cells


def read_cells(paths: Iterable[Path]) -> Cells:
    records = read_records(paths)
    return by_cell(runs_of(records), records.values())


def curve_rows(runs: Iterable[Run]) -> Iterator[Row]:
    for run in runs:
        curve = asdict(run.result.curve) if run.result.curve else {}
        for epoch, values in enumerate(zip(*curve.values(), strict=True), start=1):
            yield run.identity() | {"epoch": epoch} | dict(zip(curve, values, strict=True))


def diverged_rows(records: Iterable[Record], variant: Callable[[Record], str]) -> Iterator[Row]:
    for record in records:
        job: Row = {"method": record.settings.method, "seed": record.settings.seed}
        job["variant"] = variant(record)
        yield from (job | asdict(divergence) for divergence in record.diverged)
