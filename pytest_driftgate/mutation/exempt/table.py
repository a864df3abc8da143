"""Every rule by which a mutant leaves the score, with the reason that the report gives."""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from pytest_driftgate.mutation.exempt import diagnostic, excluded
from pytest_driftgate.mutation.exempt.change import Change, Place
from pytest_driftgate.mutation.exempt.project import Project
from pytest_driftgate.mutation.source import Function, statements


class Kind(StrEnum):
    COSMETIC = "cosmetic"
    EQUIVALENT = "equivalent"
    EXCLUDED = "excluded"


@dataclass(frozen=True)
class Exemption:
    kind: Kind
    reason: str


class Asked(StrEnum):
    """What a rule is asked about."""

    SURVIVOR = "survivor"
    UNRUN = "unrun"
    BOTH = "both"


@dataclass(frozen=True)
class Rule:
    kind: Kind
    asked: Asked
    holds: Callable[[Any], bool]
    """Takes a `Change` if it is asked only about survivors, and else a `Place`."""
    reason: str


_SURVIVOR, _UNRUN, _BOTH = Asked
_COSMETIC, _EQUIVALENT, _EXCLUDED = Kind

# The first rule that holds gives the reason.
RULES = (
    Rule(_EXCLUDED, _BOTH, excluded.is_for_another_environment, "for another platform, Python or entry point"),
    Rule(_EXCLUDED, _SURVIVOR, excluded.shows_only_in_another_environment, "shows only on another platform or Python"),
    Rule(_EXCLUDED, _BOTH, excluded.is_excluded_from_coverage, "excluded from coverage"),
    Rule(_EXCLUDED, _BOTH, excluded.is_omitted_from_coverage, "in a file that coverage omits"),
    Rule(_EXCLUDED, _UNRUN, excluded.is_import_fallback, "a fallback for a failed import"),
    Rule(_EXCLUDED, _SURVIVOR, excluded.changes_import_guard, "matters only where an import fails"),
    Rule(_EXCLUDED, _UNRUN, excluded.is_declared_unreachable, "declared unreachable"),
    Rule(_EXCLUDED, _UNRUN, excluded.is_auxiliary_file, "an example or a script outside the package"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_wording, "changes only a message, a log line or a type hint"),
)


class Exemptions:
    """For the copy of one side, at `root`."""

    def __init__(self, root: Path) -> None:
        self._project = Project(root)

    def of(self, function: Function, old: ast.stmt, new: ast.stmt) -> Exemption | None:
        """For a survivor that turns the statement `old` of `function` into `new`."""
        place = self._place(function, old)
        rules = (rule for rule in RULES if rule.asked is not Asked.UNRUN)
        return _first(rules, Change(place.project, place.tree, place.statement, new)) if place else None

    def of_unrun(self, function: Function, statement: ast.stmt) -> Exemption | None:
        """For a statement that no test runs, whatever the mutant."""
        place = self._place(function, statement)
        rules = (rule for rule in RULES if rule.asked is not Asked.SURVIVOR)
        return _first(rules, place) if place else None

    def _place(self, function: Function, statement: ast.stmt) -> Place | None:
        tree = self._project.tree(function.file)
        if statement in tree.parents:
            return Place(self._project, tree, statement)
        # A made-up function may hold a copy of a module's or a class's statement.
        twins = [
            node
            for node in statements(function.file.module)
            if node.lineno == getattr(statement, "lineno", 0) and ast.dump(node) == ast.dump(statement)
        ]
        return Place(self._project, tree, twins[0]) if twins else None


def _first(rules: Iterable[Rule], subject: Place) -> Exemption | None:
    for rule in rules:
        with suppress(RecursionError):  # code that is nested too deeply to read is not exempt
            if rule.holds(subject):
                return Exemption(rule.kind, rule.reason)
    return None
