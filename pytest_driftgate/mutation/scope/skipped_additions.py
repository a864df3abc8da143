"""Tests that a change writes, and that cannot run here: they are for another platform, Python or optional package."""

import ast
import re
from collections import Counter
from enum import Enum, auto

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.names import mentions
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.skips import speaks_of_skipping
from pytest_driftgate.mutation.source import Function, SourceFile, header
from pytest_driftgate.repo.python import FunctionNode

_NEEDS_OTHER_SURROUNDINGS = re.compile(
    r"\b(version_info|sys\.platform|os\.name|platform\.\w+\(|importorskip|find_spec\("
    r"|except \(?(ImportError|ModuleNotFoundError))"
)
_ALWAYS_SKIPS = re.compile(r"mark\.skip\b|skipif\((True|1)\b|\brun=False")
_SKIPS_ON_A_CONDITION = re.compile(r"\bskip(if|If|Unless)\((?!(True|False|\d)\b)")


class Elsewhere(Enum):
    """How much of the testing that a change adds is for other surroundings."""

    NONE = auto()
    SOME = auto()
    ALL = auto()
    """Only new cases of tests, and each is skipped here."""


def share_for_elsewhere(sides: Sides, observed: Observed, before: set[str], now: set[str]) -> Elsewhere:
    """`before` and `now` are each side's node ids. By them, a new row of a table or a new file of cases counts too."""
    # By counts, as the id of a case may hold a line number.
    added = _cases_by_test(now) - _cases_by_test(before) if before else Counter()
    added_and_skipped = added & _cases_by_test((now - before) & observed.skipped)
    files = {test.partition("::")[0] for test in added_and_skipped if test.endswith("[")}
    has_such_cases = any(_skips_by_surroundings(sides.post.get(path)) for path in files)
    if has_such_cases and added == added_and_skipped:
        return Elsewhere.ALL
    return Elsewhere.SOME if has_such_cases or new_tests_for_elsewhere(sides, observed) else Elsewhere.NONE


def _cases_by_test(node_ids: set[str]) -> Counter[str]:
    """The key of a test with parameters ends in its bracket."""
    return Counter("".join(node_id.partition("[")[:2]) for node_id in node_ids)


def _skips_by_surroundings(file: SourceFile | None) -> bool:
    """And in no other way, since a case does not say which mark skipped it."""
    return file is not None and _asks_about_surroundings(file.module) and not _ALWAYS_SKIPS.search(file.text)


def new_tests_for_elsewhere(sides: Sides, observed: Observed) -> list[Function]:
    """A test that is skipped with no such condition excuses nothing."""
    skipped = {node_id.partition("[")[0] for node_id in observed.skipped}
    found = []
    for file in sides.files:
        if not skipped or not file.path or not sides.is_python(file.path) or not sides.is_test(file.path):
            continue
        before, after = sides.pre.get(file.old_path), sides.post.get(file.path)
        if before is None or after is None:
            continue
        old = {function.name: function for function in before.functions}
        for test in after.functions:
            node_id = f"{after.path}::{test.name.replace('.', '::')}"
            is_skipped = any(node_id == each or node_id.startswith(f"{each}::") for each in skipped)
            if is_skipped and test.node.name.startswith("test") and _is_written_for_elsewhere(test, old.get(test.name)):
                found.append(test)
    return found


def _is_written_for_elsewhere(test: Function, former: Function | None) -> bool:
    if former is None:
        return _has_a_condition(test, test.file)
    # A condition that the base had too may rest on a flag from anywhere.
    condition = _skip_if(test)
    is_written = not test.has_code_of(former) and len(test.inner_statements) >= len(former.inner_statements)
    return is_written and bool(condition) and condition == _skip_if(former)


def _skip_if(test: Function) -> list[str]:
    decorators = map(ast.unparse, test.node.decorator_list)
    return [text for text in decorators if _SKIPS_ON_A_CONDITION.search(text)]


def _has_a_condition(test: Function, file: SourceFile) -> bool:
    """On the test itself, or outside the file's functions, where markers and the skips of classes and files stand."""
    outside = [header(loose.node) if isinstance(loose.node, ast.ClassDef) else loose.node for loose in file.loose]
    skipping = [*test.node.decorator_list, *filter(speaks_of_skipping, outside)]
    flags = _flags(file)
    return _asks_about_surroundings(test.node) or any(
        _asks_about_surroundings(node) or mentions(node) & flags for node in skipping
    )


def _flags(file: SourceFile) -> set[str]:
    """The names that hold the answer to such a question, as `yaml = None` does where an import has failed."""
    code = [node for node in file.module.body if not isinstance(node, ast.ClassDef | FunctionNode)]
    parts = [part for node in filter(_asks_about_surroundings, code) for part in ast.walk(node)]
    return {part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}


def _asks_about_surroundings(node: ast.AST) -> bool:
    return _NEEDS_OTHER_SURROUNDINGS.search(ast.unparse(node)) is not None
