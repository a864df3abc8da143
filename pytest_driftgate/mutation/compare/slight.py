"""A text in another case, or None for False, where the tests are seen to check the value but not that detail.

SQL, HTTP headers and most flags of a library are read that way, and no rule could know them all.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from pytest_driftgate.mutation.compare.candidates import Candidate
from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.alteration import alteration

_SIGNS_OF_A_PATTERN = frozenset("[\\")


@dataclass
class Variants:
    """The mutants of one literal that the change wrote."""

    slight: list[Mutant] = field(default_factory=list)
    gross: list[Mutant] = field(default_factory=list)


def variants_among(candidates: Iterable[Candidate]) -> list[Variants]:
    """For each literal that has both kinds."""
    by_literal: dict[ast.AST, Variants] = defaultdict(Variants)
    for mutant in (candidate.mutant for candidate in candidates if candidate.written):
        altered = alteration(mutant.statement, mutant.mutated)
        if not (isinstance(altered.node, ast.Constant) and isinstance(altered.into, ast.Constant)):
            continue
        old, new = altered.node.value, altered.into.value
        if _is_slight(old, new):
            by_literal[altered.node].slight.append(mutant)
        elif type(old) is type(new):
            by_literal[altered.node].gross.append(mutant)
    return [variants for variants in by_literal.values() if variants.slight and variants.gross]


def beneath_notice(candidates: Iterable[Candidate], killed: Collection[Mutant]) -> set[Mutant]:
    """If one other case is killed, the case does matter."""
    found = set()
    for variants in variants_among(candidates):
        is_checked = all(mutant in killed for mutant in variants.gross)
        if is_checked and not any(mutant in killed for mutant in variants.slight):
            found.update(variants.slight)
    return found


def _is_slight(old: object, new: object) -> bool:
    if isinstance(old, str) and isinstance(new, str):
        # Tests that try only digits let `[0-9A-F]` live in the place of `[0-9a-f]`.
        return old.casefold() == new.casefold() and _SIGNS_OF_A_PATTERN.isdisjoint(old)
    return old is False and new is None
