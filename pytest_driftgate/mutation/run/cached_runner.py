"""The verdicts of both sides: from the stored outcomes where they are known, and from a runner where they are not."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.pool import RunnerPool
from pytest_driftgate.mutation.run.side_runner import SideRunner, Verdict
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.source import Function, Value
from pytest_driftgate.mutation.store.outcomes import Entry, SideOutcomes, Suite
from pytest_driftgate.results.mutation import MutantStatus, Side

_TESTS_NAMED = 5
Work = Mapping[Side, Sequence[Mutant]]

_BUILD_IN_PLACE = "If it lacks a file that is built on installing, such as an extension, use `pip install -e .`."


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
        self._entries: dict[tuple[Mutant, Verdict], Entry] = {}
        self._stored = {side: set(known.entries) for side, known in outcomes.items()}
        # In this run, in order. For these the runner has the last word, as a verdict may be withdrawn.
        self._asked: dict[Side, dict[Mutant, None]] = {side: {} for side in Side}

    def prepare(self, meanwhile: Callable[[], object]) -> None:
        """Start the sides that have a function of which nothing is known."""
        fresh = []
        for side in self.sides:
            if any(_function_key(function) not in self.outcomes[side].unreached for function in self._functions[side]):
                fresh.append(side)
        if fresh:
            self._start(fresh, meanwhile)
        else:
            meanwhile()

    def judge(self, label: str, work: Work) -> None:
        waiting = {}
        for side in self.sides:
            asked = self._asked[side]
            waiting[side] = [one for one in work.get(side, ()) if one in asked or self.entry(side, one) is None]
        self._judge_now(label, waiting)

    def try_likely_killers(self, label: str, mutants: Mapping[Mutant, float], also: Collection[str] = ()) -> None:
        """In the work tree, each faces a few, more for so many seconds, and `also` these. Survivors get no entry."""
        if mutants and (runner := self.runner(Side.POST)):
            self._asked[Side.POST].update(dict.fromkeys(mutants))
            self.pool.try_likely_killers(label, runner, mutants, also)

    def take_as_known(self, side: Side, mutant: Mutant, entry: Entry) -> None:
        self.outcomes[side].entries.setdefault(entry_key(mutant), entry)
        self._stored[side].add(entry_key(mutant))

    def expect(self, work: Work) -> None:
        """Set the total of the progress bar: all that may have to be judged."""
        self.pool.expect(mutant for side, mutants in work.items() for mutant in mutants if not self.entry(side, mutant))

    def forgo(self, mutants: Iterable[Mutant]) -> None:
        """They will not be judged after all."""
        self.pool.tick_off(mutants)

    def confirm(self, side: Side, survivors: list[Mutant]) -> None:
        """The plain way: on the whole suite, in a new process."""
        if runner := self._judged_again(side, survivors):
            self.pool.confirm(runner, dict.fromkeys(survivors))

    def follow_hidden_paths(self, side: Side, survivors: list[Mutant], among: Collection[str] | None = None) -> None:
        if runner := self._judged_again(side, survivors):
            unconfirmed = [mutant for mutant in survivors if not runner.is_confirmed(mutant)]
            self.pool.follow_hidden_paths(runner, unconfirmed, among)

    def entry(self, side: Side, mutant: Mutant) -> Entry | None:
        if mutant not in self._asked[side]:
            return self.outcomes[side].entries.get(entry_key(mutant))
        runner = self.runners[side]
        verdict = runner.verdict(mutant)
        if verdict is None:
            return None
        # Naming the tests that reach a survivor sorts them all, and this is asked for again and again.
        if (mutant, verdict) not in self._entries:
            self._entries[mutant, verdict] = self._entry_of(runner, mutant, verdict)
        return self._entries[mutant, verdict]

    @staticmethod
    def _entry_of(runner: SideRunner, mutant: Mutant, verdict: Verdict) -> Entry:
        killer = verdict.killer and runner.tests.node_id(verdict.killer)
        entry = Entry(verdict.status, killer, confirmed=verdict.confirmed, stopped_by=verdict.stopped_by)
        if isinstance(mutant.function, Value):  # no test reaches it, though any may read it
            return entry
        return entry if verdict.status.is_kill else with_reaching_tests(entry, runner.tests, mutant)

    def suite(self, side: Side) -> Suite:
        if side not in self.runners:
            return self.outcomes[side].suite or Suite()
        tests = self.runners[side].tests
        running = [test for test in tests.collected if test.is_function and test.key not in tests.unmutated.skipped]
        return Suite(
            running=tuple((test.file, test.key, test.node_id) for test in running),
            skipped=tuple(sorted(map(tests.node_id, tests.unmutated.skipped))),
            red=tuple(sorted(map(tests.node_id, tests.unmutated.red))),
            flaky=tuple(sorted(map(tests.node_id, tests.flaky))),
            uncollected=tuple(tests.collection_errors),
            refused=tests.refusals(),
        )

    def runner(self, side: Side) -> SideRunner | None:
        """None for a base whose tests cannot run."""
        if side not in self.runners:
            self._start([side])
        return self.runners.get(side)

    def any_test_may_read(self, mutant: Mutant) -> bool:
        """Of the work tree."""
        runner = self.runner(Side.POST)
        return runner is not None and runner.any_test_may_read(mutant)

    def seconds_to_survive(self, mutant: Mutant) -> float:
        """What the tests that reach a mutant of the work tree take. Nothing where its verdict is known."""
        runner = None if self.entry(Side.POST, mutant) else self.runner(Side.POST)
        return sum(runner.tests.unmutated.seconds[key] for key in runner.tests.reaching(mutant)) if runner else 0.0

    def is_reused(self, side: Side, mutant: Mutant) -> bool:
        return mutant not in self._asked[side] and entry_key(mutant) in self._stored[side]

    @property
    def has_advanced(self) -> bool:
        """This run has judged a mutant that no earlier one had."""
        asked = ((side, mutant) for side in Side for mutant in self._asked[side])
        return any(self.entry(side, mutant) and entry_key(mutant) not in self._stored[side] for side, mutant in asked)

    def unreached_lines(self, side: Side, function: Function) -> tuple[int, ...] | None:
        """None until the side's tests have run."""
        return self.outcomes[side].unreached.get(_function_key(function))

    def never_false(self, function: Function) -> tuple[int, ...]:
        """In the work tree, the line of each `if` with no `else` whose other path no test takes."""
        return self.outcomes[Side.POST].never_false.get(_function_key(function), ())

    def enter_outcomes(self) -> list[Side]:
        """Enter the finished verdicts. Returns the sides that gained any: none that a flaky test may have swayed."""
        steady = [side for side, runner in self.runners.items() if not runner.tests.flaky]
        for side in steady:
            for mutant in self._asked[side]:
                entry = self.entry(side, mutant)
                if entry and entry.status is not MutantStatus.INCONCLUSIVE:
                    self.outcomes[side].entries[entry_key(mutant)] = entry
            self.outcomes[side].suite = self.suite(side)
        return steady

    def _judged_again(self, side: Side, survivors: list[Mutant]) -> SideRunner | None:
        """A runner can confirm only its own verdicts, and these may be from the cache."""
        self._judge_now("judging survivors again", {side: survivors})
        return self.runners.get(side) if survivors else None

    def _judge_now(self, label: str, work: Work) -> None:
        self._start([side for side, mutants in work.items() if mutants and side not in self.runners])
        by_runner = {}
        for side, mutants in work.items():
            if side in self.runners and mutants:
                self._asked[side].update(dict.fromkeys(mutants))
                by_runner[self.runners[side]] = mutants
        self.pool.judge(label, by_runner)

    def _start(self, sides: Iterable[Side], meanwhile: Callable[[], object] = lambda: None) -> None:
        runners = {side: self._stack.enter_context(self.pool.runner(side, self._functions[side])) for side in sides}
        failures = self.pool.run_unmutated(runners, meanwhile) if runners else {}
        if Side.POST in failures:
            raise MeasureError(f"pytest cannot run in a copy of the work tree:\n{with_advice(failures[Side.POST])}")
        if Side.PRE in failures:
            self.base_failure = failures[Side.PRE].strip().rpartition("\n")[2]
            self.sides.remove(Side.PRE)
        for side in runners.keys() - failures.keys():
            self.runners[side] = runners[side]
            for function in self._functions[side]:
                key = _function_key(function)
                self.outcomes[side].unreached[key] = _unreached(runners[side].tests, function)
                if side is Side.POST:
                    self.outcomes[side].never_false[key] = _never_false(runners[side].tests, function)


