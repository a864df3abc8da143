"""The base's test code as bytes, so that a search parses only the files that can matter."""

import ast
import re
from functools import cache
from itertools import chain
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.names import imported_names, mentions, module_name, strings
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile

_TEST_IN_THE_PATH = re.compile(r"(^|[/_])test")
_USES_A_FRAMEWORK = re.compile(rb"^(import|from) (pytest|unittest)\b", re.MULTILINE)
_ASSERTION = re.compile(rb"def _?assert")


class SuiteTexts:
    """The tests, and those changed files of the program that help them."""

    def __init__(self, sides: Sides) -> None:
        self._pre = sides.pre
        self._providers = cache(self._find_providers)
        self._words: dict[Function, set[str]] = {}
        python = list(filter(sides.is_python, sides.pre.paths))
        self.by_path = {path: sides.pre.content(path) for path in filter(sides.is_test, python)}
        changed = {file.old_path for file in sides.files} - self.by_path.keys()
        helpers = [path for path in python if path in changed and self._supports_tests(path, sides)]
        self.by_path |= {path: sides.pre.content(path) for path in helpers}

    def quoting(self, word: str) -> list[str]:
        """The files that have a word in a string, as a whole part of a path."""
        return self.matching(rb"[\"'/]" + _escaped(word) + rb"[\"'/]")

    def mentioning(self, word: str) -> list[str]:
        return self.matching(rb"(?<!\w)" + _escaped(word) + rb"(?!\w)")

    def reading_as_attribute(self, word: str) -> list[str]:
        """After a dot, or in quotes as for `getattr`."""
        return self.matching(_as_attribute(word))

    def matching(self, pattern: bytes) -> list[str]:
        search = re.compile(pattern).search
        return [path for path, text in self.by_path.items() if search(text)]

    def importers(self, path: str) -> list[str]:
        """The files that may take names from a module."""
        providers = self._providers(path)
        if providers is None:
            return list(self.by_path)
        return list(dict.fromkeys(chain.from_iterable(map(self.mentioning, sorted(providers)))))

    def taken_from(self, path: str, user: SourceFile, words: set[str]) -> set[str]:
        """The words by which `user` may mean something of that module, and not a namesake."""
        if user.path == path:  # `logging.DEBUG` does not depend on a `DEBUG` of its own file
            return {word for word in words if re.search(rf"(?<![\w.]){re.escape(word)}(?!\w)", user.text)}
        providers, imports = self._providers(path), list(imported_names(user))
        if providers is None or any(name == "*" for name, _ in imports):
            return words
        imported = {source[-1] for _, source in imports if providers.intersection(source)}
        text = self.by_path[user.path]
        return {word for word in words if word in imported or re.search(_as_attribute(word), text)}

    def words_of(self, function: Function) -> set[str]:
        """Its names and strings: `getfixturevalue` and lazy fixtures take a name as a string."""
        if function not in self._words:
            self._words[function] = mentions(function.node) | strings(function.node)
        return self._words[function]

    def defines_fixture(self, name: str) -> bool:
        definition = re.compile(rb"fixture\b[^@]{0,200}?def " + _escaped(name) + rb"\(")
        return any(definition.search(text) for text in self.by_path.values() if name.encode() in text)

    def _find_providers(self, path: str) -> set[str] | None:
        """The names of a module, and of those that pass on all that it has.

        None if a package has its names, since a relative import does not spell the package's.
        """
        modules = [path]
        for module in modules:
            if module.endswith("__init__.py") or self._is_exported_by_a_package(module):
                return None
            relays = (other for other in self.mentioning(module_name(module)) if b"import *" in self.by_path[other])
            modules += [other for other in relays if other not in modules]
        return set(map(module_name, modules))

    def _is_exported_by_a_package(self, path: str) -> bool:
        packages = (self._pre.content(str(folder / "__init__.py")) for folder in PurePosixPath(path).parents)
        return any(re.search(rb"\b" + _escaped(module_name(path)) + rb" import\b", text) for text in packages)

    def _supports_tests(self, path: str, sides: Sides) -> bool:
        text = sides.pre.content(path)
        # A plugin gives its fixtures to tests that import nothing.
        if _TEST_IN_THE_PATH.search(path) or _USES_A_FRAMEWORK.search(text):
            return True
        # The program may ship its own assertions. One that no test names only checks the program's input.
        file = sides.pre.get(path) if _ASSERTION.search(text) else None
        if file and any(self.mentioning(function.node.name) for function in _checkers(file)):
            return True
        return sides.helpers_at_the_base.is_helper(path)


def _checkers(file: SourceFile) -> list[Function]:
    """Its assertions, and the functions that call one and give no result."""
    names = {function.node.name for function in file.functions}
    assertions = {name for name in names if name.removeprefix("_").startswith("assert")}
    found = []
    for function in file.functions:
        gives_a_result = any(isinstance(node, ast.Return) and node.value for node in function.inner_statements)
        is_a_wrapper = "." not in function.name and not gives_a_result and mentions(function.node) & assertions
        if function.node.name in assertions or is_a_wrapper:
            found.append(function)
    return found


def _as_attribute(word: str) -> bytes:
    return rb"[.\"']" + _escaped(word) + rb"(?!\w)"


def _escaped(word: str) -> bytes:
    return re.escape(word.encode(errors="replace"))
