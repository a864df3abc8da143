"""Mutants that change only what a person reads."""

from pytest_driftgate.mutation.exempt.change import Change
from pytest_driftgate.mutation.generate.cosmetic import is_cosmetic
from pytest_driftgate.repo.python import FunctionNode


def changes_wording(change: Change) -> bool:
    functions = [node for node in change.tree.ancestors(change.statement) if isinstance(node, FunctionNode)]
    return bool(functions) and is_cosmetic(functions[-1], change.statement, change.mutated)
