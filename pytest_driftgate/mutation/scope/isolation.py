"""Whether a change lets a test see more of what earlier tests leave behind."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.edits import is_autouse, is_fixture
from pytest_driftgate.mutation.scope.names import TABLES, mentions, strings
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function

_AROUND_EACH_TEST = re.compile(r"(async)?(set_?up|tear_?down)(_method|_function)?", re.IGNORECASE)
_MAKE_A_VALUE = (ast.Call, *TABLES)
_IMPLICIT, _ON_REQUEST = "(for every test)", "(for the tests that ask)"

Step = tuple[str, str]
"""Whom it serves, and its kind. Steps are only counted, so one that is respelled is still there."""


def isolates_less(sides: Sides) -> bool:
    """Some step that was taken anew for each test no longer is. It may be gone, or now be taken once for many."""
    files = [file for file in sides.files if sides.is_test_code(file.names[0])]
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
            steps.update((served, kind) for kind in (*_resets(function), *_fresh_state(function)))
        elif function.node.name.startswith("test") and function.name in kept:
            steps.update((function.name, kind) for kind in _resets(function))
    return steps


def _is_a_fixture_of_one_test(function: Function) -> bool:
    calls = [decorator for decorator in function.node.decorator_list if isinstance(decorator, ast.Call)]
    scopes = [keyword.value for call in calls for keyword in call.keywords if keyword.arg == "scope"]
    return is_fixture(function) and all(strings(scope) == {"function"} for scope in scopes)


def _resets(function: Function) -> Iterator[str]:
    """The fixtures that it asks for, and the calls that it makes for their effect alone."""
    yield from ("fixture" for argument in function.node.args.args if argument.arg != "self")
    for decorator in function.node.decorator_list:
        if isinstance(decorator, ast.Call) and "usefixtures" in mentions(decorator.func):
            yield from ("fixture" for _ in decorator.args)
    for statement in function.inner_statements:
        if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
            is_a_check = any(name.startswith("assert") for name in mentions(statement.value.func))
            if not is_a_check:
                yield "call"


def _fresh_state(set_up: Function) -> Iterator[str]:
    nodes = [part for statement in set_up.node.body for part in ast.walk(statement)]
    if any(isinstance(node, _MAKE_A_VALUE) for node in nodes):
        yield "value"
    for node in nodes:
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            yield "store"
