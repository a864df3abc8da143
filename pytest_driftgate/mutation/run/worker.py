"""One sandbox with one collected pytest in it. It runs tests in a fork of that, or in a new process."""

import json
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.probes import Probes, line_shift
from pytest_driftgate.mutation.suite import CollectedTest, SuiteCommand
from pytest_driftgate.sandbox.box import PACKAGE, Sandbox
from pytest_driftgate.sandbox.fence import SIGNALS
from pytest_driftgate.sandbox.inside.channel import MARK
from pytest_driftgate.sandbox.limits import OverLimit, Usage, UsageWatch
from pytest_driftgate.sandbox.process import Process, kill_group

COLLECTION = "(collection)"
"""Stands for a test where importing the code or collecting the tests is what failed."""
_SECONDS_TO_LEAVE = 5.0


class CannotRun(Exception):
    """pytest did not get as far as collecting."""


@dataclass(frozen=True)
class Request:
    tests: Sequence[str] | None
    """Keys, in the order to run them. None is the whole suite."""
    limit: Callable[[str], float]
    """The seconds that a test may take."""
    skip: Collection[str] = ()
    mutant: Mutant | None = None
    new_process: bool = False
    trace: bool = False
    keep_going: bool = False
    cpu_limit: Callable[[str], float] | None = None
    """The CPU seconds that a test may take in a fork. Load does not stretch them, so they can be few."""
    most: Usage | None = None
    """What the run's processes may take together."""
    original_text: bool = False
    """A test that reads the mutant's file as text gets the original."""


@dataclass
class AssertMode:
    """Shared by the workers of a side."""

    plain: bool = not sys.flags.optimize
    """Rewriting asserts is most of the cost of collecting, and matters only to a test that reads their messages.

    Under PYTHONOPTIMIZE, an assert that is not rewritten is dropped.
    """


@dataclass(frozen=True)
class Result:
    outcome: str
    """passed, skipped, failed or timeout. A test that ends its process has failed; one over a limit timed out."""
    seconds: float = 0.0
    hits: Sequence[int] = ()
    refused: str | None = None
    """For a test that failed, a write that the fence refused."""
    limit: str | None = None
    """For a test that timed out, the limit other than time that it went over."""
    source_use: str | None = None
    """Under `original_text`: "read" if the test read that file, and "run" if it may have executed it too."""

    @property
    def is_red(self) -> bool:
        return self.outcome in ("failed", "timeout")


@dataclass
class Run:
    results: dict[str, Result] = field(default_factory=dict)
    fixtures: list[tuple[list[int], list[str]]] = field(default_factory=list)
    """The probes of each wide fixture, and its users."""
    shared_seconds: float = 0.0
    peak: Usage = field(default_factory=Usage)
    forked: bool = False

    @property
    def culprit(self) -> str | None:
        return next((key for key, result in self.results.items() if result.is_red), None)


