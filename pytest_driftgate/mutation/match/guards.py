"""A new `if` around old code."""

import ast
from collections import Counter
from collections.abc import Iterator

from pytest_driftgate.mutation.match.headers import headers, only_in
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, children, statements


def new_guards(origins: Origins, former: Function, function: Function) -> Iterator[ast.If]:
    """Each `if` that is all new, and holds only code that the function had before."""
    for node in function.inner_statements:
        if isinstance(node, ast.If) and not node.orelse:
            is_new = not any(map(origins.of, origins.parts(node)))
            if is_new and _holds_old_code(origins, former, function, node):
                yield node


def opens_a_new_path(former: Function, function: Function, guard: ast.If) -> bool:
    """One that a test could take. The guard may only stand for a handler or a branch that has gone."""
    gone = only_in(headers(former), headers(function))
    lines = function.file.lines[guard.lineno - 1 : guard.body[0].lineno]
    is_waived = any("pragma: no branch" in line for line in lines)
    return _depends_on_input(function, guard.test) and not any(map(children, gone)) and not is_waived


def _depends_on_input(function: Function, condition: ast.expr) -> bool:
    """A flag may be fixed here, and a type checker asks for `is not None` on what a call gave."""
    parameters = {node.arg for node in ast.walk(function.node.args) if isinstance(node, ast.arg)}
    variables = {node.id for node in ast.walk(condition) if isinstance(node, ast.Name)}
    match condition:
        case ast.Compare(ops=[ast.IsNot()]):
            return not variables.isdisjoint(parameters)
        case ast.Call(func=ast.Name(id="hasattr")):
            return False
        case ast.Attribute(attr=name) if name.isupper():
            return False
    return not variables.isdisjoint(function.local_names)


def _holds_old_code(origins: Origins, former: Function, function: Function, guard: ast.If) -> bool:
    """A new `return b` matches an old `return a` as well, so the old statement must have left the code outside."""
    had = headers(former)
    inside = set(statements(guard))
    outside = [code for statement, code in headers(function).items() if statement not in inside]
    left = Counter(had.values()) - Counter(outside)
    moved = {statement for statement, code in had.items() if code in left}
    return all(not moved.isdisjoint(origins.of(inner)) for inner in guard.body)
