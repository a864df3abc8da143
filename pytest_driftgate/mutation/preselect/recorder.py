"""A plugin for the user's own run that records which tests enter which of the project's functions."""

import gc
import os
import sys
from collections import defaultdict
from collections.abc import Collection, Generator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import pytest

from pytest_driftgate.mutation.preselect.call_tracking import Unsupported, track_calls
from pytest_driftgate.mutation.preselect.observer import Observer
from pytest_driftgate.mutation.preselect.select_tests import PROSE
from pytest_driftgate.mutation.record import Record
from pytest_driftgate.sandbox.inside.reach import Reach, is_project_file

_OUTPUT = "driftgate_record"
_MOST_POLLED = 5000
_PATH = type(Path())
_UNSEEN = -1
"""Stands for whatever a test did out of sight: in another process, or with a text that it read."""


class Recorder:
    """Under xdist each worker has one, and the controller's adds up what they send."""

    def __init__(self, root: Path, changed: Collection[str] | None = None) -> None:
        """`changed` holds the paths that the change edits, where they are known."""
        self.record = Record()
        self._changed = changed
        self._root = str(root.resolve()) + os.sep
        self._reach: Reach | None = None
        self._tests: list[str] = []
        self._passed: dict[int, bool] = {}
        self._entered: dict[int, list[int]] = defaultdict(list)

    def pytest_configure(self, config: pytest.Config) -> None:
        if hasattr(config, "workerinput"):  # the controller has its own, with or without a recorder
            config.pluginmanager.register(Observer(Path(self._root), config.rootpath))

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        config = session.config
        watch = None
        if not config.pluginmanager.hasplugin("dsession") and hasattr(os, "waitid"):
            with suppress(Unsupported):
                watch = _Watch(self._root, self._changed)
        if watch is None:
            return (yield)
        self._reach = reach = Reach(watch, self._root)
        config.pluginmanager.register(reach)
        try:
            return (yield)
        finally:
            config.pluginmanager.unregister(reach)
            watch.close()
            part = self._summary(watch, reach)
            if hasattr(config, "workeroutput"):
                config.workeroutput[_OUTPUT] = part
            else:
                self.record.add(**part)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        if self._reach is None:
            return (yield)
        number = len(self._tests)
        self._tests.append(item.nodeid)
        if _takes_cases_from_a_set(item):  # in another process, its id may stand for another case
            self._entered[_UNSEEN].append(number)
        self._reach.begin(number)
        outcome = yield
        for function in self._reach.end():
            self._entered[function].append(number)
        return outcome

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        number = len(self._tests) - 1
        if not report.passed:  # a subtest too: the base may have run one that is skipped now
            self._passed[number] = False
        elif report.when == "teardown":
            self._passed.setdefault(number, True)

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if part := getattr(node, "workeroutput", {}).get(_OUTPUT):
            self.record.add(**part)

    def _summary(self, watch: "_Watch", reach: Reach) -> dict[str, Any]:
        for functions, users in reach.shared():
            for function in functions:
                self._entered[function] += users
        unclear = {n for n in range(len(self._tests)) if not self._passed.get(n)}.union(self._entered[_UNSEEN])
        entered = [(*place, self._entered[number]) for number, place in enumerate(watch.places)]
        return {"tests": self._tests, "unclear": sorted(unclear), "entered": entered}


def _takes_cases_from_a_set(item: pytest.Item) -> bool:
    marks = item.iter_markers("parametrize")
    arguments = (given for mark in marks for given in (*mark.args[1:], *mark.kwargs.values()))
    return any(isinstance(given, set | frozenset) for given in arguments)


class _Watch:
    """The tracking of calls, and what would get past it: child processes, and files that are run a second time."""

    def __init__(self, root: str, changed: Collection[str] | None) -> None:
        import resource  # not on Windows

        self._root = root
        self._paths: dict[str, str | None] = {}
        functions = [f for f in gc.get_objects() if type(f) is FunctionType and self._path(f.__code__.co_filename)]
        if changed is not None and len(functions) > _MOST_POLLED and not hasattr(sys, "monitoring"):
            # Python 3.11 reads each one's count after every test. Nothing is assumed of those left out.
            functions = [function for function in functions if self._path(function.__code__.co_filename) in changed]
        self.places = [(self._path(f.__code__.co_filename), f.__code__.co_firstlineno) for f in functions]
        self._numbers: dict[str, list[int]] = defaultdict(list)
        for number, (path, _) in enumerate(self.places):
            self._numbers[path or ""].append(number)
        self._tracker = track_calls(functions)
        self._run_again: set[str] = set()
        self._copied: set[int] = set()
        self._unseen = False
        self._open = True
        # Held from the start, as a test may have patched them.
        self._waitid, self._usage = os.waitid, resource.getrusage
        self._children = self._state_of_children()
        sys.addaudithook(self._audit)

    def take(self) -> set[int]:
        while self._run_again:
            # By spelling alone, as a test may have patched the file system.
            name = self._run_again.pop()
            for path in self._numbers if not name.startswith("<") else ():
                if self._paths.get(name) == path or f"/{name}".endswith(f"/{path}") or path.endswith(name):
                    self._copied.update(self._numbers[path])
        before, self._children = self._children, self._state_of_children()
        unseen, self._unseen = self._unseen or before != self._children or before is None, False
        return self._tracker.take() | self._copied | ({_UNSEEN} if unseen else set())

    def close(self) -> None:
        self._open = False  # an audit hook cannot be removed
        self._tracker.close()

    def _audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "exec":
            if self._open and type(code := arguments[0]) is CodeType:
                self._run_again.add(code.co_filename)
        elif event == "open" and type(name := arguments[0]) in (str, _PATH):
            self._unseen |= str(name).endswith((".py", *PROSE))

    def _state_of_children(self) -> object:
        """None while there is a child process. Otherwise a value that changes whenever one has ended."""
        try:
            self._waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        except ChildProcessError:
            return self._usage(-1)  # RUSAGE_CHILDREN
        return None

    def _path(self, name: str) -> str | None:
        if name not in self._paths:
            real = "" if name.startswith("<") or "site-packages" in name else os.path.realpath(name)
            self._paths[name] = real.removeprefix(self._root) if is_project_file(real, self._root) else None
        return self._paths[name]
