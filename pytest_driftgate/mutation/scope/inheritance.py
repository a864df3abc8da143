"""The program's classes and their ancestors, by bare name."""

import ast
from collections.abc import Iterator, Sequence

from pytest_driftgate.mutation.scope.names import classes_of, mentions
from pytest_driftgate.mutation.scope.sides import Sides


def classes_named(sides: Sides, name: str) -> Iterator[ast.ClassDef]:
    for file in sides.sources_with(f"class {name}"):
        yield from (node for node in classes_of(file).values() if node.name == name)


def ancestors(sides: Sides, bases: Sequence[ast.expr]) -> set[str]:
    """The names of these bases and of all theirs. Those of a library's class are not known."""
    found: set[str] = set()
    waiting = list(bases)
    while waiting:
        for name in _class_names(waiting.pop()) - found:
            found.add(name)
            waiting += [base for node in classes_named(sides, name) for base in node.bases]
    return found


def has_a_subclass(sides: Sides, name: str) -> bool:
    classes = (node for file in sides.sources_with(name) for node in classes_of(file).values())
    return any(name in _class_names(base) for node in classes for base in node.bases)


def _class_names(base: ast.expr) -> set[str]:
    match base:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return {name}
        case ast.Subscript():
            return _class_names(base.value)
    return mentions(base)  # a call may build the base from any class that it is given
