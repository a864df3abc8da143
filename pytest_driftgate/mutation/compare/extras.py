"""Mutants of ours that are reported only if they show a lost kill, or an edit that no test needs."""

import ast
from collections.abc import Collection, Iterator

from pytest_driftgate.mutation.generate import own_edits
from pytest_driftgate.mutation.generate.alternatives import alternatives
from pytest_driftgate.mutation.generate.mutants import Mutant, own_mutants
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.match.small_edits import new_guards, small_edits
from pytest_driftgate.mutation.source import Function, children

_JUMPS = (ast.Return, ast.Raise, ast.Continue, ast.Break)


def with_each_small_edit_undone(origins: Origins, pre: Function, post: Function) -> list[Mutant]:
    """Would a test notice if the bug came back?"""
    edits = [own_edits.without_guard(post, guard) for guard in new_guards(origins, pre, post)]
    edits += [own_edits.as_before(post, edit.new, pre, edit.old) for edit in small_edits(origins, pre, post)]
    return own_mutants(post, edits)


def of_kept_code(
    origins: Origins, pre: Function, post: Function, kept: list[ast.stmt], mutated: Collection[ast.stmt]
) -> tuple[list[Mutant], list[Mutant]]:
    """On both sides, the faults that mutmut does not make. `mutated` are the statements of which it makes any."""
    in_former = set(pre.inner_statements)
    edits_before: list[own_edits.Edit] = []
    edits_after: list[own_edits.Edit] = []
    for statement in kept:
        is_bare = statement not in mutated
        edits_after += _edits_of(post, statement, is_bare=is_bare)
        for origin in origins.of(statement):
            if isinstance(origin, ast.stmt) and origin in in_former:
                in_former.remove(origin)
                edits_before += _edits_of(pre, origin, is_bare=is_bare)
    before, after = own_mutants(pre, edits_before), own_mutants(post, edits_after)
    on_both = {mutant.change for mutant in before} & {mutant.change for mutant in after}
    return [one for one in before if one.change in on_both], [one for one in after if one.change in on_both]


def _edits_of(function: Function, statement: ast.stmt, *, is_bare: bool) -> Iterator[own_edits.Edit]:
    match statement:
        case ast.If(body=[*_, last], orelse=[]) if not isinstance(last, _JUMPS):  # no statement shows the other path
            yield own_edits.without_guard(function, statement)
        case ast.Try(handlers=handlers):
            for caught in (handler.type for handler in handlers if isinstance(handler.type, ast.Tuple)):
                yield from own_edits.without_each_type(function, caught)
        case ast.Raise(exc=ast.Call() as error):
            yield own_edits.of_any_type(function, error)
            yield from own_edits.edits_of(function, statement) if is_bare else ()
        case ast.Expr():  # a test that only checks that a call is made kills no mutant of its arguments
            yield from own_edits.edits_of(function, statement)
        case _ if is_bare and not children(statement):
            yield from own_edits.edits_of(function, statement)
    for alternative in alternatives(statement):
        yield own_edits.dropped(function, alternative)
