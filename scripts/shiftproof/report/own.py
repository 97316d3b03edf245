"""A user's figures and numbers for a section of their own. Each function is given the tables."""

import re
from collections.abc import Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from shiftproof.errors import InputError
from shiftproof.files import write_text
from shiftproof.keys.functions import load_function
from shiftproof.report.latex import definitions, escape, number
from shiftproof.report.style import save, use_style
from shiftproof.tables import read_tables

DIGITS = 3


def _called(reference: str, tables: list[Path]) -> Any:
    return load_function(reference)(read_tables(tables))


def figure(reference: str, tables: list[Path], pdf: Path, png: Path) -> None:
    use_style()
    if not isinstance(drawn := _called(reference, tables), Figure):
        raise InputError(f"{reference} must return a matplotlib Figure")
    save(drawn, pdf)
    save(drawn, png)


def _typeset(value: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, Real):
        return escape(value)
    if isinstance(value, Integral) or abs(float(value)) >= 10**DIGITS:
        return number(float(value))
    return escape(f"{value:.{DIGITS}g}".replace("-", "−"))


def section(numbers: str | None, figures: list[str], tables: list[Path], tex: Path) -> None:
    values = _called(numbers, tables) if numbers else {}
    if not isinstance(values, Mapping) or not all(
        re.fullmatch(r"[\w-]+", str(n), re.ASCII) for n in values
    ):
        raise InputError(f"{numbers} must return a dict whose keys are letters, digits, _ or -")
    results = {str(name): _typeset(value) for name, value in values.items()}
    sources = {f"source/{each.rpartition(':')[2]}": escape(Path(each).name) for each in figures}
    write_text(tex, definitions("own", results | sources))
