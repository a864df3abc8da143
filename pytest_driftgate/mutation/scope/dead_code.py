"""Functions that a change leaves unused. No test of them is worth asking for."""

import ast
from collections.abc import Iterator
from functools import lru_cache

from pytest_driftgate.mutation.scope.names import mentions, strings
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, Sources, header

_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "functools", "cache", "lru_cache", "cached_property"}


def is_dead(sides: Sides, function: Function, seen: frozenset[Function] = frozenset()) -> bool:
    """A private function that the program named at the base, and that no live code of it names now.

    One that was never named must be found in another way, as by `getattr` or a base class of another package.
    """
    name, former = function.node.name, sides.former(function)
    is_private = name.startswith("_") and not name.endswith("__")
    decorators = set().union(*map(mentions, function.node.decorator_list))
    if former is None or not is_private or decorators - _PLAIN_DECORATORS:  # a decorator may register it
        return False
    seen |= {function}
    for user in _users(sides, sides.post, name):
        if user is None or (user not in seen and not is_dead(sides, user, seen)):
            return False
    return any(user is not former for user in _users(sides, sides.pre, former.node.name))


def _users(sides: Sides, side: Sources, name: str) -> Iterator[Function | None]:
    """The functions of the program that spell a name. None stands for code outside functions."""
    for path in side.paths:
        if not (sides.is_python(path) and name.encode() in side.content(path) and sides.is_program(path)):
            continue
        file = side.get(path)
        if file is None:
            yield None
            continue
        yield from (user for user, names in _spelled_in(file) if name in names)


@lru_cache(maxsize=64)  # each private function of a wide scope asks about the same files
def _spelled_in(file: SourceFile) -> list[tuple[Function | None, set[str]]]:
    outside = {name for loose in file.loose for name in _spelled(header(loose.node))}
    return [(None, outside), *((function, _spelled(function.node)) for function in file.functions)]


def _spelled(node: ast.AST) -> set[str]:
    imported = {part.name for part in ast.walk(node) if isinstance(part, ast.alias) and part.asname}
    return mentions(node) | strings(node) | imported
