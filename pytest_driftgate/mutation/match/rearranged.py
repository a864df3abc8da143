"""The statements that only arrange the base's steps in another way, as where a nested `if` becomes an early return."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache

from pytest_driftgate.mutation.match.control_flow import Link, links_of
from pytest_driftgate.mutation.source import Function, statements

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
    new = [link for link in after if _kind(link) in new_kinds]
    # A guard that has moved up may lead to the same exit, but skips more on the way.
    moved = {link.source for link in new} & {link.target for link in new}
    new += [link for link in after if link.source in moved]
    old = _statements_of(after) - _statements_of(new)
    return old.difference(_in_new_branches(function, old))


def _in_new_branches(function: Function, old: frozenset[ast.stmt]) -> Iterator[ast.stmt]:
    """A branch that was pasted from another has old links, once it is entered."""
    for node in ast.walk(function.node):
        if not isinstance(node, ast.If | ast.ExceptHandler | ast.match_case):
            continue
        for branch in (node.body, getattr(node, "orelse", [])):
            if branch and branch[0] not in old:
                yield from (inner for statement in branch for inner in statements(statement))


def _statements_of(links: Sequence[Link]) -> frozenset[ast.stmt]:
    return frozenset(statement for link in links for statement in link.statements)


def _counted(links: Sequence[Link]) -> Counter[_Kind]:
    """Several statements may make the very same link."""
    distinct = {(link.source, link.outcome): link for link in links}
    return Counter(map(_kind, distinct.values()))


def _kind(link: Link) -> _Kind:
    return link.source.label, link.outcome, link.target.label
