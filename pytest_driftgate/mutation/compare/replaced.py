"""A survivor that only takes the place of one that the base had. The tests are then no weaker, so it does not block."""

import ast
from collections.abc import Mapping, Sequence

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.alteration import alteration
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import code_of


def replaced_by(
    mutant: Mutant, origins: Origins, former: Sequence[Mutant], reworded: Mapping[ast.AST, ast.AST]
) -> tuple[Mutant, ...]:
    """The base's mutants that make the very same statement, or that alter the sentence which this one's replaces."""
    in_its_place = [old for old in former if old.statement in origins.of(mutant.statement)]
    if old_text := reworded.get(alteration(mutant.statement, mutant.mutated).node):
        return tuple(old for old in in_its_place if alteration(old.statement, old.mutated).node is old_text)
    return tuple(old for old in in_its_place if code_of(old.mutated) == code_of(mutant.mutated))
