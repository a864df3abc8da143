"""The members of a condition, each of which widens or narrows it. mutmut drops none of them."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse

from pytest_driftgate.mutation.source import header

_TAKE_ALTERNATIVES = frozenset({"isinstance", "issubclass", "startswith", "endswith"})


@dataclass(frozen=True)
class Alternative:
    node: ast.expr
    holder: ast.AST
    others: Sequence[ast.expr]
    """What the condition consists of without it."""


def alternatives(statement: ast.stmt) -> Iterator[Alternative]:
    """Operands of `and` and `or`, filters of comprehensions, and the names that a value is compared with."""
    for node in ast.walk(header(statement)):
        match node:
            case ast.BoolOp():
                yield from _operands(node)
            case ast.comprehension(iter=source, ifs=filters):
                yield from (Alternative(one, node, [source]) for one in filters)
            case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[choices]):
                yield from _members(choices)
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[*_, choices]):
                if name in _TAKE_ALTERNATIVES:
                    yield from _members(choices)


def size_of(holder: ast.AST) -> int:
    """How many alternatives it holds."""
    return next((len(getattr(holder, field)) for field in ("values", "ifs", "elts") if hasattr(holder, field)), 1)


def _operands(node: ast.BoolOp) -> Iterator[Alternative]:
    for operand in filterfalse(_is_a_literal, node.values):
        yield Alternative(operand, node, [other for other in node.values if other is not operand])


def _members(choices: ast.expr) -> Iterator[Alternative]:
    if not isinstance(choices, ast.Tuple | ast.List | ast.Set):
        return
    for member in choices.elts:
        others = [other for other in choices.elts if other is not member]
        if others and not _is_a_literal(member):
            yield Alternative(member, choices, others)


def _is_a_literal(node: ast.expr) -> bool:
    """mutmut changes a text or a number, and the `[]` of `items or []` is a default and no condition."""
    return isinstance(node, ast.Constant | ast.Tuple | ast.List | ast.Dict)
