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
    statements = {node.value for node in every if isinstance(node, ast.Expr)}
    literals: set[Literal] = set()
    for node in every:
        if not isinstance(node, ast.Constant) or node in statements:
            continue
        value = node.value
        if isinstance(value, bytes):
            literals.add(value.decode("latin-1"))
        elif isinstance(value, str | int | float) and not isinstance(value, bool):
            literals.add(value)
    return literals


def stated_literals(text: str) -> set[Literal]:
    """Those of the text if it is Python, and otherwise those of the code and quotations within the prose."""
    if whole := _as_code(text):
        return literals_in([whole])
    pieces = [_as_code("".join(groups)) for groups in _CODE_IN_PROSE.findall(text)]
    return literals_in(piece for piece in pieces if piece)


def is_among(literal: Literal, used: set[Literal]) -> bool:
    if isinstance(literal, str) and literal:
        texts = (other for other in used if isinstance(other, str))
        return any(literal in text or literal in text.replace("\\", "") for text in texts)
    return literal in used or str(literal) in used


def _as_code(text: str) -> ast.AST | None:
    """Tried first as the arguments of a call, which takes in `a=1, b=2` and any expression."""
    return parse_python(f"_({text.strip()}\n)") or parse_python(text.strip())
