"""Draw one figure, or write one section's generated LaTeX, from tidy tables."""

from importlib import import_module
from pathlib import Path

from shiftproof.files import write_text
from shiftproof.report.latex import definitions
from shiftproof.tables import read_tables


def section(name: str, tables: list[Path], tex: Path) -> None:
    module = import_module(f"shiftproof.report.sections.{name}")
    write_text(tex, definitions(name, module.results(read_tables(tables))))


def figure(name: str, tables: list[Path], pdf: Path, png: Path) -> None:
    from shiftproof.report.style import save, use_style

    use_style()
    drawn = import_module(f"shiftproof.report.figures.{name}").draw(read_tables(tables))
    save(drawn, pdf)
    save(drawn, png)
