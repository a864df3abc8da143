"""Judge the mutants of one side. A kill counts only if it repeats and the same tests pass unmutated."""

import ast
import math
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial

from pytest_driftgate.mutation.budget import Budget
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.probes import Probes
from pytest_driftgate.mutation.run.unmutated import UnmutatedRun, UnmutatedRunner
from pytest_driftgate.mutation.run.worker import COLLECTION, Manner, Request, Result, Run, Worker
from pytest_driftgate.mutation.suite import CollectedTest, SuiteCommand
from pytest_driftgate.results.mutation import MutantStatus, Side
from pytest_driftgate.sandbox.box import Sandbox
from pytest_driftgate.sandbox.limits import Usage, limit_over

_SECONDS_PER_FORK = 0.01
_SECONDS_OF_A_QUICK_SUITE = 5
_MOST_PATIENCE = 16
_Control = tuple[tuple[str, ...], bool]
"""The tests, and whether they run in a new process."""


@dataclass(frozen=True)
class Verdict:
    status: MutantStatus
    killer: str | None = None
    on_whole_suite: bool = False
    stopped_by: str | None = None


class SideRunner:
    """Its methods may run on several threads at once; each call has a worker to itself."""

    def __init__(
        self,
        side: Side,
        make_box: Callable[[], Sandbox],
        suite_command: SuiteCommand,
        probes: Probes,
        budget: Budget,
        headroom: Usage,
        proven: dict[tuple[str, str, str], Verdict],
    ) -> None:
        """`proven` is shared by both sides. It holds the work tree's repeated kills, by `_likeness`."""
        self.side = side
        self._suite_command = suite_command
        self._headroom = headroom
        self._proven = proven
        self._needs_whole_suite = False
        self.probes = probes
        self.unmutated = UnmutatedRun()
        self.flaky: set[str] = set()
        self._make_box = make_box
        self._make_worker = partial(Worker, suite_command=suite_command, probes=probes, budget=budget, manner=Manner())
        self._first = self._make_worker(make_box(), traces=True)
        self.unmutated_runner = UnmutatedRunner(self._first, suite_command.slowest_seconds)
        self._workers, self._idle = [self._first], [self._first]
        self._lock = threading.Lock()
        self._node_ids: dict[str, str] = {}
        self._verdicts: dict[Mutant, Verdict] = {}
        self._kills: Counter[tuple[ast.stmt, str]] = Counter()
        self._controls: dict[_Control, bool] = {}
        self._unaudited: set[_Control] = set()

    @property
    def tests(self) -> list[CollectedTest]:
        return self._first.tests

    @property
    def collection_errors(self) -> list[str]:
        return self._first.collection_errors

    @property
    def most_usage(self) -> Usage:
        """What the run of one mutant may take."""
        return limit_over(self.unmutated.peak.at_least(self._first.peak), self._headroom)

    def refusals(self) -> dict[str, str]:
        """The writes that the fence refused, by the red test or the file that could not be collected."""
        found = {self.node_id(key): self.unmutated.refused[key] for key in self._fenced_out}
        if refused := self._first.refused_in_collection:
            found |= dict.fromkeys(self.collection_errors, refused)
        return found

    def collect(self) -> None:
        """Raises `CannotRun`."""
        self._first.start()
        self._node_ids = {test.key: test.node_id for test in self.tests}

    def node_id(self, key: str) -> str:
        return self._node_ids.get(key, key)

    def close(self, *, gently: bool) -> None:
        for worker in self._workers:
            worker.close(gently=gently)

    def complete_unmutated_run(self) -> None:
        """Once a test outside a partial survey has failed, learn whether it can be trusted. Run nothing meanwhile."""
        if self._needs_whole_suite:
            self.unmutated = self.unmutated_runner.second_opinion(self.unmutated_runner.trace())
            self._needs_whole_suite = False

    def runs_at_import(self, probes: Sequence[int]) -> bool:
        return not self._first.import_hits.isdisjoint(probes)

    def tests_reaching(self, mutant: Mutant) -> set[str]:
        return self.unmutated.tests_reaching(self._probes_of(mutant))

    def verdict(self, mutant: Mutant) -> Verdict | None:
        """None until judged, and again if its killer has since proved flaky."""
        verdict = self._verdicts.get(mutant)
        if verdict is None or verdict.killer in self.flaky:
            return None
        if verdict.status.is_survivor and self._may_have_an_unheard_killer(mutant):
            return Verdict(MutantStatus.INCONCLUSIVE)
        return verdict

    def start_over(self, mutants: Sequence[Mutant]) -> None:
        """Give the flaky tests another chance. Drop the verdicts on these mutants, and all that such a test swayed."""
        for mutant in {*mutants, *(m for m, verdict in self._verdicts.items() if self.verdict(m) != verdict)}:
            self._verdicts.pop(mutant, None)
        self.flaky.clear()
        self._controls.clear()

    def useful_workers(self, mutants: Sequence[Mutant]) -> int:
        """Another worker pays for a copy and a collection, so it must have more than that to do."""
        startup = self._first.startup_seconds
        work = sum(
            2 * (startup if self._needs_new_process(mutant) else _SECONDS_PER_FORK)
            + sum(self.unmutated.seconds[key] for key in self.tests_reaching(mutant)) / 2
            for mutant in mutants
        )
        return max(len(self._workers), math.ceil(work / (8 * startup)))

    def judge(self, mutant: Mutant) -> None:
        twin = self._proven.get(_likeness(mutant))
        known = twin and twin.killer  # a node id, as added parameters shift the keys

        def promise(key: str) -> tuple[bool, float, str]:
            kills = 4 * self._kills[mutant.statement, key] + self._kills[mutant.function.node, key]
            return self.node_id(key) != known, (self.unmutated.seconds[key] + _SECONDS_PER_FORK) / (0.2 + kills), key

        tests = sorted(self.tests_reaching(mutant) - self._left_out, key=promise)
        if tests or self.runs_at_import(self._probes_of(mutant)):
            self._record(mutant, tests or None)
        else:
            self._verdicts[mutant] = Verdict(MutantStatus.NO_TESTS)

    def confirm(self, mutant: Mutant) -> None:
        """Try a survivor the plain way: on disk, against the whole suite, in a new process."""
        before = self._verdicts[mutant]
        verdict = self._record(mutant, None)
        if verdict and verdict.status.is_survivor:
            self._verdicts[mutant] = replace(before, on_whole_suite=True)

    def is_confirmed(self, mutant: Mutant) -> bool:
        verdict = self._verdicts[mutant]
        return verdict.on_whole_suite or not verdict.status.is_survivor

    def audits(self) -> list[Callable[[], None]]:
        """Repeat each control that a kill rests on: a test may be flaky, or spoilt by state outside the sandbox."""
        controls, self._unaudited = self._unaudited, set()
        alone = sorted(control for control in controls if len(control[0]) == 1 and not control[1])
        others = [partial(self._audit, control) for control in controls.difference(alone)]
        return [*others, *([partial(self._audit_together, alone)] if alone else [])]

    def _may_have_an_unheard_killer(self, mutant: Mutant) -> bool:
        """A test that is red at the base for a reason of its own could not have killed anything."""
        unheard = self.flaky | self._fenced_out if self.side is Side.PRE else self._left_out
        if unheard and unheard & self.tests_reaching(mutant):
            return True
        if self.side is Side.PRE or not self._fenced_out:
            return False
        # The fence may have stopped a test before it got to the code. The user's own run knows.
        entering = self._suite_command.record.entering([(mutant.function.file.path, mutant.function.first_line)])
        return entering is None or any(self.node_id(key) in entering for key in self._fenced_out)

    @property
    def _fenced_out(self) -> set[str]:
        return self.unmutated.red & self.unmutated.refused.keys()

    @property
    def _left_out(self) -> set[str]:
        return self.unmutated.red | self.flaky

    def _probes_of(self, mutant: Mutant) -> list[int]:
        return self.probes.of_statement(mutant.function, mutant.statement)

    def _needs_new_process(self, mutant: Mutant) -> bool:
        return (
            not (self.unmutated.forks and self._first.can_fork)
            or mutant.needs_import
            or self.runs_at_import(self._probes_of(mutant))
            or bool(self.unmutated.probe_shy & self.tests_reaching(mutant))
        )

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        with self._lock:
            worker = self._idle.pop() if self._idle else None
        if worker is None:
            worker = self._make_worker(self._make_box(), traces=False)
            self._workers.append(worker)
        try:
            yield worker
        finally:
            self._idle.append(worker)

    def _record(self, mutant: Mutant, tests: list[str] | None) -> Verdict | None:
        with self._worker() as worker:
            verdict = self._decide(worker, mutant, tests)
        if verdict:
            self._verdicts[mutant] = verdict
        if verdict and verdict.killer:
            self._kills.update([(mutant.function.node, verdict.killer), (mutant.statement, verdict.killer)])
            if self.side is Side.POST:
                self._proven[_likeness(mutant)] = Verdict(verdict.status, self.node_id(verdict.killer))
        return verdict

    def _may_be_felt_elsewhere(self, mutant: Mutant) -> bool:
        """Any test may read what an import computed, or what a cache kept. The latter is followed if that is cheap."""
        probes = self._probes_of(mutant)
        is_quick = (
            self._suite_command.total_seconds or sum(self.unmutated.seconds.values())
        ) < _SECONDS_OF_A_QUICK_SUITE
        return self.runs_at_import(probes) or (is_quick and not self.unmutated.remembered.isdisjoint(probes))

    def _decide(self, worker: Worker, mutant: Mutant, tests: list[str] | None) -> Verdict | None:
        """None where it must wait for `complete_unmutated_run`."""
        patience = 1
        while True:
            run = self._run(worker, mutant, tests, tests is None or self._needs_new_process(mutant), patience)
            culprit = run.culprit
            if culprit is None:
                if tests is None or not self._may_be_felt_elsewhere(mutant):
                    return Verdict(MutantStatus.SURVIVED, on_whole_suite=tests is None)
                tests = None
            elif self.unmutated.partial and culprit != COLLECTION and tests is None:
                self._needs_whole_suite = True
                return None
            elif verdict := self._proven_kill(worker, mutant, run, patience):
                return verdict
            elif run.results[culprit].outcome == "timeout" and patience < _MOST_PATIENCE:
                patience *= 4
            elif culprit == COLLECTION:
                return Verdict(MutantStatus.INCONCLUSIVE)
            elif tests is not None and not self._control(worker, (tuple(run.results), not run.forked)):
                tests = None  # they need a test that was not selected
            else:
                self.flaky.add(culprit)

    def _proven_kill(self, worker: Worker, mutant: Mutant, run: Run, patience: int) -> Verdict | None:
        """Try the failed test alone, then after those that came before it."""
        *_, culprit = ran = tuple(run.results)
        new_process = not run.forked
        echo = Verdict(MutantStatus.KILLED, self.node_id(culprit))
        # A kill at the base needs no repeat where the same test killed its twin twice in the work tree.
        is_echo = self.side is Side.PRE and self._proven.get(_likeness(mutant)) == echo and ran == (culprit,)
        failed = run.results[culprit].outcome == "failed" and culprit not in self.flaky
        if is_echo and failed and culprit != COLLECTION and self._control(worker, (ran, new_process)):
            self._unaudited.add((ran, new_process))
            return _kill(culprit, run.results[culprit])
        for tests in [()] if culprit == COLLECTION else dict.fromkeys([(culprit,), ran]):
            if culprit in self.flaky or not self._control(worker, (tests, new_process)):
                continue
            again = self._run(worker, mutant, tests, new_process, 2 * patience, final=True)
            if again.culprit != culprit:
                continue
            timed_out = again.results[culprit].outcome == "timeout"
            if timed_out and self._run(worker, None, tests, new_process, patience, final=True).culprit:
                continue  # the machine is slow just now
            self._unaudited.add((tests, new_process))
            return _kill(culprit, again.results[culprit])
        return None

    def _control(self, worker: Worker, control: _Control) -> bool:
        if control not in self._controls:
            run = self._run(worker, None, *control, _MOST_PATIENCE)
            self._controls[control] = run.culprit is None
            for key, result in run.results.items():  # alone, a test pays for imports that an earlier one made
                self.unmutated.seconds[key] = max(self.unmutated.seconds.get(key, 0), result.seconds)
        return self._controls[control]

    def _audit_together(self, controls: list[_Control]) -> None:
        """One fork for all. A failure there may come from their order, so then each gets its own, twice."""
        with self._worker() as worker:
            failed = self._run(worker, None, [tests[0] for tests, _ in controls], False, _MOST_PATIENCE).culprit
        if failed:
            for control in 2 * controls:
                self._audit(control)

    def _audit(self, control: _Control) -> None:
        with self._worker() as worker:
            failed = self._run(worker, None, *control, _MOST_PATIENCE).culprit
        if failed:
            self._controls[control] = False
            self.flaky.add(control[0][-1] if control[0] else COLLECTION)

    def _run(
        self,
        worker: Worker,
        mutant: Mutant | None,
        tests: Sequence[str] | None,
        new_process: bool,
        patience: int,
        *,
        final: bool = False,
    ) -> Run:
        """A first try is cut short early, as only a `final` one can make a timeout a kill."""

        def usual(key: str) -> float:
            return (
                self.unmutated.seconds.get(key, max(1, self._suite_command.slowest_seconds))
                + self.unmutated.shared_seconds
            )

        def limit(key: str) -> float:
            return patience * (1 + 5 * usual(key))

        def cpu_limit(key: str) -> float:
            return patience * (0.5 + 5 * usual(key) if final else 0.1 + 3 * usual(key))

        imported = mutant is not None and self.runs_at_import([self.probes.of_import(mutant.function.file)])
        request = Request(tests, limit, self._left_out, mutant, new_process)
        if patience < _MOST_PATIENCE:
            request = replace(request, cpu_limit=cpu_limit)
        if mutant or final:  # so a test that outgrows the limit unmutated kills nothing
            request = replace(request, most=self.most_usage)
        return worker.run(request, imported=imported)


def _kill(killer: str, result: Result) -> Verdict:
    if result.outcome == "timeout":
        return Verdict(MutantStatus.TIMEOUT, killer, stopped_by=result.limit)
    stopped_by = f"the fence, which refused a write ({result.refused})" if result.refused else None
    return Verdict(MutantStatus.KILLED, killer, stopped_by=stopped_by)


def _likeness(mutant: Mutant) -> tuple[str, str, str]:
    return mutant.function.name, mutant.context, mutant.change
