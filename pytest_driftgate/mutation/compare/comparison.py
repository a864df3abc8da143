"""Measure a scope on both sides: make the mutants, have them judged, and pair them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.compare.candidates import Candidate, Candidates
from pytest_driftgate.mutation.compare.pairs import Judged, Pair, pair_expressions, pair_statements
from pytest_driftgate.mutation.compare.unrun import UnrunCode
from pytest_driftgate.mutation.generate.generator import CannotMutate, MutantGenerator
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.run.cached_runner import CachedRunner, Work
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.shards import share_of
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.results.mutation import Side

_SHARE_FOR_WIDE_SCOPE = 0.7  # the rest is kept for confirming survivors
_BATCH = 8


@dataclass(frozen=True)
class _Mutants:
    """Of one target."""

    former: list[Mutant]
    candidates: list[Candidate]

    def on(self, side: Side) -> list[Mutant]:
        if side is Side.POST:
            return [candidate.mutant for candidate in self.candidates]
        ancestors = [ancestor for candidate in self.candidates for ancestor in candidate.ancestors]
        return list(dict.fromkeys([*self.former, *ancestors]))


class Comparison:
    def __init__(
        self,
        scope: Scope,
        origins: Origins,
        cached: CachedRunner,
        generator: MutantGenerator,
        shard: tuple[int, int] | None,
    ) -> None:
        self.cached = cached
        self.made: dict[Target, list[Mutant]] = {}
        """Each function's mutants in the work tree, those of other shards too."""
        self.refused: dict[Target, str] = {}
        """The functions that mutmut could not read, with its words."""
        self._mutants: dict[Target, _Mutants] = {}
        self._targets = list(scope.targets.values())
        self._generator = generator
        self._shard = shard
        unrun = UnrunCode(
            origins, list(scope.targets), partial(self._unreached, Side.POST), partial(self._unreached, Side.PRE)
        )
        self._candidates = Candidates(generator, origins, unrun)

    def count(self) -> None:
        """Make the mutants, and run nothing."""
        self._choose(self._targets)

    def measure(self) -> None:
        """Raises `OutOfTime` only for what is required."""
        cached = self.cached
        required = [target for target in self._targets if target.required]
        # Values that the change wrote come before the code that it did not touch.
        wide = sorted((target for target in self._targets if not target.required), key=lambda one: not one.changed)
        try:
            cached.prepare(meanwhile=partial(self._ask_mutmut, required))
        except OutOfTime:
            if required:
                raise
            cached.sides.clear()
            return
        self._choose(required)
        self.judge("mutants of the changed code", required)
        with suppress(OutOfTime), cached.pool.budget.share(_SHARE_FOR_WIDE_SCOPE):
            # In batches, so that the budget leaves whole functions measured on both sides.
            for start in range(0, len(wide), _BATCH):
                self._choose(wide[start : start + _BATCH])
                self.judge("mutants of the wider scope", self._targets)
        # A test found flaky just now may have voided a verdict that the budget must not excuse.
        self.judge("mutants of the changed code", required)

    def judge(self, label: str, targets: Iterable[Target]) -> None:
        self.cached.judge(label, self._work(targets))

    def is_measured(self, target: Target) -> bool:
        if target not in self._mutants:
            return False
        work = self._work([target])
        return all(self.cached.entry(side, mutant) for side, mutants in work.items() for mutant in mutants)

    def measured(self) -> list[Target]:
        return list(filter(self.is_measured, self._targets))

    def pairs(self) -> list[Pair]:
        targets = self.measured()
        base = {judged.mutant: judged for judged in self._judged(Side.PRE, self._work(targets).get(Side.PRE, ()))}
        pairs = []
        in_changed_code: dict[Mutant, bool] = {}
        for target in targets:
            mutants = self._mutants[target]
            post = self._judged(Side.POST, mutants.on(Side.POST))
            counterparts = pair_statements([base[mutant] for mutant in mutants.former if mutant in base], post)
            for judged, candidate in zip(post, mutants.candidates, strict=True):
                pairs.append(Pair(counterparts.get(judged.mutant), judged, target.changed, candidate))
            in_changed_code |= dict.fromkeys(mutants.former, target.changed)
        pairs = pair_expressions(pairs, base)
        paired = {pair.pre.mutant for pair in pairs if pair.pre}
        removed = [judged for mutant, judged in base.items() if mutant not in paired]
        return [*pairs, *(Pair(judged, None, in_changed_code.get(judged.mutant, True)) for judged in removed)]

    def _ask_mutmut(self, targets: list[Target]) -> None:
        """While the tests run unmutated. The choice among its mutants waits for them."""
        for function in (function for target in targets for function in (target.post, target.pre) if function):
            with suppress(CannotMutate):
                self._generator.mutants(function)

    def _choose(self, targets: list[Target]) -> None:
        chosen = {}
        for target in targets:
            try:
                chosen[target] = _Mutants(*self._candidates.of(target))
            except CannotMutate as error:
                self.refused[target] = str(error)
            else:
                self.made[target] = chosen[target].on(Side.POST)
        self._mutants |= self._our_share(chosen, self._shard) if self._shard else chosen

    @staticmethod
    def _our_share(chosen: dict[Target, _Mutants], shard: tuple[int, int]) -> dict[Target, _Mutants]:
        relatives = [[mutant] for mutants in chosen.values() for mutant in mutants.former]
        relatives += [[one.mutant, *one.ancestors] for mutants in chosen.values() for one in mutants.candidates]
        ours = share_of([[mutant.change for mutant in group] for group in relatives], shard)
        return {
            target: _Mutants(
                [mutant for mutant in mutants.former if mutant.change in ours],
                [candidate for candidate in mutants.candidates if candidate.mutant.change in ours],
            )
            for target, mutants in chosen.items()
        }

    def _work(self, targets: Iterable[Target]) -> Work:
        """The mutants that have been chosen so far for these functions."""
        chosen = [self._mutants[target] for target in targets if target in self._mutants]
        work = {}
        for side in self.cached.sides:
            work[side] = list(dict.fromkeys(mutant for mutants in chosen for mutant in mutants.on(side)))
        return work

    def _judged(self, side: Side, mutants: Iterable[Mutant]) -> list[Judged]:
        return [Judged(mutant, entry) for mutant in mutants if (entry := self.cached.entry(side, mutant))]

    def _unreached(self, side: Side, function: Function) -> Sequence[int] | None:
        return self.cached.unreached_lines(side, function) if side in self.cached.sides else None
