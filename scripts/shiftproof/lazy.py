"""Short imports that cost nothing until they are used."""

import ast
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any


def exports(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """`__getattr__` and `__dir__` for the names that `file` imports under `TYPE_CHECKING`.

    So one list serves the interpreter, type checkers and the keys of jobs.
    """

    def homes() -> dict[str, str]:
        blocks = [n for n in ast.parse(Path(file).read_bytes()).body if isinstance(n, ast.If)]
        imports = [n for block in blocks for n in block.body if isinstance(n, ast.ImportFrom)]
        return {alias.name: str(node.module) for node in imports for alias in node.names}

    def attribute(name: str) -> Any:
        home = homes().get(name)
        if home is None:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(home), name)

    return attribute, lambda: sorted(homes())
