"""Whether a change can have kept tests from running without touching them."""

import ast
import re
from collections.abc import Iterator

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.names import alters_an_object, bindings, bound, mentions, only_in, rebound, strings
from pytest_driftgate.mutation.scope.same_code import is_same_code
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.suite_texts import SuiteTexts
from pytest_driftgate.mutation.scope.type_hints import loose_without_types
from pytest_driftgate.mutation.source import SourceFile, header
from pytest_driftgate.repo.change import ChangedFile

_SKIPS = re.compile(r"(importor)?skip(if|unless|test)?|xfail", re.IGNORECASE)
_TEST_NAME = re.compile(rb"^[ \t]*(?:async )?def (test\w*)", re.MULTILINE)
_CHOOSES_TESTS = (
    rb"pytest_(collection_modifyitems|ignore_collect|pycollect)|collect_ignore|__test__"
    rb"|\n(if|try)\b.*:\s+(@|def test|class )"
)


def may_leave_out_tests(texts: SuiteTexts, observed: Observed) -> bool:
    """The suite has code that chooses what is collected, and the user's own run lacked a test that it defines."""
    defined = {name.decode() for text in texts.by_path.values() for name in _TEST_NAME.findall(text)}
    return bool(defined - observed.test_names and texts.matching(_CHOOSES_TESTS))


def can_silence_tests(sides: Sides, texts: SuiteTexts) -> bool:
    """Prose, function bodies and added tests cannot, unless a condition for skipping names what changed."""
    if any(_acts_beyond_functions(sides, file) for file in sides.files):
        return True
    names = set(_changed_names(sides))
    for path in texts.matching(rb"(?i)skip|xfail"):
        has_a_name = any(name.encode() in texts.by_path[path] for name in names)
        if has_a_name and (file := sides.pre.get(path)) and names & _conditions_in(file):
            return True
    return False


def _acts_beyond_functions(sides: Sides, file: ChangedFile) -> bool:
    path = file.names[-1]
    is_hidden = path.startswith(".") and not path.startswith(".env")  # the settings of CI and linters
    if is_hidden or not (sides.is_program(path) or sides.is_test(path)):
        return False
    if not sides.is_python(path):
        return not path.endswith((".md", ".rst"))
    old, new = sides.pre.get(file.old_path), sides.post.get(file.path)
    if old is None or new is None:
        return True
    if not sides.is_test(path) and file.old_path != file.path:
        return True  # whether a module can be imported is a common condition
    before, after = loose_without_types(old), loose_without_types(new)
    for loose in (*only_in(before, after), *only_in(after, before)):
        if isinstance(loose.node, ast.ClassDef | ast.Import | ast.ImportFrom):
            continue
        # A new name acts on nothing old. An assignment to an item or an attribute does.
        is_plain = bool(bound(loose)) and not alters_an_object(loose.node)
        if not is_plain:
            return True
    old_values, new_values = bindings(old), bindings(new)
    return any(old_values[name] and new_values[name] for name in rebound(old, new))


def _changed_names(sides: Sides) -> Iterator[str]:
    for before, after in sides.changed_sources:
        yield from (name for _, name in rebound(before, after))
        for function in before.functions:
            current = sides.current(function)
            if current is None or current.name != function.name or not is_same_code(function, current):
                yield function.node.name
        yield from (function.node.name for function in after.functions if not sides.former(function))


def _conditions_in(file: SourceFile) -> set[str]:
    """The names on which it depends whether a test of the file is skipped."""
    conditions: list[ast.AST] = []
    for node in ast.walk(file.module):
        if isinstance(node, ast.Call) and speaks_of_skipping(node.func):
            conditions += node.args
        elif isinstance(node, ast.If) and speaks_of_skipping(node):
            conditions.append(node.test)
        elif isinstance(node, ast.Try) and any(map(speaks_of_skipping, node.handlers)):
            conditions += node.body
    values = [(name, header(loose.node)) for loose in file.loose for name in bound(loose)]
    names: set[str] = set()
    while conditions:
        words = re.findall(r"\w+", " ".join(strings(conditions[-1])))  # a condition may be a string
        fresh = {*mentions(conditions.pop()), *words} - names
        names |= fresh
        # It may go through the file's own constants and functions.
        conditions += [function.node for function in file.functions if function.name in fresh]
        conditions += [value for name, value in values if name in fresh]
    return names


def speaks_of_skipping(node: ast.AST) -> bool:
    return any(map(_SKIPS.fullmatch, mentions(node)))
