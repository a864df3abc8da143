"""A branch that only spells out a path which the base took without a statement of its own."""

import ast

from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, does_nothing

_JOIN_CONDITIONS = (ast.BoolOp, ast.UnaryOp, ast.Compare)


def is_an_old_path(origins: Origins, function: Function, holder: ast.AST, block: list[ast.stmt]) -> bool:
    """`block` is the end of one of `holder`'s blocks."""
    if _is_a_former_default(origins, block):
        return True
    if holder is function.node:
        return all(map(_returns_nothing, block))
    if _is_the_last_resort(holder, block) and all(map(does_nothing, block)):
        return True
    return _has_an_old_condition(origins, holder) and all(_only_leaves(origins, statement) for statement in block)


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


def _has_an_old_condition(origins: Origins, holder: ast.AST) -> bool:
    """It was turned round, split, or taken out of an expression. An `if` that is as it was has gained a branch."""
    match holder:
        case ast.If(test=condition) if not origins.is_kept(holder):
            return _is_made_of_old_parts(origins, condition)
        case ast.ExceptHandler(type=ast.expr() as caught) if not origins.of(holder):
            return _is_made_of_old_parts(origins, caught)
    return False


def _is_made_of_old_parts(origins: Origins, node: ast.AST) -> bool:
    if origins.of(node) and all(map(origins.of, origins.parts(node))):
        return True
    operands = [part for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
    return isinstance(node, _JOIN_CONDITIONS) and all(_is_made_of_old_parts(origins, part) for part in operands)


def _only_leaves(origins: Origins, statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Continue() | ast.Return(value=None | ast.Constant(value=None | True | False)):
            return True
        case ast.Return(value=ast.expr() as value):
            return _is_made_of_old_parts(origins, value)
    return False
