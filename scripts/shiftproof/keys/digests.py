"""Hash values, and hash Python source by what it does."""

import ast
import hashlib
import json


def key_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:12]


def is_for_type_checkers(node: object) -> bool:
    return (
        isinstance(node, ast.If)
        and not node.orelse
        and ast.unparse(node.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING")
    )


def meaning(node: object) -> object:
    """A syntax tree as plain data, without comments, docstrings or layout.

    Unlike `ast.dump`, it is the same on every Python: the fields that a version adds are empty in
    source that the others can parse, and empty fields are left out.
    """
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.JoinedStr):  # Python 3.12 pads some f-strings with empty text
        return ["JoinedStr", [part for part in map(meaning, node.values) if part != "''"]]
    if isinstance(node, ast.AST):
        fields = ((name, meaning(value)) for name, value in ast.iter_fields(node))
        return [type(node).__name__, {name: value for name, value in fields if value}]
    if isinstance(node, list):
        return [meaning(item) for item in node if not _does_nothing(item)]
    return node


def _does_nothing(node: object) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Pass) or is_for_type_checkers(node)
