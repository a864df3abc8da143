"""Measure a scope on both sides: make the mutants, have them judged, and confirm what blocks."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.floor import Policy, decide
from pytest_driftgate.mutation.generate.mutants import CannotMutate, Mutant, MutantGenerator
from pytest_driftgate.mutation.pairs import Judged, Pair, SurvivorExemptions, pair_up
from pytest_driftgate.mutation.run.cached_runner import CachedRunner, Work
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.shards import share_of
from pytest_driftgate.results.mutation import Fate, MutantStatus, MutationVerdict, Side

_SHARE_FOR_WIDE_SCOPE = 0.7  # the rest is kept for confirming survivors
_BATCH = 8


class Comparison:
    def __init__(
        self, scope: Scope, cached: CachedRunner, generator: MutantGenerator, shard: tuple[int, int] | None
    ) -> None:
        self.cached = cached
        self.made: dict[Target, list[Mutant]] = {}
        """Each function's mutants in the work tree, those of other shards too."""
        self.refused: dict[Target, str] = {}
        """The functions that mutmut could not read, with its words."""
        self._mutants: dict[Target, dict[Side, list[Mutant]]] = {}
        self._targets = list(scope.targets.values())
        self._measured: list[Target] = []
        self._generator = generator
        self._shard = shard

    def measure(self) -> None:
        """Raises `OutOfTime` only for what is required."""
        cached = self.cached
        required = [target for target in self._targets if target.required]
        wide = [target for target in self._targets if not target.required]
        try:
            cached.prepare(meanwhile=partial(self._generate, required))
        except OutOfTime:
            if required:
                raise
            cached.sides.clear()
            return
        cached.judge("mutants of the changed code", self._work(required))
        with suppress(OutOfTime), cached.pool.budget.share(_SHARE_FOR_WIDE_SCOPE):
            # In batches, so that the budget leaves whole functions measured on both sides.
            for start in range(0, len(wide), _BATCH):
                self._generate(wide[start : start + _BATCH])
                cached.judge("mutants of the wider scope", self._work(self._targets))
        # A test found flaky just now may have voided a verdict that the budget must not excuse.
        cached.judge("mutants of the changed code", self._work(required))

    def confirm(self, policy: Policy, exemptions: SurvivorExemptions, weakened: Collection[str]) -> None:
        """Make sure of the survivors that the verdict names, as they faced only the tests seen to reach them.

        `weakened` are the base's tests that the change may have weakened.
        """
        self._measured = list(filter(self.is_measured, self._targets))
        if weakened and Side.PRE in self.cached.sides:
            # A kill that such a test made by a hidden path would be lost unseen.
            on_both_sides = [pair.pre.mutant for pair in self.pairs() if pair.pre and pair.fate.survives_on_both_sides]
            self.cached.follow_hidden_paths(Side.PRE, on_both_sides, among=weakened)
            self._judge_again()
        while True:
            pairs = [pair for pair in self.pairs() if not exemptions.cover(pair)]
            blocks = _blocks((pair.fate for pair in pairs), policy)
            # A shard cannot know what will block.
            if blocks and not self._shard and _blocks(map(_benefit_of_doubt, pairs), policy):
                return  # the block would stand even if every unconfirmed survivor were killed
            all_count = blocks and policy.strict_ratchet
            doubtful = [pair for pair in pairs if pair.is_unconfirmed and (pair.fate.is_new or all_count)]
            if not doubtful:
                return
            if self._any_dies_when_confirmed(doubtful, blocks):
                # Some tests reach the code unseen, so no survivor on either side can be taken on trust.
                for side in self.cached.sides:
                    self.cached.follow_hidden_paths(side, self._unconfirmed(side))
            self._judge_again()

    def _any_dies_when_confirmed(self, doubtful: list[Pair], blocks: bool) -> bool:
        """One survivor that blocks by itself gets the plain way. Otherwise one run serves them all."""
        mutants = [pair.latest for pair in doubtful if pair.fate.is_lost_kill][:1] if blocks else []
        if mutants:
            self.cached.confirm(Side.POST, mutants[0])
        else:
            mutants = [pair.latest for pair in doubtful]
            self.cached.follow_hidden_paths(Side.POST, mutants)
        entries = [self.cached.entry(Side.POST, mutant) for mutant in mutants]
        return any(entry and entry.status.is_kill for entry in entries)

    def is_measured(self, target: Target) -> bool:
        sides = self._mutants.get(target)
        if sides is None:
            return False
        return all(self.cached.entry(side, mutant) for side in self.cached.sides for mutant in sides[side])

    def pairs(self) -> list[Pair]:
        return [
            pair
            for target in filter(self.is_measured, self._targets)
            for pair in pair_up(self._judged(target, Side.PRE), self._judged(target, Side.POST), target.changed)
        ]

    def _generate(self, targets: list[Target]) -> None:
        for target in targets:
            try:
                post = self._generator.mutants(target.post)
                sides = {Side.PRE: self._generator.mutants(target.pre) if target.pre and post else [], Side.POST: post}
            except CannotMutate as error:
                self.refused[target] = str(error)
                continue
            self.made[target] = post
            self._mutants[target] = share_of(target, sides, self._shard) if self._shard else sides

    def _work(self, targets: Iterable[Target]) -> Work:
        """The mutants that have been made so far for these functions."""
        made = [self._mutants[target] for target in targets if target in self._mutants]
        return {side: [mutant for sides in made for mutant in sides[side]] for side in self.cached.sides}

    def _judge_again(self) -> None:
        """Confirming may show that a test is flaky, which voids its kills."""
        self.cached.judge("judging again without the flaky tests", self._work(self._measured))

    def _unconfirmed(self, side: Side) -> list[Mutant]:
        judged = (one for target in filter(self.is_measured, self._targets) for one in self._judged(target, side))
        return [one.mutant for one in judged if one.status.is_survivor and not one.entry.confirmed]

    def _judged(self, target: Target, side: Side) -> list[Judged]:
        mutants = self._mutants[target][side] if side in self.cached.sides else []
        return [Judged(mutant, entry) for mutant in mutants if (entry := self.cached.entry(side, mutant))]


def _blocks(fates: Iterable[Fate], policy: Policy) -> bool:
    return decide(list(fates), policy).verdict is MutationVerdict.BLOCK


def _benefit_of_doubt(pair: Pair) -> Fate:
    """A test that killed this survivor unseen would have killed its counterpart too."""
    if not pair.is_unconfirmed:
        return pair.fate
    return replace(pair.fate, pre=MutantStatus.KILLED if pair.pre else None, post=MutantStatus.KILLED)
