"""A kill that an edit of the code has ended, and no weaker test.

The edit may have made the mutant harmless, as by a later bound or a longer tuple. It is then another fault than the one
that the base's tests caught. That does not hold where the whole statement has ceased to matter.
"""

import ast
from dataclasses import replace

from pytest_driftgate.mutation.compare.families import Family
from pytest_driftgate.mutation.compare.pairs import Pair
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.alteration import alteration
from pytest_driftgate.results.mutation import MutantStatus

_OPPOSITES = ({ast.Eq, ast.NotEq}, {ast.Is, ast.IsNot}, {ast.In, ast.NotIn})


def as_new_if_masked(pair: Pair) -> Pair:
    """The pair as it stands if no test is to blame. The very same pair where that makes no difference."""
    if not (pair.pre and pair.post and pair.candidate) or pair.candidate.hidden:
        return pair
    is_lost = pair.pre.status is MutantStatus.KILLED and pair.post.status is MutantStatus.SURVIVED
    if not is_lost or _voids_its_statement(pair.latest):
        return pair
    return replace(pair, pre=None, candidate=replace(pair.candidate, written=True))


def can_at_most_be_masked(family: Family) -> bool:
    """Unless a weakened test killed it. Then it cannot show a lost kill."""
    if family.is_edited or not family.candidates or not all(target.changed for target in family.targets):
        return False
    candidates = [candidate for _, candidate in family.candidates]
    return not any(one.ancestors or one.hidden or _voids_its_statement(one.mutant) for one in candidates)


def _voids_its_statement(mutant: Mutant) -> bool:
    """It blanks the whole value, or turns a condition round."""
    altered = alteration(mutant.statement, mutant.mutated)
    match altered.node, altered.into:
        case ast.Compare(ops=[old]), ast.Compare(ops=[new]):
            return {type(old), type(new)} in _OPPOSITES
        case ast.UnaryOp(op=ast.Not()), _:
            return True
    return altered.holder is mutant.statement
