"""Judge the mutants of one side: choose the tests for each, and turn their runs into a verdict."""

import ast
import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.allowance import MOST_PATIENCE
from pytest_driftgate.mutation.run.hidden_paths import find_hidden_paths
from pytest_driftgate.mutation.run.kill_proof import Control, KillProof
from pytest_driftgate.mutation.run.killer_order import A_FEW, SECONDS_PER_FORK, Hints, KillerOrder
from pytest_driftgate.mutation.run.request import COLLECTION, Result, Run, Way
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.split_run import STARTS_WORTH_A_WORKER
from pytest_driftgate.mutation.source import Value, statements
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.results.mutation import MutantStatus, Side

_PLAIN_DECORATORS = frozenset(
    {"property", "setter", "deleter", "cached_property", "staticmethod", "classmethod", "abstractmethod", "override"}
    | {"cache", "lru_cache", "contextmanager", "asynccontextmanager", "final", "wraps"}
)


@dataclass(frozen=True)
class Verdict:
    status: MutantStatus
    killer: str | None = None
    confirmed: bool = False
    """For a survivor: no test that was left out of its run could have killed it."""
    stopped_by: str | None = None


class SideRunner:
    """`judge` and the tasks that it hands out may run on several threads at once."""

    def __init__(self, side: Side, tests: SideTests, hints: Hints, sharing_state: Collection[str] = ()) -> None:
        self.side = side
        self.tests = tests
        self._order = KillerOrder(tests, hints, side)
        self._proof = KillProof(tests, sharing_state)
        self._verdicts: dict[Mutant, Verdict] = {}
        self._needs_whole_suite = False
        self._seconds_of_work = 0.0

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
        if not reaching and not self.any_test_may_read(mutant):
            self._verdicts[mutant] = Verdict(MutantStatus.NO_TESTS)
            return
        likely_first = self._order.best_first(mutant, reaching)
        # No probe shows which tests read a value.
        keys = likely_first if likely_first and not isinstance(mutant.function, Value) else None
        way = self.tests.way_for(mutant)
        verdict = self._quick_kill(mutant, likely_first) if way is Way.ALL_FILES else None
        verdict = verdict or self._decide(mutant, keys, way)
        if verdict and self._must_face_all(mutant, verdict):
            verdict = self._decide(mutant, None, way)
        self._enter(mutant, verdict)

    def try_likely_killers(self, mutant: Mutant, seconds: float, also: Collection[str] = ()) -> None:
        """One fork of a few tests or as many as take `seconds`, and `also` these. Only a kill is a verdict."""
        reaching = self.tests.reaching(mutant) - self.tests.left_out
        likely_first = self._order.best_first(mutant, reaching)
        keys = max(likely_first[:A_FEW], self._within(seconds, likely_first), key=len)
        keys += [key for key in likely_first[len(keys) :] if key in also]
        way = self.tests.way_for(mutant)
        verdict = None
        if keys and way is Way.FORK:
            verdict = self._decide(mutant, keys, way)
        elif way is Way.ALL_FILES and (scout := self._scout(mutant, keys)) and scout.culprit:
            verdict = self._kill_with_import(mutant, [scout.culprit], scout)
        if verdict and verdict.status.is_kill:
            self._enter(mutant, verdict)

    def confirm(self, mutant: Mutant, keys: list[str] | None = None) -> None:
        """Try a survivor from disk, with the project imported anew, against these tests or the whole suite."""
        before = self._verdicts[mutant]
        verdict = self._decide(mutant, keys, self.tests.way_with_import)
        self._enter(mutant, verdict)
        if verdict and verdict.status.is_survivor:
            self._verdicts[mutant] = replace(before, confirmed=True)

    def is_confirmed(self, mutant: Mutant) -> bool:
        verdict = self._verdicts[mutant]
        return verdict.confirmed or not verdict.status.is_survivor

    def clear_of_hidden_paths(
        self, survivors: Sequence[Mutant], among: Collection[str] | None = None
    ) -> dict[Mutant, list[str] | None]:
        """Confirm those that no other test depends on. Returns the rest, with the tests that `confirm` should use."""
        read_by_any = [mutant for mutant in survivors if self.any_test_may_read(mutant)]
        survivors = [mutant for mutant in survivors if mutant not in read_by_any]
        found = find_hidden_paths(self.tests, survivors, among)
        if any(found.dependents.values()):
            self._needs_whole_suite = self.tests.unmutated.partial  # they may be red in any company
            self.complete_unmutated_run()
        readers = None if among is None else self.tests.in_suite_order(among)
        doubtful: dict[Mutant, list[str] | None] = dict.fromkeys(read_by_any, readers)
        for mutant in survivors:
            dependents = found.dependents[mutant] - self.tests.left_out
            # A fork has what was preloaded, even if the mutant would keep it from being imported or set up.
            fork_may_hide_it = _may_be_compiled(mutant) or (among is None and self.tests.is_preloaded)
            # A decorator may have read a default and kept it, for a schema that any test can ask for.
            if mutant in found.cached or (mutant.needs_import and _may_be_compiled(mutant)):
                doubtful[mutant] = None
            elif dependents or (fork_may_hide_it and self.tests.reaching(mutant)):
                doubtful[mutant] = self.tests.in_suite_order(dependents | self.tests.reaching(mutant))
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
        self.tests.give_up_fixtures()
        self._proof.forget_controls()

    def useful_workers(self, mutants: Sequence[Mutant]) -> int:
        """Another worker pays for a copy and a collection, so there must be more than that to do.

        Mutants come in batches, so the work of earlier ones counts too: it is a sign of more to come.
        """
        tests = self.tests
        for mutant in mutants:
            start = SECONDS_PER_FORK if tests.way_for(mutant) is Way.FORK else tests.startup_seconds / 2
            start += tests.seconds_to_set_up
            its_tests = [tests.unmutated.seconds[key] for key in tests.reaching(mutant)]
            killer = start + min(its_tests, default=0)
            self._seconds_of_work += 2 * killer + sum(its_tests) / 2  # a kill is repeated, and comes halfway on average
        worthwhile = math.ceil(self._seconds_of_work / (STARTS_WORTH_A_WORKER * tests.startup_seconds))
        return max(tests.worker_count, worthwhile)

    def any_test_may_read(self, mutant: Mutant) -> bool:
        """Whether an import computes its result, which a test can then read without running it."""
        return isinstance(mutant.function, Value) or self.tests.runs_at_import(self.tests.probes_of(mutant))

    def _must_face_all(self, mutant: Mutant, verdict: Verdict) -> bool:
        """With shortcuts that is left to `clear_of_hidden_paths`, for the survivors that matter."""
        is_open = verdict.status.is_survivor and not verdict.confirmed
        return is_open and self.any_test_may_read(mutant) and not self.tests.command.shortcuts

    def _may_have_an_unheard_killer(self, mutant: Mutant) -> bool:
        tests = self.tests
        # A test that is red at the base for a reason of its own could not have killed anything there.
        unheard = tests.flaky | tests.fenced_out if self.side is Side.PRE else tests.left_out
        if unheard and unheard & tests.reaching(mutant):
            return True
        if self.side is Side.PRE or not (tests.fenced_out or tests.lost_in_collection):
            return False
        # These may have been stopped before they got to the code. The user's own run knows.
        stopped = tests.lost_in_collection.union(map(tests.node_id, tests.fenced_out))
        entering = tests.command.record.entering([(mutant.function.file.path, mutant.function.first_line)])
        return entering is None or not stopped.isdisjoint(entering)

    def _enter(self, mutant: Mutant, verdict: Verdict | None) -> None:
        if verdict is None:
            return
        self._verdicts[mutant] = verdict
        if verdict.killer:
            self._order.note_kill(mutant, verdict.killer, is_a_timeout=verdict.status is MutantStatus.TIMEOUT)

    def _quick_kill(self, mutant: Mutant, reaching: list[str]) -> Verdict | None:
        """For a mutant that needs a new import: collect and run just a few likely killers."""
        scout = self._scout(mutant, reaching)
        suspect = scout.culprit if scout else None
        untried = [key for key in reaching if not scout or key not in scout.results]
        keys = [suspect] if suspect else self._order.best_few(mutant, untried)
        return self._kill_with_import(mutant, keys, scout) if keys else None

    def _kill_with_import(self, mutant: Mutant, keys: list[str], scout: Run | None) -> Verdict | None:
        run = self.tests.run(mutant, keys, Way.OWN_FILES, patience=1)
        if run.culprit is None:
            return None
        is_repeat = scout is not None and scout.rechecked and scout.culprit == run.culprit
        result = self._proven_kill(mutant, run, run.culprit, patience=1, is_repeat=is_repeat)
        return _kill(run.culprit, result) if result and result.is_red else None

    def _scout(self, mutant: Mutant, reaching: list[str]) -> Run | None:
        """Look for a killer in a fork, for as long as that is cheaper than collecting.

        It proves nothing. There the import ran on the original code, which the mutant may not agree with.
        """
        if not reaching or not self.tests.can_swap(mutant):
            return None
        keys = self._within(self.tests.startup_seconds / 4, reaching)
        return self.tests.run(mutant, keys, Way.FORK, patience=1, recheck=keys, or_not_at_all=True) if keys else None

    def _within(self, seconds: float, keys: list[str]) -> list[str]:
        """The first of these tests, as far as they take less time together."""
        spent = accumulate(self.tests.unmutated.seconds[key] for key in keys)
        return [key for key, so_far in zip(keys, spent, strict=True) if so_far < seconds]

    def _decide(self, mutant: Mutant, keys: list[str] | None, way: Way) -> Verdict | None:
        """With no keys it faces the whole suite. None where it must wait for `complete_unmutated_run`."""
        tests = self.tests
        patience = 1
        no_killers = self._proof.linters_of(mutant)  # tests whose failure on this mutant does not count
        while True:
            is_whole_suite = keys is None
            if is_whole_suite:
                way = max(way, tests.way_with_import)
            run = tests.run(mutant, keys, way, patience, skip=no_killers, recheck=self._worth_a_recheck(keys, way))
            culprit = run.culprit
            if culprit is None:
                return Verdict(MutantStatus.SURVIVED, confirmed=is_whole_suite)
            if result := self._proven_kill(mutant, run, culprit, patience):
                if result.is_red:
                    return _kill(culprit, result)
                no_killers.add(culprit)
            elif is_whole_suite and tests.unmutated.partial and culprit != COLLECTION:
                self._needs_whole_suite = True
                return None
            elif run.results[culprit].outcome == "timeout" and patience < MOST_PATIENCE:
                patience *= 4
            elif run.way is Way.ALL_FILES and not self._proof.passes(Control.of(run)):
                way = Way.NEW_PROCESS  # the shortcut may be to blame
            elif culprit == COLLECTION:
                return Verdict(MutantStatus.INCONCLUSIVE)
            elif not is_whole_suite and not self._proof.passes(Control.of(run)):
                keys = self._in_a_safer_order(keys or [])
            else:
                tests.flaky.add(culprit)

    def _in_a_safer_order(self, keys: list[str]) -> list[str] | None:
        """For tests that fail together with no mutant. None if they need a test that was not selected."""
        in_suite_order = self.tests.in_suite_order(keys)
        return in_suite_order if in_suite_order != keys else None

    def _worth_a_recheck(self, keys: list[str] | None, way: Way) -> list[str]:
        """A recheck spares a fork and a run of the test by itself, but runs it twice more."""
        if way is not Way.FORK or not self.tests.command.shortcuts:
            return []
        unmutated = self.tests.unmutated
        spared = 2 * SECONDS_PER_FORK + self.tests.seconds_to_set_up - unmutated.seconds_to_change_places
        return [key for key in keys or () if 2 * unmutated.seconds_in_company[key] < spared + unmutated.seconds[key]]

    def _proven_kill(
        self, mutant: Mutant, run: Run, culprit: str, patience: int, *, is_repeat: bool = False
    ) -> Result | None:
        killed_its_twin = culprit == self._order.twins_killer(mutant)
        if run.results[culprit].outcome == "timeout":
            is_repeat = killed_its_twin and self._order.twin_timed_out(mutant)
        else:
            is_repeat = is_repeat or (killed_its_twin and self.side is Side.PRE)
        return self._proof.prove(mutant, run, patience, repeated_elsewhere=is_repeat)


def _kill(killer: str, result: Result) -> Verdict:
    if result.outcome == "timeout":
        return Verdict(MutantStatus.TIMEOUT, killer, stopped_by=result.limit)
    stopped_by = f"the fence, which refused a write ({result.refused})" if result.refused else None
    return Verdict(MutantStatus.KILLED, killer, stopped_by=stopped_by)


def _may_be_compiled(mutant: Mutant) -> bool:
    """A decorator may have made other code from the function's, which a swap in a fork leaves as it is."""
    functions = [node for node in ast.walk(mutant.function.node) if isinstance(node, FunctionNode)]
    holders = [node for node in functions if mutant.statement in statements(node)]
    for decorator in (decorator for node in holders for decorator in node.decorator_list):
        name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
        if name.rpartition(".")[2] not in _PLAIN_DECORATORS:
            return True
    return False
