"""Whether a change lets a test see more of what earlier tests leave behind."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.edits import is_autouse, is_fixture
from pytest_driftgate.mutation.scope.names import strings
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, code_of

_AROUND_EACH_TEST = re.compile(r"(async)?(set_?up|tear_?down)(_method|_function)?", re.IGNORECASE)
_NEW_CONTAINERS = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)
_IMPLICIT, _ON_REQUEST = "(for every test)", "(for the tests that ask)"

Step = tuple[str, str]
"""Whom it serves, and what it calls, makes or stores."""


def isolates_less(sides: Sides) -> bool:
    """Some step that was taken anew for each test no longer is. It may be gone, or now be taken once for many."""
    files = [file for file in sides.files if sides.is_python(file.names[0]) and sides.is_test(file.names[0])]
    old_files = filter(None, (sides.pre.get(file.old_path) for file in files))
    new_files = filter(None, (sides.post.get(file.path) for file in files))
    before = [function for file in old_files for function in file.functions]
    after = [function for file in new_files for function in file.functions]
    kept = {function.name for function in before} & {function.name for function in after}
    return bool(_steps(before, kept) - _steps(after, kept))


def _steps(functions: list[Function], kept: set[str]) -> Counter[Step]:
    steps: Counter[Step] = Counter()
    for function in functions:
        if _AROUND_EACH_TEST.fullmatch(function.node.name) or _is_a_fixture_of_one_test(function):
            served = _ON_REQUEST if is_fixture(function) and not is_autouse(function) else _IMPLICIT
            steps.update((served, step) for step in _set_up_steps(function))
        elif function.node.name.startswith("test") and function.name in kept:
            steps.update((function.name, step) for step in _own_resets(function))
    return steps


def _is_a_fixture_of_one_test(function: Function) -> bool:
    calls = [decorator for decorator in function.node.decorator_list if isinstance(decorator, ast.Call)]
    scopes = [keyword.value for call in calls for keyword in call.keywords if keyword.arg == "scope"]
    return is_fixture(function) and all(strings(scope) == {"function"} for scope in scopes)


def _set_up_steps(function: Function) -> Iterator[str]:
    yield from _fixtures_asked_for(function)
    for node in (part for statement in function.node.body for part in ast.walk(statement)):
        if isinstance(node, ast.Call):
            yield _last_name(node.func)
        elif isinstance(node, _NEW_CONTAINERS):
            yield type(node).__name__
        elif isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield code_of(node)


def _own_resets(test: Function) -> Iterator[str]:
    """Its fixtures, and the calls that it makes for their effect alone."""
    yield from _fixtures_asked_for(test)
    for statement in test.inner_statements:
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            name = _last_name(statement.value.func)
            if not name.startswith("assert"):
                yield name


def _fixtures_asked_for(function: Function) -> Iterator[str]:
    yield from (argument.arg for argument in function.node.args.args if argument.arg != "self")
    for decorator in function.node.decorator_list:
        if isinstance(decorator, ast.Call) and _last_name(decorator.func) == "usefixtures":
            yield from strings(decorator)


def _last_name(callee: ast.expr) -> str:
    return getattr(callee, "attr", None) or getattr(callee, "id", "")