def entry_key(mutant: Mutant) -> str:
    return f"{mutant.function.file.path}:{mutant.line}:{mutant.fingerprint}"


def with_reaching_tests(entry: Entry, tests: SideTests, mutant: Mutant) -> Entry:
    """Those named after the function come first: that is where a user would add one."""
    name = _letters(mutant.function.node.name)
    node_ids = sorted(map(tests.node_id, tests.reaching(mutant)))
    node_ids.sort(key=lambda node_id: name not in _letters(node_id))
    return replace(entry, tests=tuple(node_ids[:_TESTS_NAMED]), test_count=len(node_ids))


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def _function_key(function: Function) -> str:
    return f"{function.file.path}:{function.first_line}"


def _unreached(tests: SideTests, function: Function) -> tuple[int, ...]:
    statements = function.inner_statements
    return tuple(one.lineno for one in statements if not _is_hit(tests, tests.probes.of_statement(function, one)))


def _never_false(tests: SideTests, function: Function) -> tuple[int, ...]:
    if tests.unmutated.probe_shy:
        return ()  # what those tests reach is not known
    guards = tests.probes.of_false_guards(function)
    run = [guard for guard in guards if _is_hit(tests, tests.probes.of_statement(function, guard))]
    return tuple(guard.lineno for guard in run if not _is_hit(tests, [guards[guard]]))


def _is_hit(tests: SideTests, probes: Sequence[int]) -> bool:
    return tests.runs_at_import(probes) or bool(tests.unmutated.tests_reaching(probes))


def with_advice(cause: str) -> str:
    """For a failure of pytest in a copy."""
    is_an_import = "ImportError" in cause or "ModuleNotFoundError" in cause
    return f"{cause}\n{_BUILD_IN_PLACE}" if is_an_import else cause
