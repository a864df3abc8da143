"""Which files belong to the tests: by pytest's settings, by what it collected, and by what the program imports."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatch
from functools import cached_property
from pathlib import Path

from pytest_driftgate.mutation.source import Sources
from pytest_driftgate.repo.suite_layout import SuiteLayout

_IMPORT_LINE = re.compile(rb"^(?:from|import) .*", re.MULTILINE)


class SuiteFiles:
    def __init__(self, pre: Sources, post: Sources, patterns: Sequence[str], collected: Collection[str]) -> None:
        self._pre, self._post = pre, post
        self._test_patterns = [pattern for pattern in patterns if pattern != "*.py"]  # that one fits the product too
        self._collected = collected
        self._paths = {*pre.paths, *post.paths}
        self._added = self._paths.difference(pre.paths)
        self._gone = self._paths.difference(post.paths)
        self._suite_layouts = SuiteLayout(pre.root), SuiteLayout(post.root)

    def is_test(self, path: str) -> bool:
        return self._stands_with_tests(path) and not self._is_imported_by_the_program(path)

    def _is_imported_by_the_program(self, path: str) -> bool:
        """A package may have a folder of its own that is called `test`."""
        *folders, name = path.removesuffix(".py").split("/")
        is_in_a_package = len(folders) > 1 and f"{'/'.join(folders[:-1])}/__init__.py" in self._paths
        is_named_as_a_test = name == "conftest" or any(fnmatch(f"{name}.py", each) for each in self._test_patterns)
        if not path.endswith(".py") or not is_in_a_package or is_named_as_a_test:
            return False
        imported = re.compile(rf"\b{re.escape(folders[-1])}(\.| import .*\b){re.escape(name)}\b")
        return imported.search(self._imports_of_the_program) is not None

    @cached_property
    def _imports_of_the_program(self) -> str:
        """At the base too, so that dropping an import does not hide a file."""
        lines = []
        for side in (self._pre, self._post):
            for path in side.paths:
                if path.endswith(".py") and not self._stands_with_tests(path):
                    lines += _IMPORT_LINE.findall(side.content(path))
        return b"\n".join(lines).decode(errors="replace")

    def _stands_with_tests(self, path: str) -> bool:
        """On either side, so that a file which loses its tests does not turn into source."""
        at_the_base, now = self._suite_layouts
        if (path not in self._added and at_the_base.is_test(path)) or (path not in self._gone and now.is_test(path)):
            return True
        # The command line can name other files than the settings do. A doctest makes no test of its module.
        return path in self._collected and any(fnmatch(Path(path).name, pattern) for pattern in self._test_patterns)
