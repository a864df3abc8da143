"""A branch that only spells out a path which the base took without a statement of its own.

The control flow shows that only where the steps around the branch are old too. Beside an edit, its condition must.
"""

import ast
from collections.abc import Iterator

from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, code_of, does_nothing, statements

_JOIN_CONDITIONS = (ast.BoolOp, ast.UnaryOp, ast.Compare)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def is_an_old_path(origins: Origins, function: Function, holder: ast.AST, block: list[ast.stmt]) -> bool:
    """`block` is the end of one of `holder`'s blocks."""
    if _is_a_former_default(origins, block):
        return True
    if holder is function.node:
        return all(map(_returns_nothing, block))
    if _is_the_last_resort(holder, block):
        return all(map(does_nothing, block))
    formers = list(_former_choices(origins, holder))
    return bool(formers) and all(_ends_alike(origins, function, holder, block, former) for former in formers)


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


def _former_choices(origins: Origins, holder: ast.AST) -> Iterator[ast.stmt]:
    """The base's statements that held the condition, if all of it is old. An `if` that is as it was has none."""
    match holder:
        case ast.If(test=condition) if not origins.is_kept(holder):
            pass
        case ast.ExceptHandler(type=ast.expr() as condition) if not origins.of(holder):
            pass
        case _:
            return
    parts = [part for operand in _operands(condition) for part in origins.parts(operand)]
    if all(map(origins.of, parts)):
        places = (origins.place(origin) for part in parts for origin in origins.of(part))
        yield from dict.fromkeys(place[1] for place in places if place)


def _operands(condition: ast.AST) -> Iterator[ast.AST]:
    """The operators between them may have been turned round."""
    if not isinstance(condition, _JOIN_CONDITIONS):
        yield condition
        return
    for part in ast.iter_child_nodes(condition):
        if isinstance(part, ast.expr):
            yield from _operands(part)


def _ends_alike(origins: Origins, function: Function, holder: ast.AST, block: list[ast.stmt], former: ast.stmt) -> bool:
    match former, block:
        case ast.Return(value=ast.BoolOp(op=operator)), [ast.Return(value=ast.Constant(value=bool(result)))]:
            return result is isinstance(operator, ast.Or)
        case ast.With(), [ast.Pass()]:  # of `suppress`
            return isinstance(holder, ast.ExceptHandler)
        case ast.If(body=body), _ if code_of(body) == code_of(block):
            return True
        case ast.If(orelse=[]), [leaving] if isinstance(holder, ast.If):
            return _skips_only_the_body_of(origins, function, holder, leaving, former)
    return False


def _skips_only_the_body_of(
    origins: Origins, function: Function, guard: ast.If, leaving: ast.stmt, former: ast.stmt
) -> bool:
    """Where a nested `if` has become an early `return` or `continue`."""
    around = next((node for node in ast.walk(function.node) if guard in _body_of(node)), None)
    leaves_the_function = around is function.node and _returns_nothing(leaving)
    leaves_the_round = isinstance(around, _LOOPS) and isinstance(leaving, ast.Continue)
    if around is None or not (leaves_the_function or leaves_the_round):
        return False
    body = _body_of(around)
    skipped = [inner for later in body[body.index(guard) + 1 :] for inner in statements(later)]
    places = [origins.place(origin) for statement in skipped for origin in origins.of(statement)]
    inside = set(statements(former))
    return all(place is None or place[1] in inside for place in places)


def _body_of(node: ast.AST) -> list[ast.stmt]:
    return getattr(node, "body", []) if isinstance(node, ast.stmt) else []
