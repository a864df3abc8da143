"""One side's tests: the workers that run them, what each reaches, and which can be trusted."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.allowance import MOST_PATIENCE, Allowance
from pytest_driftgate.mutation.run.preload import Preload, preloads
from pytest_driftgate.mutation.run.probes import Probes
from pytest_driftgate.mutation.run.request import Request, Run, Way
from pytest_driftgate.mutation.run.split_run import Threads, parts_of, run_in_parts, trace_in_parts
from pytest_driftgate.mutation.run.unmutated import UnmutatedRun, UnmutatedRunner
from pytest_driftgate.mutation.run.worker import Worker
from pytest_driftgate.mutation.suite import CollectedTest, SuiteCommand
from pytest_driftgate.results.mutation import refusal_advice
from pytest_driftgate.sandbox.limits import Usage, limit_over

MakeWorker = Callable[[bool], Worker]
"""Its argument says whether the worker's code has probes."""


class SideTests:
    """Tests are named by their keys. `run` may be called on several threads at once."""

    def __init__(
        self,
        make_worker: MakeWorker,
        command: SuiteCommand,
        probes: Probes,
        headroom: Usage,
        threads: Threads | None = None,
    ) -> None:
        """With `threads`, a long run is split among workers."""
        self.command = command
        self.probes = probes
        self.unmutated = UnmutatedRun()
        self.flaky: set[str] = set()
        self.failing_alone: set[str] = set()
        """With no mutant. They need what an earlier test leaves behind, so their kills are dear to prove."""
        self._make_worker = make_worker
        self._headroom = headroom
        self._first = make_worker(True)
        self.unmutated_runner = UnmutatedRunner(self._first, command.slowest_seconds)
        self._workers = [self._first]
        self._idle = [self._first]
        self._with_probes = [self._first]
        self._threads = threads if command.shortcuts else None
        self._lock = threading.Lock()
        self._seconds_preloaded = 0.0
        self._node_ids: dict[str, str] = {}
        self._keys: dict[str | None, str] = {}

    def collect(self) -> None:
        """Raises `CannotRun`."""
        self._first.start()
        self._node_ids = {test.key: test.node_id for test in self.collected}
        self._keys = {test.node_id: test.key for test in self.collected}

    def trace(self, keys: Collection[str]) -> UnmutatedRun:
        """Unmutated and with probes. Call this while nothing else runs on this side."""
        wanted = set(keys)
        tests = [test for test in self.collected if test.key in wanted]
        if self._threads and (parts := self._parts(tests)):
            runners = self._unmutated_runners(len(parts))
            if found := trace_in_parts(dict(zip(runners, parts, strict=True)), self._threads):
                return found
            self._threads = None
        return self.unmutated_runner.trace([test.key for test in tests], forks=self.unmutated.forks)

    def trace_selection(self, keys: Collection[str] | None) -> UnmutatedRun:
        """A red test may need one that was left out, so then all are run."""
        if keys is not None and len(keys) < len(self.collected):
            found = self.trace(keys)
            if not found.red:
                found.partial = True
                return found
        return self.trace([test.key for test in self.collected])

    def adopt(self, unmutated: UnmutatedRun) -> None:
        """A function that a compiler reads, such as numba, fails with probes in it, and so hits none."""
        # What is preloaded took no time in that run, but still does in an early fork.
        unmutated.shared_seconds += self._seconds_preloaded
        unmutated.session_seconds += self._seconds_preloaded
        self.unmutated = unmutated
        for function in self.probes.functions if unmutated.probe_shy else ():
            probes = self.probes.of_function(function)
            if function.node.decorator_list and not unmutated.tests_reaching(probes):
                for probe in probes:
                    unmutated.reach[probe] |= unmutated.probe_shy

    def preload(self) -> None:
        """Every fork imports the late libraries and sets up the session's fixtures, unless that is done before them.

        That stands only if the tests pass with it too. One may need to set something up before an import.
        """
        unmutated = self.unmutated
        judges = self.in_suite_order(unmutated.tests_reaching(unmutated.reach) - self.left_out)
        if not self.command.shortcuts or not judges or not unmutated.forks:
            return
        in_scope = {probe for function in self.probes.functions for probe in self.probes.of_function(function)}
        hits_before = set(self._first.import_hits)
        for preload in preloads(unmutated.late_libraries, unmutated.self_contained, in_scope, self.startup_seconds):
            for worker in self._workers:
                worker.preload = preload
            if self._first.load() and self._passes_preloaded(judges):
                return
            for worker in self._workers:
                worker.preload = Preload()
            self._first.import_hits = set(hits_before)

    def _passes_preloaded(self, judges: list[str]) -> bool:
        unmutated = self.unmutated
        trial = self.trace(judges)
        if trial.red or trial.skipped != unmutated.skipped.intersection(judges):
            return False
        # That fork has torn the fixtures down, which the next must not notice.
        users = self.in_suite_order(set(self._first.preload.fixtures.values()) - self.left_out)
        if self.unmutated_runner.trace(users).red:
            return False
        unmutated.seconds |= trial.seconds
        unmutated.seconds_in_company |= trial.seconds
        self._seconds_preloaded = max(0.0, unmutated.session_seconds - trial.session_seconds)
        return True

    def give_up_fixtures(self) -> None:
        """Call this while nothing runs."""
        self._seconds_preloaded = 0.0
        for worker in self._workers:
            worker.preload = Preload(worker.preload.libraries)

    def close(self, *, gently: bool) -> None:
        for worker in self._workers:
            worker.close(gently=gently)

    @property
    def collected(self) -> list[CollectedTest]:
        return self._first.tests

    @property
    def collection_errors(self) -> list[str]:
        return self._first.collection_errors

    @property
    def first_collection_error(self) -> str:
        refused = self._first.refused_in_collection
        cause = refusal_advice(refused) if refused else self._first.first_collection_cause
        return f"{self.collection_errors[0]} cannot be collected: {cause}"

    @cached_property
    def lost_in_collection(self) -> set[str]:
        """The node ids of the tests that the user's own run had, and whose files fail here."""
        places = tuple(f"{error}{separator}" for error in self.collection_errors for separator in ("::", "/"))
        return {test for test in self.command.seconds if test.startswith(places)}

    @property
    def startup_seconds(self) -> float:
        return self._first.startup_seconds

    @property
    def is_preloaded(self) -> bool:
        return any(worker.preload for worker in self._workers)

    @property
    def keeps_fixtures(self) -> bool:
        return any(worker.preload.fixtures for worker in self._workers)

    @property
    def seconds_to_set_up(self) -> float:
        """What a fork spends on the session's fixtures."""
        return self.unmutated.session_seconds - self._seconds_preloaded

    @property
    def worker_count(self) -> int:
        return len(self._workers)

    @property
    def left_out(self) -> set[str]:
        """The tests that judge nothing."""
        return self.unmutated.red | self.flaky

    @property
    def fenced_out(self) -> set[str]:
        """The red tests of which the fence refused a write."""
        return self.unmutated.red & self.unmutated.refused.keys()

    @property
    def most_usage(self) -> Usage:
        """What the run of one mutant may take."""
        return limit_over(self.unmutated.peak.at_least(self._first.peak), self._headroom)

    def node_id(self, key: str) -> str:
        return self._node_ids.get(key, key)

    def key_of(self, node_id: str | None) -> str | None:
        return self._keys.get(node_id)

    def in_suite_order(self, keys: Collection[str]) -> list[str]:
        wanted = set(keys)
        return [test.key for test in self.collected if test.key in wanted]

    def up_to(self, key: str) -> tuple[str, ...]:
        """The tests of its file that can be trusted, as far as this one."""
        file = key.partition("::")[0]
        keys = [test.key for test in self.collected if test.key.partition("::")[0] == file]
        left_out = self.left_out
        return (*(earlier for earlier in keys[: keys.index(key)] if earlier not in left_out), key)

    def refusals(self) -> dict[str, str]:
        """The writes that the fence refused, by the red test or the file that could not be collected."""
        found = {self.node_id(key): self.unmutated.refused[key] for key in self.fenced_out}
        if refused := self._first.refused_in_collection:
            found |= dict.fromkeys(self.collection_errors, refused)
        return found

    def probes_of(self, mutant: Mutant) -> list[int]:
        return self.probes.of_statement(mutant.function, mutant.statement)

    def reaching(self, mutant: Mutant) -> set[str]:
        return self.unmutated.tests_reaching(self.probes_of(mutant))

    def runs_at_import(self, probes: Sequence[int]) -> bool:
        return not self._first.import_hits.isdisjoint(probes)

    def can_swap(self, mutant: Mutant) -> bool:
        """Whether a fork of the collected process can run the mutant at all."""
        can_fork = self.unmutated.forks and self._first.can_fork
        is_probe_shy = self.unmutated.probe_shy and not self.unmutated.probe_shy.isdisjoint(self.reaching(mutant))
        return can_fork and not mutant.needs_import and not is_probe_shy

    def way_for(self, mutant: Mutant) -> Way:
        """The cheapest in which the mutant has its whole effect."""
        if self.can_swap(mutant) and not self.runs_at_import(self.probes_of(mutant)):
            return Way.FORK
        return self.way_with_import

    @property
    def way_with_import(self) -> Way:
        """The cheapest in which the project is imported anew, and all of its tests are collected."""
        return Way.ALL_FILES if self.command.shortcuts and self.unmutated.forks else Way.NEW_PROCESS

    def run(
        self,
        mutant: Mutant | None,
        keys: Sequence[str] | None,
        way: Way,
        patience: int,
        *,
        final: bool = False,
        skip: Collection[str] = (),
        original_text: bool = False,
        recheck: Collection[str] = (),
        or_not_at_all: bool = False,
        files: Mapping[str, bytes] | None = None,
    ) -> Run:
        """With no mutant it is a control, and with no keys the whole suite. It ends at the first red test."""
        allowance = Allowance(self.unmutated, self.command.slowest_seconds, patience, final)
        request = Request(
            keys,
            allowance.seconds,
            skip=self.left_out.union(skip),
            original_text=original_text,
            mutant=mutant,
            way=way,
            recheck=recheck,
            or_not_at_all=or_not_at_all,
            files=files or {},
            cpu_limit=allowance.cpu_seconds if patience < MOST_PATIENCE else None,
            # A final control has the limits too, so that a test which outgrows them unmutated kills nothing.
            most=self.most_usage if mutant or final else None,
        )
        # A red test of a part that proves nothing has the suite run in one piece, which ends `partial`.
        if keys is None and self.unmutated.partial and self._threads and (parts := self._parts(self.collected)):
            return run_in_parts(request, parts, self._in_a_worker, self._threads)
        return self._in_a_worker(request)

    def _in_a_worker(self, request: Request) -> Run:
        mutant = request.mutant
        imported = mutant is not None and self.runs_at_import([self.probes.of_import(mutant.function.file)])
        with self._worker() as worker:
            return worker.run(request, imported=imported)

    def _parts(self, tests: Sequence[CollectedTest]) -> list[list[str]]:
        """Empty where one run is as good."""
        jobs = self._threads.jobs if self._threads and self.unmutated.forks else 1
        parts = parts_of(tests, self.command.seconds, self.startup_seconds, jobs)
        return parts if len(parts) > 1 else []

    def _unmutated_runners(self, count: int) -> list[UnmutatedRunner]:
        """Their workers go on to run mutants."""
        while len(self._with_probes) < count:
            worker = self._new_worker(traces=True)
            self._with_probes.append(worker)
            self._idle.append(worker)
        return [UnmutatedRunner(worker, self.command.slowest_seconds) for worker in self._with_probes[:count]]

    def _new_worker(self, *, traces: bool) -> Worker:
        worker = self._make_worker(traces)
        worker.preload = self._first.preload
        self._workers.append(worker)
        return worker

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        worker = worker or self._new_worker(traces=False)
        try:
            yield worker
        finally:
            self._idle.append(worker)
