"""Mutants of ours that are reported only if they show a lost kill, or an edit that no test needs."""

import ast
from collections.abc import Collection, Iterator, Sequence

from pytest_driftgate.mutation.generate import own_edits
from pytest_driftgate.mutation.generate.alternatives import alternatives
from pytest_driftgate.mutation.generate.mutants import Mutant, identify, own_mutants
from pytest_driftgate.mutation.match.guards import new_guards
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.match.reordering import is_only_reordered
from pytest_driftgate.mutation.match.small_edits import small_edits
from pytest_driftgate.mutation.scope.declarations import parts
from pytest_driftgate.mutation.source import Function, children
from pytest_driftgate.results.mutation import Origin

_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def with_each_small_edit_undone(origins: Origins, pre: Function, post: Function) -> list[Mutant]:
    """Would a test notice if the bug came back?"""
    edits = [own_edits.without_guard(post, guard) for guard in new_guards(origins, pre, post)]
    edits += [own_edits.as_before(post, edit.new, pre, edit.old) for edit in small_edits(origins, pre, post)]
    if is_only_reordered(pre, post):
        edits.append(own_edits.with_the_former_body(post, pre))
    return own_mutants(post, edits)


def without_each_part(declaration: Function, positions: Sequence[int]) -> list[Mutant]:
    found = parts(declaration)
    edits = [own_edits.without_part(declaration, found[position]) for position in positions]
    return list(identify(declaration, edits, Origin.DRIFTGATE))


def of_kept_code(
    origins: Origins,
    pre: Function,
    post: Function,
    kept: list[ast.stmt],
    mutated: Collection[ast.stmt],
    *,
    only_tests_changed: bool,
    catches_otherwise: bool,
) -> tuple[list[Mutant], list[Mutant]]:
    """On both sides, the faults that mutmut does not make. `mutated` are the statements of which it makes any."""

    def edits_of(function: Function, statement: ast.stmt, today: ast.stmt) -> Iterator[own_edits.Edit]:
        yield from _dropped_parts(function, statement, is_bare=today not in mutated)
        if only_tests_changed:
            yield from _dropped_precautions(function, statement)
        error = statement.exc if isinstance(statement, ast.Raise) else None
        if isinstance(error, ast.Call) and (only_tests_changed or not catches_otherwise):
            yield from own_edits.of_wider_types(function, error)

    heirs = {origin: statement for statement in kept for origin in origins.of(statement)}
    formers = [old for old in pre.inner_statements if old in heirs]
    before = own_mutants(pre, [edit for old in formers for edit in edits_of(pre, old, heirs[old])])
    after = own_mutants(post, [edit for new in kept for edit in edits_of(post, new, new)])
    on_both = {mutant.change for mutant in before} & {mutant.change for mutant in after}
    return [one for one in before if one.change in on_both], [one for one in after if one.change in on_both]


def _dropped_parts(function: Function, statement: ast.stmt, *, is_bare: bool) -> Iterator[own_edits.Edit]:
    # A test that only checks that a call is made kills no mutant of its arguments.
    if isinstance(statement, ast.Expr) or (is_bare and not children(statement)):
        yield from own_edits.edits_of(function, statement)
    for alternative in alternatives(statement):
        yield own_edits.dropped(function, alternative)


def _dropped_precautions(function: Function, statement: ast.stmt) -> Iterator[own_edits.Edit]:
    """A fix in a caller often makes one of these needless, and then no test is to blame."""
    if function.node.name != "__repr__":  # its exact text is for debugging
        yield from own_edits.without_each_refinement(function, statement)
    match statement:
        case ast.If(body=[*_, last], orelse=[]) if not isinstance(last, _JUMPS):  # no statement shows the other path
            yield own_edits.without_guard(function, statement)
        case ast.Try(handlers=handlers):
            for caught in (handler.type for handler in handlers if isinstance(handler.type, ast.Tuple)):
                yield from own_edits.without_each_type(function, caught)
            yield from own_edits.without_cleanup_after_errors(function, statement)
