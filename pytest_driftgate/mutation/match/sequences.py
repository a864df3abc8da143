"""Pair the items of two sequences of nodes."""

import ast
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from difflib import SequenceMatcher
from typing import TypeVar

from pytest_driftgate.mutation.source import statements

Node = TypeVar("Node", bound=ast.AST)
Key = Callable[[Node], Hashable]


def equal_runs(old: Sequence[Node], new: Sequence[Node], key: Key[Node]) -> list[list[tuple[Node, Node]]]:
    """The stretches that both have, in the same order."""
    matcher = SequenceMatcher(None, list(map(key, old)), list(map(key, new)), autojunk=False)
    blocks = [block for block in matcher.get_matching_blocks() if block.size]
    return [[(old[a + step], new[b + step]) for step in range(size)] for a, b, size in blocks]


def equal_pairs(old: Sequence[Node], new: Sequence[Node], key: Key[Node]) -> list[tuple[Node, Node]]:
    """Those that kept their order, and then those that changed places."""
    pairs = [pair for run in equal_runs(old, new, key) for pair in run]
    paired = {node for pair in pairs for node in pair}
    waiting = defaultdict(list)
    for node in old:
        if node not in paired:
            waiting[key(node)].append(node)
    for node in new:
        if node not in paired and waiting[key(node)]:
            pairs.append((waiting[key(node)].pop(0), node))
    return pairs


def equal_statements(
    old: Sequence[ast.stmt], new: Sequence[ast.stmt], key: Key[ast.AST]
) -> list[tuple[ast.stmt, ast.stmt]]:
    """A diff alone may give the `return` of an old guard to a new guard below it, which makes a longer run."""
    pairs = dict(equal_pairs(old, new, key))
    for old_holder, new_holder in list(pairs.items()):
        for was, now in zip(getattr(old_holder, "body", ()), getattr(new_holder, "body", ()), strict=False):
            has_strayed = was in pairs and pairs[was] not in statements(new_holder)
            if has_strayed and now not in pairs.values() and key(was) == key(now):
                pairs[was] = now
    return list(pairs.items())


def pairs_in_place(old: Sequence[Node], new: Sequence[Node], key: Key[Node]) -> list[tuple[Node, Node]]:
    """The equal ones, and then the rest in order."""
    pairs = equal_pairs(old, new, key)
    paired = {node for pair in pairs for node in pair}
    rest = ([node for node in side if node not in paired] for side in (old, new))
    return [*pairs, *zip(*rest, strict=False)]
