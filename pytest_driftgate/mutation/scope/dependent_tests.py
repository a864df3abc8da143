"""From names in the base's test code to the tests that depend on them."""

import ast
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.edits import fixture_names, is_hook
from pytest_driftgate.mutation.scope.names import (
    Name,
    affected_names,
    bindings,
    functions_by_name,
    mentions,
    name_of,
    strings,
    with_derived,
)
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.suite_subset import EVERY, EVERYWHERE, SuiteSubset
from pytest_driftgate.mutation.scope.suite_texts import SuiteTexts
from pytest_driftgate.mutation.source import Function, SourceFile, header

IMPLICIT = re.compile(r"pytest_?\w+|collect_ignore\w*|__test__|\*|(async)?(set_?up|tear_?down)\w*", re.IGNORECASE)
"""Names that pytest or unittest looks up by itself, so that no test needs to mention them."""
PICKS_FILES = frozenset({"collect_ignore", "collect_ignore_glob"})
_FETCH_A_FIXTURE = ("getfixturevalue", "lazy_fixture")
# These hooks act on the whole session, whichever folder's conftest.py holds them.
_SESSION_WIDE = re.compile(r"pytest_(plugins|configure|session\w+|collection\w*|runtestloop|runtest_protocol)")


class DependentTests:
    """Gathers them in `found`."""

    def __init__(self, sides: Sides, texts: SuiteTexts) -> None:
        self.found = SuiteSubset()
        self.sides = sides
        self.texts = texts
        self._followed: set[tuple[str, str]] = set()

    def add_file(self, path: str) -> None:
        is_test_package = path.endswith("__init__.py") and self.sides.is_test(path)
        if path.endswith("conftest.py") or is_test_package:
            self.found.folders.add(PurePosixPath(path).parent)
        else:
            self.found.tests.add((path, "", EVERY))

    def add_implicit(self, file: SourceFile, name: Name, *, is_plugin: bool) -> None:
        """For what acts on tests that do not name it."""
        owner, word = name
        has_tests = any(function.node.name.startswith("test") for function in file.functions)
        is_local = has_tests or file.path.endswith("conftest.py")
        if _SESSION_WIDE.fullmatch(word) or (is_plugin and not is_local):
            self.found.folders.add(EVERYWHERE)
        elif owner:
            self.follow(file, {(owner, EVERY)})
        elif word in PICKS_FILES:
            self.found.selection_may_differ = True
        else:
            self.add_file(file.path)

    def follow(self, file: SourceFile, names: set[Name]) -> None:
        """Add the tests that depend on these names of a file, there and wherever it is imported."""
        functions, values = functions_by_name(file), bindings(file)
        words: set[str] = set()
        for owner, name in names:
            if (file.path, owner + name) not in self._followed:
                self._followed.add((file.path, owner + name))
                words |= self._add(file, (owner, name), functions[owner, name], is_bound=bool(values[owner, name]))
        if not words:
            return
        for path in dict.fromkeys([*self.texts.importers(file.path), file.path]):
            text = self.texts.by_path.get(path, b"")
            if any(word.encode() in text for word in words) and (user := self.sides.pre.get(path)):
                self.follow(user, set(_users(user, self.texts.taken_from(file.path, user, words), self.texts)))

    def follow_fixtures_fetched_by_name(self) -> None:
        """No test's list of fixtures has these, and their names may be computed."""
        asked: set[str] = set()
        while asked != self.found.fixtures:  # a fixture that fetches one may be fetched in turn
            asked = set(self.found.fixtures)
            for word in _FETCH_A_FIXTURE:
                self._follow_fetchers(word, asked)

    def _follow_fetchers(self, word: str, fixtures: set[str]) -> None:
        for user in filter(None, map(self.sides.pre.get, self.texts.mentioning(word))):
            if _may_fetch(user, word, fixtures):
                self.follow(user, set(_users(user, {word}, self.texts)))

    def _add(self, file: SourceFile, full_name: Name, defined: list[Function], *, is_bound: bool) -> set[str]:
        """Add what a name is by itself. Returns the words by which other code can depend on it."""
        owner, name = full_name
        class_name = owner.removesuffix(".").rpartition(".")[2]
        fixtures = set().union(*map(fixture_names, defined))
        self.found.fixtures |= fixtures
        if defined:
            self.found.tests.add((file.path, class_name, name))  # `python_functions` can make a test of any name

        if any(map(is_hook, defined)) or (not owner and IMPLICIT.fullmatch(name)):
            self.add_implicit(file, full_name, is_plugin=bool(defined) and name.startswith("pytest_"))
            return set()
        if not owner:
            if any(isinstance(loose.node, ast.ClassDef) and loose.node.name == name for loose in file.loose):
                self.found.tests.add((file.path, name, EVERY))
            elif is_bound:
                self._add_binding(file, name)
            elif not defined and self.texts.defines_fixture(name):  # a new import may override it
                self.found.fixtures.add(name)
            return {name, *fixtures}
        if defined and not fixtures and name.startswith("test"):
            return {name}  # another test may call it
        # Any method can reach any other member through `self`.
        self.found.tests.add((file.path, class_name, EVERY))
        return {class_name}

    def _add_binding(self, file: SourceFile, name: str) -> None:
        """An import or an assignment is enough to give a file a test, a class of tests or a fixture."""
        if name.startswith(("test", "Test")) or name.endswith(("Test", "Tests", "TestCase")):
            self.found.tests |= {(file.path, "", name), (file.path, name, EVERY)}
        if self.texts.defines_fixture(name):
            self.found.fixtures.add(name)


def _may_fetch(file: SourceFile, fetcher: str, fixtures: set[str]) -> bool:
    """Not if each call spells the name of another fixture."""
    calls = (node for node in ast.walk(file.module) if isinstance(node, ast.Call) and fetcher in mentions(node.func))
    names = [call.args[0] if call.args else None for call in calls]
    return not names or any(not isinstance(name, ast.Constant) or name.value in fixtures for name in names)


def _users(file: SourceFile, words: set[str], texts: SuiteTexts) -> Iterator[Name]:
    derived = with_derived(file, words)
    for function in file.functions:
        if derived & texts.words_of(function):
            yield name_of(function)
    for loose in file.loose:
        names = affected_names(file, loose)
        if isinstance(loose.node, ast.ImportFrom):  # other files may import it from here
            yield from ((loose.owner, name) for name in names if name in derived)
        elif not derived & (mentions(header(loose.node)) | strings(header(loose.node))):
            continue
        elif isinstance(loose.node, ast.ClassDef):
            yield f"{loose.owner}{loose.node.name}.", EVERY
        else:
            yield from ((loose.owner, name) for name in names or [EVERY])
