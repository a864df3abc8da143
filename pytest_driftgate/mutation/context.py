"""What a comparison and a snapshot both need: the cache, the runners and mutmut's generator."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.generator import MutantGenerator
from pytest_driftgate.mutation.run.cached_runner import CachedRunner, with_advice
from pytest_driftgate.mutation.run.killer_order import Hints
from pytest_driftgate.mutation.run.pool import RunnerPool
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.stock import StockRunner
from pytest_driftgate.mutation.scope.copies import imported_copy
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.store.cache import Cache
from pytest_driftgate.mutation.store.inputs import Inputs, digest
from pytest_driftgate.mutation.store.outcomes import SideOutcomes
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.repo.change import ChangedFile
from pytest_driftgate.results.mutation import Side
from pytest_driftgate.sandbox.box import shadowed_roots
from pytest_driftgate.sandbox.tree import TreeCopy
from pytest_driftgate.sandbox.workspace import Workspace


class FloorContext:
    pool: RunnerPool

    def __init__(
        self, project: Project, suite_command: SuiteCommand, cache: Cache, inputs: Inputs, progress: Progress
    ) -> None:
        self.project = project
        self.progress = progress
        self.cache = cache
        self.inputs = inputs
        self.observed = suite_command.observed
        self.record = suite_command.record
        self._suite_command = suite_command
        self._budget = Budget(project.settings.mutation.budget)

    def set_up(self, workspace: Workspace, trees: Mapping[Side, TreeCopy], files: Sequence[ChangedFile]) -> Sides:
        project = self.project
        paths = [*project.git.tracked_files(), *project.git.untracked_files()]
        self._sides = Sides(
            trees[Side.PRE].root,
            trees[Side.POST].root,
            paths,
            files,
            self._suite_command.file_patterns,
            self.observed.test_files,
        )
        self._workspace, self._trees = workspace, trees
        roots = shadowed_roots(project.root, self._sides.current_sources)
        jobs = project.settings.mutation.jobs or _cores()
        hints = Hints(self._sides.written_tests())
        self.pool = RunnerPool(workspace, trees, roots, self._suite_command, self._budget, jobs, self.progress, hints)
        return self._sides

    @contextmanager
    def judging(
        self, functions: Mapping[Side, Sequence[Function]], keys: Mapping[Side, str], known: Mapping[Side, SideOutcomes]
    ) -> Iterator[tuple[CachedRunner, MutantGenerator]]:
        """However it ends, the finished verdicts go to the cache, so that the next run resumes."""
        if self.pool.sharing_state:  # a kill then has more to prove
            known = {}
            keys = {side: digest(key, sorted(self.pool.sharing_state)) for side, key in keys.items()}
        outcomes = {
            side: self.cache.load(SideOutcomes, key) or known.get(side) or SideOutcomes() for side, key in keys.items()
        }
        with ExitStack() as stack:
            generator = MutantGenerator(self._workspace.folder.folder("mutmut").path, self._sides.config, self._budget)
            stack.callback(generator.close)
            cached = self._cached_runner(functions, outcomes, stack)
            try:
                yield cached, generator
            finally:
                self._refuse_other_copies(cached)
                for side in cached.enter_outcomes():
                    self.cache.store(keys[side], outcomes[side])

    def _refuse_other_copies(self, cached: CachedRunner) -> None:
        """Raises `MeasureError` if the tests import another copy of a file in scope: no mutant of it took effect."""
        for side, runner in cached.runners.items():
            if self._trees[side] != self._trees[Side.POST]:
                continue  # the user's own run tells only of the work tree
            tests = runner.tests
            for file in tests.probes.files:
                at_import = [tests.probes.of_import(file)]
                if tests.runs_at_import(at_import) or tests.unmutated.tests_reaching(at_import):
                    continue
                if other := imported_copy(self._sides, self.observed, self.project.root, file):
                    raise MeasureError(
                        f"The tests import {self.project.relative(Path(other))}, not {file.path}, so no mutant of it "
                        f"takes effect. {_advice_on_a_copy(tests)}"
                    )

    def _cached_runner(
        self, functions: Mapping[Side, Sequence[Function]], outcomes: Mapping[Side, SideOutcomes], stack: ExitStack
    ) -> CachedRunner:
        if self.project.settings.mutation.runner != "mutmut":
            return CachedRunner(self.pool, functions, outcomes, stack)
        boxes = {side: self._workspace.sandbox(self._trees[side]) for side in functions}
        return StockRunner(
            self.pool,
            functions,
            outcomes,
            stack,
            boxes=boxes,
            suite_command=self._suite_command,
            origin=self.project.root,
        )


def _advice_on_a_copy(tests: SideTests) -> str:
    advice = "Put the source ahead of that copy on the import path, or remove the copy."
    if not tests.lost_in_collection:
        return advice
    return f"{advice}\nIn a copy of the work tree, {with_advice(tests.first_collection_error)}"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
