"""Fixtures that serve many tests. A fork pays for them again, unless they were set up before it."""

import os
import sys
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from itertools import takewhile
from typing import Any

import pytest
from _pytest.runner import SetupState

_DESCRIPTORS = "/dev/fd"
_REACH_OUTSIDE = frozenset(
    {"socket.connect", "socket.sendto", "subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.system"}
)


def is_wide(request: pytest.FixtureRequest) -> bool:
    """Outside a class, a fixture of the scope `class` serves one test. pytest-django gives each test such a one."""
    return not isinstance(request.node, pytest.Item)


class Clock:
    """Held by a class, as freezegun replaces the clocks in every module."""

    now = time.perf_counter
    cpu = time.process_time


class SetUpTimes:
    """A plugin. It keeps the time of wide fixtures apart from that of the test which happens to come first."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.of_the_session = 0.0

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if not is_wide(request):
            return (yield)
        started, before, of_the_session = Clock.now(), self.seconds, self.of_the_session
        try:
            return (yield)
        finally:
            taken = Clock.now() - started  # with that of any fixture which it asked for
            self.seconds = before + taken
            if fixturedef.scope == "session":
                self.of_the_session = of_the_session + taken


class SelfContained:
    """A plugin. It finds the session's fixtures that live in this process alone, so that each fork has its own copy."""

    def __init__(self) -> None:
        self.found: list[tuple[str, pytest.Item, float]] = []
        """The name of each, the first test that used it, and its CPU seconds."""
        self.others: set[str] = set()
        self._events_outside = 0
        self._test: pytest.Item | None = None
        self._is_listening = False

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> None:
        self._test = item

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        if fixturedef.scope != "session" or self._test is None:
            return (yield)
        if not self._is_listening:
            self._is_listening = True
            sys.addaudithook(self._hear)
        before, started = self._ties(), Clock.cpu()
        value = yield
        is_one_for_all = not hasattr(request, "param")
        earlier = takewhile(lambda name: name != fixturedef.argname, request.fixturenames)
        if is_one_for_all and self._ties() == before and self.others.isdisjoint([*earlier, *fixturedef.argnames]):
            self.found.append((fixturedef.argname, self._test, Clock.cpu() - started))
        else:
            self.others.add(fixturedef.argname)
        return value

    def _hear(self, event: str, arguments: object) -> None:
        self._events_outside += event in _REACH_OUTSIDE

    def _ties(self) -> object:
        """All that a fork would lack, or share with the others."""
        return _open_files(), threading.enumerate(), self._events_outside, len(self.others)


def _open_files() -> object:
    """Sockets and pipes too. Where they cannot be listed, no two answers are equal."""
    if not os.path.isdir(_DESCRIPTORS):
        return object()
    files = set()
    for descriptor in os.listdir(_DESCRIPTORS):
        with suppress(OSError):  # that of the listing itself
            status = os.fstat(int(descriptor))
            files.add((status.st_dev, status.st_ino))
    return files


class UntilSetUp:
    """A plugin. A test is skipped once it has set up a fixture of the session.

    Asking for the fixture alone would miss what comes before it, such as one that turns it to the test database.
    """

    def __init__(self) -> None:
        self.wanted = ""

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Generator[None, object, object]:
        value = yield
        if fixturedef.scope == "session" and fixturedef.argname == self.wanted:
            pytest.skip()
        return value

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self) -> Generator[None, object, object]:
        yield
        pytest.skip()  # it has not asked for it this time


def keep_the_session(session: pytest.Session, when: Callable[[], bool]) -> None:
    """pytest ends the session's fixtures after the last test, and each repeat of it would set them up again."""
    state = session._setupstate

    def tear_down(following: Any) -> None:
        SetupState.teardown_exact(state, following or (session if when() else None))  # type: ignore[arg-type]

    state.teardown_exact = tear_down  # type: ignore[method-assign,assignment]


def end_the_session(session: pytest.Session) -> None:
    """Tear down the wide fixtures that were kept for another test."""
    with suppress(Exception):
        SetupState.teardown_exact(session._setupstate, None)
