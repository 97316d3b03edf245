"""Text in scripts that pdfLaTeX has no font for, such as Cyrillic or Chinese.

Each such word is drawn by matplotlib as a small PDF, whose text can still be searched and copied.
"""

import re
from pathlib import Path

from shiftproof.report.fonts import FOREIGN, fonts_for

SIZE, DEPTH, HEIGHT = 10, 0.3, 1.25
"""In points, and then in multiples of that."""


def with_drawn_words(tex: str, folder: Path, drawn: dict[str, str]) -> str:
    """`drawn` gains each word's file in `folder`. A word that no font has is left to LaTeX."""

    def replacement(found: re.Match[str]) -> str:
        word = found[0]
        if word not in drawn and (families := fonts_for(word)):
            drawn[word] = f"words/{len(drawn)}.pdf"
            _draw(word, families, folder / drawn[word])
        return rf"\drawnword{{{drawn[word]}}}" if word in drawn else word

    return FOREIGN.sub(replacement, tex)


def _draw(word: str, families: list[str], target: Path) -> None:
    from matplotlib.figure import Figure

    from shiftproof.report.style import save, use_style

    use_style()
    figure = Figure(dpi=720)
    text = figure.text(0, DEPTH / HEIGHT, word, family=families, size=SIZE, va="baseline")
    figure.set_size_inches(max(text.get_window_extent().width, 1) / 720, HEIGHT * SIZE / 72)
    figure.set_facecolor("none")
    save(figure, target)
