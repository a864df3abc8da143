"""Which expression of its statement a mutant alters, and how."""

import ast
from dataclasses import dataclass
from functools import lru_cache

from pytest_driftgate.mutation.match.forms import all_parts, label, parts

_REMOVED = "removed"


@dataclass(frozen=True)
class Alteration:
    node: ast.AST
    how: str
    """The same wherever the same thing is done to the node, whatever its parts are."""
    holder: ast.AST | None = None
    """Where the node's place matters more than the node: the call that loses an argument, for one."""
    neighbour: ast.AST | None = None
    """For a swapped `and` or `or`, which stands before `node`: the operand on its other side."""
    into: ast.AST | None = None
    """Where the node is replaced as a whole: what takes its place."""


def alteration(old: ast.AST, new: ast.AST, holder: ast.AST | None = None) -> Alteration:
    """`old` and `new` are a statement before and after the mutation."""
    if isinstance(old, ast.BoolOp) and (swapped := _swapped_operator(old, new)):
        return swapped
    if label(old) == label(new):
        before, after = parts(old), parts(new)
        fields = [name for name in before if _texts(before[name]) != _texts(after[name])]
        if len(fields) == 1:
            was, now = before[fields[0]], after[fields[0]]
            differing = [(a, b) for a, b in zip(was, now, strict=False) if _text(a) != _text(b)]
            if len(was) == len(now) and len(differing) == 1:
                return alteration(*differing[0], holder=old)
            if len(was) == len(now) + 1:
                removed = differing[0][0] if differing else was[-1]
                return Alteration(removed, _REMOVED, None if isinstance(removed, ast.match_case) else old)
    is_blanked = isinstance(new, ast.Constant) and (new.value is None or label(old) == "None")
    how = _outline(new, {_text(old), *_texts(all_parts(old))})
    return Alteration(old, how, holder if is_blanked else None, into=new)


def _swapped_operator(old: ast.BoolOp, new: ast.AST) -> Alteration | None:
    """`a and b and c` is one node, and regroups when one of its operators is swapped."""
    operands = _texts(list(old.values))
    sequence: list[str] = []

    def flatten(node: ast.AST) -> None:
        if _text(node) in operands or not isinstance(node, ast.BoolOp):
            sequence.append(_text(node))
            return
        for position, value in enumerate(node.values):
            if position:
                sequence.append(label(node))
            flatten(value)

    flatten(new)
    if sequence[::2] != operands:
        return None
    for position, operator in enumerate(sequence[1::2]):
        if operator != label(old):
            return Alteration(old.values[position + 1], f"after {operator}", old, old.values[position])
    return None


def _outline(node: ast.AST, kept: set[str]) -> str:
    if _text(node) in kept:
        return "_"
    inner = [_outline(part, kept) for part in all_parts(node)]
    # An added argument must not change what it means to swap the method that is called.
    return f"{label(node)}({','.join(dict.fromkeys(inner))})"


@lru_cache(maxsize=20_000)  # each mutant of a long table would spell all of it again
def _text(node: ast.AST) -> str:
    return f"{label(node)}({','.join(_texts(all_parts(node)))})"


def _texts(nodes: list[ast.AST]) -> list[str]:
    return [_text(node) for node in nodes]
