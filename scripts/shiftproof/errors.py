"""Errors that users see as one line, without a traceback."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class InputError(ValueError):
    """The user's input cannot be used. The message names the cause, in one line."""


class CheckError(RuntimeError):
    """A computed result is wrong or unusable, so the build must stop."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, else all of them."""
    names = sorted(known)
    close = get_close_matches(word.lower(), names, n=1)
    return f"did you mean {close[0]!r}?" if close else f"choose from {', '.join(names)}"


def refuse_above(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise InputError(f"{size:,} {what} are more than the limit of {limit:,}")


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Around an entry point: bad input and unusable files exit 2, a failed check exits 3."""
    try:
        yield
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        raise SystemExit(141) from None
    except (InputError, CheckError, OSError) as error:
        print("shiftproof: " + " ".join(str(error).splitlines()), file=sys.stderr)
        raise SystemExit(3 if isinstance(error, CheckError) else 2) from None
