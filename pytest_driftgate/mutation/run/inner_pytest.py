"""Our end of one pytest in a sandbox: send it a request, and make a `Run` of its events.

The other end is `sandbox/inside/server.py`.
"""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.run.preload import Preload
from pytest_driftgate.mutation.run.request import COLLECTION, Request, Result, Run, SessionFixture
from pytest_driftgate.sandbox.inside.channel import MARK
from pytest_driftgate.sandbox.limits import OverLimit, Usage, UsageWatch
from pytest_driftgate.sandbox.process import Process, kill_group

Event = dict[str, Any]
_SECONDS_TO_LEAVE = 5.0
_SECONDS_TO_ANSWER = 60.0


@dataclass(frozen=True)
class UsualCollection:
    """How collecting went without a mutant."""

    errors: Collection[str]
    seconds: float


class InnerPytest:
    def __init__(self, process: Process, budget: Budget) -> None:
        self.process = process
        self.is_open = True
        self.can_fork = False
        self.has_threads = False
        """Threads of a plugin or of native code, which its forks lack."""
        self._budget = budget

    def wait_until_ready(self, watch: UsageWatch | None = None) -> Event | None:
        """None if it has ended."""
        event = self._next_event(float("inf"), watch)
        if event:
            self.can_fork = event["can_fork"]
            self.has_threads = event["has_threads"]
        return event

    def load(self, preload: Preload) -> list[int] | None:
        """For all later forks. Returns the probes that this hit, or None if it is then no longer fit to fork."""
        self.process.send(json.dumps(vars(preload)))
        event = self.wait_until_ready()
        return event["hits"] if event and self.can_fork else None

    def close(self, *, gently: bool) -> None:
        self.is_open = False
        self.process.close(_SECONDS_TO_LEAVE if gently else 0)

    def run_itself(self, request: Request, message: str, usual: UsualCollection) -> Run:
        """It collects, runs the tests and ends."""
        run = Run(request.way, request.tests)
        watch = UsageWatch(self.process.members, request.most)
        ended = False
        try:
            self._follow_collection(run, usual, watch)
            if not run.results:
                self.process.send(message)
                ended = self._follow_tests(request, run, watch)
        finally:
            self.close(gently=ended)
        return run

    def run_in_fork(self, request: Request, message: str, usual: UsualCollection | None = None) -> Run:
        """`usual` is given where the fork has yet to collect. If this process stops answering, it is closed."""
        run = Run(request.way, request.tests)
        watch = UsageWatch(lambda: self.process.members()[1:], request.most)
        pid, ended = None, False
        self.process.send(message)
        try:
            with suppress(TimeoutError):
                forked = self._next_event(_SECONDS_TO_ANSWER)
                pid = forked and forked.get("pid")
                if pid:
                    ended = self._follow_fork(request, run, usual, watch) or self._stop_fork(pid)
        finally:
            if not ended:
                if pid:
                    kill_group(pid)
                self.close(gently=not pid)  # given time, it kills the fork that we have not heard from
        return run

    def _follow_fork(self, request: Request, run: Run, usual: UsualCollection | None, watch: UsageWatch) -> bool:
        """True where the fork has ended."""
        if usual:
            ended = self._follow_collection(run, usual, watch)
            if run.results:
                return ended
        return self._follow_tests(request, run, watch)

    def _stop_fork(self, pid: int) -> bool:
        """True once its end is reported."""
        kill_group(pid)
        while event := self._next_event(_SECONDS_TO_ANSWER):
            if event["event"] == "end":
                return True
        return False

    def _follow_collection(self, run: Run, usual: UsualCollection, watch: UsageWatch) -> bool:
        """A failure goes into `run`. True where a fork has ended of it."""
        try:
            event = self._next_event(10 + 5 * usual.seconds, watch)
        except (TimeoutError, OverLimit) as stop:
            _note_stop(run, COLLECTION, stop)
            return False
        if event is None or event["event"] == "end":
            run.results[COLLECTION] = Result("failed")
            return event is not None
        run.collected = event["count"]
        if not set(event["errors"]) <= set(usual.errors):
            run.results[COLLECTION] = Result("failed", refused=event["refused"])
        return False

    def _follow_tests(self, request: Request, run: Run, watch: UsageWatch) -> bool:
        """Record events until the run ends or hangs. True where it ended in good order."""
        test, is_running = COLLECTION, False
        while True:
            timeout = request.limit(test) + (0 if is_running else _SECONDS_TO_LEAVE)
            try:
                event = self._next_event(timeout, watch)
            except (TimeoutError, OverLimit) as stop:
                if is_running or isinstance(stop, OverLimit):  # a limit may show only after its test has ended
                    _note_stop(run, test, stop)
                return False
            if event is None or event["event"] == "end":
                if is_running:
                    run.results[test] = Result("timeout" if event and event["out_of_cpu"] else "failed")
                return event is not None
            match event.pop("event"):
                case "start":
                    test, is_running = event["test"], True
                case "result" if is_running:
                    run.results[test] = Result(**event)
                    is_running = False
                case "rechecked":
                    run.rechecked = True
                case "imported":
                    run.late_libraries = event["libraries"]
                case "shared":
                    run.fixtures = event["fixtures"]
                    run.self_contained = [SessionFixture(*row) for row in event["self_contained"]]
                    run.session_seconds = event["session_seconds"]
                    run.peak = watch.peak.at_least(Usage(memory=event["peak"]))

    def _next_event(self, timeout: float, watch: UsageWatch | None = None) -> Event | None:
        check = watch.check if watch else lambda: None
        while (line := self._budget.receive(self.process, timeout, check)) is not None:
            if line.startswith(MARK):
                with suppress(ValueError):  # cut short by a kill
                    return dict(json.loads(line[len(MARK) :]))
        return None


def _note_stop(run: Run, test: str, stop: TimeoutError | OverLimit) -> None:
    run.hung = isinstance(stop, TimeoutError)
    run.results[test] = Result("timeout", limit=None if run.hung else str(stop))
