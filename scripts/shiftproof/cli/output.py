"""Print an answer."""

import sys
from collections.abc import Iterable
from textwrap import TextWrapper

WIDTH = 100


def aligned(lines: Iterable[tuple[str, object]]) -> str:
    """Each text after its name. One that is empty is left out."""
    kept = [(name, text) for name, text in lines if text]
    width = max(len(name) for name, _ in kept)
    wrapper = TextWrapper(WIDTH, subsequent_indent=" " * (width + 2), break_on_hyphens=False)
    return "\n".join(wrapper.fill(f"{name:<{width}}  {text}") for name, text in kept)


def show(text: str) -> None:
    """Whatever the terminal's encoding lacks is escaped."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
