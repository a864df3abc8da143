"""Pair each mutant of the work tree with its counterpart at the base."""

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from pytest_driftgate.mutation.compare.candidates import Candidate
from pytest_driftgate.mutation.compare.slight import beneath_notice
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.alteration import alteration
from pytest_driftgate.mutation.source import Value, code_of, header
from pytest_driftgate.mutation.store.inputs import digest
from pytest_driftgate.mutation.store.outcomes import Entry
from pytest_driftgate.results.mutation import Fate, MutantStatus, Side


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
    candidate: Candidate | None = None
    """That of `post`."""
    is_beneath_notice: bool = False
    """It changes a literal slightly, and the tests do catch a gross change of it."""
    replaces_a_survivor: bool = False

    @property
    def by_side(self) -> list[tuple[Side, Judged]]:
        """Only the sides that have the mutant."""
        return [(side, judged) for side, judged in ((Side.PRE, self.pre), (Side.POST, self.post)) if judged]

    @property
    def latest(self) -> Mutant:
        return self.by_side[-1][1].mutant

    @property
    def is_unconfirmed(self) -> bool:
        """It survives in the work tree, but so far only the tests that were seen to reach it."""
        return self.post is not None and self.post.status.is_survivor and not self.post.entry.confirmed

    @cached_property
    def fate(self) -> Fate:
        pre, post = (judged.status if judged else None for judged in (self.pre, self.post))
        candidate = self.candidate
        if candidate is None:
            return Fate(pre, post, self.in_changed_code)
        return Fate(
            pre,
            post,
            self.in_changed_code,
            in_edited_statement=candidate.in_edited_statement,
            written=candidate.written,
            unrun=candidate.unrun if post is MutantStatus.NO_TESTS or candidate.undoes_an_edit else None,
            in_value=isinstance(candidate.mutant.function, Value),
            replaces_a_survivor=self.replaces_a_survivor,
            undoes_an_edit=candidate.undoes_an_edit,
            expression=_altered_expression(candidate.mutant)
            if candidate.written and post and post.is_survivor
            else None,
        )


def pair_statements(pre: Sequence[Judged], post: Sequence[Judged]) -> dict[Mutant, Judged]:
    """For one function: the counterpart of each mutant whose statement is as it was.

    Where a statement occurs several times, the place decides, and then the like outcome.
    """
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
    return counterparts


def pair_expressions(pairs: Sequence[Pair], base: Mapping[Mutant, Judged], *, tests_are_intact: bool) -> list[Pair]:
    """Give the mutants that have no counterpart yet one of their ancestors. `base` holds all that were judged."""
    taken = {pair.pre.mutant for pair in pairs if pair.pre}
    result = list(pairs)
    # Of the copies of an inlined helper, a killed one takes the ancestor: the kill is lost only if all survive.
    for position in sorted(range(len(pairs)), key=lambda position: not _is_kill(pairs[position].post)):
        pair = pairs[position]
        if pair.pre or not pair.candidate:
            continue
        ancestors = [base[mutant] for mutant in pair.candidate.ancestors if mutant in base]
        if not ancestors:
            continue
        # If the same tests let it live in a rewritten statement, it is another fault than the one that they caught.
        is_another_fault = tests_are_intact and pair.candidate.in_edited_statement
        if (is_another_fault or not pair.candidate.certain) and not _is_kill(pair.post):
            ancestors = [ancestor for ancestor in ancestors if not ancestor.status.is_kill]
        free = [ancestor for ancestor in ancestors if ancestor.mutant not in taken]
        # Where duplicates were merged, a kill of any was a kill.
        counterpart = max(free, key=_is_kill, default=None)
        if counterpart:
            taken.add(counterpart.mutant)
        is_written = not ancestors and not pair.candidate.is_rearranged
        result[position] = replace(pair, pre=counterpart, candidate=replace(pair.candidate, written=is_written))
    return result


def with_replacements_marked(pairs: Sequence[Pair], base: Mapping[Mutant, Judged]) -> list[Pair]:
    def replaces_a_survivor(pair: Pair) -> bool:
        if pair.candidate and pair.candidate.is_restated:
            return True
        replaced = pair.candidate.replaces if pair.candidate else ()
        return bool(replaced) and all(mutant in base and base[mutant].status.is_survivor for mutant in replaced)

    return [replace(pair, replaces_a_survivor=True) if replaces_a_survivor(pair) else pair for pair in pairs]


def with_slight_ones_marked(pairs: Sequence[Pair]) -> list[Pair]:
    killed = {pair.latest for pair in pairs if _is_kill(pair.post)}
    if not killed or len(killed) == len(pairs):
        return list(pairs)
    slight = beneath_notice((pair.candidate for pair in pairs if pair.candidate), killed)
    return [replace(pair, is_beneath_notice=pair.latest in slight) for pair in pairs]


def _altered_expression(mutant: Mutant) -> str:
    """The same in each copy of a statement, as in the sync and the async form of a function."""
    node = alteration(mutant.statement, mutant.mutated).node
    if isinstance(node, ast.keyword):  # to drop an argument and to blank it show the same gap
        node = node.value
    return digest(code_of(header(mutant.statement)), code_of(node))


def _is_kill(judged: Judged | None) -> bool:
    return judged is not None and judged.status.is_kill
