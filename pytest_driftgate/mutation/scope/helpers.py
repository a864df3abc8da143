"""Files outside the test folders that serve only the tests."""

import ast
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.names import imported_names, mentions, module_name, with_derived
from pytest_driftgate.mutation.source import Function, SourceFile, Sources, statements

_FRAMEWORKS = {"pytest", "_pytest", "unittest"}
_MAY_ASSERT = re.compile(rb"assert|AssertionError|pytest|unittest")


class Helpers:
    """A helper is a file that the program does not import, and that a test uses beside other code of the project."""

    def __init__(self, side: Sources, is_test: Callable[[str], bool], is_program: Callable[[str], bool]) -> None:
        self._side = side
        python = [path for path in side.paths if path.endswith(".py")]
        self._tests = list(filter(is_test, python))
        self._program = list(filter(is_program, python))
        self._paths = set(python)

    def is_helper(self, path: str) -> bool:
        used_beside = self._used_beside(path)
        if not used_beside:
            return False
        if self._is_apart(path, used_beside):
            return True
        # In the same package, a module that builds on the rest is its top layer, such as a command line.
        file = self._side.get(path)
        return file is not None and not any(self._project_imports(file).values())

    def is_test_support(self, path: str) -> bool:
        """A helper that asserts or uses a test framework. It is test code, so it is not mutated."""
        file = self._side.get(path) if _MAY_ASSERT.search(self._side.content(path)) else None
        if file is None:
            return False
        uses_a_framework = any(source[0] in _FRAMEWORKS for _, source in imported_names(file))
        if not uses_a_framework and not any(map(_only_asserts, file.functions)):
            return False
        used_beside = self._used_beside(path)
        return bool(used_beside) and self._is_apart(path, used_beside)

    def _is_apart(self, path: str, others: set[str]) -> bool:
        """What ships in the package under test is product, whoever uses it."""
        return self._top_package(path) not in map(self._top_package, others)

    def _top_package(self, path: str) -> PurePosixPath:
        packages = [folder for folder in PurePosixPath(path).parents if f"{folder}/__init__.py" in self._paths]
        return packages[-1] if packages else PurePosixPath(path)

    def _used_beside(self, path: str) -> set[str]:
        """The program's files that one test function uses along with this one. Empty if the program imports it."""
        if path not in self._program or any(self._importers(path, self._program)):
            return set()
        found: set[str] = set()
        for file in self._importers(path, self._tests):
            sources = self._project_imports(file)
            own = with_derived(file, {name for name, paths in sources.items() if path in paths})
            sources = self._fixture_sources(file) | sources
            for function in file.functions:
                names = mentions(function.node)
                if names & own:
                    found.update(*(sources.get(name, ()) for name in names - own))
        return found - {path}

    def _fixture_sources(self, test_file: SourceFile) -> dict[str, set[str]]:
        """For each function of a test file and of the conftest.py files above it, the program's files that it uses."""
        found = {}
        conftests = [str(folder / "conftest.py") for folder in PurePosixPath(test_file.path).parents]
        for file in filter(None, map(self._side.get, [*conftests, test_file.path])):
            sources = self._project_imports(file)
            for function in file.functions:
                found[function.name] = set().union(*(sources.get(name, ()) for name in mentions(function.node)))
        return found

    def _importers(self, path: str, among: list[str]) -> Iterator[SourceFile]:
        word = module_name(path).encode()
        for other in among:
            # Inside a package, `from . import x` does not spell the package's name.
            is_inside = path.endswith("/__init__.py") and other.startswith(path.removesuffix("__init__.py"))
            if other == path or not (is_inside or word in self._side.content(other)):
                continue
            file = self._side.get(other)
            if file and (is_inside or any(path in paths for paths in self._project_imports(file).values())):
                yield file

    def _project_imports(self, file: SourceFile) -> dict[str, set[str]]:
        """Each imported name, with the program's files that it may come from."""
        found: dict[str, set[str]] = {}
        for name, source in imported_names(file):
            parts = [part for part in source if part]
            dotted = ["/".join(parts), "/".join(parts[:-1])]  # the last part may be a module or a name in one
            ends = tuple(f"/{each}{suffix}" for each in dotted if each for suffix in (".py", "/__init__.py"))
            found.setdefault(name, set()).update(path for path in self._program if f"/{path}".endswith(ends))
        return found


def _only_asserts(function: Function) -> bool:
    """Product code asserts too, but on its way to a result."""
    body = list(statements(function.node))
    if "." in function.name or any(isinstance(node, ast.Return) and node.value for node in body):
        return False
    last = body[-1]
    return isinstance(last, ast.Assert) or (isinstance(last, ast.Raise) and "AssertionError" in mentions(last))
