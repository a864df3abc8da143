"""The literal values in a bug's signature, and in the code of a test."""

import ast
import re
from collections.abc import Iterable

from pytest_driftgate.repo.python import parse_python

Literal = str | int | float
_CODE_IN_PROSE = re.compile(r"`([^`]+)`|(\b[\w.]+\([^()]*\))|(\"[^\"]*\"|(?<!\w)'[^']*'(?!\w))")


def literals_in(nodes: Iterable[ast.AST]) -> set[Literal]:
    """True, False and None can be tested without being written, so they do not count. Nor does a docstring."""
    every = [inner for node in nodes for inner in ast.walk(node)]
    prose = {node.value for node in every if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)}
    values = (node.value for node in every if isinstance(node, ast.Constant) and node not in prose)
    texts = (value.decode("latin-1") if isinstance(value, bytes) else value for value in values)
    return {value for value in texts if isinstance(value, str | int | float) and not isinstance(value, bool)}


def stated_literals(text: str) -> set[Literal]:
    """Those of the text if it is Python, and otherwise those of the code and quotations within the prose."""
    whole = _as_code(text)
    pieces = [whole] if whole else [_as_code("".join(groups)) for groups in _CODE_IN_PROSE.findall(text)]
    return literals_in(filter(None, pieces))


def is_among(literal: Literal, used: set[Literal]) -> bool:
    if isinstance(literal, str) and literal:
        texts = (other for other in used if isinstance(other, str))
        return any(literal in text or literal in text.replace("\\", "") for text in texts)
    return literal in used or str(literal) in used


def _as_code(text: str) -> ast.AST | None:
    return parse_python(f"_({text.strip()}\n)") or parse_python(text.strip())
