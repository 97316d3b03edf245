"""Choose from the committed records."""

from collections.abc import Iterable
from pathlib import Path

from shiftproof.errors import InputError
from shiftproof.training.plan import Plan
from shiftproof.training.record import Record
from shiftproof.training.registry import PAPER_METHODS

EVIDENCE = {"paper": "paper", "grid": "grid", "swapped": "grid-dog-cat-*"}
"""The folders of the archive that every appendix reports."""


def archived_records(folder: Path) -> list[Path]:
    """The paper's methods come first, in its order."""
    places = {method: place for place, method in enumerate(PAPER_METHODS)}
    files = sorted(folder.parent.glob(f"{folder.name}/records/*.json"))
    return sorted(files, key=lambda file: places.get(file.name.partition("-")[0], len(places)))


def records_of(plans: Iterable[Plan], folder: Path, setting: str = "records=archive") -> list[Path]:
    """Those of the planned methods and seeds. Settings that they do not have are refused."""
    wanted = [((plan.label, plan.seed), plan) for plan in plans]
    records = {path: Record.load(path) for path in archived_records(folder)}
    if not records:
        raise InputError(f"{setting}: results/archive has no records of {folder.name!r}")
    # The published protocol is archived in part, and its missing runs are shown as missing.
    known = {record.settings.method for record in records.values()} | set(PAPER_METHODS)
    for method in {method for (method, _), _ in wanted} - known:
        raise InputError(f"{setting}: {folder.name!r} has no runs of the method {method!r}")
    chosen = []
    for job, plan in wanted:
        for path, record in records.items():
            if (record.settings.method, record.settings.seed) == job:
                _check_settings(plan, record, f"{setting}: {folder.name!r}")
                chosen.append(path)
    if not chosen:
        raise InputError(f"{setting}: {folder.name!r} has no runs of these methods and seeds")
    return chosen


def _check_settings(plan: Plan, record: Record, archive: str) -> None:
    asked = plan.portable().compared() | plan.options
    recorded = record.settings.compared() | record.settings.options
    if plan.batch_size is None:  # it follows the data
        del asked["batch_size"]
    for name, value in asked.items():
        if value != recorded.get(name):
            raise InputError(
                f"{archive} was trained with {name}={recorded.get(name)}, "
                f"not {value}; leave that setting out, or train these runs afresh"
            )
