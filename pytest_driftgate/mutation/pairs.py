"""Pair each mutant with its counterpart on the other side."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.store.outcomes import Entry
from pytest_driftgate.results.mutation import Fate, MutantResult, MutantStatus, Side


@dataclass(frozen=True)
class Judged:
    mutant: Mutant
    entry: Entry

    @property
    def status(self) -> MutantStatus:
        return self.entry.status


@dataclass(frozen=True)
class Pair:
    pre: Judged | None
    post: Judged | None
    in_changed_code: bool

    @property
    def by_side(self) -> list[tuple[Side, Judged]]:
        """Only the sides that have the mutant."""
        return [(side, judged) for side, judged in ((Side.PRE, self.pre), (Side.POST, self.post)) if judged]

    @property
    def latest(self) -> Mutant:
        judged = self.post or self.pre
        assert judged
        return judged.mutant

    @property
    def is_unconfirmed(self) -> bool:
        """It survives in the work tree, but so far only the tests that were seen to reach it."""
        return self.post is not None and self.post.status.is_survivor and not self.post.entry.confirmed

    @property
    def fate(self) -> Fate:
        pre, post = (judged.status if judged else None for judged in (self.pre, self.post))
        return Fate(pre, post, self.in_changed_code)


@dataclass(frozen=True)
class SurvivorExemptions:
    """The survivors that leave both scores."""

    is_approved: Callable[[str], bool]
    cosmetic: bool

    def cover(self, pair: Pair) -> bool:
        survived = any(not judged.status.is_kill for _, judged in pair.by_side)
        return survived and ((self.cosmetic and pair.latest.cosmetic) or self.is_approved(pair.latest.fingerprint))


def pair_up(pre: Sequence[Judged], post: Sequence[Judged], in_changed_code: bool) -> list[Pair]:
    """For one function. Where a change occurs several times, the place decides, then the like outcome."""
    keys: list[Callable[[Judged], Hashable]] = [
        lambda judged: (judged.mutant.change, judged.mutant.context, judged.status.is_kill),
        lambda judged: (judged.mutant.change, judged.mutant.context),
        lambda judged: (judged.mutant.change, judged.status.is_kill),
        lambda judged: judged.mutant.change,
    ]
    unpaired = {judged.mutant: judged for judged in pre}
    counterparts: dict[Mutant, Judged] = {}
    for key in keys:
        waiting = defaultdict(list)
        for judged in unpaired.values():
            waiting[key(judged)].append(judged.mutant)
        for judged in post:
            if judged.mutant not in counterparts and waiting[key(judged)]:
                counterparts[judged.mutant] = unpaired.pop(waiting[key(judged)].pop(0))
    pairs = [Pair(counterparts.get(judged.mutant), judged, in_changed_code) for judged in post]
    return pairs + [Pair(judged, None, in_changed_code) for judged in unpaired.values()]


def describe(pair: Pair, exemptions: SurvivorExemptions) -> Iterator[MutantResult]:
    """Both sides carry the fingerprint of the later one."""
    fingerprint, exempt = pair.latest.fingerprint, exemptions.cover(pair)
    for side, judged in pair.by_side:
        mutant = judged.mutant
        approved = not judged.status.is_kill and exemptions.is_approved(fingerprint)
        yield MutantResult(
            side=side,
            path=mutant.function.file.path,
            function=mutant.function.name,
            line=mutant.line,
            fingerprint=fingerprint,
            status=MutantStatus.APPROVED if approved else judged.status,
            new=side is Side.POST and pair.fate.is_new and not approved,
            cosmetic=mutant.cosmetic,
            diff=mutant.diff,
            killed_by=judged.entry.killed_by,
            killed_at_base=side is Side.POST and bool(pair.pre and pair.pre.status.is_kill),
            counted=not exempt,
            tests=judged.entry.tests,
            test_count=judged.entry.test_count,
            stopped_by=judged.entry.stopped_by,
        )
