"""One sandbox, and the pytests in it that run tests in each `Way`."""

import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.inner_pytest import InnerPytest, UsualCollection
from pytest_driftgate.mutation.run.preload import Preload
from pytest_driftgate.mutation.run.probes import Probes, line_shift
from pytest_driftgate.mutation.run.request import Request, Run, Way
from pytest_driftgate.mutation.suite import CollectedTest, SuiteCommand
from pytest_driftgate.sandbox.box import PACKAGE, Sandbox
from pytest_driftgate.sandbox.fence import SIGNALS
from pytest_driftgate.sandbox.limits import Usage, UsageWatch


class CannotRun(Exception):
    """pytest did not get as far as collecting."""


@dataclass
class AssertMode:
    """Shared by the workers of a side."""

    plain: bool = not sys.flags.optimize
    """Rewriting asserts is most of the cost of collecting, and matters only to a test that reads their messages.

    Under PYTHONOPTIMIZE, an assert that is not rewritten is dropped.
    """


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
        """`traces` says that the collected process has probes in its code, and describes its tests."""
        self.asserts = asserts
        self.tests: list[CollectedTest] = []
        self.collection_errors: list[str] = []
        self.import_hits: set[int] = set()
        """The probes that were hit before any fork."""
        self.can_fork = True
        self.startup_seconds = 0.0
        self.peak = Usage()
        self.first_collection_cause = ""
        self.refused_in_collection: str | None = None
        self.preload = Preload()
        self._loaded = Preload()
        self._box = box
        self._suite_command = suite_command
        self._probes = probes
        self._budget = budget
        self._traces = traces
        self._hits = self._empty_hits()
        self._started_plain = asserts.plain
        self._test_count = 0
        self._collected: InnerPytest | None = None
        self._early: InnerPytest | None = None
        """It has stopped before the first conftest, and is started only when needed."""
        self._can_fork_early = suite_command.shortcuts
        self._early_role = "early"
        self._libraries: dict[str, str] = {}

    def start(self) -> None:
        """Collect the tests. Raises `CannotRun`."""
        self.close(gently=True)
        self._started_plain = self.asserts.plain
        self._loaded = Preload()
        self._hits = self._empty_hits()  # or what earlier runs hit would seem to run at import
        started = monotonic()
        with self._on_disk(None, probed=self._traces):
            self._collected = self._spawn("collected", probed=self._traces)
            watch = UsageWatch(self._collected.process.members, None)
            event = self._collected.wait_until_ready(watch)
        if event is None:
            raise CannotRun(self._collected.process.last_words())
        if self._started_plain and self._traces and event["errors"]:
            self.asserts.plain = False
            return self.start()
        self.startup_seconds = monotonic() - started
        self.tests = [
            CollectedTest(key, self._box.as_in_the_work_tree(node_id), *rest) for key, node_id, *rest in event["tests"]
        ]
        self.collection_errors = event["errors"]
        self.first_collection_cause = event["first_cause"]
        self.import_hits = self.import_hits.union(event["hits"])
        self.can_fork = self.can_fork and self._collected.can_fork
        self.peak = watch.peak.at_least(Usage(memory=event["peak"]))
        self.refused_in_collection = event["refused"]
        self._test_count = event["count"]
        self._libraries = event["libraries"]
        if event["scope_precedes_conftests"]:
            self._early_role = "earliest"
            if not self._started_plain:  # pytest cannot rewrite the asserts of a plugin that is loaded before it
                self._libraries = {}
        self._box.remember()
        return None

    def close(self, *, gently: bool) -> None:
        for inner in (self._collected, self._early):
            if inner:
                inner.close(gently=gently)
        self._collected = self._early = None

    def run(self, request: Request, *, imported: bool = False) -> Run:
        """`imported` says that the mutant's file is loaded during collection, so a fork must swap its code."""
        has_other_asserts = self._started_plain != self.asserts.plain and request.way is not Way.NEW_PROCESS
        if self._collected is None or not self._collected.is_open or has_other_asserts:
            self.start()
        if request.way is Way.FORK:
            return self._in_fork(request, imported)
        if request.way is Way.NEW_PROCESS:
            return self._in_new_process(request)
        return self._in_early_fork(request)

    def load(self) -> bool:
        """Bring the collected process in line with `preload`. If that fails, it goes on with none."""
        if self._loaded == self.preload:
            return True
        if self._loaded:
            self._start_anew()  # nothing can be taken back
        if not self.preload or self._try_preload():
            return True
        self.preload = Preload()
        self._start_anew()
        return False

    def _empty_hits(self) -> Path:
        return self._box.output.write("hits", bytes(len(self._probes) + 1))

    def _start_anew(self) -> None:
        self.close(gently=True)
        self._box.reset()
        self.start()

    def _in_fork(self, request: Request, imported: bool) -> Run:
        otherwise = replace(request, way=Way.ALL_FILES)
        if not self.can_fork:
            return self._in_early_fork(otherwise)
        self.load()
        assert self._collected
        message = self._message(request, self._swap(request.mutant) if request.mutant and imported else None)
        with self._set_up_for(request):
            run = self._collected.run_in_fork(self._wary_of_threads(request, self._collected), message)
        if not run.results:  # the swap was refused, or the fork died at once
            return run if request.or_not_at_all else self._in_early_fork(otherwise)
        if run.hung and self._collected.has_threads:  # it may have waited for one of them
            run = self._in_new_process(request)
            if not run.hung:
                self.can_fork = bool(self._loaded)  # the thread may have come with the preload
                self.preload = Preload()
        return run

    def _try_preload(self) -> bool:
        assert self._collected
        with self._on_disk(None, probed=self._traces):
            hits = self._collected.load(self.preload)
        # What a fixture has written could not be put back after a mutant.
        if hits is None or (self.preload.fixtures and self._box.is_altered()):
            return False
        self._loaded = self.preload
        self.import_hits = self.import_hits.union(hits)
        self._box.remember()
        return True

    def _in_early_fork(self, request: Request) -> Run:
        early = None if request.trace else self._early_pytest()
        if early is None:
            return self._in_new_process(request)
        with self._set_up_for(request):
            run = early.run_in_fork(self._wary_of_threads(request, early), self._message(request), self._usual)
        if not run.results and run.collected is None:  # it did not get as far as forking
            return self._in_new_process(request)
        if run.hung and early.has_threads:
            run = self._in_new_process(request)
            self._can_fork_early = run.hung
        return run

    def _in_new_process(self, request: Request) -> Run:
        request = replace(request, way=Way.NEW_PROCESS)
        with self._set_up_for(request):
            return self._spawn("plain", probed=request.trace).run_itself(request, self._message(request), self._usual)

    def _early_pytest(self) -> InnerPytest | None:
        """None where its forks would not collect as a new process does, not even if it loads no libraries."""
        while self._can_fork_early and not (self._early and self._early.is_open):
            self._early = self._spawn(self._early_role, probed=False)
            if not self._collects_as_usual(self._early):
                self._early.close(gently=False)
                self._can_fork_early = bool(self._libraries)
                self._libraries = {}
        return self._early if self._can_fork_early else None

    def _collects_as_usual(self, early: InnerPytest) -> bool:
        early.wait_until_ready()
        if not early.can_fork:
            return False
        self._box.remember()
        trial = Request([], lambda key: 0, way=Way.ALL_FILES)
        with self._set_up_for(trial):
            run = early.run_in_fork(trial, self._message(trial), self._usual)
        return early.is_open and run.culprit is None and run.collected == self._test_count

    def _wary_of_threads(self, request: Request, inner: InnerPytest) -> Request:
        """A fork that waits for a thread which it lacks would wait for ever, so it is given up soon."""
        if not inner.has_threads:
            return request
        most_seconds = 3 + 5 * self._suite_command.slowest_seconds
        return replace(request, limit=lambda key: min(request.limit(key), most_seconds))

    @property
    def _usual(self) -> UsualCollection:
        return UsualCollection(self.collection_errors, self.startup_seconds)

    @contextmanager
    def _set_up_for(self, request: Request) -> Iterator[None]:
        try:
            with self._on_disk(request.mutant, probed=request.trace), ExitStack() as stack:
                for path, content in request.files.items():
                    stack.enter_context(self._box.replaced(path, content))
                yield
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

    def _spawn(self, role: str, *, probed: bool) -> InnerPytest:
        """`sandbox/inside/server.py` describes the roles."""
        box = self._box
        setup = {
            "role": role,
            "args": self._pytest_arguments(),
            "hits": str(self._hits) if probed else None,
            "root": str(box.root),
            "files": [str(box.root / file.path) for file in self._probes.files],
            "libraries": self._libraries if role == self._early_role else {},
            "lean": self._suite_command.shortcuts and role != "plain",
            "confine_signals": SIGNALS in box.fence.layers,
        }
        safe_path = () if self._suite_command.cwd_is_importable else ("-P",)
        process = box.start([sys.executable, *safe_path, "-m", PACKAGE], self._suite_command.cwd)
        process.send(json.dumps(setup))
        return InnerPytest(process, self._budget)

    def _pytest_arguments(self) -> list[str]:
        box = self._box
        arguments = ["--assert=plain"] if self.asserts.plain else []
        arguments += map(box.moved_argument, self._suite_command.options)
        for path in self._suite_command.paths:
            twin = box.twin_folder(path) if path.is_dir() else Path(box.moved(str(path)))
            if twin.exists():
                arguments.append(str(twin))
        return arguments

    def _swap(self, mutant: Mutant) -> dict[str, object]:
        function = mutant.function
        return {
            "file": str(self._box.root / function.file.path),
            "name": function.name,
            "line": function.first_line + (line_shift(function.file) if self._traces else 0),
            "text": "\n".join(mutant.function_lines),
            "defaults": mutant.statement is function.node,
        }

    def _message(self, request: Request, swap: dict[str, object] | None = None) -> str:
        box = self._box
        cpu_limit = request.cpu_limit if request.way is Way.FORK else None
        texts = None
        if request.mutant and request.original_text:
            path = request.mutant.function.file.path
            texts = [str(box.root / path), str(box.pristine_root / path)]
        fields = {
            "tests": request.tests,
            "skip": list(request.skip),
            "only_these": request.way is Way.OWN_FILES,
            "swap": swap,
            "recheck": list(request.recheck),
            "cpu": {key: cpu_limit(key) for key in request.tests or ()} if cpu_limit else {},
            "written": request.most.written if request.most else None,
            "texts": texts,
            "trace": request.trace,
            "keep_going": request.keep_going or request.trace,
        }
        return json.dumps(fields)
