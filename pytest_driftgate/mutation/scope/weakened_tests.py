"""The base's tests that a change may have weakened. A test that is only added or extended is not one."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.edits import (
    doctests,
    examples,
    fails_on_less,
    fixture_names,
    is_autouse,
    is_hook,
    is_kept,
    pytest_settings,
)
from pytest_driftgate.mutation.scope.names import (
    Name,
    bindings,
    bound,
    mentions,
    module_name,
    only_in,
    rebound,
    with_derived,
)
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, Sources, header
from pytest_driftgate.mutation.suite import CollectedTest
from pytest_driftgate.repo.change import ChangedFile

_PYTEST_CONFIG = re.compile(r"(^|/)(pyproject\.toml|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg)$")
# Names that pytest or unittest looks up by itself, so that no test needs to mention them.
_IMPLICIT = re.compile(r"pytest_?\w+|collect_ignore\w*|__test__|\*|(async)?(set_?up|tear_?down)\w*", re.IGNORECASE)
# These hooks act on the whole session, whichever folder's conftest.py holds them.
_SESSION_WIDE = re.compile(r"pytest_(plugins|configure|session\w+|collection\w*|runtestloop|runtest_protocol)")
_EVERY = "*"
_EVERYWHERE = PurePosixPath()


@dataclass
class WeakenedTests:
    sides: Sides
    tests: set[tuple[str, str, str]] = field(default_factory=set)
    """File, class and name. The class may be empty, and the name `_EVERY`."""
    folders: set[PurePosixPath] = field(default_factory=set)
    fixtures: set[str] = field(default_factory=set)
    doctests: set[tuple[str, str]] = field(default_factory=set)
    selection_may_differ: bool = False
    _followed: set[tuple[str, str]] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.tests or self.folders or self.fixtures or self.doctests or self.selection_may_differ)

    def covers(self, test: CollectedTest) -> bool:
        classes = {"", *test.classes, *test.key.split("::")[1:-1]}  # its bases, and the classes around it
        is_named = any(
            path in test.paths and name in (test.name, _EVERY) and owner in classes for path, owner, name in self.tests
        )
        return (
            is_named
            or any(PurePosixPath(test.file).is_relative_to(folder) for folder in self.folders)
            or not self.fixtures.isdisjoint(test.fixtures)
            or (not test.is_function and any(p == test.file and test.name.endswith(end) for p, end in self.doctests))
        )

    def examine(self, file: ChangedFile) -> None:
        path = file.old_path or file.path or ""
        if _PYTEST_CONFIG.search(path):
            self._examine_settings(file)
        elif not path.endswith(".py"):
            if file.old_path:
                self._examine_data(path, file.path)
        else:
            self._examine_docstrings(file)
            if path in self._texts or (self.sides.is_test(path) and path.endswith("conftest.py")):
                self._examine_python(path, file)

    def _examine_settings(self, file: ChangedFile) -> None:
        before = pytest_settings(self.sides.pre.content(file.old_path)) if file.old_path else []
        after = pytest_settings(self.sides.post.content(file.path)) if file.path else []
        # An empty pytest.ini is enough to put all other settings out of force.
        comes_or_goes = file.old_path != file.path and any("pytest." in name for name in file.names)
        self.selection_may_differ |= before != after or comes_or_goes
        if fails_on_less(before, after):
            self.folders.add(_EVERYWHERE)

    def _examine_python(self, path: str, file: ChangedFile) -> None:
        old, new = self.sides.pre.get(path), self.sides.post.get(file.path)
        if len(file.names) > 1:
            self.selection_may_differ = True
            if self._conftests(path, self.sides.pre) != self._conftests(file.names[1], self.sides.post):
                self._add_file(path)
        if old and new:
            self._examine_code(old, new)
        elif old:
            self._add_file(path)

    @staticmethod
    def _conftests(path: str, side: Sources) -> list[bytes]:
        """What the folders around a test file add to it. For a conftest.py, its place is what counts."""
        if path.endswith("conftest.py"):
            return [path.encode(errors="replace")]
        return [text for folder in PurePosixPath(path).parents if (text := side.content(f"{folder}/conftest.py"))]

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        """The tests, and those changed files of the program that hold fixtures or assertions for them."""
        pre, changed = self.sides.pre, {file.old_path for file in self.sides.files}
        return {
            path: pre.content(path)
            for path in pre.paths
            if path.endswith(".py")
            and (self.sides.is_test(path) or (path in changed and _supports_tests(path, pre.content(path))))
        }

    def _quoting(self, word: str) -> list[str]:
        """The test files that have a word in a string, as a whole part of a path."""
        pattern = re.compile(rb"[\"'/]" + re.escape(word.encode(errors="replace")) + rb"[\"'/]")
        return [path for path, text in self._texts.items() if pattern.search(text)]

    def _mentioning(self, word: str) -> list[str]:
        pattern = re.compile(rb"(?<!\w)" + re.escape(word.encode(errors="replace")) + rb"(?!\w)")
        return [path for path, text in self._texts.items() if pattern.search(text)]

    def _add_file(self, path: str) -> None:
        if path.endswith("conftest.py") or (path.endswith("__init__.py") and self.sides.is_test(path)):
            self.folders.add(PurePosixPath(path).parent)
        else:
            self.tests.add((path, "", _EVERY))

    def _examine_data(self, path: str, new_path: str | None) -> None:
        old = self.sides.pre.content(path)
        if b">>> " in old and examples(old) - examples(self.sides.post.content(new_path) if new_path else b""):
            self.doctests.add((path, ""))
        self.selection_may_differ |= b">>> " in old and new_path != path
        file = PurePosixPath(path)
        users = set(self._mentioning(file.name))
        # A test may list the folder, though another names the file. A package's name is quoted for other ends.
        folders = (p.name for p in file.parents[:-1] if not any(t.startswith(f"{p}/") for t in self._python_paths))
        words = [file.stem, *folders] if self.sides.is_test(path) else list(folders)
        users.update(*map(self._quoting, words))
        if self.sides.is_test(path):
            self.tests.add((path, "", _EVERY))  # a plugin may collect it
            if not users and file.suffix not in (".md", ".rst") and not file.name.startswith((".", "requirements")):
                with_tests = (p for p in file.parents if any(t.startswith(f"{p}/") for t in self._texts) or not p.name)
                self.folders.add(next(with_tests))
        for user in sorted(users):
            if source := self.sides.pre.get(user):
                self._follow_text(source, {file.name, *words})

    @cached_property
    def _python_paths(self) -> list[str]:
        return [path for path in self.sides.pre.paths if path.endswith(".py")]

    def _follow_text(self, file: SourceFile, words: set[str]) -> None:
        """Suspect what holds one of the words in a string."""

        def holds(node: ast.AST) -> bool:
            texts = (part.value for part in ast.walk(node) if isinstance(part, ast.Constant))
            return any(isinstance(text, str) and word in text for text in texts for word in words)

        names = {_name(function) for function in file.functions if holds(function.node)}
        for loose in (loose for loose in file.loose if holds(header(loose.node))):
            names |= {(loose.owner, name) for name, _ in bound(loose)} or {("", _EVERY)}
        self._follow(file, names or {("", _EVERY)})

    def _examine_docstrings(self, file: ChangedFile) -> None:
        if not file.old_path or b">>> " not in self.sides.pre.content(file.old_path):
            return
        old, new = self.sides.pre.get(file.old_path), self.sides.post.get(file.path)
        kept = dict(doctests(new)) if new else {}
        self.selection_may_differ |= len(file.names) > 1
        for name, found in doctests(old) if old else ():
            if found - kept.get(name, set()):
                self.doctests.add((file.old_path, name))

    def _examine_code(self, old: SourceFile, new: SourceFile) -> None:
        classes = {loose.owner + loose.node.name + "." for loose in old.loose if isinstance(loose.node, ast.ClassDef)}
        before, after = _by_name(old), _by_name(new)
        names = {name for name in before if not is_kept(before[name], after[name])}
        for name in [name for name in after if not before[name]]:
            function = after[name][0]
            owner, word = name
            is_plugin = is_autouse(function) or is_hook(function)
            is_plain_test = not owner and word.startswith("test")
            if is_plugin or _IMPLICIT.fullmatch(word):
                self._add_implicit(old, name, is_plugin=is_plugin)
            elif word in {each for _, each in bindings(old)} or (not is_plain_test and self._mentioning(word)):
                names.add(name)  # it may override or shadow something
            self.fixtures |= set(filter(self._mentioning, fixture_names(function)))
        names |= rebound(old, new)
        for loose in (*only_in(old.loose, new.loose), *only_in(new.loose, old.loose)):
            if isinstance(loose.node, ast.ClassDef):
                names.add((f"{loose.owner}{loose.node.name}.", _EVERY))
            elif not any(bound(loose)) or mentions(loose.node) & {"importorskip", "skip"}:
                names.add((loose.owner, _EVERY))
        self._follow(old, {(owner, name) for owner, name in names if not owner or owner in classes})

    def _add_implicit(self, file: SourceFile, name: Name, *, is_plugin: bool) -> None:
        """For what acts on tests that do not name it."""
        owner, word = name
        is_local = file.path.endswith("conftest.py") or any(f.node.name.startswith("test") for f in file.functions)
        if _SESSION_WIDE.fullmatch(word) or (is_plugin and not is_local):
            self.folders.add(_EVERYWHERE)
        elif owner:
            self._follow(file, {(owner, _EVERY)})
        else:
            self._add_file(file.path)
            self.selection_may_differ |= word.startswith("collect_ignore")

    def _follow(self, file: SourceFile, names: set[Name]) -> None:
        """Suspect the tests that depend on these names of a file, there and wherever it is imported."""
        functions, values = _by_name(file), bindings(file)
        classes = {loose.node.name for loose in file.loose if isinstance(loose.node, ast.ClassDef)}
        words = set()
        for owner, name in names:
            if (file.path, owner + name) in self._followed:
                continue
            self._followed.add((file.path, owner + name))
            class_name = owner.removesuffix(".").rpartition(".")[2]
            defined = functions[owner, name]
            fixtures = set().union(*map(fixture_names, defined))
            self.fixtures |= fixtures
            if defined:
                self.tests.add((file.path, class_name, name))  # `python_functions` can make a test of any name
            if any(map(is_hook, defined)) or (not owner and _IMPLICIT.fullmatch(name)):
                self._add_implicit(file, (owner, name), is_plugin=bool(defined) and name.startswith("pytest_"))
            elif not owner:
                words |= {name, *fixtures}
                if name in classes:
                    self.tests.add((file.path, name, _EVERY))
                elif values[owner, name]:
                    self._follow_binding(file, name)
            elif defined and not fixtures and name.startswith("test"):
                words.add(name)  # another test may call it
            else:
                self.tests.add((file.path, class_name, _EVERY))
                words.add(class_name)
        if not words:
            return
        importers = list(self._texts) if file.path.endswith("__init__.py") else self._mentioning(module_name(file.path))
        passing_on = [path for path in importers if b"import *" in self._texts[path]]
        importers = [*importers, *(user for path in passing_on for user in self._mentioning(module_name(path)))]
        for path in {file.path, *importers}:
            has_a_word = any(word.encode() in self._texts.get(path, b"") for word in words)
            if has_a_word and (user := self.sides.pre.get(path)):
                self._follow(user, set(_users(user, words)))

    def _follow_binding(self, file: SourceFile, name: str) -> None:
        """An import or an assignment is enough to give a file a test, a class of tests or a fixture."""
        if name.startswith(("test", "Test")) or name.endswith(("Test", "Tests", "TestCase")):
            self.tests |= {(file.path, "", name), (file.path, name, _EVERY)}
        definition = re.compile(rb"fixture\b[^@]{0,200}?def " + name.encode() + rb"\(")
        if any(definition.search(text) for text in self._texts.values() if name.encode() in text):
            self.fixtures.add(name)


def find_weakened_tests(sides: Sides) -> WeakenedTests:
    weakened = WeakenedTests(sides)
    for file in sides.files:
        weakened.examine(file)
    return weakened


def _supports_tests(path: str, text: bytes) -> bool:
    is_named_so = re.search(r"(^|[/_])test", path)
    return bool(is_named_so or re.search(rb"^(import|from) (pytest|unittest)\b|def _?assert", text, re.MULTILINE))


def _users(file: SourceFile, words: set[str]) -> Iterator[Name]:
    derived = with_derived(file, words)

    def uses(node: ast.AST) -> bool:
        # `getfixturevalue` and lazy fixtures take a name as a string.
        quoted = any(isinstance(part, ast.Constant) and part.value in derived for part in ast.walk(node))
        return quoted or bool(derived & mentions(node))

    yield from (_name(function) for function in file.functions if uses(function.node))
    for loose in file.loose:
        if isinstance(loose.node, ast.ImportFrom):  # other files may import it from here
            yield from ((loose.owner, name) for name, _ in bound(loose) if name in derived)
        elif uses(header(loose.node)):
            if isinstance(loose.node, ast.ClassDef):
                yield f"{loose.owner}{loose.node.name}.", _EVERY
            else:
                yield from [(loose.owner, name) for name, _ in bound(loose)] or [(loose.owner, _EVERY)]


def _name(function: Function) -> Name:
    return function.name.removesuffix(function.node.name), function.node.name


def _by_name(file: SourceFile) -> dict[Name, list[Function]]:
    found = defaultdict(list)
    for function in file.functions:
        found[_name(function)].append(function)
    return found
