"""Make sure of the survivors that a verdict names. So far they have faced only the tests seen to reach them."""

from collections.abc import Collection
from dataclasses import replace

from pytest_driftgate.mutation.compare.comparison import Comparison
from pytest_driftgate.mutation.compare.describe import SurvivorExemptions
from pytest_driftgate.mutation.compare.pairs import Pair
from pytest_driftgate.mutation.floor import BLOCK_BY_THEMSELVES, Policy, decide
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.results.mutation import Fate, Finding, MutantStatus, MutationVerdict, Side

WITHOUT_FLAKY_TESTS = "judging again without the flaky tests"


class Confirmation:
    def __init__(self, comparison: Comparison, exemptions: SurvivorExemptions, *, in_shard: bool) -> None:
        self._comparison = comparison
        self._cached = comparison.cached
        self._exemptions = exemptions
        self._in_shard = in_shard

    def fates(self) -> list[Fate]:
        """Of the mutants that count, as far as they are judged."""
        return [pair.fate for pair in self._pairs()]

    def blocks_for_certain(self, policy: Policy) -> bool:
        """Even if every unconfirmed survivor were killed."""
        pairs = self._pairs()
        return _blocks([pair.fate for pair in pairs], policy) and _blocks(list(map(_benefit_of_doubt, pairs)), policy)

    def follow_weakened_tests(self, weakened: Collection[str]) -> None:
        """A kill that such a test made at the base by a hidden path would be lost unseen."""
        if weakened and Side.PRE in self._cached.sides:
            measured = self._comparison.measured()
            alive = [pair.pre.mutant for pair in self._pairs() if pair.pre and pair.fate.survives_on_both_sides]
            self._cached.follow_hidden_paths(Side.PRE, alive, among=weakened)
            self._comparison.judge(WITHOUT_FLAKY_TESTS, measured)

    def confirm(self, policy: Policy) -> None:
        measured = self._comparison.measured()
        while doubtful := self._doubtful(policy):
            # One survivor that blocks by itself gets the plain way. Otherwise one run serves them all.
            decisive = [pair.latest for pair in doubtful if pair.fate.finding in BLOCK_BY_THEMSELVES]
            if decisive:
                self._cached.confirm(Side.POST, decisive[:1])
            else:
                self._cached.follow_hidden_paths(Side.POST, [pair.latest for pair in doubtful])
            self._distrust_after([pair for pair in doubtful if self._is_killed(pair.latest)])
            self._comparison.judge(WITHOUT_FLAKY_TESTS, measured)  # a test may have proved flaky, which voids its kills

    def _doubtful(self, policy: Policy) -> list[Pair]:
        pairs = self._pairs()
        # A shard cannot know what the score will be.
        certain = replace(policy, strict_ratchet=False, knows_edited_score=False) if self._in_shard else policy
        if self.blocks_for_certain(certain):
            # The verdict stands, but a survivor that runs at import has not yet faced the tests that read its result.
            lost = [pair for pair in pairs if pair.is_unconfirmed and pair.fate.finding is Finding.LOST_KILL]
            return [pair for pair in lost if self._cached.any_test_may_read(pair.latest)]
        old_ones_count = policy.strict_ratchet and _blocks([pair.fate for pair in pairs], policy)
        return [pair for pair in pairs if pair.is_unconfirmed and (pair.fate.finding or old_ones_count)]

    def _distrust_after(self, killed_after_all: list[Pair]) -> None:
        """Some tests reach the code unseen, so no other survivor of those functions can be taken on trust."""
        functions = {judged.mutant.function for pair in killed_after_all for _, judged in pair.by_side}
        for side in self._cached.sides if functions else ():
            judged = [judged for pair in self._comparison.pairs() for own, judged in pair.by_side if own is side]
            survivors = [one.mutant for one in judged if one.status.is_survivor and not one.entry.confirmed]
            self._cached.confirm(side, [mutant for mutant in survivors if mutant.function in functions])

    def _pairs(self) -> list[Pair]:
        return [pair for pair in self._comparison.pairs() if not self._exemptions.cover(pair)]

    def _is_killed(self, mutant: Mutant) -> bool:
        entry = self._cached.entry(Side.POST, mutant)
        return entry is not None and entry.status.is_kill


def _blocks(fates: list[Fate], policy: Policy) -> bool:
    return decide(fates, policy).verdict is MutationVerdict.BLOCK


def _benefit_of_doubt(pair: Pair) -> Fate:
    """A test that killed this survivor unseen would have killed its counterpart too."""
    if not pair.is_unconfirmed:
        return pair.fate
    return replace(pair.fate, pre=MutantStatus.KILLED if pair.pre else None, post=MutantStatus.KILLED)
