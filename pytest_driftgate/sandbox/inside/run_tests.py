"""Run the tests of one request, and tell the controller of each as it starts and ends."""

import signal
import sys
from collections.abc import Mapping
from contextlib import suppress

import pytest

from .channel import Channel
from .forks import Request
from .lean import skip_location, stop_reporting
from .reach import Reach
from .refusals import Refusals
from .source_reads import OriginalText
from .swap import Swap
from .wide_fixtures import Clock, SelfContained, SetUpTimes, UntilSetUp, end_the_session, keep_the_session

_SPARE_FILE_BYTES = 2**32


class Outcome:
    """A plugin. It sums up the reports of the running test."""

    def __init__(self) -> None:
        self.begin()

    def begin(self) -> None:
        self.word = "passed"
        self.skipped_subtests = 0

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        is_a_subtest = hasattr(report, "context")
        if report.failed:
            self.word = "failed"
        elif report.skipped and is_a_subtest:
            self.skipped_subtests += 1
        elif report.skipped and self.word == "passed":
            self.word = "skipped"


class TestLoop:
    def __init__(
        self, session: pytest.Session, items: dict[str, pytest.Item], channel: Channel, refusals: Refusals, lean: bool
    ) -> None:
        self._lean = lean
        self._session = session
        self._items = items
        self._channel = channel
        self._refusals = refusals
        self._outcome = Outcome()
        self._set_up = SetUpTimes()
        self._self_contained = SelfContained()
        self._may_recheck = False
        self._keeps_the_session = False
        keep_the_session(session, when=self._needs_the_session_again)
        session.config.pluginmanager.register(self._outcome)
        if lean:
            stop_reporting(session)

    def run(self, request: Request, reach: Reach | None = None, swap: Swap | None = None) -> None:
        """`swap` is the mutant that is in effect, if it can be taken out again."""
        keys = self._keys(request)
        if request["written"]:
            _limit_file_size(request["written"] + _SPARE_FILE_BYTES)
        if not request["swap"]:
            self._session.config.pluginmanager.register(self._set_up)
        if reach:
            self._session.config.pluginmanager.register(reach)
            self._session.config.pluginmanager.register(self._self_contained)
        self._may_recheck = bool(swap and request["recheck"])
        original_text = OriginalText(*request["texts"]) if request["texts"] else None
        for number, key in enumerate(keys):
            following = keys[number + 1] if number + 1 < len(keys) else None
            cpu_seconds = request["cpu"].get(key)
            self._channel.send("start", test=key)
            self._refusals.begin()
            if reach:
                reach.begin(number)
            started, set_up_before = Clock.now(), self._set_up.seconds
            outcome = self._run_one(key, following, cpu_seconds)
            set_up_seconds = self._set_up.seconds - set_up_before
            # It goes out with the next event, as each write wakes the controller.
            self._channel.hold(
                "result",
                outcome=outcome,
                skipped_subtests=self._outcome.skipped_subtests,
                seconds=Clock.now() - started - set_up_seconds,
                set_up_seconds=set_up_seconds,
                hits=reach.end() if reach else [],
                refused=self._refusals.latest() if outcome == "failed" else None,
                source_use=original_text.take() if original_text else None,
            )
            if outcome == "failed" and not request["keep_going"]:
                self._channel.flush()
                if swap and key in request["recheck"] and self._follows_the_mutant(key, swap, cpu_seconds):
                    self._channel.send("rechecked")
                end_the_session(self._session)
                break
        self._channel.flush()
        if reach:
            self._report_wide_fixtures(reach, keys)

    def set_up_early(self, users: Mapping[str, str]) -> bool:
        """`users` has the key of a test for each fixture's name. False if forks could not share what is then set up."""
        until, seen = UntilSetUp(), SelfContained()
        plugins = self._session.config.pluginmanager
        plugins.register(seen)
        plugins.register(until)
        self._keeps_the_session = True
        outcomes = set()
        for name, key in users.items():
            until.wanted = name
            outcomes.add(self._run_one(key, None, None))
        self._keeps_the_session = False
        plugins.unregister(seen)
        plugins.unregister(until)
        return outcomes <= {"skipped"} and not seen.others

    def _needs_the_session_again(self) -> bool:
        return self._keeps_the_session or (self._may_recheck and self._outcome.word == "failed")

    def _report_wide_fixtures(self, reach: Reach, keys: list[str]) -> None:
        key_of = {self._items[key]: key for key in keys}
        found = self._self_contained.found
        self._channel.send(
            "shared",
            fixtures=[(probes, [keys[number] for number in users]) for probes, users in reach.shared()],
            self_contained=[(name, key_of[test], seconds, reach.of_fixture(name)) for name, test, seconds in found],
            session_seconds=self._set_up.of_the_session,
            peak=peak_memory(),
        )

    def _keys(self, request: Request) -> list[str]:
        asked = self._items if request["tests"] is None else request["tests"]
        skip = set(request["skip"])
        return [key for key in asked if key in self._items and key not in skip]

    def _run_one(self, key: str, following: str | None, cpu_seconds: float | None) -> str:
        item = self._items[key]
        next_item = self._items[following] if following else None
        item.repr_failure = item._repr_failure_py = _no_traceback  # type: ignore[method-assign,assignment]
        if self._lean:
            skip_location(item)
        if cpu_seconds:  # the signal ends the process, so no `except` in the mutant can swallow it
            signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)
        self._outcome.begin()
        self._session.config.hook.pytest_runtest_protocol(item=item, nextitem=next_item)
        return self._outcome.word

    def _follows_the_mutant(self, key: str, swap: Swap, cpu_seconds: float | None) -> bool:
        """Whether a test that has just failed passes on the original code, and then fails again on the mutant.

        The file on disk holds the mutant throughout. So a test that fails on its text alone does not pass here.
        """
        self._keeps_the_session = True
        with suppress(Exception):
            self._session._setupstate.teardown_exact(None)  # all but the session's
        swap.undo()
        if self._run_one(key, None, cpu_seconds) != "passed":
            return False
        swap.apply()
        return self._run_one(key, None, cpu_seconds) == "failed"


def peak_memory() -> int:
    """The most that this process, or one that it waited for, has held."""
    if sys.platform != "linux":
        return 0
    import resource

    return 1024 * max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def _no_traceback(excinfo: pytest.ExceptionInfo[BaseException], *args: object, **options: object) -> str:
    """Nobody reads it, and making one costs more than most tests."""
    return excinfo.typename


def _limit_file_size(most: int) -> None:
    """The controller counts the bytes that are written. This stops one call that takes the whole disk at once."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
        if soft == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most, hard))
