"""The mutants of a scope on both sides, and the pairs that those judged so far make."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial

from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.compare.candidates import Candidates
from pytest_driftgate.mutation.compare.families import Family, families_of, share_of, without_extras
from pytest_driftgate.mutation.compare.masked import as_new_if_masked
from pytest_driftgate.mutation.compare.old_tests import OldTestsOnNewCode
from pytest_driftgate.mutation.compare.pairs import (
    Judged,
    Pair,
    pair_expressions,
    pair_statements,
    with_replacements_marked,
    with_slight_ones_marked,
)
from pytest_driftgate.mutation.compare.unrun import UnrunCode
from pytest_driftgate.mutation.compare.widened import Weakened, WidenedScope
from pytest_driftgate.mutation.generate.generator import CannotMutate, MutantGenerator
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.run.cached_runner import CachedRunner
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.source import Function, Value
from pytest_driftgate.results.mutation import Finding, Side


class Comparison:
    def __init__(
        self,
        scope: Scope,
        origins: Origins,
        cached: CachedRunner,
        generator: MutantGenerator,
        weakened: Weakened,
    ) -> None:
        self.cached = cached
        self.origins = origins
        self.families: list[Family] = []
        self.made: dict[Target, list[Mutant]] = {}
        """Each function's mutants in the work tree, those of other shards too."""
        self.refused: dict[Target, str] = {}
        """The functions that mutmut could not read, with its words."""
        self.needs_no_base: set[Family] = set()
        """Killed in the work tree, so that no kill can have been lost."""
        self.passed_over: set[Family] = set()
        """Not run at all, as they cannot block."""
        self._targets = list(scope.targets.values())
        self._declared = scope.declared
        self._tests_apart_from_changes = scope.tests_apart_from_changes
        self._generator = generator
        self.widened = WidenedScope(cached, weakened)
        self._weakened = weakened
        self._old_tests = OldTestsOnNewCode(cached, scope.sides)
        self._only_tests_changed = scope.only_tests_changed
        unreached = (partial(self._unreached, side) for side in (Side.POST, Side.PRE))
        unrun = UnrunCode(origins, list(scope.targets), *unreached, tests_are_intact=weakened.is_ruled_out)
        self._candidates = Candidates(
            generator,
            origins,
            unrun,
            tests_are_weakened=bool(weakened.tests),
            only_tests_changed=scope.only_tests_changed,
            catches_otherwise=bool(weakened.tests) and scope.catches_otherwise,
            never_false=cached.never_false,
        )

    def prepare(self) -> None:
        """Run the tests unmutated where that is needed, while mutmut makes its mutants."""
        self.cached.prepare(meanwhile=self._ask_mutmut)

    def choose(self, shard: tuple[int, int] | None = None) -> None:
        """After `prepare`, since code that no test runs may need a mutant of ours."""
        chosen = {}
        for target in self._targets:
            try:
                chosen[target] = self._candidates.of(target, self._declared.get(target.post, ()))
            except CannotMutate as error:
                self.refused[target] = str(error)
            else:
                self.made[target] = [candidate.mutant for candidate in chosen[target][1] if not candidate.is_extra]
        families = families_of(chosen)
        self.families = share_of(families, shard) if shard else families

    def judge(self, label: str, families: Sequence[Family]) -> None:
        work = {side: self.mutants(side, families) for side in self.cached.sides}
        self.cached.judge(label, work)

    def mutants(self, side: Side, families: Iterable[Family]) -> list[Mutant]:
        """Those that are to be judged."""
        if side not in self.cached.sides:
            return []
        wanted = [family for family in families if side is Side.POST or family not in self.needs_no_base]
        return [mutant for family in wanted for mutant in family.on(side)]

    def is_measured(self, family: Family) -> bool:
        if family in self.passed_over:
            return False
        return all(self.cached.entry(side, mutant) for side in Side for mutant in self.mutants(side, [family]))

    def measured(self) -> list[Family]:
        return list(filter(self.is_measured, self.families))

    def waiting(self, families: Iterable[Family]) -> list[Family]:
        return [family for family in families if family not in self.passed_over and not self.is_measured(family)]

    def unfinished(self, *, with_extras: bool = False) -> list[Target]:
        """The targets with mutants that should have been judged, and were not."""
        waiting = self.waiting(self.families if with_extras else without_extras(self.families))
        unchosen = [target for target in self._targets if target not in self.made and target not in self.refused]
        return list(dict.fromkeys([*(target for family in waiting for target in family.targets), *unchosen]))

    def pairs(self, families: Sequence[Family] | None = None) -> list[Pair]:
        """Of these families or of all, as far as they are measured. A kill that is gone may cost one run, once."""
        measured = filter(self.is_measured, self.families if families is None else families)
        return [pair for family in measured for pair in self._pairs_of(family)]

    def _pairs_of(self, family: Family) -> list[Pair]:
        base = {mutant: self._judged(Side.PRE, mutant) for mutant in self.mutants(Side.PRE, [family])}
        pairs = []
        for target in family.targets:
            candidates = [candidate for owner, candidate in family.candidates if owner is target]
            former = [base[mutant] for owner, mutant in family.former if owner is target and mutant in base]
            post = [self._judged(Side.POST, candidate.mutant) for candidate in candidates]
            counterparts = pair_statements(former, post)
            for judged, candidate in zip(post, candidates, strict=True):
                pairs.append(Pair(counterparts.get(judged.mutant), judged, target.changed, candidate))
        pairs = list(map(self._as_new_if_masked, pairs))
        if any(target.post in self._declared for target in family.targets):
            pairs = [pair for pair in pairs if pair.pre and pair.pre.entry.killed_by in self._tests_apart_from_changes]
        if family.is_extra:
            return [pair for pair in pairs if pair.fate.finding in (Finding.LOST_KILL, Finding.UNPINNED_EDIT)]
        pairs = pair_expressions(pairs, base, tests_are_intact=self._weakened.is_ruled_out)
        pairs = with_slight_ones_marked(with_replacements_marked(pairs, base))
        paired = {pair.pre.mutant for pair in pairs if pair.pre}
        in_changed_code = any(target.changed for target in family.targets)
        return [*pairs, *(Pair(one, None, in_changed_code) for mutant, one in base.items() if mutant not in paired)]

    def _as_new_if_masked(self, pair: Pair) -> Pair:
        as_new = as_new_if_masked(pair)
        return as_new if as_new is not pair and self._is_the_codes_doing(pair) else pair

    def _is_the_codes_doing(self, pair: Pair) -> bool:
        """For a kill that is gone: the base's tests, too, would miss this mutant of today's code."""
        weakened = self._weakened
        if weakened.is_ruled_out:
            return pair.in_changed_code
        function = pair.latest.function
        ran_with_changed_code = function in weakened.functions and not self._only_tests_changed(function)
        if not (pair.in_changed_code or ran_with_changed_code) or not weakened.are_all_known or weakened.is_by_a_source:
            return False
        with suppress(OutOfTime):  # the kill then stays lost, and unconfirmed
            keys = self.widened.tests_that_may_kill(pair.pre.mutant) if pair.pre else None
            return keys is not None and self._old_tests.let_live(pair.latest, keys)
        return False

    def _ask_mutmut(self) -> None:
        targets = [target for target in self._targets if not isinstance(target.post, Value)]  # a value may need none
        for function in (function for target in targets for function in (target.post, target.pre) if function):
            with suppress(CannotMutate):
                self._generator.mutants(function)

    def _judged(self, side: Side, mutant: Mutant) -> Judged:
        entry = self.cached.entry(side, mutant)
        assert entry
        return Judged(mutant, entry)

    def _unreached(self, side: Side, function: Function) -> Sequence[int] | None:
        return self.cached.unreached_lines(side, function) if side in self.cached.sides else None
