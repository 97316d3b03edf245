"""Run records: one JSON file for each job. A field that older records lack has a default."""

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from shiftproof.data.about import About
from shiftproof.data.sizes import Size
from shiftproof.errors import InputError
from shiftproof.files import digest, write_text
from shiftproof.training.plan import Plan

FORMAT = 1


@dataclass(frozen=True)
class Curve:
    """A value for each epoch."""

    training_loss: list[float]
    validation_loss: list[float]
    validation_accuracy: list[float]


@dataclass(frozen=True, kw_only=True)
class Metrics:
    """On the test rows. `test_accuracy` gives all groups equal weight."""

    test_accuracy: float
    majority_accuracy: float
    minority_accuracy: float
    test_auc: float
    worst_group_accuracy: float
    balanced_accuracy: float
    average_precision: float
    precision: float | None
    """At the data's prevalence. None if no row is predicted positive."""
    recall: float
    tuned_accuracy: float | None = None
    """`test_accuracy` at the threshold that does best on the validation rows."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """How a run went. Only networks have epochs."""

    n_majority: int
    n_minority: int
    validation_accuracy: float
    seconds: float
    cpu_seconds: float
    device: str
    best_epoch: int | None = None
    curve: Curve | None = None
    chance: float = 0.5
    """The validation accuracy of guessing."""

    @property
    def size(self) -> Size:
        return self.n_majority, self.n_minority

    @property
    def one_class(self) -> bool:
        """It never beat chance on the validation rows, as when it predicts one class for all."""
        return self.validation_accuracy <= self.chance + 1e-6


@dataclass(frozen=True, kw_only=True)
class RunResult(Metrics, Training):
    tuned_threshold: float | None = None
    group_accuracies: list[float] = field(default_factory=list)
    group_rows: list[int] = field(default_factory=list)
    """In the sample, for training and validation."""
    weights: str | None = None
    """The file of the selected model, beside the record."""

    @classmethod
    def parse(cls, values: dict[str, Any]) -> Self:
        curve = values.get("curve")
        return replace(cls(**values), curve=Curve(**curve) if curve else None)


@dataclass(frozen=True)
class Divergence:
    n_majority: int
    n_minority: int
    reason: str


@dataclass(frozen=True, kw_only=True)
class DataFacts(About):
    checksum: str
    test_rows: int


@dataclass(frozen=True)
class Record:
    settings: Plan
    data: DataFacts
    commit: str | None
    versions: dict[str, str]
    runs: list[RunResult]
    diverged: list[Divergence] = field(default_factory=list)
    """The sizes that gave no result."""
    score_checksums: list[str] = field(default_factory=list)
    """The SHA-256 of each of its `score_files`."""

    def save(self, target: Path) -> None:
        write_text(target, json.dumps({"format": FORMAT} | asdict(self), allow_nan=False) + "\n")

    @classmethod
    def load(cls, path: Path | str) -> Self:
        stored = read_record(Path(path))
        try:
            return cls(
                Plan.parse(stored["settings"]),
                DataFacts(**stored["data"]),
                stored["commit"],
                stored["versions"],
                [RunResult.parse(run) for run in stored["runs"]],
                [Divergence(**each) for each in stored.get("diverged", [])],
                stored.get("score_checksums", []),
            )
        except (KeyError, TypeError) as error:
            raise InputError(f"{path} is not a run record of this release: {error}") from None


def read_record(path: Path) -> dict[str, Any]:
    """The record as it is stored."""
    try:
        stored: dict[str, Any] = json.loads(path.read_bytes())
        found = stored["format"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} is not a run record: {error}") from None
    if found != FORMAT:
        raise InputError(f"{path} has record format {found}; this reads {FORMAT}")
    return stored


def score_files(record: Path) -> tuple[Path, Path]:
    """Beside a record: its runs' scores for the test rows, and for their validation rows."""
    return record.with_suffix(".npy"), record.with_suffix(".validation.npz")


def check_scores(path: Path) -> None:
    """That the record opens, and that the scores beside it are the ones that it was made with."""
    record = Record.load(path)
    for file, checksum in zip(score_files(path), record.score_checksums, strict=False):
        if not file.exists() or digest(file) != checksum:
            raise InputError(f"{file} is missing or damaged")
    for file in (path.with_name(run.weights) for run in record.runs if run.weights):
        if not file.exists():
            raise InputError(f"{file} is missing")
