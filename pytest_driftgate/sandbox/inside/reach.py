"""Which probes each test depends on, including those that an earlier test ran on its behalf."""

import functools
import gc
import mmap
import re
import sys
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any, Protocol

import pytest

from .late_imports import LateImports
from .wide_fixtures import is_wide

CACHE_TYPE = type(functools.cache(print))
_HIT = re.compile(b"\x01")


def is_project_file(path: str, root: str) -> bool:
    """An environment may lie inside the project."""
    return path.startswith(root) and "site-packages" not in path[len(root) :]


def names_of(module: object) -> dict[str, Any]:
    """Without waking a lazy module."""
    try:
        names: dict[str, Any] = object.__getattribute__(module, "__dict__")
    except AttributeError:
        return {}
    return names


class Source(Protocol):
    def take(self) -> set[int]:
        """What was hit since the last call."""


class Hits:
    """The file in which the probes of every process, forked or started anew, set their byte."""

    def __init__(self, path: str) -> None:
        with Path(path).open("r+b") as file:
            self._bytes = mmap.mmap(file.fileno(), 0)

    def take(self) -> set[int]:
        found = {match.start() for match in _HIT.finditer(self._bytes[:])}
        for probe in found:
            self._bytes[probe] = 0
        return found


class Reach:
    """A plugin. Wide fixtures, cached functions and late imports run code once for many tests."""

    def __init__(self, hits: Source, root: str, caches: list[Any] | None = None) -> None:
        """`caches` spares the search for them, which in a fork would copy every page."""
        self._hits = hits
        self._root = root
        self._current: set[int] = set()
        self._by_fixture: dict[str, set[int]] = defaultdict(set)
        self._users: dict[str, list[int]] = defaultdict(list)
        self._from_imports: set[int] = set()
        self._modules = set(sys.modules)
        self._caches: dict[Any, tuple[Any, set[int]]] = {}
        self._number = 0
        self._ends_wide_fixtures = False
        self._late_imports: LateImports | None = None
        self._find_caches(caches)
        hits.take()

    def watch_imports(self) -> None:
        """Otherwise all that a test runs counts as part of its late import. Not for the user's own process."""
        self._late_imports = LateImports(self._drain, lambda file: is_project_file(file, self._root))

    def begin(self, number: int) -> None:
        self._number = number

    def end(self) -> list[int]:
        self._drain()
        reached, self._current = self._current, set()
        by_imports = self._late_imports.take() if self._late_imports else None
        if self._imported_project_code():
            self._from_imports |= reached if by_imports is None else by_imports
            self._find_caches()
        for cache, (before, filled_by) in self._caches.items():
            now = cache.cache_info()
            if now != before:
                if now.hits != before.hits:
                    reached |= filled_by
                self._caches[cache] = (now, filled_by if now.misses == before.misses else filled_by | reached)
        return sorted(reached | self._from_imports)

    def shared(self) -> list[tuple[list[int], list[int]]]:
        """For each wide fixture, the probes that its set-up and teardown hit, and the tests that use it."""
        return [(sorted(probes), self._users[name]) for name, probes in self._by_fixture.items() if probes]

    def of_fixture(self, name: str) -> list[int]:
        return sorted(self._by_fixture[name])

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if not is_wide(request):
            return (yield)
        self._drain()
        try:
            return (yield)
        finally:
            self._by_fixture[fixturedef.argname] |= self._drain()

    def pytest_fixture_post_finalizer(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> None:
        if is_wide(request):
            self._by_fixture[fixturedef.argname] |= self._drain()
        elif self._ends_wide_fixtures:
            self._drain()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        # Asking for the hits is dear, so the test's own are set apart only where a wide fixture may end.
        self._ends_wide_fixtures = nextitem is None or nextitem.parent is not item.parent
        if self._ends_wide_fixtures:
            self._drain()
        # The request also knows the fixtures that were asked for by getfixturevalue.
        for name in getattr(getattr(item, "_request", None) or item, "fixturenames", ()):
            self._users[name].append(self._number)

    def _drain(self) -> set[int]:
        probes = self._hits.take()
        self._current |= probes
        return probes

    def _imported_project_code(self) -> bool:
        if len(sys.modules) == len(self._modules):
            return False
        before, self._modules = self._modules, set(sys.modules)
        return any(self._in_project(name) for name in self._modules - before)

    def _in_project(self, module: str) -> bool:
        return is_project_file(str(names_of(sys.modules.get(module)).get("__file__")), self._root)

    def _find_caches(self, known: list[Any] | None = None) -> None:
        for found in gc.get_objects() if known is None else known:
            if type(found) is CACHE_TYPE and self._in_project(vars(found).get("__module__", "")):
                self._caches.setdefault(found, (found.cache_info(), set()))
