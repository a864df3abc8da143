"""Judge the mutants of one side: choose the tests for each, and turn their runs into a verdict."""

import ast
import math
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.allowance import MOST_PATIENCE
from pytest_driftgate.mutation.run.hidden_paths import find_hidden_paths
from pytest_driftgate.mutation.run.kill_proof import Control, KillProof
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.worker import COLLECTION, Result, Run
from pytest_driftgate.mutation.source import Value
from pytest_driftgate.results.mutation import MutantStatus, Side

_SECONDS_PER_FORK = 0.01
_STARTS_WORTH_A_WORKER = 8
_PLAIN_DECORATORS = frozenset(
    {"property", "setter", "deleter", "cached_property", "staticmethod", "classmethod", "abstractmethod", "override"}
    | {"cache", "lru_cache", "contextmanager", "asynccontextmanager", "final"}
)

Killers = dict[tuple[str, str, str], str]
"""For a kind of mutant, the node id of the test that killed it in the work tree. Added parameters shift the keys."""


@dataclass(frozen=True)
class Verdict:
    status: MutantStatus
    killer: str | None = None
    confirmed: bool = False
    """For a survivor: no test that was left out of its run could have killed it."""
    stopped_by: str | None = None


class SideRunner:
    """`judge` and the tasks that it hands out may run on several threads at once."""

    def __init__(self, side: Side, tests: SideTests, known_killers: Killers) -> None:
        """`known_killers` is shared by both sides."""
        self.side = side
        self.tests = tests
        self._known_killers = known_killers
        self._proof = KillProof(tests)
        self._verdicts: dict[Mutant, Verdict] = {}
        self._kills: Counter[tuple[ast.stmt, str]] = Counter()
        self._needs_whole_suite = False

    def verdict(self, mutant: Mutant) -> Verdict | None:
        """None until judged, and again if its killer has since proved flaky."""
        verdict = self._verdicts.get(mutant)
        if verdict is None or verdict.killer in self.tests.flaky:
            return None
        if verdict.status.is_survivor and self._may_have_an_unheard_killer(mutant):
            return Verdict(MutantStatus.INCONCLUSIVE)
        return verdict

    def judge(self, mutant: Mutant) -> None:
        reaching = self.tests.reaching(mutant) - self.tests.left_out
        if isinstance(mutant.function, Value):
            self._try(mutant, None)  # any test may read it
        elif reaching:
            self._try(mutant, sorted(reaching, key=partial(self._cost_of_a_kill, mutant)))
        elif self.tests.runs_at_import(self.tests.probes_of(mutant)):
            self._try(mutant, None)
        else:
            self._verdicts[mutant] = Verdict(MutantStatus.NO_TESTS)

    def confirm(self, mutant: Mutant, keys: list[str] | None = None) -> None:
        """Try a survivor the plain way: on disk, in a new process, against these tests or the whole suite."""
        before = self._verdicts[mutant]
        verdict = self._try(mutant, keys, new_process=True)
        if verdict and verdict.status.is_survivor:
            self._verdicts[mutant] = replace(before, confirmed=True)

    def is_confirmed(self, mutant: Mutant) -> bool:
        verdict = self._verdicts[mutant]
        return verdict.confirmed or not verdict.status.is_survivor

    def clear_of_hidden_paths(
        self, survivors: Sequence[Mutant], among: Collection[str] | None = None
    ) -> dict[Mutant, list[str] | None]:
        """Confirm those that no other test depends on. Returns the rest, with the tests that `confirm` should use."""
        found = find_hidden_paths(self.tests, survivors, among)
        if any(found.dependents.values()):
            self._needs_whole_suite = self.tests.unmutated.partial  # they may be red in any company
            self.complete_unmutated_run()
        doubtful: dict[Mutant, list[str] | None] = {}
        for mutant in survivors:
            dependents = found.dependents[mutant] - self.tests.left_out
            # A decorator may have read a default and kept it, for a schema that any test can ask for.
            if mutant in found.cached or (mutant.needs_import and _may_be_compiled(mutant)):
                doubtful[mutant] = None
            elif dependents or (_may_be_compiled(mutant) and self.tests.reaching(mutant)):
                wanted = dependents | self.tests.reaching(mutant)
                doubtful[mutant] = [test.key for test in self.tests.collected if test.key in wanted]
            elif among is None:
                self._verdicts[mutant] = replace(self._verdicts[mutant], confirmed=True)
        return doubtful

    def audits(self) -> list[Callable[[], None]]:
        return self._proof.audits()

    def complete_unmutated_run(self) -> None:
        """Once a test that had not run unmutated has failed, learn whether it can be trusted. Run nothing meanwhile."""
        if self._needs_whole_suite:
            runner = self.tests.unmutated_runner
            self.tests.adopt(runner.second_opinion(runner.trace()))
            self._needs_whole_suite = False

    def start_over(self, mutants: Sequence[Mutant]) -> None:
        """Give the flaky tests another chance. Drop the verdicts on these mutants, and all that such a test swayed."""
        swayed = [mutant for mutant, verdict in self._verdicts.items() if self.verdict(mutant) != verdict]
        for mutant in (*mutants, *swayed):
            self._verdicts.pop(mutant, None)
        self.tests.flaky.clear()
        self._proof.forget_controls()

    def useful_workers(self, mutants: Sequence[Mutant]) -> int:
        """Another worker pays for a copy and a collection, so it must have more than that to do."""
        tests = self.tests
        seconds = 0.0
        for mutant in mutants:
            start = tests.startup_seconds if tests.needs_new_process(mutant) else _SECONDS_PER_FORK
            all_its_tests = sum(tests.unmutated.seconds[key] for key in tests.reaching(mutant))
            seconds += 2 * start + all_its_tests / 2  # a kill is repeated, and comes halfway on average
        return max(tests.worker_count, math.ceil(seconds / (_STARTS_WORTH_A_WORKER * tests.startup_seconds)))

    def _cost_of_a_kill(self, mutant: Mutant, key: str) -> tuple[bool, float, str]:
        """The killer of its twin goes first, then quick tests that have killed nearby."""
        killed_its_twin = self._known_killers.get(_kind(mutant)) == self.tests.node_id(key)
        kills_nearby = 4 * self._kills[mutant.statement, key] + self._kills[mutant.function.node, key]
        seconds = self.tests.unmutated.seconds[key] + _SECONDS_PER_FORK
        return not killed_its_twin, seconds / (0.2 + kills_nearby), key

    def _may_have_an_unheard_killer(self, mutant: Mutant) -> bool:
        tests = self.tests
        # A test that is red at the base for a reason of its own could not have killed anything there.
        unheard = tests.flaky | tests.fenced_out if self.side is Side.PRE else tests.left_out
        if unheard and unheard & tests.reaching(mutant):
            return True
        if self.side is Side.PRE or not tests.fenced_out:
            return False
        # The fence may have stopped a test before it got to the code. The user's own run knows.
        entering = tests.command.record.entering([(mutant.function.file.path, mutant.function.first_line)])
        return entering is None or any(tests.node_id(key) in entering for key in tests.fenced_out)

    def _try(self, mutant: Mutant, keys: list[str] | None, *, new_process: bool = False) -> Verdict | None:
        verdict = self._decide(mutant, keys, new_process or self.tests.needs_new_process(mutant))
        if verdict is None:
            return None
        self._verdicts[mutant] = verdict
        if verdict.killer:
            self._kills[mutant.function.node, verdict.killer] += 1
            self._kills[mutant.statement, verdict.killer] += 1
            if self.side is Side.POST:
                self._known_killers[_kind(mutant)] = self.tests.node_id(verdict.killer)
        return verdict

    def _decide(self, mutant: Mutant, keys: list[str] | None, new_process: bool) -> Verdict | None:
        """With no keys the whole suite judges. None where it must wait for `complete_unmutated_run`."""
        tests = self.tests
        patience = 1
        readers: set[str] = set()  # tests that fail on the mutant's text alone
        while True:
            is_whole_suite = keys is None
            run = tests.run(mutant, keys, new_process or is_whole_suite, patience, skip=readers)
            culprit = run.culprit
            if culprit is None:
                if is_whole_suite or not tests.runs_at_import(tests.probes_of(mutant)):
                    return Verdict(MutantStatus.SURVIVED, confirmed=is_whole_suite)
                keys = None  # any test may read what the import computed
            elif result := self._proven_kill(mutant, run, culprit, patience):
                if result.is_red:
                    return _kill(culprit, result)
                readers.add(culprit)
            elif is_whole_suite and tests.unmutated.partial and culprit != COLLECTION:
                self._needs_whole_suite = True
                return None
            elif run.results[culprit].outcome == "timeout" and patience < MOST_PATIENCE:
                patience *= 4
            elif culprit == COLLECTION:
                return Verdict(MutantStatus.INCONCLUSIVE)
            elif not is_whole_suite and not self._proof.passes(Control(tuple(run.results), not run.forked)):
                keys = None  # they need a test that was not selected
            else:
                tests.flaky.add(culprit)

    def _proven_kill(self, mutant: Mutant, run: Run, culprit: str, patience: int) -> Result | None:
        killed_its_twin = self._known_killers.get(_kind(mutant)) == self.tests.node_id(culprit)
        return self._proof.prove(mutant, run, patience, repeated_elsewhere=self.side is Side.PRE and killed_its_twin)


def _kill(killer: str, result: Result) -> Verdict:
    if result.outcome == "timeout":
        return Verdict(MutantStatus.TIMEOUT, killer, stopped_by=result.limit)
    stopped_by = f"the fence, which refused a write ({result.refused})" if result.refused else None
    return Verdict(MutantStatus.KILLED, killer, stopped_by=stopped_by)


def _may_be_compiled(mutant: Mutant) -> bool:
    """A decorator may have made other code from the function's, which a swap in a fork leaves as it is."""
    for decorator in mutant.function.node.decorator_list:
        name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
        if name.rpartition(".")[2] not in _PLAIN_DECORATORS:
            return True
    return False


def _kind(mutant: Mutant) -> tuple[str, str, str]:
    """Equal for a mutant and its twin on the other side."""
    return mutant.function.name, mutant.context, mutant.change
