"""A plugin for the user's own run that notes what was skipped, read and imported."""

import os
import sys
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.sandbox.inside.reach import names_of
from pytest_driftgate.sandbox.inside.real_paths import real_paths

_OUTPUT = "driftgate_observed"
_PATH = type(Path())


class Observer:
    """Under xdist the controller hears of every outcome, and each worker sends the rest."""

    def __init__(self, root: Path, pytest_root: Path) -> None:
        self.observed = Observed(started=time.time())
        self._root = root.resolve()
        self._pytest_root = pytest_root.resolve()
        self._node_ids: set[str] = set()
        self._opened: set[str] = set()
        self._listening = True
        self._cwd = os.getcwd  # held from the start, as a test may patch it
        sys.addaudithook(self._audit)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped:
            self.observed.skipped.add(report.nodeid)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._node_ids.add(report.nodeid)
        if report.skipped:  # an expected failure too
            self.observed.skipped.add(report.nodeid)
            if hasattr(report, "context"):
                self.observed.skipped_subtests[report.nodeid] += 1
            else:
                self.observed.skipped_subtests.pop(report.nodeid, None)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        try:
            return (yield)
        finally:
            self._listening = False  # an audit hook cannot be removed
            self._note_tests()
            self._note_files()
            if hasattr(session.config, "workeroutput"):
                session.config.workeroutput[_OUTPUT] = sorted(self.observed.read), self.observed.imported

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        read, imported = getattr(node, "workeroutput", {}).get(_OUTPUT, ((), {}))
        self.observed.read.update(read)
        self.observed.imported.update(imported)

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not self._listening or type(arguments[0]) not in (str, _PATH):
            return
        name, flags = str(arguments[0]), arguments[2]
        if flags & os.O_WRONLY or name.endswith((".py", ".pyc")):
            return
        try:
            is_absolute = name.startswith(("/", "\\")) or name[1:3] in (":\\", ":/")  # a test may patch os.path
            self._opened.add(name if is_absolute else f"{self._cwd()}/{name}")
        except OSError:  # a test has removed the current folder
            return

    def _note_tests(self) -> None:
        files = set()
        for node_id in self._node_ids:
            file, *names = node_id.partition("[")[0].split("::")
            files.add(file)
            self.observed.test_names.update(names[-1:])
        for file in files:
            self.observed.test_files.add(Path(os.path.relpath(self._pytest_root / file, self._root)).as_posix())

    def _note_files(self) -> None:
        self.observed.read.update(os.path.realpath(name) for name in self._opened if "\0" not in name)
        files = {}
        for name, module in list(sys.modules.items()):
            file = names_of(module).get("__file__")
            if isinstance(file, str) and name.partition(".")[0] not in sys.stdlib_module_names:
                files[name] = file
        self.observed.imported.update(real_paths(files))
