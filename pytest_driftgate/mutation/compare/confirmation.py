"""Make sure of the survivors that a verdict names. So far they have faced only the tests seen to reach them."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from pytest_driftgate.mutation.compare.comparison import Comparison
from pytest_driftgate.mutation.compare.describe import SurvivorExemptions
from pytest_driftgate.mutation.compare.pairs import Pair
from pytest_driftgate.mutation.floor import BLOCK_BY_THEMSELVES, Policy, decide
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.results.mutation import Fate, MutantStatus, MutationVerdict, Side


class Confirmation:
    def __init__(
        self, comparison: Comparison, policy: Policy, exemptions: SurvivorExemptions, *, in_shard: bool
    ) -> None:
        self._comparison = comparison
        self._cached = comparison.cached
        self._policy = policy
        self._exemptions = exemptions
        self._in_shard = in_shard
        self._measured = comparison.measured()

    def confirm(self, weakened: Collection[str]) -> None:
        """`weakened` are the base's tests that the change may have weakened."""
        if weakened and Side.PRE in self._cached.sides:
            # A kill that such a test made by a hidden path would be lost unseen.
            alive = [pair.pre.mutant for pair in self._pairs() if pair.pre and pair.fate.survives_on_both_sides]
            self._cached.follow_hidden_paths(Side.PRE, alive, among=weakened)
            self._judge_again()
        while doubtful := self._doubtful():
            # One survivor that blocks by itself gets the plain way. Otherwise one run serves them all.
            decisive = [pair.latest for pair in doubtful if pair.fate.finding in BLOCK_BY_THEMSELVES]
            if decisive:
                self._cached.confirm(Side.POST, decisive[:1])
            else:
                self._cached.follow_hidden_paths(Side.POST, [pair.latest for pair in doubtful])
            self._distrust_after([pair for pair in doubtful if self._is_killed(pair.latest)])
            self._judge_again()

    def _doubtful(self) -> list[Pair]:
        pairs = self._pairs()
        blocks = self._blocks(pair.fate for pair in pairs)
        if blocks and self._blocks(map(_benefit_of_doubt, pairs)):
            # The block would stand even if every unconfirmed survivor were killed. A shard cannot know that of a score.
            confirmed = [pair.fate.finding for pair in pairs if not pair.is_unconfirmed]
            if not self._in_shard or not BLOCK_BY_THEMSELVES.isdisjoint(confirmed):
                return []
        old_ones_count = blocks and self._policy.strict_ratchet
        return [pair for pair in pairs if pair.is_unconfirmed and (pair.fate.finding or old_ones_count)]

    def _distrust_after(self, killed_after_all: list[Pair]) -> None:
        """Some tests reach the code unseen, so no other survivor of those functions can be taken on trust."""
        functions = {judged.mutant.function for pair in killed_after_all for _, judged in pair.by_side}
        for side in self._cached.sides if functions else ():
            judged = [judged for pair in self._comparison.pairs() for own, judged in pair.by_side if own is side]
            survivors = [one.mutant for one in judged if one.status.is_survivor and not one.entry.confirmed]
            self._cached.confirm(side, [mutant for mutant in survivors if mutant.function in functions])

    def _judge_again(self) -> None:
        """Confirming may show that a test is flaky, which voids its kills."""
        self._comparison.judge("judging again without the flaky tests", self._measured)

    def _pairs(self) -> list[Pair]:
        return [pair for pair in self._comparison.pairs() if not self._exemptions.cover(pair)]

    def _blocks(self, fates: Iterable[Fate]) -> bool:
        return decide(list(fates), self._policy).verdict is MutationVerdict.BLOCK

    def _is_killed(self, mutant: Mutant) -> bool:
        entry = self._cached.entry(Side.POST, mutant)
        return entry is not None and entry.status.is_kill


def _benefit_of_doubt(pair: Pair) -> Fate:
    """A test that killed this survivor unseen would have killed its counterpart too."""
    if not pair.is_unconfirmed:
        return pair.fate
    return replace(pair.fate, pre=MutantStatus.KILLED if pair.pre else None, post=MutantStatus.KILLED)
