"""Gather the LaTeX sources in one folder that compiles alone, and typeset them."""

import os
import re
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

from shiftproof.errors import CheckError
from shiftproof.files import replacing
from shiftproof.report.words import with_drawn_words

MAIN, OWN = "appendix", "own_section.tex"
ERROR = re.compile(
    r"^(?:! |\S+:\d+: )(?!.*(?:Emergency stop|==> Fatal)).*(?:(?:\n.*){0,8}?\n(l\.\d+ .*))?",
    re.MULTILINE,
)
WARNING = re.compile(r"^.*Warning: .*(?:undefined|multiply.defined).*", re.MULTILINE)
FIXED_DATE = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1", "max_print_line": "1000"}


def first_problem(log: str) -> str:
    """An error with the line that TeX was reading. Before one, references are undefined anyway."""
    if found := ERROR.search(log):
        return f"{found[0].splitlines()[0]} {found[1] or ''}".strip()
    return next(iter(WARNING.findall(log)), log[-300:])


def typeset(folder: Path, sources: dict[str, Path]) -> str:
    """Returns latexmk's list of the files that TeX read."""
    command = ["latexmk", "-pdf", "-norc", "-Werror", "-interaction=nonstopmode", "-halt-on-error"]
    answer = subprocess.run(
        [*command, "-file-line-error", "-no-shell-escape", MAIN],
        cwd=folder,
        env=os.environ | FIXED_DATE,
        capture_output=True,
        check=False,
    )
    if answer.returncode:
        log = folder / f"{MAIN}.log"
        text = (log.read_bytes() if log.exists() else answer.stderr).decode(errors="replace")
        problem = first_problem(text)
        for name, source in sources.items():
            problem = problem.replace(f"./{name}:", f"{source}:")
        raise CheckError(f"LaTeX failed: {problem}")
    return (folder / f"{MAIN}.fls").read_text(errors="replace")


def build(pdf: Path, latex: Path, sources: dict[str, Path]) -> None:
    """`latex` is left with the sources that were used, and the bibliography as arXiv wants it."""
    with tempfile.TemporaryDirectory(dir=pdf.parent) as scratch:
        words: dict[str, str] = {}
        for name, source in sources.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            if name.startswith("generated/") or name == OWN:
                text = with_drawn_words(
                    source.read_text("utf-8-sig", "replace"), Path(scratch), words
                )
                Path(scratch, name).write_text(text, "utf-8")
            else:
                shutil.copyfile(source, Path(scratch, name))
        read = set(
            re.findall(r"^INPUT (?:\./)?(.*)", typeset(Path(scratch), sources), re.MULTILINE)
        )
        for name in [*sources, *words.values(), f"{MAIN}.bbl"]:
            if name in read or name.endswith(".bib"):
                with replacing(latex / name) as partial:
                    shutil.copyfile(Path(scratch, name), partial)
        Path(scratch, f"{MAIN}.pdf").replace(pdf)


def main(
    main: Path,
    prose: list[Path],
    generated: list[Path],
    figures: list[Path],
    pdf: Path,
    latex: Path,
    section: Path | None = None,
) -> None:
    sources = {file.relative_to(main.parent).as_posix(): file for file in prose}
    sources |= {f"{file.parent.name}/{file.name}": file for file in generated + figures}
    sources |= {OWN: section} if section else {}
    build(pdf, latex, sources | {f"{MAIN}.tex": main})


def pack(latex: Path, tarball: Path) -> None:
    with replacing(tarball) as partial, tarfile.open(partial, "w:gz") as archive:
        for file in sorted(latex.glob("[!.]*")):
            archive.add(file, file.name)
