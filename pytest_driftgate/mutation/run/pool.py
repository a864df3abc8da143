"""Both sides' trees and runners, and the order in which their work is done."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.preselect.select_tests import select_tests
from pytest_driftgate.mutation.run.killer_order import Hints
from pytest_driftgate.mutation.run.probes import Probes
from pytest_driftgate.mutation.run.side_runner import SideRunner
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.threads import Queue, Task, run_queues
from pytest_driftgate.mutation.run.worker import AssertMode, CannotRun, Worker
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.progress import Progress
from pytest_driftgate.results.mutation import Side
from pytest_driftgate.sandbox.tree import TreeCopy
from pytest_driftgate.sandbox.workspace import Workspace


class RunnerPool:
    def __init__(
        self,
        workspace: Workspace,
        trees: Mapping[Side, TreeCopy],
        import_roots: Sequence[str],
        suite_command: SuiteCommand,
        budget: Budget,
        jobs: int,
        progress: Progress,
        hints: Hints,
    ) -> None:
        self.budget = budget
        self.jobs = jobs
        self.sharing_state: Collection[str] = ()
        """The test functions that the change may expose to what earlier tests leave behind."""
        self._workspace = workspace
        self._trees = trees
        self._import_roots = import_roots
        self._suite_command = suite_command
        self._progress = progress
        self._hints = hints
        self._waiting: set[Mutant] = set()
        self._total = 0
        self._skipped = 0
        self._slots_for_parts = threading.Semaphore(jobs)

    def expect(self, mutants: Iterable[Mutant]) -> None:
        """One progress bar covers them all."""
        self._waiting = set(mutants)
        self._total = len(self._waiting)

    def tick_off(self, mutants: Iterable[Mutant]) -> None:
        skipped = self._waiting.intersection(mutants)
        self._waiting -= skipped
        self._skipped += len(skipped)

    @contextmanager
    def runner(self, side: Side, functions: Iterable[Function]) -> Iterator[SideRunner]:
        """`functions` are those that get probes."""
        probes, asserts = Probes(functions), AssertMode()

        def make_worker(traces: bool) -> Worker:
            box = self._workspace.sandbox(self._trees[side], self._import_roots)
            return Worker(box, self._suite_command, probes, self.budget, asserts, traces=traces)

        tests = SideTests(make_worker, self._suite_command, probes, self._workspace.headroom, threads=self)
        try:
            yield SideRunner(side, tests, self._hints, self.sharing_state)
            tests.close(gently=True)  # lets plugins undo what they set up at the start
        finally:
            tests.close(gently=False)

    def run_unmutated(self, runners: Mapping[Side, SideRunner], meanwhile: Task = lambda: None) -> dict[Side, str]:
        """Learn which tests reach what. Returns pytest's words for each side on which it cannot run."""
        failures: dict[Side, str] = {}

        def trace(side: Side) -> None:
            tests = runners[side].tests
            try:
                tests.collect()
                tests.unmutated = tests.trace_selection(self._selected_tests(side, tests))
            except CannotRun as error:
                failures[side] = str(error)

        queues = [Queue([partial(trace, side)]) for side in runners]
        self.run("finding the tests that reach the change", queues, meanwhile=meanwhile)
        for side in [side for side in runners if side not in failures]:
            tests = runners[side].tests
            try:
                tests.adopt(tests.unmutated_runner.second_opinion(tests.unmutated))
                tests.preload()
            except CannotRun as error:
                failures[side] = str(error)
            self._heed_solitude(tests)
            if tests.collection_errors and not tests.collected:
                failures.setdefault(side, tests.first_collection_error)
        return failures

    def judge(self, label: str, work: Mapping[SideRunner, Sequence[Mutant]]) -> None:
        """Until every mutant has a verdict that rests on no flaky test."""
        while waiting := _unjudged(work):
            # The work tree goes first: its killers are the likeliest at the base.
            for runner in sorted(waiting, key=lambda runner: runner.side is Side.PRE):
                tasks = [partial(self._judge, runner, mutant) for mutant in waiting[runner]]
                self.run(label, [Queue(tasks, runner.useful_workers(waiting[runner]))])
                self._complete_unmutated_run(runner)
            self.run(label, [Queue(runner.audits()) for runner in work])
            # Tests that share a port or a file are flaky only side by side, and a fixture that is kept may grow stale.
            may_be_our_doing = self.jobs > 1 or any(runner.tests.keeps_fixtures for runner in work)
            if may_be_our_doing and any(runner.tests.flaky for runner in work):
                self.jobs = 1
                for runner, mutants in work.items():
                    runner.start_over(mutants)

    def try_likely_killers(
        self, label: str, runner: SideRunner, mutants: Mapping[Mutant, float], also: Collection[str]
    ) -> None:
        """Each for so many seconds. Those that they let live stay unjudged."""
        tasks = [partial(runner.try_likely_killers, mutant, seconds, also) for mutant, seconds in mutants.items()]
        self.run(label, [Queue(tasks, runner.useful_workers(list(mutants)))])
        self._complete_unmutated_run(runner)
        self.run(label, [Queue(runner.audits())])
        self._waiting.difference_update(mutant for mutant in mutants if runner.verdict(mutant))

    def confirm(self, runner: SideRunner, survivors: Mapping[Mutant, list[str] | None]) -> None:
        """Each survivor faces its tests, or with None the whole suite, in a new process."""
        while waiting := [mutant for mutant in survivors if not runner.is_confirmed(mutant)]:
            tasks = [partial(runner.confirm, mutant, survivors[mutant]) for mutant in waiting]
            self.run("confirming survivors in a new process", [Queue(tasks, runner.useful_workers(waiting))])
            self._complete_unmutated_run(runner)

    def follow_hidden_paths(self, runner: SideRunner, survivors: list[Mutant], among: Collection[str] | None) -> None:
        """Confirm survivors by one run of the other tests, and in a new process only where one depends on them."""
        doubtful: dict[Mutant, list[str] | None] = {}

        def look() -> None:
            doubtful.update(runner.clear_of_hidden_paths(survivors, among))

        self.run("looking for other tests that depend on the survivors", [Queue([look])])
        self._heed_solitude(runner.tests)
        self.confirm(runner, doubtful)

    def run(self, label: str, queues: Sequence[Queue], *, meanwhile: Task = lambda: None) -> None:
        def show() -> None:
            done = self._total - len(self._waiting)
            self._progress.update(label, done, self._total, self._skipped, self.budget.seconds_left)

        if any(queue.tasks for queue in queues):
            run_queues(queues, self.jobs, self.budget, show, meanwhile)

    def run_parts(self, tasks: Sequence[Task]) -> None:
        """Those of one run. Several threads may call this at once, and then share the jobs."""

        def in_turn(task: Task) -> None:
            with self._slots_for_parts:
                task()

        queue = Queue([partial(in_turn, task) for task in tasks], len(tasks))
        run_queues([queue], len(tasks), self.budget, show=lambda: None, meanwhile=lambda: None)

    def _judge(self, runner: SideRunner, mutant: Mutant) -> None:
        runner.judge(mutant)
        self._waiting.discard(mutant)

    def _complete_unmutated_run(self, runner: SideRunner) -> None:
        runner.complete_unmutated_run()
        self._heed_solitude(runner.tests)

    def _heed_solitude(self, tests: SideTests) -> None:
        if tests.unmutated.needs_solitude:
            self.jobs = 1

    def _selected_tests(self, side: Side, tests: SideTests) -> list[str] | None:
        """None for all of them."""
        functions = tests.probes.functions
        if any(tests.runs_at_import(tests.probes.of_function(function)) for function in functions):
            return None  # the user's own run was not watched during imports
        record = self._suite_command.record
        return select_tests(record, tests.collected, functions, self._trees[side], self._trees[Side.POST])


def _unjudged(work: Mapping[SideRunner, Sequence[Mutant]]) -> dict[SideRunner, list[Mutant]]:
    waiting = {}
    for runner, mutants in work.items():
        if unjudged := [mutant for mutant in mutants if runner.verdict(mutant) is None]:
            waiting[runner] = unjudged
    return waiting
