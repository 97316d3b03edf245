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

MAIN = "appendix"
PROBLEM = re.compile(r"^(?:!|\S+:\d+:|.*Warning: .*(?:undefined|multiply.defined)).*", re.MULTILINE)
FIXED_DATE = {"SOURCE_DATE_EPOCH": "0", "FORCE_SOURCE_DATE": "1", "max_print_line": "1000"}


def typeset(folder: Path) -> str:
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
        print(text[-3000:])
        raise CheckError("LaTeX failed: " + " ".join(PROBLEM.findall(text)[:3]))
    return (folder / f"{MAIN}.fls").read_text(errors="replace")


def build(pdf: Path, latex: Path, sources: dict[str, Path]) -> None:
    """`latex` is left with the sources that were used, and the bibliography as arXiv wants it."""
    with tempfile.TemporaryDirectory(dir=pdf.parent) as scratch:
        for name, source in sources.items():
            Path(scratch, name).parent.mkdir(exist_ok=True)
            shutil.copyfile(source, Path(scratch, name))
        read = set(re.findall(r"^INPUT (?:\./)?(.*)", typeset(Path(scratch)), re.MULTILINE))
        for name in [*sources, f"{MAIN}.bbl"]:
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
) -> None:
    sources = {file.relative_to(main.parent).as_posix(): file for file in prose}
    sources |= {f"{file.parent.name}/{file.name}": file for file in generated + figures}
    build(pdf, latex, sources | {f"{MAIN}.tex": main})


def pack(latex: Path, tarball: Path) -> None:
    with replacing(tarball) as partial, tarfile.open(partial, "w:gz") as archive:
        for file in sorted(latex.glob("[!.]*")):
            archive.add(file, file.name)
