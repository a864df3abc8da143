"""A pytest plugin that collects as usual, and then hands the tests to a job that runs them as it likes."""

import copy
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress

import pytest

from .clock import cpu_limit
from .faults import Fault, applied
from .outside import native_packages
from .state import State


class Suite:
    def __init__(self, job: Callable[["Suite"], None]) -> None:
        self.items: list[pytest.Item] = []
        """In the order of their files, whatever a plugin has made of it."""
        self.errors: list[str] = []
        self.native_at_start: set[str] = set()
        self._job = job
        self._outcomes: set[str] = set()
        self._seconds: dict[pytest.Item, float] = {}

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self) -> Generator[None, object, object]:
        self.native_at_start = native_packages() | {"coverage"}
        return (yield)

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        self.config = config
        vars(config.option).update(maxfail=0, continue_on_collection_errors=True, tbstyle="short", showlocals=False)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self.errors.append(f"{report.nodeid}: {report.longreprtext.strip().splitlines()[-1]}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcomes.add(report.outcome)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        selected = set(session.items)
        self.items = [item for item in self.items if item in selected]
        self._job(self)
        return True

    def outcome(self, item: pytest.Item, following: Sequence[pytest.Item] = ()) -> str:
        """passed, failed or skipped. The fixtures that the next test shares stay set up."""
        self._outcomes = set()
        started = time.process_time()
        self.config.hook.pytest_runtest_protocol(item=item, nextitem=following[0] if following else None)
        self._seconds.setdefault(item, time.process_time() - started)
        return next((outcome for outcome in ("failed", "skipped") if outcome in self._outcomes), "passed")

    def passes(self, item: pytest.Item) -> bool:
        """It can be run again afterwards, even if it changes its parameters."""
        parameters = getattr(getattr(item, "callspec", None), "params", {})
        before: dict[str, object] = {}
        with suppress(Exception):
            before = copy.deepcopy(parameters)
        try:
            return self.outcome(item) == "passed"
        finally:
            parameters.update(before)

    def kills(self, item: pytest.Item, fault: Fault, state: State) -> bool:
        """Only a test that has passed here can kill. One that takes far longer than it did then fails."""
        state.reset()
        with applied(fault.changes), cpu_limit(0.5 + 10 * self._seconds[item]):
            fails = not self.passes(item) and "failed" in self._outcomes
        state.reset()
        return fails and self.passes(item)  # else it fails on any later run
