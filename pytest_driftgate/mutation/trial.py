"""Measure a scope on both sides: survey the tests, make and judge the mutants, confirm what blocks."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.floor import Fate, Policy, decide
from pytest_driftgate.mutation.mutants import CannotMutate, Generator, Mutant
from pytest_driftgate.mutation.pairs import Excuses, Judged, Pair, pair_up
from pytest_driftgate.mutation.runner.lab import Lab
from pytest_driftgate.mutation.runner.side import SideRunner
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.results.mutation import MutantStatus, MutationVerdict, Side

_SHARE_FOR_WIDE_SCOPE = 0.7  # the rest is kept for confirming survivors
_BATCH = 8


class Trial:
    def __init__(self, scope: Scope, lab: Lab, runners: Mapping[Side, SideRunner], generator: Generator) -> None:
        self.runners = dict(runners)
        self.base_failure: str | None = None
        self.mutants: dict[Target, dict[Side, list[Mutant]]] = {}
        self.refused: dict[Target, str] = {}
        """The functions that mutmut could not read, with its words."""
        self._targets = list(scope.targets.values())
        self._lab = lab
        self._generator = generator

    def measure(self) -> None:
        """Raises `OutOfTime` only for what is required."""
        required = [target for target in self._targets if target.required]
        wide = [target for target in self._targets if not target.required]
        try:
            self._survey(required)
        except OutOfTime:
            if required:
                raise
            self.runners.clear()
            return
        self._lab.judge("mutants of the changed code", self._work(required))
        with suppress(OutOfTime), self._lab.budget.share(_SHARE_FOR_WIDE_SCOPE):
            # In batches, so that the budget leaves whole functions measured on both sides.
            for start in range(0, len(wide), _BATCH):
                batch = wide[start : start + _BATCH]
                self._generate(batch)
                self._lab.judge("mutants of the wider scope", self._work(self._targets))
        # A test found flaky just now may have voided a verdict that the budget must not excuse.
        self._lab.judge("mutants of the changed code", self._work(required))

    def confirm(self, policy: Policy, excuses: Excuses) -> None:
        """Try survivors on the whole suite until the block would stand even if all the others were killed."""
        while True:
            pairs = [pair for pair in self.pairs() if not excuses.cover(pair)]
            doubtful = [pair for pair in pairs if pair.fate.survives and pair.post and not pair.post.confirmed]
            if not doubtful or not _blocks((pair.fate for pair in pairs), policy):
                return
            if _blocks(map(_benefit_of_doubt, pairs), policy):
                return
            first = max(doubtful, key=lambda pair: (pair.fate.is_lost_kill, pair.fate.is_new)).latest
            self._confirm({Side.POST: [first]})
            verdict = self.runners[Side.POST].verdict(first)
            if verdict and verdict.status.is_kill:
                # Some tests reach the code unseen, so no survivor on either side can be taken on trust.
                self._confirm({side: list(self._unconfirmed(side)) for side in self.runners})

    def is_measured(self, target: Target) -> bool:
        sides = self.mutants.get(target)
        return sides is not None and all(r.verdict(m) for side, r in self.runners.items() for m in sides[side])

    def pairs(self) -> list[Pair]:
        return [
            pair
            for target in filter(self.is_measured, self._targets)
            for pair in pair_up(self._judged(target, Side.PRE), self._judged(target, Side.POST), target.changed)
        ]

    def _survey(self, required: list[Target]) -> None:
        failures = self._lab.survey(self.runners, meanwhile=partial(self._generate, required))
        if Side.POST in failures:
            raise MeasureError(f"pytest cannot run in a copy of the work tree:\n{failures[Side.POST]}")
        if Side.PRE in failures:
            self.base_failure = failures[Side.PRE].strip().rpartition("\n")[2]
            del self.runners[Side.PRE]

    def _generate(self, targets: list[Target]) -> None:
        for target in targets:
            try:
                post = self._generator.mutants(target.post)
                self.mutants[target] = {
                    Side.PRE: self._generator.mutants(target.pre) if target.pre and post else [],
                    Side.POST: post,
                }
            except CannotMutate as error:
                self.refused[target] = str(error)

    def _work(self, targets: Iterable[Target]) -> dict[SideRunner, list[Mutant]]:
        """The mutants that have been made so far for these functions."""
        made = [self.mutants[target] for target in targets if target in self.mutants]
        return {runner: [m for sides in made for m in sides[side]] for side, runner in self.runners.items()}

    def _confirm(self, mutants: Mapping[Side, list[Mutant]]) -> None:
        measured = list(filter(self.is_measured, self._targets))
        self._lab.confirm({self.runners[side]: some for side, some in mutants.items()})
        self._lab.judge("judging again without the flaky tests", self._work(measured))

    def _unconfirmed(self, side: Side) -> Iterator[Mutant]:
        for target in filter(self.is_measured, self._targets):
            yield from (j.mutant for j in self._judged(target, side) if j.status.is_survivor and not j.confirmed)

    def _judged(self, target: Target, side: Side) -> list[Judged]:
        runner = self.runners.get(side)
        if runner is None:
            return []
        judged = []
        for mutant in self.mutants[target][side]:
            verdict = runner.verdict(mutant)
            assert verdict
            tests = [] if verdict.status.is_kill else sorted(map(runner.node_id, runner.tests_reaching(mutant)))
            killer = verdict.killer and runner.node_id(verdict.killer)
            judged.append(Judged(mutant, verdict.status, killer, tests, verdict.on_whole_suite))
        return judged


def _blocks(fates: Iterable[Fate], policy: Policy) -> bool:
    return decide(list(fates), policy).verdict is MutationVerdict.BLOCK


def _benefit_of_doubt(pair: Pair) -> Fate:
    """A test that killed this survivor unseen would have killed its counterpart too."""
    if not pair.post or pair.post.confirmed or not pair.fate.survives:
        return pair.fate
    return replace(pair.fate, pre=MutantStatus.KILLED if pair.pre else None, post=MutantStatus.KILLED)
