"""Changed statements outside functions that only a type checker can tell from what was there."""

import ast
import copy
import re
from collections.abc import Sequence

from pytest_driftgate.mutation.scope.inheritance import ancestors, classes_named
from pytest_driftgate.mutation.scope.names import bound, mentions
from pytest_driftgate.mutation.scope.same_code import plain_code_of
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.type_hints import GENERIC_TYPES, hint_of, looks_like_an_alias
from pytest_driftgate.mutation.source import Loose

_BLIND_TO_ARGUMENTS = {*GENERIC_TYPES, "ABC", "object"}
_READERS_OF_ARGUMENTS = ("__class_getitem__", "__orig_bases__", "get_original_bases")


def is_only_about_types(sides: Sides, added: Loose, removed: Sequence[Loose]) -> bool:
    node = added.node
    if not isinstance(node, ast.ClassDef):
        return _only_names_a_type(sides, added)
    formers = [loose.node for loose in removed if loose.owner == added.owner and isinstance(loose.node, ast.ClassDef)]
    is_alike = _without_type_arguments(node) in map(_without_type_arguments, formers)
    return is_alike and not _may_read_type_arguments(sides, node)


def _only_names_a_type(sides: Sides, loose: Loose) -> bool:
    """An alias that hints use, or one of a type that `typing` or the builtins offer."""
    if not looks_like_an_alias(loose.node) and not _declares_a_typed_dict(loose.node):
        return False
    names = set(bound(loose))
    for file in (file for name in names for file in sides.sources_with(name)):
        for hint in filter(None, map(hint_of, ast.walk(file.module))):
            if names.intersection(re.findall(r"\w+", ast.unparse(hint))):
                return True
    return not names or bool(mentions(loose.node) & GENERIC_TYPES)


def _declares_a_typed_dict(node: ast.stmt) -> bool:
    """At run time it is a plain `dict`, as its form with `class` is."""
    match node:
        case ast.Assign(value=ast.Call(func=ast.Name(id="TypedDict") | ast.Attribute(attr="TypedDict")) as call):
            return sum(isinstance(part, ast.Call) for part in ast.walk(call)) == 1
    return False


def _without_type_arguments(node: ast.ClassDef) -> str:
    bare = copy.copy(node)
    bare.bases = [base.value if isinstance(base, ast.Subscript) else base for base in node.bases]
    return plain_code_of(bare)


def _may_read_type_arguments(sides: Sides, node: ast.ClassDef) -> bool:
    """A library's base class may, as pydantic's models do, and so may a metaclass or a decorator."""
    family = [node]
    for name in ancestors(sides, node.bases):
        own = list(classes_named(sides, name))
        if not own and name not in _BLIND_TO_ARGUMENTS:
            return True
        family += own
    if any(member.keywords or member.decorator_list for member in family):
        return True
    return any(file for reader in _READERS_OF_ARGUMENTS for file in sides.sources_with(reader))
