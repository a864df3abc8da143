"""A plugin that names the collected tests, and can keep pytest from collecting those that are not wanted."""

import hashlib
import os
import sys
from collections import Counter
from pathlib import Path

import pytest

_LONGEST_NAME = 1000


class Collection:
    def __init__(self, root: str) -> None:
        self.errors: list[str] = []
        self.first_cause = ""
        self._root = root + os.sep
        self._keys: dict[pytest.Item, str] = {}
        self._seen: Counter[str] = Counter()

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        # Parameter ids can differ between processes; the position among a test's parameters does not.
        path, separator, rest = item.nodeid.partition("::")
        names = rest.partition("[")[0].split("::")
        group = path + separator + "::".join(map(_short, names))
        self._keys[item] = f"{group}#{self._seen[group]}"
        self._seen[group] += 1

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors.append(report.nodeid)
            last_line = report.longreprtext.rpartition("\n")[2]
            self.first_cause = self.first_cause or last_line.removeprefix("E ").strip()[:_LONGEST_NAME]

    def by_key(self, session: pytest.Session) -> dict[str, pytest.Item]:
        return {self._keys.get(item, f"{item.nodeid}#0"): item for item in session.items}

    def describe(self, key: str, item: pytest.Item) -> list[object]:
        """The fields of the controller's `CollectedTest`."""
        function = getattr(item, "function", None)
        classes = getattr(getattr(item, "cls", None), "__mro__", ())
        modules = [sys.modules.get(getattr(owner, "__module__", "")) for owner in (function, *classes)]
        files = [str(item.path), *filter(None, (getattr(module, "__file__", None) for module in modules))]
        own_files = [file for file in dict.fromkeys(files) if file.startswith(self._root)]
        paths = [file.removeprefix(self._root).replace(os.sep, "/") for file in own_files]
        name = getattr(item, "originalname", item.name)
        fixtures = getattr(item, "fixturenames", [])
        class_names = [owner.__name__ for owner in classes]
        may_fail = item.get_closest_marker("xfail") is not None
        return [key, item.nodeid, name, paths, class_names, fixtures, function is not None, may_fail]


class OnlyTheseTests:
    """Other files are not imported, and other functions of these files are not made into tests."""

    def __init__(self, rootdir: Path, keys: list[str]) -> None:
        files = {rootdir / key.partition("::")[0] for key in keys}
        self._paths = {path for file in files for path in (file, *file.parents)}
        self._names = {name for key in keys for name in key.rpartition("#")[0].split("::")}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        return None if collection_path in self._paths else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, name: str) -> list[pytest.Item] | None:
        return None if _short(name) in self._names else []


def _short(name: str) -> str:
    """A generated name may hold all of its test's data, and keys are sent with every mutant."""
    if len(name) <= _LONGEST_NAME:
        return name
    return hashlib.sha256(ascii(name).encode()).hexdigest()
