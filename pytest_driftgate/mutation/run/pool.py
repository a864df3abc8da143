"""Both sides' trees and runners, and the threads that keep the cores busy with them."""

import itertools
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial

from pytest_driftgate.mutation.budget import Budget, OutOfTime
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.preselect.select_tests import select_tests
from pytest_driftgate.mutation.run.probes import Probes
from pytest_driftgate.mutation.run.side_runner import SideRunner, Verdict
from pytest_driftgate.mutation.run.worker import CannotRun
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.progress import Progress
from pytest_driftgate.results.mutation import Side
from pytest_driftgate.sandbox.tree import TreeCopy
from pytest_driftgate.sandbox.workspace import Workspace

Task = Callable[[], object]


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
    ) -> None:
        self.budget = budget
        self.jobs = jobs
        self._workspace = workspace
        self._trees = trees
        self._import_roots = import_roots
        self._suite_command = suite_command
        self._progress = progress
        self._proven: dict[tuple[str, str, str], Verdict] = {}

    @contextmanager
    def runner(self, side: Side, functions: Iterable[Function]) -> Iterator[SideRunner]:
        make_box = partial(self._workspace.sandbox, self._trees[side], self._import_roots)
        headroom = self._workspace.headroom
        runner = SideRunner(side, make_box, self._suite_command, Probes(functions), self.budget, headroom, self._proven)
        try:
            yield runner
            runner.close(gently=True)  # lets plugins undo what they set up at the start
        finally:
            runner.close(gently=False)

    def unmutated(self, runners: Mapping[Side, SideRunner], meanwhile: Task = lambda: None) -> dict[Side, str]:
        """Learn which tests reach what. Returns pytest's words for each side on which it cannot run."""
        failures: dict[Side, str] = {}

        def trace(side: Side) -> None:
            runner = runners[side]
            try:
                runner.collect()
                runner.unmutated = runner.unmutated_runner.trace_selection(self._selected_tests(runner))
            except CannotRun as error:
                failures[side] = str(error)

        lanes = [([partial(trace, side)], 1) for side in runners]
        self.run("finding the tests that reach the change", lanes, meanwhile=meanwhile)
        for side, runner in runners.items():
            try:
                if side not in failures:
                    runner.unmutated = runner.unmutated_runner.second_opinion(runner.unmutated)
            except CannotRun as error:
                failures[side] = str(error)
            if runner.unmutated.needs_solitude:
                self.jobs = 1
        if (base := runners.get(Side.PRE)) and base.collection_errors and not base.tests:
            failures.setdefault(Side.PRE, f"{base.collection_errors[0]} cannot be collected")
        return failures

    def judge(self, label: str, work: Mapping[SideRunner, Sequence[Mutant]]) -> None:
        """Until every mutant has a verdict that rests on no flaky test."""
        while todo := _unjudged(work):
            # The work tree goes first: its killers are the likeliest at the base.
            for runner in sorted(todo, key=lambda runner: runner.side is Side.PRE):
                tasks = [partial(runner.judge, mutant) for mutant in todo[runner]]
                self.run(label, [(tasks, runner.useful_workers(todo[runner]))], counted=True)
                self._complete_unmutated_run(runner)
            self.run(label, [(runner.audits(), 1) for runner in work])
            if self.jobs > 1 and any(runner.flaky for runner in work):
                self.jobs = 1  # tests that share a port or a file are flaky only side by side
                for runner, mutants in work.items():
                    runner.start_over(mutants)

    def confirm(self, work: Mapping[SideRunner, Sequence[Mutant]]) -> None:
        while any(work.values()):
            lanes = [([partial(r.confirm, m) for m in work[r]], r.useful_workers(work[r])) for r in work]
            self.run("confirming survivors on the whole suite", lanes)
            for runner in work:
                self._complete_unmutated_run(runner)
            work = {runner: [m for m in work[runner] if not runner.is_confirmed(m)] for runner in work}

    def _complete_unmutated_run(self, runner: SideRunner) -> None:
        runner.complete_unmutated_run()
        if runner.unmutated.needs_solitude:
            self.jobs = 1

    def _selected_tests(self, runner: SideRunner) -> list[str] | None:
        functions = runner.probes.functions
        if Side.POST not in self._trees or any(runner.runs_at_import(runner.probes.of_function(f)) for f in functions):
            return None
        return select_tests(
            self._suite_command.record, runner.tests, functions, self._trees[runner.side], self._trees[Side.POST]
        )

    def run(
        self,
        label: str,
        queues: Sequence[tuple[Sequence[Task], int]],
        *,
        counted: bool = False,
        meanwhile: Task = lambda: None,
    ) -> None:
        """Each queue comes with the most threads that it may use. No more than `jobs` tasks run at once."""
        slots = threading.Semaphore(self.jobs)
        finished: list[Task] = []

        def lane(tasks: deque[Task]) -> None:
            while True:
                with slots:
                    try:
                        task = tasks.popleft()
                    except IndexError:
                        return
                    self.budget.check()
                    task()
                finished.append(task)

        total = sum(len(tasks) for tasks, _ in queues)
        lanes = [shared for tasks, most in queues for shared in [deque(tasks)] * min(most, self.jobs, len(tasks))]
        if self.jobs == 1 and len(queues) > 1:  # take turns, so that both sides get equally far within the budget
            turns = itertools.chain.from_iterable(itertools.zip_longest(*(tasks for tasks, _ in queues)))
            lanes = [deque(filter(None, turns))]
        with ThreadPoolExecutor(len(lanes) or 1) as threads:
            try:
                pending: set[Future[None]] = {threads.submit(lane, tasks) for tasks in lanes}
                self._progress.update(label, 0, total if counted else None)
                meanwhile()
                while pending:
                    done, pending = wait(pending, timeout=0.2, return_when="FIRST_EXCEPTION")
                    for future in done:
                        future.result()
                    self._progress.update(label, len(finished), total if counted else None)
            except OutOfTime:
                raise  # the other threads meet the same deadline
            except BaseException:
                self.budget.cancel()
                raise


def _unjudged(work: Mapping[SideRunner, Sequence[Mutant]]) -> dict[SideRunner, list[Mutant]]:
    waiting = {runner: [mutant for mutant in work[runner] if runner.verdict(mutant) is None] for runner in work}
    return {runner: mutants for runner, mutants in waiting.items() if mutants}
