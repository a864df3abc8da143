"""A method that reads its class's own attribute, and not the changed one of the same name in another class."""

import ast

from pytest_driftgate.mutation.scope.inheritance import has_a_subclass
from pytest_driftgate.mutation.scope.names import bound, classes_of, mentions, with_derived
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile


def reads_its_own(sides: Sides, method: Function, source: SourceFile, changed: ast.ClassDef, name: str) -> bool:
    """`source` is the file of the class whose attribute has changed."""
    owner = f"{method.name.rpartition('.')[0]}."
    home = classes_of(method.file).get(owner)
    if home is None or home.name == changed.name or name not in mentions(method.node):
        return False
    related = with_derived(method.file, with_derived(source, {name}))
    if not _has_a_value_of_its_own(method.file, owner, name, related) or _is_set_on_instances(home, name):
        return False
    return _reads_only_through_self(method, name, related) and not has_a_subclass(sides, home.name)


def _has_a_value_of_its_own(file: SourceFile, owner: str, name: str, related: set[str]) -> bool:
    binders = [loose.node for loose in file.loose if loose.owner == owner and name in bound(loose)]
    values = [getattr(node, "value", None) for node in binders]
    return bool(values) and all(value and related.isdisjoint(mentions(value)) for value in values)


def _is_set_on_instances(home: ast.ClassDef, name: str) -> bool:
    attributes = (node for node in ast.walk(home) if isinstance(node, ast.Attribute))
    return any(node.attr == name and isinstance(node.ctx, ast.Store) for node in attributes)


def _reads_only_through_self(method: Function, name: str, related: set[str]) -> bool:
    for node in ast.walk(method.node):
        match node:
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=read) if read == name:
                pass
            case ast.Attribute(attr=read) | ast.Name(id=read) if read in related:
                return False
    return True