class Worker:
    def __init__(
        self,
        box: Sandbox,
        suite_command: SuiteCommand,
        probes: Probes,
        budget: Budget,
        asserts: AssertMode,
        *,
        traces: bool,
    ) -> None:
        self.asserts = asserts
        self._started_plain = asserts.plain
        self._box = box
        self._suite_command = suite_command
        self._probes = probes
        self._budget = budget
        self._traces = traces
        self._hits = box.output.write("hits", bytes(len(probes) + 1))
        self._server: Process | None = None
        self.tests: list[CollectedTest] = []
        self.collection_errors: list[str] = []
        self.import_hits: set[int] = set()
        self.can_fork = False
        self.startup_seconds = 0.0
        self.peak = Usage()
        self.refused_in_collection: str | None = None

    def start(self) -> None:
        """Raises `CannotRun`."""
        self.close(gently=True)
        self._started_plain = self.asserts.plain
        started = monotonic()
        with self._on_disk(None, probed=self._traces):
            self._server = self._spawn(probed=self._traces)
            watch = UsageWatch(self._server.members, None)
            collected = self._next_event(self._server, float("inf"), watch)
        if self._started_plain and self._traces and collected and collected["errors"]:
            self.asserts.plain = False
            return self.start()
        if collected is None:
            raise CannotRun(self._server.last_words())
        self.startup_seconds = monotonic() - started
        self.tests = [CollectedTest(*row) for row in collected["tests"]]
        self.collection_errors = collected["errors"]
        self.import_hits = set(collected["hits"])
        self.can_fork = collected["can_fork"]
        self.peak = watch.peak.at_least(Usage(memory=collected["peak"]))
        self.refused_in_collection = collected["refused"]
        self._box.remember()
        return None

    def close(self, *, gently: bool) -> None:
        if self._server:
            self._server.close(_SECONDS_TO_LEAVE if gently else 0)
            self._server = None

    def run(self, request: Request, *, imported: bool = False) -> Run:
        """`imported` says that the mutant's file is loaded during collection, so a fork must swap its code."""
        if self._server is None or (self._started_plain != self.asserts.plain and not request.new_process):
            self.start()
        try:
            with self._on_disk(request.mutant, probed=request.trace):
                run = self._in_fork(request, imported) if self.can_fork and not request.new_process else None
                return run or self._in_new_process(request)
        finally:
            self._box.reset()

    @contextmanager
    def _on_disk(self, mutant: Mutant | None, *, probed: bool) -> Iterator[None]:
        """Late imports and the subprocesses of tests read the files, not the collected process's memory."""
        with ExitStack() as stack:
            for file in self._probes.files if probed else ():
                stack.enter_context(self._box.replaced(file.path, self._probes.content(file, self._hits)))
            if mutant:
                stack.enter_context(self._box.replaced(mutant.function.file.path, mutant.file_content))
            yield

    def _spawn(self, *, probed: bool) -> Process:
        suite_command, box = self._suite_command, self._box
        paths = []
        for path in suite_command.paths:
            twin = box.twin_folder(path) if path.is_dir() else Path(box.moved(str(path)))
            if twin.exists():
                paths.append(str(twin))
        options = [box.moved_argument(option) for option in suite_command.options]
        setup = {
            "args": [*(["--assert=plain"] if self.asserts.plain else []), *options, *paths],
            "hits": str(self._hits) if probed else None,
            "root": str(box.root),
            "files": [str(box.root / file.path) for file in self._probes.files],
            "confine_signals": SIGNALS in box.fence.layers,
        }
        safe_path = () if suite_command.cwd_is_importable else ("-P",)
        process = box.start([sys.executable, *safe_path, "-m", PACKAGE], suite_command.cwd)
        process.send(json.dumps(setup))
        return process

    def _in_fork(self, request: Request, imported: bool) -> Run | None:
        assert self._server
        swap = None
        if request.mutant and imported:
            function = request.mutant.function
            swap = {
                "file": str(self._box.root / function.file.path),
                "name": function.name,
                "line": function.first_line + (line_shift(function.file) if self._traces else 0),
                "text": "\n".join(request.mutant.function_lines),
                "defaults": request.mutant.statement is function.node,
            }
        server = self._server
        server.send(self._message(request, fork=True, swap=swap))
        watch = UsageWatch(lambda: server.members()[1:], request.most)
        run, pid, ended = Run(forked=True), None, False
        try:
            with suppress(TimeoutError):
                first = self._next_event(self._server, 60)
                pid = first and first.get("pid")
                ended = bool(pid) and self._follow(self._server, request, run, watch)
                if pid and not ended:
                    kill_group(pid)
                    while not ended and (event := self._next_event(self._server, 60)):
                        ended = event["event"] == "end"
        finally:
            if not ended:  # the next run starts it anew
                if pid:
                    kill_group(pid)
                self.close(gently=not pid)  # given time, it kills the fork that we have not heard from
        return run if run.results else None  # else the swap was refused, or the fork died at once

    def _in_new_process(self, request: Request) -> Run:
        run = Run()
        with self._spawn(probed=request.trace) as process:
            watch = UsageWatch(process.members, request.most)
            try:
                collected = self._next_event(process, 10 + 5 * self.startup_seconds, watch)
            except (TimeoutError, OverLimit) as stop:
                return Run({COLLECTION: _stopped(stop)})
            if collected is None or not set(collected["errors"]) <= set(self.collection_errors):
                return Run({COLLECTION: Result("failed", refused=collected["refused"] if collected else None)})
            process.send(self._message(request, fork=False, swap=None))
            if self._follow(process, request, run, watch):
                process.close(_SECONDS_TO_LEAVE)
        return run

    def _follow(self, process: Process, request: Request, run: Run, watch: UsageWatch) -> bool:
        """Record events until the run ends or hangs. True where it ended in good order."""
        running, last = None, COLLECTION
        while True:
            try:
                event = self._next_event(process, request.limit(last) + (0 if running else _SECONDS_TO_LEAVE), watch)
            except (TimeoutError, OverLimit) as stop:
                # A limit may show only after the test that went over it has ended.
                if running or isinstance(stop, OverLimit):
                    run.results[last] = _stopped(stop)
                return False
            kind = event["event"] if event else None
            if event is None or kind == "end":
                if running:
                    run.results[running] = Result("timeout" if event and event["spun"] else "failed")
                return event is not None
            if kind == "start":
                running = last = event["test"]
            elif kind == "result" and running:
                run.results[running] = Result(
                    event["outcome"], event["seconds"], event["hits"], event["refused"], source_use=event["source_use"]
                )
                running = None
            elif kind == "shared":
                run.fixtures, run.shared_seconds = event["fixtures"], event["seconds"]
                run.peak = watch.peak.at_least(Usage(memory=event["peak"]))

    def _message(self, request: Request, *, fork: bool, swap: object) -> str:
        cpu_limit = request.cpu_limit if fork else None
        texts = None
        if request.mutant and request.original_text:
            path = request.mutant.function.file.path
            texts = [str(self._box.root / path), str(self._box.pristine_root / path)]
        fields = {
            "tests": request.tests,
            "skip": list(request.skip),
            "fork": fork,
            "swap": swap,
            "cpu": {key: cpu_limit(key) for key in request.tests or ()} if cpu_limit else {},
            "written": request.most.written if request.most else None,
            "texts": texts,
            "trace": request.trace,
            "keep_going": request.keep_going or request.trace,
        }
        return json.dumps(fields)

    def _next_event(self, process: Process, timeout: float, watch: UsageWatch | None = None) -> dict[str, Any] | None:
        check = watch.check if watch else lambda: None
        while (line := self._budget.receive(process, timeout, check)) is not None:
            if line.startswith(MARK):
                with suppress(ValueError):  # cut short by a kill
                    return dict(json.loads(line[len(MARK) :]))
        return None


def _stopped(stop: TimeoutError | OverLimit) -> Result:
    return Result("timeout", limit=str(stop) if isinstance(stop, OverLimit) else None)
