"""A branch that only spells out a path which the base took without a statement of its own."""

import ast

from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, does_nothing, is_prose, statements


def is_an_old_path(origins: Origins, function: Function, holder: ast.AST, block: list[ast.stmt]) -> bool:
    """`block` is the end of one of `holder`'s blocks."""
    inner = [statement for outer in block for statement in statements(outer) if not is_prose(statement)]
    if origins.rearranged(function).issuperset(inner) or _is_a_former_default(origins, block):
        return True
    if holder is function.node:
        return all(map(_returns_nothing, block))
    return _is_the_last_resort(holder, block) and all(map(does_nothing, block))


def _is_a_former_default(origins: Origins, block: list[ast.stmt]) -> bool:
    """As where `items=[]` becomes `None` and an `if`."""
    match block:
        case [ast.Assign(targets=[ast.Name()], value=value)]:
            places = filter(None, map(origins.place, origins.of(value)))
            return any(statement is function.node for function, statement in places)
    return False


def _returns_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Return(value=None | ast.Constant(value=None)):
            return True
    return False


def _is_the_last_resort(holder: ast.AST, block: list[ast.stmt]) -> bool:
    match holder:
        case ast.match_case(pattern=ast.MatchAs(pattern=None), guard=None):
            return True
    return block[0] in getattr(holder, "orelse", ())
