"""Mutants that can lose a kill only by a weakened test: ask only what such a test could have lost."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial

from pytest_driftgate.mutation.compare.families import Family
from pytest_driftgate.mutation.compare.masked import can_at_most_be_masked
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.run.cached_runner import CachedRunner, entry_key
from pytest_driftgate.mutation.run.request import Way
from pytest_driftgate.mutation.run.side_runner import SideRunner
from pytest_driftgate.mutation.run.threads import Queue
from pytest_driftgate.mutation.run.unmutated import UnmutatedRun
from pytest_driftgate.mutation.scope.renamed_tests import later_ids
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.store.inputs import digest
from pytest_driftgate.results.mutation import Side

TestsByMutant = dict[Mutant, list[str]]
_SHARE_FOR_OTHER_TESTS = 1 / 2


@dataclass(frozen=True)
class Weakened:
    tests: Collection[str] = ()
    """The keys of the base's tests that the change may have weakened."""
    functions: Collection[Function] = ()
    """Those that are in scope only because such a test ran them."""
    renamed: Mapping[str, str] = field(default_factory=dict)
    are_all_known: bool = False
    """They were looked for, and nothing kept that search from its end."""
    is_by_a_source: bool = False
    """What weakens them may lie in a source file, such as a helper, an `__eq__` or a flag that skips them."""
    moved: Collection[str] = ()
    """The keys of other tests, which run as they were in another file."""

    @property
    def is_ruled_out(self) -> bool:
        return self.are_all_known and not self.tests


class WidenedScope:
    """A mutant that the weakened tests did not kill at the base has no kill to lose by them."""

    def __init__(self, cached: CachedRunner, weakened: Weakened) -> None:
        self._cached = cached
        self._weakened = weakened
        self._most_lived = False
        """In the last batch. Then it is cheaper to ask the base before looking for killers."""

    def never_reached(self, families: Sequence[Family]) -> list[Family]:
        """Those whose statements no weakened test ran."""
        return [family for family in families if self._tests_to_ask(family) == {}]

    def never_killed(self, label: str, families: Sequence[Family]) -> list[Family]:
        """Those that the weakened tests, in their old form, let live. Any red test is taken for a kill."""
        # A stored verdict costs nothing, and must not be asked again when a run goes on.
        waiting = filter(self._unjudged, families)
        asked = {family: tests for family in waiting if (tests := self._tests_to_ask(family))}
        if not asked or self._runners is None:
            return []
        base, _ = self._runners
        batch_size = len(asked)
        if not self._most_lived:
            self._try_likely_killers(label, asked, base)
        asked = {family: tests for family, tests in asked.items() if self._unjudged(family)}
        spared = self._cached.outcomes[Side.PRE].spared
        alive: set[Family] = set()

        def lives(mutant: Mutant, keys: list[str]) -> bool:
            if spared.get(entry_key(mutant)) != digest(keys):
                way = base.tests.way_for(mutant)
                # Only these tests are in question, so no other file needs collecting.
                run = base.tests.run(mutant, keys, Way.OWN_FILES if way is Way.ALL_FILES else way, 1)
                if not run.results or run.culprit:
                    return False
                spared[entry_key(mutant)] = digest(keys)
            return True

        def ask(family: Family) -> None:
            if all(lives(mutant, keys) for mutant, keys in asked[family].items()):
                alive.add(family)

        workers = base.useful_workers([mutant for tests in asked.values() for mutant in tests])
        self._cached.pool.run(label, [Queue([partial(ask, family) for family in asked], workers)])
        self._most_lived = 2 * len(alive) > batch_size
        return [family for family in asked if family in alive]

    def tests_that_may_kill(self, mutant: Mutant) -> list[str] | None:
        """The weakened tests that reach a mutant of the base. None where that is not known."""
        if self._runners is None or self._alone is None:
            return None
        base = self._runners[0].tests
        probes = base.probes_of(mutant)
        trusted = [key for key in self._keys if key not in base.left_out]
        if mutant.needs_import or base.runs_at_import(probes):
            return trusted  # any may read what it computed
        reaching = base.reaching(mutant) | self._alone.tests_reaching(probes)
        return [key for key in trusted if key in reaching]

    def _try_likely_killers(self, label: str, asked: Mapping[Family, TestsByMutant], base: SideRunner) -> None:
        """Most mutants die in the work tree: soon, or else by what has become of the weakened tests."""
        seconds_for: dict[Mutant, float] = {}
        for family, tests in asked.items():
            seconds = sum(base.tests.unmutated.seconds.get(key, 0) for keys in tests.values() for key in keys)
            seconds_for |= dict.fromkeys(self._unjudged(family), seconds * _SHARE_FOR_OTHER_TESTS)
        self._cached.try_likely_killers(label, seconds_for, also=self._later_keys)

    def _unjudged(self, family: Family) -> list[Mutant]:
        return [mutant for mutant in family.on(Side.POST) if self._cached.entry(Side.POST, mutant) is None]

    def _tests_to_ask(self, family: Family) -> TestsByMutant | None:
        """For each mutant of the base, the weakened tests that reach it. None where that is not all that matters."""
        if family.is_edited or not family.candidates:
            return None
        if self._weakened.are_all_known and can_at_most_be_masked(family):
            if self._weakened.is_ruled_out:
                return {}
        elif any(target.post not in self._weakened.functions for target in family.targets):
            return None
        if self._runners is None or self._alone is None:
            return None
        base, current = (runner.tests for runner in self._runners)
        still_reaching = set[str]().union(*map(current.reaching, family.on(Side.POST)))
        found = {}
        for mutant in family.on(Side.PRE):
            keys = self.tests_that_may_kill(mutant)
            if mutant.needs_import or base.runs_at_import(base.probes_of(mutant)):
                if not keys:
                    return None
            else:
                absent = base.reaching(mutant).difference(self._weakened.tests, still_reaching)
                if any(still_reaching.isdisjoint(later_ids(key, self._weakened.renamed)) for key in absent):
                    return None  # another test has lost its way there
            if keys:
                found[mutant] = keys
        return found

    @cached_property
    def _runners(self) -> tuple[SideRunner, SideRunner] | None:
        if len(self._cached.sides) < len(Side):
            return None
        base, current = self._cached.runner(Side.PRE), self._cached.runner(Side.POST)
        return (base, current) if base and current else None

    @cached_property
    def _keys(self) -> list[str]:
        assert self._runners
        return [test.key for test in self._runners[0].tests.collected if test.key in self._weakened.tests]

    @cached_property
    def _later_keys(self) -> set[str]:
        return {later for key in self._keys for later in later_ids(key, self._weakened.renamed)}

    @cached_property
    def _alone(self) -> UnmutatedRun | None:
        """The weakened tests by themselves, so that no other fills a cache for them. None if they need another."""
        assert self._runners
        base = self._runners[0].tests
        run = base.trace(self._keys)
        return None if run.red - base.left_out else run
