"""A survivor that only takes the place of one that the base had. The tests are then no weaker, so it does not block."""

import ast
from collections.abc import Mapping, Sequence

from pytest_driftgate.mutation.generate.mutants import Mutant
from pytest_driftgate.mutation.match.alteration import alteration
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, code_of


def replaced_by(
    mutant: Mutant, origins: Origins, former: Sequence[Mutant], reworded: Mapping[ast.AST, ast.AST]
) -> tuple[Mutant, ...]:
    """The base's mutants of the sentence that this one's replaces, or of what a named constant now stands for."""
    node = alteration(mutant.statement, mutant.mutated).node
    in_its_place = [old for old in former if old.statement in origins.of(mutant.statement)]
    if node in reworded:
        return tuple(old for old in in_its_place if alteration(old.statement, old.mutated).node is reworded[node])
    if _is_a_global_name(node, mutant.function):
        return tuple(old for old in in_its_place if code_of(old.mutated) == code_of(mutant.mutated))
    return ()


def _is_a_global_name(node: ast.AST, function: Function) -> bool:
    if isinstance(node, ast.Attribute):
        return _is_a_global_name(node.value, function)
    return isinstance(node, ast.Name) and node.id not in function.local_names
