"""The verdicts of both sides: from the ledgers where they are known, and from a runner where they are not."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.pool import RunnerPool
from pytest_driftgate.mutation.run.side_runner import SideRunner
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.store.outcomes import Entry, SideOutcomes, Suite
from pytest_driftgate.results.mutation import MutantStatus, Side

_TESTS_NAMED = 5
Work = Mapping[Side, Sequence[Mutant]]


class CachedRunner:
    """A side's tests are started only when it has a mutant with no verdict."""

    def __init__(
        self,
        pool: RunnerPool,
        functions: Mapping[Side, Sequence[Function]],
        outcomes: Mapping[Side, SideOutcomes],
        stack: ExitStack,
    ) -> None:
        self.sides = [side for side, some in functions.items() if some]
        self.outcomes = outcomes
        self.base_failure: str | None = None
        self.pool = pool
        self.runners: dict[Side, SideRunner] = {}
        self._functions = functions
        self._stack = stack
        self._known = {side: set(known.entries) for side, known in outcomes.items()}
        self._asked: dict[Side, dict[Mutant, None]] = {side: {} for side in Side}

    def prepare(self, meanwhile: Callable[[], object]) -> None:
        """Start the sides that have a function of which nothing is known."""
        fresh = [
            s for s in self.sides if any(_function_key(f) not in self.outcomes[s].unreached for f in self._functions[s])
        ]
        if fresh:
            self._start(fresh, meanwhile)
        else:
            meanwhile()

    def judge(self, label: str, work: Work) -> None:
        waiting = {
            side: [m for m in work.get(side, ()) if m in self._asked[side] or self.entry(side, m) is None]
            for side in self.sides
        }
        self._judge_now(label, waiting)

    def confirm(self, work: Work) -> None:
        self._judge_now("judging survivors again", work)
        self.pool.confirm({self.runners[side]: some for side, some in work.items() if some and side in self.runners})

    def entry(self, side: Side, mutant: Mutant) -> Entry | None:
        if mutant not in self._asked[side]:
            return self.outcomes[side].entries.get(entry_key(mutant))
        runner = self.runners[side]
        verdict = runner.verdict(mutant)
        if verdict is None:
            return None
        killer = verdict.killer and runner.node_id(verdict.killer)
        entry = Entry(verdict.status, killer, confirmed=verdict.on_whole_suite, stopped_by=verdict.stopped_by)
        return entry if verdict.status.is_kill else with_reaching_tests(entry, runner, mutant)

    def suite(self, side: Side) -> Suite:
        runner = self.runners.get(side)
        if runner is None:
            return self.outcomes[side].suite or Suite()
        tests = (test for test in runner.tests if test.is_function and test.key not in runner.unmutated.skipped)
        return Suite(
            running=tuple((test.file, test.key, test.node_id) for test in tests),
            red=tuple(sorted(map(runner.node_id, runner.unmutated.red))),
            flaky=tuple(sorted(map(runner.node_id, runner.flaky))),
            uncollected=tuple(runner.collection_errors),
            refused=runner.refusals(),
        )

    def runner(self, side: Side) -> SideRunner | None:
        """None for a base whose tests cannot run."""
        if side not in self.runners:
            self._start([side])
        return self.runners.get(side)

    def is_reused(self, side: Side, mutant: Mutant) -> bool:
        return mutant not in self._asked[side] and entry_key(mutant) in self._known[side]

    def unreached_lines(self, side: Side, function: Function) -> tuple[int, ...]:
        return self.outcomes[side].unreached.get(_function_key(function), ())

    def enter_outcomes(self) -> list[Side]:
        """Enter the finished verdicts. Returns the sides that gained any: none that a flaky test may have swayed."""
        steady = [side for side, runner in self.runners.items() if not runner.flaky]
        for side in steady:
            for mutant in self._asked[side]:
                entry = self.entry(side, mutant)
                if entry and entry.status is not MutantStatus.INCONCLUSIVE:
                    self.outcomes[side].entries[entry_key(mutant)] = entry
            self.outcomes[side].suite = self.suite(side)
        return steady

    def _judge_now(self, label: str, work: Work) -> None:
        self._start([side for side, some in work.items() if some and side not in self.runners])
        work = {side: some for side, some in work.items() if side in self.runners}
        for side, some in work.items():
            self._asked[side].update(dict.fromkeys(some))
        self.pool.judge(label, {self.runners[side]: some for side, some in work.items()})

    def _start(self, sides: Iterable[Side], meanwhile: Callable[[], object] = lambda: None) -> None:
        runners = {side: self._stack.enter_context(self.pool.runner(side, self._functions[side])) for side in sides}
        failures = self.pool.unmutated(runners, meanwhile) if runners else {}
        if Side.POST in failures:
            raise MeasureError(f"pytest cannot run in a copy of the work tree:\n{failures[Side.POST]}")
        if Side.PRE in failures:
            self.base_failure = failures[Side.PRE].strip().rpartition("\n")[2]
            self.sides.remove(Side.PRE)
        for side in runners.keys() - failures.keys():
            self.runners[side] = runners[side]
            self.outcomes[side].unreached.update(
                (_function_key(f), _unreached(runners[side], f)) for f in self._functions[side]
            )


def entry_key(mutant: Mutant) -> str:
    return f"{mutant.function.file.path}:{mutant.line}:{mutant.fingerprint}"


def with_reaching_tests(entry: Entry, runner: SideRunner, mutant: Mutant) -> Entry:
    """Those named after the function come first: that is where a user would add one."""
    name = mutant.function.node.name.strip("_").replace("_", "").lower()
    tests = sorted(
        map(runner.node_id, runner.tests_reaching(mutant)),
        key=lambda test: (name not in test.replace("_", "").lower(), test),
    )
    return replace(entry, tests=tuple(tests[:_TESTS_NAMED]), test_count=len(tests))


def _function_key(function: Function) -> str:
    return f"{function.file.path}:{function.first_line}"


def _unreached(runner: SideRunner, function: Function) -> tuple[int, ...]:
    probed = ((node, runner.probes.of_statement(function, node)) for node in function.inner_statements)
    return tuple(
        node.lineno
        for node, probes in probed
        if not runner.runs_at_import(probes) and not runner.unmutated.tests_reaching(probes)
    )
