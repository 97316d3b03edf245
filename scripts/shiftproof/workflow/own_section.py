"""Check the parts of a user's own section before any job starts."""

from pathlib import Path

from shiftproof.errors import InputError
from shiftproof.keys.functions import UsersFunction
from shiftproof.workflow.bundle import PACKAGE
from shiftproof.workflow.settings import Settings


def own_figures(settings: Settings) -> dict[str, str]:
    """Each figure's function, by the name that the section calls it."""
    if settings.section and not Path(settings.section).is_file():
        raise InputError(f"section: there is no file {settings.section!r}")
    if settings.numbers:
        UsersFunction(settings.numbers)
        if not settings.section:
            raise InputError("numbers needs `section`, the .tex file that shows them")
    taken = {file.stem for file in (PACKAGE / "report").glob("[fs]*/*.py")} | {"own"}
    figures: dict[str, str] = {}
    for reference in settings.figures:
        if (name := UsersFunction(reference).name) in taken or name in figures:
            raise InputError(f"figures: the name {name!r} is taken; rename your function")
        figures[name] = reference
    return figures
