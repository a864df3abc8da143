"""Every rule by which a mutant leaves the score, with the reason that the report gives."""

import ast
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import Any

from pytest_driftgate.mutation.exempt import aliases, control, diagnostic, excluded, texts, values
from pytest_driftgate.mutation.exempt.change import Change, Place
from pytest_driftgate.mutation.exempt.project import Project
from pytest_driftgate.mutation.exempt.tree import last_name
from pytest_driftgate.mutation.source import Function, statements


class Kind(StrEnum):
    COSMETIC = "cosmetic"
    EQUIVALENT = "equivalent"
    EXCLUDED = "excluded"


@dataclass(frozen=True)
class Exemption:
    kind: Kind
    reason: str

    @property
    def covers_its_statement(self) -> bool:
        """No test need even run it. A guard needs one, whatever its error says."""
        return self.kind is Kind.EXCLUDED or self.reason in (_WORDING, _DIAGNOSTIC_OUTPUT)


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

FOR_ANOTHER_ENVIRONMENT = "for another platform, Python or entry point"
FOR_A_FAILED_IMPORT = "a fallback for a failed import"
_WORDING = "a message, a log line or a cast"
_DIAGNOSTIC_OUTPUT = "diagnostic output"

# The first rule that holds gives the reason.
RULES = (
    Rule(_EXCLUDED, _BOTH, excluded.is_for_another_environment, FOR_ANOTHER_ENVIRONMENT),
    Rule(_EXCLUDED, _SURVIVOR, excluded.shows_only_in_another_environment, "shows only on another platform or Python"),
    Rule(_EXCLUDED, _BOTH, excluded.is_excluded_from_coverage, "excluded from coverage"),
    Rule(_EXCLUDED, _BOTH, excluded.is_omitted_from_coverage, "in a file that coverage omits"),
    Rule(_EXCLUDED, _UNRUN, excluded.is_import_fallback, FOR_A_FAILED_IMPORT),
    Rule(_EXCLUDED, _SURVIVOR, excluded.changes_import_guard, "matters only where an import fails"),
    Rule(_EXCLUDED, _UNRUN, excluded.is_declared_unreachable, "declared unreachable"),
    Rule(_EXCLUDED, _UNRUN, excluded.declines_another_type, "an operator that declines another type"),
    Rule(_EXCLUDED, _SURVIVOR, excluded.changes_an_excluded_clause, "a clause that is not meant to run"),
    Rule(_EXCLUDED, _UNRUN, excluded.is_auxiliary_file, "an example or a script outside the package"),
    Rule(_EXCLUDED, _SURVIVOR, texts.leaves_the_encoding_to_the_locale, "shows only in another locale"),
    Rule(_EQUIVALENT, _SURVIVOR, texts.respells_an_encoding, "an encoding's name in another case"),
    Rule(_EQUIVALENT, _SURVIVOR, texts.changes_case_that_a_pattern_ignores, "the pattern ignores case"),
    Rule(_EQUIVALENT, _SURVIVOR, texts.changes_case_that_is_then_lost, "the text's case is then lost"),
    Rule(_EQUIVALENT, _SURVIVOR, texts.adds_a_letter_to_strip, "only adds X to the characters stripped"),
    Rule(_EQUIVALENT, _SURVIVOR, texts.splits_further_than_is_read, "the piece that is read is the same"),
    Rule(_EQUIVALENT, _SURVIVOR, values.gives_the_default, "the argument equals its default"),
    Rule(_EQUIVALENT, _SURVIVOR, aliases.gives_another_name, "another name for the same thing"),
    Rule(_EQUIVALENT, _SURVIVOR, values.exits_with_success, "the exit status is 0 either way"),
    Rule(_EQUIVALENT, _SURVIVOR, values.changes_zip_strictness, "zip's check of lengths"),
    Rule(_EQUIVALENT, _SURVIVOR, values.makes_a_hash_constant, "a constant hash only costs time"),
    Rule(_EQUIVALENT, _SURVIVOR, values.is_only_tested, "the value is only tested, with the same result"),
    Rule(_EQUIVALENT, _SURVIVOR, control.is_overwritten_before_use, "the value is overwritten before it is read"),
    Rule(_EQUIVALENT, _SURVIVOR, control.jumps_to_the_same_place, "the loop or function goes on in the same place"),
    Rule(_EQUIVALENT, _SURVIVOR, control.moves_the_edge_of_a_clamp, "equal values give the same result"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_wording, _WORDING),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_a_named_message, "a text that is used only as a message"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_what_an_error_quotes, "what an exception quotes"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_what_an_own_error_says, "what an exception says"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_a_cause, "an exception's cause"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_diagnostic_output, _DIAGNOSTIC_OUTPUT),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_a_stacklevel, "the line that a warning points at"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_help, "a help text"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_an_indent, "the layout of JSON"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_a_label, "a label for people and tools"),
    Rule(_COSMETIC, _SURVIVOR, diagnostic.changes_a_type_declaration, "a declaration for type checkers"),
    Rule(_COSMETIC, _UNRUN, diagnostic.is_in_a_repr, "a representation for debugging"),
)


class Exemptions:
    """For the copy of one side, at `root`."""

    def __init__(self, root: Path) -> None:
        self._project = Project(root)

    def of(self, function: Function, old: ast.stmt, new: ast.stmt) -> Exemption | None:
        """For a survivor that turns the statement `old` of `function` into `new`."""
        place = self._place(function, old)
        rules = [rule for rule in RULES if rule.asked is not Asked.UNRUN]
        if _is_tripwire(new) and not _is_tripwire(old):
            # Its survival says that nothing runs the statement. To be a log line is no excuse for that.
            rules = [rule for rule in RULES if rule.asked is Asked.BOTH]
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


def _is_tripwire(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Raise) and last_name(statement.exc or statement) == "AssertionError"


def _first(rules: Iterable[Rule], subject: Place) -> Exemption | None:
    for rule in rules:
        with suppress(RecursionError):  # code that is too deep to read is not exempt, and no reason to stop the run
            if rule.holds(subject):
                return Exemption(rule.kind, rule.reason)
    return None
