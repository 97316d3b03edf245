"""Load a function from a user's own file."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from shiftproof.keys.functions import UsersFunction


def load_function(reference: str) -> Callable[..., Any]:
    """`reference` is `file.py:function`. Its `Code` must be pinned, which makes it importable."""
    found = UsersFunction(reference)
    function: Callable[..., Any] = getattr(import_module(found.module.name), found.name)
    return function


def is_capturable(reference: str) -> bool:
    """A user opts in to CUDA graphs by writing `function.capturable = True`."""
    return bool(getattr(load_function(reference), "capturable", False))
