"""The statements that only arrange the base's steps in another way, as where a nested `if` becomes an early return."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pytest_driftgate.mutation.match.control_flow import Link, links_of
from pytest_driftgate.mutation.match.headers import headers
from pytest_driftgate.mutation.source import Function, children

_Kind = tuple[str, str, str]


@lru_cache(maxsize=256)
def rearranged(former: Function, function: Function) -> frozenset[ast.stmt]:
    """Those whose every link the base had too, and as often. They take no path that the base did not have."""
    on_one_side = former.local_names ^ function.local_names
    try:
        before, after = links_of(former, on_one_side), links_of(function, on_one_side)
    except RecursionError:  # code that is too deep to read counts as written
        return frozenset()
    new_kinds = _counted(after) - _counted(before)
    old = _statements_of(after) - _statements_of([link for link in after if _kind(link) in new_kinds])
    return frozenset(_not_pasted(function.node, old, _copies(former, function)))


def _not_pasted(holder: ast.AST, old: frozenset[ast.stmt], copies: set[ast.stmt]) -> Iterator[ast.stmt]:
    """Code that was pasted from elsewhere in the function has old links too, once it is entered by a new one."""
    follows_an_edit = False
    for node in children(holder):
        if not isinstance(node, ast.stmt):  # a handler or a case
            yield from _not_pasted(node, old, copies)
            continue
        is_old = node in old and not (follows_an_edit and node in copies)
        follows_an_edit |= not is_old
        if is_old:
            yield node
        if is_old or isinstance(node, ast.For | ast.AsyncFor | ast.While):  # the links of a pasted loop are all new
            yield from _not_pasted(node, old, copies)


def _copies(former: Function, function: Function) -> set[ast.stmt]:
    """The statements of which the base had some, but fewer."""
    before, after = headers(former), headers(function)
    had, has = Counter(before.values()), Counter(after.values())
    return {statement for statement, code in after.items() if 0 < had[code] < has[code]}


def _statements_of(links: Sequence[Link]) -> frozenset[ast.stmt]:
    return frozenset(statement for link in links for statement in link.statements)


def _counted(links: Sequence[Link]) -> Counter[_Kind]:
    """Several statements may make the very same link."""
    distinct = {(link.source, link.outcome): link for link in links}
    return Counter(map(_kind, distinct.values()))


def _kind(link: Link) -> _Kind:
    return link.source.label, link.outcome, link.target.label
