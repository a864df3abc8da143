"""Groups the mutants of both sides that can be judged only together."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

from pytest_driftgate.mutation.compare.candidates import Candidate
from pytest_driftgate.mutation.compare.slight import variants_among
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.scope.targets import Target
from pytest_driftgate.results.mutation import Side


@dataclass(eq=False)
class Family:
    """Mostly one mutant and its counterpart. Equal statements, inlined helpers and slight variants make more."""

    candidates: list[tuple[Target, Candidate]] = field(default_factory=list)
    former: list[tuple[Target, Mutant]] = field(default_factory=list)
    """Those of the targets' former selves."""

    @property
    def targets(self) -> list[Target]:
        return list(dict.fromkeys(target for target, _ in (*self.candidates, *self.former)))

    @property
    def is_required(self) -> bool:
        return any(target.required for target in self.targets)

    @property
    def is_extra(self) -> bool:
        return bool(self.candidates) and all(candidate.is_extra for _, candidate in self.candidates)

    @property
    def is_unrun(self) -> bool:
        return any(candidate.unrun for _, candidate in self.candidates)

    @property
    def is_written(self) -> bool:
        """It alters an expression that the change wrote, or code that it left without a test."""
        return self.is_unrun or any(candidate.written for _, candidate in self.candidates)

    @property
    def is_edited(self) -> bool:
        """That, or it lies in the rest of such a statement."""
        return self.is_written or any(candidate.in_edited_statement for _, candidate in self.candidates)

    def on(self, side: Side) -> list[Mutant]:
        if side is Side.POST:
            return [candidate.mutant for _, candidate in self.candidates]
        ancestors = [ancestor for _, candidate in self.candidates for ancestor in candidate.ancestors]
        return list(dict.fromkeys([*(mutant for _, mutant in self.former), *ancestors]))


def families_of(chosen: Mapping[Target, tuple[list[Mutant], list[Candidate]]]) -> list[Family]:
    """In the order of the source, which is the same on every machine."""
    parents: dict[Hashable, Hashable] = {}

    def root(key: Hashable) -> Hashable:
        while key in parents:
            key = parents[key]
        return key

    def join(one: Hashable, other: Hashable) -> None:
        if root(one) != root(other):
            parents[root(one)] = root(other)

    for target, (former, candidates) in chosen.items():
        for mutant in former:
            join(mutant, (target, mutant.change))
        for candidate in candidates:
            for ancestor in (*candidate.ancestors, *candidate.replaces):
                join(ancestor, (target, candidate.mutant.change))
        for variants in variants_among(candidates):
            for mutant in (*variants.slight, *variants.gross):
                join((target, mutant.change), (target, variants.gross[0].change))
    families: dict[Hashable, Family] = defaultdict(Family)
    for target, (former, candidates) in chosen.items():
        for candidate in candidates:
            families[root((target, candidate.mutant.change))].candidates.append((target, candidate))
        for mutant in former:
            families[root(mutant)].former.append((target, mutant))
    return list(families.values())


def without_extras(families: Iterable[Family]) -> list[Family]:
    return [family for family in families if not family.is_extra]


def share_of(families: list[Family], shard: tuple[int, int]) -> list[Family]:
    """Markers of unrun code go last: a machine on which other code runs must still deal the rest alike."""
    number, count = shard
    in_order = sorted(families, key=lambda family: any(candidate.is_marker for _, candidate in family.candidates))
    return in_order[number - 1 :: count]
