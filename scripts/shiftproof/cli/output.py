"""Print an answer."""

import sys
from collections.abc import Iterable


def aligned(lines: Iterable[tuple[str, object]]) -> str:
    """Each text after its name. One that is empty is left out."""
    kept = [(name, text) for name, text in lines if text]
    width = max(len(name) for name, _ in kept)
    return "\n".join(f"{name:<{width}}  {text}" for name, text in kept)


def show(text: str) -> None:
    """Whatever the terminal's encoding lacks is escaped."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding))
