"""The program behind every rule. It reads `Step.order` from standard input."""

import json
import sys
from importlib import import_module
from pathlib import Path

from shiftproof.errors import CheckError, one_line_errors
from shiftproof.keys.code import Code
from shiftproof.workflow.step import Files, Step


def as_paths(files: Files) -> dict[str, Path | list[Path]]:
    return {
        name: Path(paths) if isinstance(paths, str) else list(map(Path, paths))
        for name, paths in files.items()
    }


def call(step: Step, outputs: Files) -> None:
    """Only with the code that was planned, which later edits cannot change."""
    code = Code(*step.code)
    code.check(step.code_hash, step.name)
    with code.pinned():
        function = getattr(import_module(f"shiftproof.{step.code[0]}"), step.function)
        function(**as_paths(step.inputs), **as_paths(outputs), **step.settings)


def perform(order: str) -> None:
    values = json.loads(order)
    step, outputs, results = Step(**values["step"]), values["outputs"], values["results"]
    if results is None:
        call(step, outputs)
        return
    made_from = step.made_from()
    call(step, outputs)
    if step.made_from() != made_from:
        raise CheckError(f"an input of {step.name} changed while it ran; start the build again")
    step.leave_receipt(Path(results), made_from, outputs)


if __name__ == "__main__":
    with one_line_errors():
        perform(sys.stdin.read())
