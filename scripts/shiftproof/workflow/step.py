"""One job of the workflow: a function to call, and a receipt of what its outputs were made from."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from shiftproof.files import digest, write_text
from shiftproof.keys.code import Code

Files: TypeAlias = Mapping[str, str | list[str]]
"""Paths, by the name of the argument that takes them."""


def listed(files: Files) -> list[str]:
    return [p for paths in files.values() for p in ([paths] if isinstance(paths, str) else paths)]


def contents(paths: Iterable[Path]) -> list[list[str]]:
    """Each file's name and SHA-256. A folder stands for the files in it, hidden ones aside."""
    found = (sorted(path.rglob("[!.]*")) if path.is_dir() else [path] for path in paths)
    return [[file.name, digest(file)] for files in found for file in files if not file.is_dir()]


@dataclass
class Step:
    """A call of `function` in the first of `code`, with its inputs, settings and outputs."""

    name: str
    code: list[str]
    """The parts of its `Code`."""
    inputs: Files = field(default_factory=dict)
    settings: Mapping[str, Any] = field(default_factory=dict)
    function: str = "main"
    code_hash: str = ""
    """As planned. By default it is taken when the step is made."""

    def __post_init__(self) -> None:
        self.code_hash = self.code_hash or Code(*self.code).hash

    def order(self, outputs: Files, results: Path | None) -> str:
        """What `shiftproof.workflow.job` reads. Given `results`, the job leaves a receipt there."""
        folder = results and str(results)
        return json.dumps({"step": asdict(self), "outputs": outputs, "results": folder})

    def made_from(self) -> dict[str, Any]:
        return {
            "code": self.code_hash,
            "settings": json.loads(json.dumps(self.settings)),
            "inputs": contents(map(Path, listed(self.inputs))),
        }

    def receipt(self, results: Path) -> Path:
        return results / "made-from" / f"{self.name}.json"

    def leave_receipt(self, results: Path, made_from: dict[str, Any], outputs: Files) -> None:
        paths = map(Path, listed(outputs))
        made = {path.relative_to(results).as_posix(): contents([path]) for path in paths}
        text = json.dumps({"made_from": made_from, "outputs": made}, indent=1)
        write_text(self.receipt(results), text + "\n")

    def is_current(self, results: Path) -> bool:
        """Whether its outputs are the files that this code made from these inputs and settings."""
        try:
            receipt = json.loads(self.receipt(results).read_bytes())
            return receipt["made_from"] == self.made_from() and all(
                contents([results / name]) == made for name, made in receipt["outputs"].items()
            )
        except (FileNotFoundError, ValueError, KeyError):
            return False
