"""A function whose one change is the order of its steps."""

import ast
from collections import Counter

from pytest_driftgate.mutation.source import Function, code_of, does_nothing, header


def is_only_reordered(former: Function, function: Function) -> bool:
    """It has the same statements in another order, as where two branches of an `if` change places."""
    had, has = _steps(former), _steps(function)
    is_at_the_same_depth = former.node.body[0].col_offset == function.node.body[0].col_offset
    if Counter(map(code_of, had)) != Counter(map(code_of, has)) or not is_at_the_same_depth:
        return False
    return any(code_of(old) != code_of(new) and _may_depend_on_order(new) for old, new in zip(had, has, strict=True))


def _steps(function: Function) -> list[ast.stmt]:
    return [header(node) for node in function.inner_statements if not does_nothing(node)]


def _may_depend_on_order(step: ast.stmt) -> bool:
    match step:
        case ast.If(test=ast.Compare(ops=[ast.Eq() | ast.Is()])):  # one of several cases that exclude each other
            return False
        case ast.If() | ast.Expr():
            return True
    return False
