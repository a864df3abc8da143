"""One spelling for statements that Python lets us write in several ways. For comparing only: nothing here is run."""

import ast
import copy
from collections.abc import Collection

from pytest_driftgate.mutation.match.conditions import condition_of_a_pattern
from pytest_driftgate.mutation.source import code_of, header

SCRATCH = "<scratch>"
"""The name of a variable that the longhand needs, and the source did not have."""
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp)
_PREDICATES = frozenset({"any", "all", "bool", "isinstance"})


def longhand(statement: ast.stmt) -> list[ast.stmt] | None:
    """The plainer statements that it stands for. None if there are none."""
    match statement:
        case ast.AnnAssign(target=target, value=ast.expr() as value):
            return [_assign(target, value)]
        case ast.AugAssign(target=target, op=operator, value=value):
            return [_assign(target, ast.BinOp(target, operator, value))]
        case ast.Assign(targets=[target], value=value) if code_of(target) == code_of(value):
            return [ast.Pass()]
        case ast.Assign(value=ast.expr() as value) | ast.Return(value=ast.expr() as value) if choice := _choice(value):
            return [ast.If(choice.test, [_with_value(statement, choice.body)], [_with_value(statement, choice.orelse)])]
        case ast.Assign(targets=[target], value=value) if isinstance(value, _COMPREHENSIONS):
            if code_of(target) in map(code_of, ast.walk(value)):  # emptied first, it would give no items
                return [*_filled_by_a_loop(ast.Name(SCRATCH), value), _assign(target, ast.Name(SCRATCH))]
            return _filled_by_a_loop(target, value)
        case ast.Return(value=value) if isinstance(value, _COMPREHENSIONS):
            return [*_filled_by_a_loop(ast.Name(SCRATCH), value), ast.Return(ast.Name(SCRATCH))]
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=target, attr="extend"), args=[items])) if isinstance(
            items, ast.ListComp | ast.GeneratorExp
        ):
            return _loops(items.generators, _method_call(target, "append", items.elt))
        case ast.With(items=[first, _, *_]):
            return [ast.With([first], [ast.With(statement.items[1:], statement.body)])]
        case ast.With(items=[ast.withitem(context_expr=ast.Call() as call)]) if _is_suppress(call):
            caught = call.args[0] if len(call.args) == 1 else ast.Tuple(call.args)
            return [ast.Try(statement.body, [ast.ExceptHandler(caught, None, [])], [], [])]
        case ast.Match():
            return _as_ifs(statement)
    return None


def with_value_inlined(assignment: ast.stmt, following: ast.stmt, temporaries: Collection[str]) -> ast.stmt | None:
    """`following`, if it is the one reader of a variable that only names a part of it."""
    match assignment:
        case (
            ast.Assign(targets=[ast.Name(id=name)], value=ast.expr() as value)
            | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
        ) if name in temporaries:
            reads = [node for node in ast.walk(header(following)) if isinstance(node, ast.Name) and node.id == name]
        case _:
            return None
    # The longhand of such a value assigns it in several places, which could not be inlined.
    has_a_longhand = isinstance(value, (ast.IfExp, *_COMPREHENSIONS))
    if len(reads) != 1 or has_a_longhand or isinstance(following, ast.While | ast.Try):
        return None
    inlined = _replaced(following, reads[0], value)
    assert isinstance(inlined, ast.stmt)
    return inlined


def _choice(value: ast.expr) -> ast.IfExp | None:
    """The value as a conditional expression."""
    match value:
        case ast.IfExp():
            return value
        case ast.BoolOp(op=operator, values=[first, *rest]):
            otherwise = rest[0] if len(rest) == 1 else ast.BoolOp(operator, rest)
            is_or = isinstance(operator, ast.Or)
            decided = ast.Constant(is_or) if _is_a_truth(first) else first
            return ast.IfExp(first, decided, otherwise) if is_or else ast.IfExp(first, otherwise, decided)
    return ast.IfExp(value, ast.Constant(True), ast.Constant(False)) if _is_a_truth(value) else None


def _is_a_truth(value: ast.expr) -> bool:
    match value:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call(func=ast.Name(id=name)):
            return name in _PREDICATES
    return False


def _as_ifs(choice: ast.Match) -> list[ast.stmt] | None:
    otherwise: list[ast.stmt] = []
    for case in reversed(choice.cases):
        condition = condition_of_a_pattern(choice.subject, case.pattern)
        if condition is None:
            return None
        guarded = ast.BoolOp(ast.And(), [condition, case.guard]) if case.guard else condition
        otherwise = [ast.If(guarded, case.body, otherwise)]
    return otherwise


def _filled_by_a_loop(target: ast.expr, items: ast.ListComp | ast.SetComp | ast.DictComp) -> list[ast.stmt]:
    empty: ast.expr
    if isinstance(items, ast.DictComp):
        empty, adding = ast.Dict([], []), _assign(ast.Subscript(target, items.key), items.value)
    elif isinstance(items, ast.SetComp):
        empty, adding = ast.Call(ast.Name("set"), [], []), _method_call(target, "add", items.elt)
    else:
        empty, adding = ast.List([]), _method_call(target, "append", items.elt)
    return [_assign(target, empty), *_loops(items.generators, adding)]


def _loops(generators: list[ast.comprehension], innermost: ast.stmt) -> list[ast.stmt]:
    body = [innermost]
    for generator in reversed(generators):
        for condition in reversed(generator.ifs):
            body = [ast.If(condition, body, [])]
        body = [ast.For(generator.target, generator.iter, body, [])]
    return body


def _assign(target: ast.expr, value: ast.expr) -> ast.stmt:
    return ast.Assign([target], value)


def _method_call(receiver: ast.expr, method: str, argument: ast.expr) -> ast.stmt:
    return ast.Expr(ast.Call(ast.Attribute(receiver, method), [argument], []))


def _with_value(statement: ast.Assign | ast.Return, value: ast.expr) -> ast.stmt:
    twin = copy.copy(statement)
    twin.value = value
    return twin


def _is_suppress(call: ast.Call) -> bool:
    return ast.unparse(call.func) in ("suppress", "contextlib.suppress")


def _replaced(node: ast.AST, old: ast.AST, new: ast.AST) -> ast.AST:
    """A copy, which shares the statements inside it with the original."""
    if node is old:
        return new
    twin = copy.copy(node)
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            setattr(twin, name, _replaced(value, old, new))
        elif isinstance(value, list):
            is_a_part = [isinstance(item, ast.AST) and not isinstance(item, ast.stmt) for item in value]
            items = zip(value, is_a_part, strict=True)
            setattr(twin, name, [_replaced(item, old, new) if is_part else item for item, is_part in items])
    return twin
