"""The base's tests that a change may have weakened. A test that is only added or extended is not one."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from pytest_driftgate.mutation.runner.judges import Judge
from pytest_driftgate.mutation.scope.names import Name, bound, mentions, only_in, rebound, with_derived
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, code_of, header, is_prose, statements
from pytest_driftgate.repo.change import ChangedFile

_PYTEST_CONFIG = re.compile(r"(^|/)(pyproject\.toml|\.?pytest\.(ini|toml)|tox\.ini|setup\.cfg)$")
_PYTEST_SECTION = re.compile(rb"^\[(?:tool[.:])?pytest.*?(?=^\[[\w.:\"-]+\]|\Z)", re.MULTILINE | re.DOTALL)
# Names that pytest or unittest looks up by itself, so that no test needs to mention them.
_IMPLICIT = re.compile(r"pytest_?\w+|collect_ignore\w*|__test__|\*|(async)?(set_?up|tear_?down)\w*", re.IGNORECASE)
_EVERY = "*"


@dataclass
class Suspects:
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

    def covers(self, test: Judge) -> bool:
        home = test.paths[0] if test.paths else ""
        return (
            any(
                path in test.paths and name in (test.name, _EVERY) and (not owner or owner in test.classes)
                for path, owner, name in self.tests
            )
            or any(PurePosixPath(home).is_relative_to(folder) for folder in self.folders)
            or not self.fixtures.isdisjoint(test.fixtures)
            or (not test.is_function and any(p == home and test.name.endswith(end) for p, end in self.doctests))
        )

    def examine(self, file: ChangedFile) -> None:
        path = file.old_path or file.path or ""
        if _PYTEST_CONFIG.search(path):
            before, after = self.sides.pre.content(path), self.sides.post.content(file.path or path)
            self.selection_may_differ |= _PYTEST_SECTION.findall(before) != _PYTEST_SECTION.findall(after)
        elif not path.endswith(".py"):
            if file.old_path:
                self._examine_data(path, file.path)
        elif not self.sides.is_test(path):
            self._examine_docstrings(file)
        elif file.old_path or path.endswith("conftest.py"):
            self.selection_may_differ |= len(file.names) > 1
            old, new = self.sides.pre.get(path), self.sides.post.get(file.path)
            if old and new:
                self._examine_code(old, new)
            elif old:
                self._add_file(path)

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        paths = (path for path in self.sides.pre.paths if path.endswith(".py") and self.sides.is_test(path))
        return {path: self.sides.pre.content(path) for path in paths}

    def _mentioning(self, word: str) -> list[str]:
        pattern = re.compile(rb"(?<!\w)" + re.escape(word.encode()) + rb"(?!\w)")
        return [path for path, text in self._texts.items() if pattern.search(text)]

    def _add_file(self, path: str) -> None:
        if path.endswith(("conftest.py", "__init__.py")):
            self.folders.add(PurePosixPath(path).parent)
        else:
            self.tests.add((path, "", _EVERY))

    def _examine_data(self, path: str, new_path: str | None) -> None:
        old = self.sides.pre.content(path)
        if b">>> " in old and _examples(old) - _examples(self.sides.post.content(new_path) if new_path else b""):
            self.doctests.add((path, ""))
        file = PurePosixPath(path)
        users = self._mentioning(file.name)
        if self.sides.is_test(path):
            self.tests.add((path, "", _EVERY))  # a plugin may collect it
            named = (found for word in (file.stem, file.parent.name) if (found := self._mentioning(word)))
            users = users or next(named, [])
            if not users and file.suffix not in (".md", ".rst") and not file.name.startswith((".", "requirements")):
                self.folders.add(
                    next(p for p in file.parents if any(t.startswith(f"{p}/") for t in self._texts) or not p.name)
                )
        for user in users:
            if source := self.sides.pre.get(user):
                self._follow_text(source, {file.name, file.stem, file.parent.name} - {""})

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
        kept = dict(_doctests(new)) if new else {}
        for name, examples in _doctests(old) if old else ():
            if examples - kept.get(name, set()):
                self.doctests.add((file.old_path, name))

    def _examine_code(self, old: SourceFile, new: SourceFile) -> None:
        classes = {loose.owner + loose.node.name + "." for loose in old.loose if isinstance(loose.node, ast.ClassDef)}
        before, after = _by_name(old), _by_name(new)
        names = {name for name in before if not _is_kept(before[name], after[name])}
        for name in (name for name in after if not before[name]):
            if _is_implicit(after[name][0]):
                names.add((name[0], _EVERY))
            elif self._mentioning(name[1]) and (name[0] or not name[1].startswith("test")):
                names.add(name)  # it may override or shadow something
                self.fixtures |= {name[1]} if _is_fixture(after[name][0]) else set()
        names |= rebound(old, new)
        for loose in (*only_in(old.loose, new.loose), *only_in(new.loose, old.loose)):
            if isinstance(loose.node, ast.ClassDef):
                names.add((f"{loose.owner}{loose.node.name}.", _EVERY))
            elif not any(bound(loose)) or mentions(loose.node) & {"importorskip", "skip"}:
                names.add((loose.owner, _EVERY))
        self._follow(old, {(owner, name) for owner, name in names if not owner or owner in classes})

    def _follow(self, file: SourceFile, names: set[Name]) -> None:
        """Suspect the tests that depend on these names of a file, there and wherever it is imported."""
        functions = _by_name(file)
        words = set()
        for owner, name in names:
            if (file.path, owner + name) in self._followed:
                continue
            self._followed.add((file.path, owner + name))
            class_name = owner.removesuffix(".").rpartition(".")[2]
            if name.startswith("test") and (owner or functions[owner, name]):
                self.tests.add((file.path, class_name, name))
            elif owner:
                self.tests.add((file.path, class_name, _EVERY))
                words.add(class_name)
            elif _IMPLICIT.fullmatch(name) or any(map(_is_implicit, functions[owner, name])):
                self._add_file(file.path)
            else:
                self.fixtures |= {name} if any(map(_is_fixture, functions[owner, name])) else set()
                words.add(name)
        if not words:
            return
        module = file.path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        importers = self._texts if file.path.endswith("__init__.py") else self._mentioning(module)
        for path in {file.path, *importers}:
            if any(word.encode() in self._texts.get(path, b"") for word in words) and (
                user := self.sides.pre.get(path)
            ):
                self._follow(user, set(_users(user, words)))


def find_suspects(sides: Sides) -> Suspects:
    suspects = Suspects(sides)
    for file in sides.files:
        suspects.examine(file)
    return suspects


def _users(file: SourceFile, words: set[str]) -> Iterator[Name]:
    derived = with_derived(file, words)
    yield from (_name(function) for function in file.functions if derived & mentions(function.node))
    for loose in file.loose:
        if derived & mentions(header(loose.node)):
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


def _is_kept(old: list[Function], new: list[Function]) -> bool:
    if [function.code for function in old] == [function.code for function in new]:
        return True
    if len(old) != 1 or len(new) != 1 or not old[0].node.name.startswith("test") or _is_fixture(old[0]):
        return False
    was, now = old[0].node, new[0].node
    # What is appended to a test runs after all of its old checks.
    before, after = ([node.args, *(part for part in node.body if not is_prose(part))] for node in (was, now))
    return (
        type(was) is type(now)
        and code_of(before) == code_of(after[: len(before)])
        and len(was.decorator_list) == len(now.decorator_list)
        and all(map(_keeps_its_cases, was.decorator_list, now.decorator_list))
    )


def _keeps_its_cases(old: ast.expr, new: ast.expr) -> bool:
    """The same decorator, or a `parametrize` that has only gained cases."""
    match old, new:
        case (
            ast.Call(func=ast.Attribute(attr="parametrize"), args=[names, ast.List() | ast.Tuple() as cases]) as was,
            ast.Call(args=[new_names, ast.List() | ast.Tuple() as new_cases]) as now,
        ):
            same_call = code_of([was.func, names, *was.keywords]) == code_of([now.func, new_names, *now.keywords])
            return same_call and set(map(code_of, cases.elts)) <= set(map(code_of, new_cases.elts))
    return code_of(old) == code_of(new)


def _is_fixture(function: Function) -> bool:
    return "fixture" in code_of(function.node.decorator_list)


def _is_implicit(function: Function) -> bool:
    """It acts on tests that do not name it."""
    decorators = code_of(function.node.decorator_list)
    renamed_or_automatic = _is_fixture(function) and ("'autouse'" in decorators or "keyword('name'" in decorators)
    return renamed_or_automatic or "hookimpl" in decorators or bool(_IMPLICIT.fullmatch(function.node.name))


def _examples(text: bytes) -> set[bytes]:
    """Each doctest example with its expected output."""
    found = re.findall(rb"^[ \t]*>>> .*(?:\n(?![ \t]*>>> )[ \t]*\S.*)*", text, re.MULTILINE)
    return {b" ".join(example.split()) for example in found}


def _doctests(file: SourceFile) -> Iterator[tuple[str, set[bytes]]]:
    """The end of each doctest's name, with its examples. The module's own has an empty one."""
    classes = [(node.name, node) for node in statements(file.module) if isinstance(node, ast.ClassDef)]
    holders: list[tuple[str, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef]] = [
        ("", file.module),
        *classes,
        *((function.name, function.node) for function in file.functions),
    ]
    for name, node in holders:
        if examples := _examples((ast.get_docstring(node) or "").encode(errors="replace")):
            yield name and f".{name}", examples
