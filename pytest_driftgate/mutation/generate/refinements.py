"""Steps that only refine a value, such as `.strip()`, `sorted()` or the words of an f-string. mutmut drops none."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_driftgate.mutation.source import header

# What they give could stand where what they take does, so only a check of the result misses them.
_METHODS = frozenset({"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "title", "capitalize", "copy"})
_FUNCTIONS = frozenset(
    {"abs", "round", "dict", "deepcopy", "copy.copy", "copy.deepcopy", "html.escape", "re.escape", "shlex.quote"}
)
_MOST_DIGITS = 4
"""To round to more only hides the noise of floats, which `pytest.approx` does as well."""
_ORDERINGS = frozenset({"sorted", "reversed"})
_OTHER_TEXT = "XX"


@dataclass(frozen=True)
class Refinement:
    node: ast.expr
    without: ast.expr
    """The same expression without that step."""


def refinements(statement: ast.stmt) -> Iterator[Refinement]:
    waiting: list[ast.AST] = [header(statement)]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.JoinedStr):  # before Python 3.12, its parts have no true positions
            yield from (Refinement(node, other) for other in _with_each_part_altered(node))
            continue
        if isinstance(node, ast.Call) and (plain := _unrefined(node)):
            yield Refinement(node, plain)
        waiting += ast.iter_child_nodes(node)


def _unrefined(call: ast.Call) -> ast.expr | None:
    match call:
        case ast.Call(func=ast.Attribute(value=value, attr=name), args=[]) if name in _METHODS:
            return value
        case ast.Call(args=[ast.Starred(), *_]):
            return None
        case ast.Call(func=ast.Name(id="round"), args=[_, ast.Constant(value=int(digits))]) if digits > _MOST_DIGITS:
            return None
        case ast.Call(func=ast.Name(id=name), args=[value, *_]) if name in _FUNCTIONS:
            return value
        case ast.Call(func=ast.Attribute(ast.Name(id=module), name), args=[value]) if f"{module}.{name}" in _FUNCTIONS:
            return value
        case ast.Call(func=ast.Name(id=name), args=[value]) if name in _ORDERINGS:
            return ast.Call(ast.Name("list"), [value], [])
    return None


def _with_each_part_altered(text: ast.JoinedStr) -> Iterator[ast.JoinedStr]:
    """Each field, and the first of its words."""
    fields = [part for part in text.values if isinstance(part, ast.FormattedValue)]
    words = [part for part in text.values if isinstance(part, ast.Constant) and part.value]
    for altered in (*fields, *words[:1]):
        other = copy.copy(text)
        other.values = [ast.Constant(_OTHER_TEXT) if part is altered else part for part in text.values]
        yield other
