"""Files that build a project, run its tasks, migrate its database or show its use, and are no part of its program."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import PurePosixPath

from pytest_driftgate.mutation.scope.layout import Layout
from pytest_driftgate.mutation.source import Sources
from pytest_driftgate.repo.paths import TOOLING_FILES, is_auxiliary_folder, is_migration, may_be_a_migration

_MANUALS = ("docs/", "doc/")
_TOOLS = frozenset(
    {"setuptools", "distutils", "Cython", "pybind11", "hatchling", "poetry", "pdm", "PyInstaller"}
    | {"invoke", "fabric", "nox", "tox", "doit", "duty"}
)
_IMPORTED = re.compile(r"^[ \t]*(?:from|import) (\w+)", re.MULTILINE)
_NAMES_A_FILE = re.compile(r"""^[ \t]*(?:from|import) .*|["'][^\s"']+(?=["'])""", re.MULTILINE)


class Scripts:
    def __init__(self, pre: Sources, post: Sources, layout: Layout, is_test: Callable[[str], bool]) -> None:
        self._sides = pre, post
        self._post = post
        self._layout = layout
        self._is_test = is_test
        self.covers = cache(self._covers)
        self._program_imports = cache(self._imports_in)

    def _covers(self, path: str) -> bool:
        if self._is_unnamed_migration(path):
            return True
        for folder in self._layout.projects_of(path):
            name = path.removeprefix(folder)
            if name in TOOLING_FILES or name.startswith(_MANUALS):
                return True
            if self._is_unused_example(folder, name) or self._is_unused_task_file(folder, name):
                return True
        return False

    def _is_unnamed_migration(self, path: str) -> bool:
        """A tool writes it, and tests run it on empty tables if at all."""
        if not may_be_a_migration(path):
            return False
        texts = self._texts(path)
        is_a_migration = bool(texts) and all(is_migration(path, text) for text in texts)
        return is_a_migration and PurePosixPath(path).stem not in self._words_of_the_tests

    def _texts(self, path: str) -> list[str]:
        """On each side that has it, so that no added line takes a file out of the floor's sight."""
        return [_text(side, path) for side in self._sides if path in side.paths]

    def _is_unused_example(self, folder: str, name: str) -> bool:
        """An example, a benchmark or the like, outside any package, that nothing else uses."""
        top, _, rest = name.partition("/")
        if not rest or not is_auxiliary_folder(top) or self._is_package(folder + top):
            return False
        file = PurePosixPath(name)
        is_named = not self._words_of_the_tests.isdisjoint([top.lstrip("."), file.stem, file.parent.name])
        return not is_named and top not in self._program_imports(folder)

    def _is_unused_task_file(self, folder: str, name: str) -> bool:
        """Its name says nothing: `tasks.py` may be invoke's or Celery's, and `build.py` anyone's."""
        if "/" in name or not name.endswith(".py") or self._is_package(folder):
            return False
        texts = self._texts(folder + name)
        if not texts or any(_TOOLS.isdisjoint(_IMPORTED.findall(text)) for text in texts):
            return False
        stem = name.removesuffix(".py")
        return stem not in self._words_of_the_tests and stem not in self._program_imports(folder)

    def _imports_in(self, folder: str) -> set[str]:
        """The top modules that a project's files import, less those that may be scripts themselves."""
        modules: set[str] = set()
        for path in self._post.paths:
            top = path.removeprefix(folder).partition("/")[0]
            may_be_a_script = top in TOOLING_FILES or is_auxiliary_folder(top)
            if path.startswith(folder) and path.endswith(".py") and not may_be_a_script:
                modules.update(_IMPORTED.findall(_text(self._post, path)))
        return modules

    def _is_package(self, folder: str) -> bool:
        return (self._post.root / folder / "__init__.py").exists()

    @cached_property
    def _words_of_the_tests(self) -> set[str]:
        """Those that may name a file: in an import, or in a string that has no space."""
        words: set[str] = set()
        for side in self._sides:
            for path in side.paths:
                if path.endswith(".py") and self._is_test(path):
                    for place in _NAMES_A_FILE.findall(_text(side, path)):
                        words.update(re.findall(r"[\w-]+", place))
        return words


def _text(side: Sources, path: str) -> str:
    return side.content(path).decode("utf-8-sig", errors="replace")
