"""The functions that read a name of a module or class."""

import ast
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.names import bindings, mentions, module_name, with_derived
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.type_hints import walk_without_types
from pytest_driftgate.mutation.source import Function, SourceFile, statements


def readers_of(sides: Sides, home: SourceFile, name: str, *, is_attribute: bool) -> Iterator[Function]:
    """Follow a name through the modules that import it and the values that are computed from it."""
    seen: set[tuple[str, str]] = set()
    waiting = [(home, {name})]
    while waiting:
        file, names = waiting.pop()
        names = {each for each in with_derived(file, names) if (file.path, each) not in seen}
        if not names:
            continue
        seen.update((file.path, each) for each in names)
        # Once a class holds the value, any object may carry it.
        is_attribute |= any(owner and each in names for owner, each in bindings(file))
        yield from (function for function in file.functions if _reads(function, names, is_attribute))
        waiting += _importers(sides, file, names)


def _importers(sides: Sides, home: SourceFile, names: set[str]) -> Iterator[tuple[SourceFile, set[str]]]:
    for path in sides.current_sources:
        content = sides.post.content(path)
        wanted = {name for name in names if name.encode() in content or b"import *" in content}
        if not wanted or path == home.path:
            continue
        file = sides.post.get(path)
        if file and (taken := _taken(file, module_name(home.path), wanted)):
            yield file, taken


def _reads(function: Function, names: set[str], is_attribute: bool) -> bool:
    read = set()
    for node in walk_without_types(function.node):
        if isinstance(node, ast.Name) and node.id not in function.local_names:
            read.add(node.id)
        elif isinstance(node, ast.ImportFrom):
            read.update(alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and (is_attribute or _may_be_of_a_module(node, function)):
            read.add(node.attr)
    return bool(names & read)


def _may_be_of_a_module(node: ast.Attribute, function: Function) -> bool:
    start = node.value
    while isinstance(start, ast.Attribute):
        start = start.value
    return node.attr.isupper() or (isinstance(start, ast.Name) and start.id not in function.local_names)


def _taken(file: SourceFile, module: str, names: set[str]) -> set[str]:
    """Those of a module's names that this file can see: by importing them, the module, or a class of it."""
    taken = set()
    for node in statements(file.module):
        if isinstance(node, ast.Import):
            if any(module in alias.name.split(".") for alias in node.names):
                return names
        elif isinstance(node, ast.ImportFrom):
            imported = {alias.name for alias in node.names}
            is_from_it = node.module is None or node.module.rpartition(".")[2] == module
            if module in imported or (is_from_it and "*" in imported):
                return names
            if is_from_it:
                own = {name for owner, name in bindings(file) if not owner} - imported
                taken |= names & (imported | (mentions(file.module) - own))
    return taken
