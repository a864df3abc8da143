"""Read a test, a doctest or pytest's settings, to tell whether an edit can have made it weaker."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from pytest_driftgate.mutation.scope.case_tables import keeps_its_cases
from pytest_driftgate.mutation.scope.same_code import is_same_code
from pytest_driftgate.mutation.scope.steps import keeps_its_steps, without_messages
from pytest_driftgate.mutation.scope.this_python import on_this_python
from pytest_driftgate.mutation.source import Function, SourceFile, code_of, statements

_PYTEST_SECTION = re.compile(rb"^\[(?:tool[.:])?pytest.*?(?=^\[[\w.:\"-]+\]|\Z)", re.MULTILINE | re.DOTALL)
_STRICTNESS = re.compile(rb"(?:\b|-W)error\b[\w:.]*|(?:xfail_strict|strict_xfail|strict)\s*=\s*[Tt]rue")
_REWRITES_SNAPSHOTS = re.compile(rb"--[\w-]*(?:update|regen|overwrite|accept|snapshot[= ](?:fix|create))[\w-]*")
_BROAD_IGNORE = re.compile(rb"(?<!-)\bignore\b(?:::[\w.]+)?(?=[\"'\s])|\bno:warnings\b")
_FIXTURES_FOR_ALL = re.compile(rb"^[ \t]*usefixtures\s*[=:](.*(?:\n[ \t]+.*)*)", re.MULTILINE)


def is_kept(old: list[Function], new: list[Function]) -> bool:
    if len(old) == len(new) and all(map(Function.has_code_of, old, new)):
        return True
    old, new = (list(map(_what_can_fail, some)) for some in (old, new))
    if len(old) == len(new) and all(map(is_same_code, old, new)):
        return True
    if len(old) != 1 or len(new) != 1 or not old[0].node.name.startswith("test") or is_fixture(old[0]):
        return False
    was, now = old[0].node, new[0].node
    return (
        type(was) is type(now)
        and code_of(was.args) == code_of(now.args)
        and keeps_its_steps(old[0], new[0])
        and len(was.decorator_list) == len(now.decorator_list)
        and all(map(keeps_its_cases, was.decorator_list, now.decorator_list))
    )


@lru_cache(maxsize=1024)  # each removed test is compared with each added one
def _what_can_fail(test: Function) -> Function:
    return without_messages(on_this_python(test))


def is_fixture(function: Function) -> bool:
    names = (code_of(node.func if isinstance(node, ast.Call) else node) for node in function.node.decorator_list)
    return any("fixture" in name.replace("usefixtures", "") for name in names)


def fixture_names(function: Function) -> set[str]:
    """The names under which tests may ask for it."""
    if not is_fixture(function):
        return set()
    names = {function.node.name}
    for decorator in function.node.decorator_list:
        for keyword in decorator.keywords if isinstance(decorator, ast.Call) else ():
            if keyword.arg == "name" and isinstance(keyword.value, ast.Constant):
                names.add(str(keyword.value.value))
    return names


def is_autouse(function: Function) -> bool:
    return is_fixture(function) and "'autouse'" in code_of(function.node.decorator_list)


def is_hook(function: Function) -> bool:
    return function.node.name.startswith("pytest_") or "hookimpl" in code_of(function.node.decorator_list)


def pytest_settings(text: bytes) -> list[bytes]:
    return _PYTEST_SECTION.findall(text.replace(b"\r\n", b"\n"))


def fails_on_less(before: list[bytes], after: list[bytes]) -> bool:
    """Settings under which the same tests run, but with other fixtures, or so that fewer things fail them."""
    old, new = (re.sub(rb"#.*", b"", b"".join(sections)) for sections in (before, after))
    if _fixtures_for_all(old) != _fixtures_for_all(new):
        return True
    if set(_STRICTNESS.findall(old)) - set(_STRICTNESS.findall(new)):
        return True
    if set(_REWRITES_SNAPSHOTS.findall(new)) - set(_REWRITES_SNAPSHOTS.findall(old)):
        return True
    return bool(_STRICTNESS.search(old) and set(_BROAD_IGNORE.findall(new)) - set(_BROAD_IGNORE.findall(old)))


def _fixtures_for_all(settings: bytes) -> list[bytes]:
    return re.findall(rb"\w+", b" ".join(_FIXTURES_FOR_ALL.findall(settings)))


def examples(text: bytes) -> set[bytes]:
    """Each doctest example with its expected output."""
    found = re.findall(rb"^[ \t]*>>> .*(?:\n(?![ \t]*>>> )[ \t]*\S.*)*", text, re.MULTILINE)
    return {b" ".join(example.split()) for example in found}


def doctests(file: SourceFile) -> Iterator[tuple[str, set[bytes]]]:
    """The end of each doctest's name, with its examples. The module's own has an empty one."""
    classes = [(node.name, node) for node in statements(file.module) if isinstance(node, ast.ClassDef)]
    holders: list[tuple[str, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]] = [
        ("", file.module),
        *classes,
        *((function.name, function.node) for function in file.functions),
    ]
    for name, node in holders:
        if found := examples((ast.get_docstring(node) or "").encode(errors="replace")):
            yield name and f".{name}", found
