"""From a name in code to the functions of the base that it can mean."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_driftgate.mutation.scope.names import imported_names, module_name
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.type_hints import walk_without_types
from pytest_driftgate.mutation.source import Function, SourceFile

_CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_BUILTIN_METHODS = {name for kind in (str, bytes, list, dict, set, int) for name in dir(kind)}


@dataclass(frozen=True)
class Use:
    """A name in code, with what stands before its dot."""

    name: str
    holder: str | None
    """None for a plain name. Empty for what has no name itself, or only a local one."""
    is_called: bool = True


def called_as(function: Function) -> str:
    *classes, name = function.name.split(".")
    return classes[-1] if classes and name in _CONSTRUCTORS else name


def uses_in(node: ast.AST, local_names: frozenset[str]) -> set[Use]:
    uses, called = set(), set()
    for part in walk_without_types(node):  # a call comes before its parts
        match part:
            case ast.Call(func=func):
                called.add(func)
            case ast.Name(id=name) if name not in local_names:
                uses.add(Use(name, None))
            case ast.Attribute(value=ast.Name(id=holder), attr=name) if holder not in local_names - {"self", "cls"}:
                uses.add(Use(name, holder))
            case ast.Attribute(attr=name):
                uses.add(Use(name, "", part in called))
    return uses


def resolve(sides: Sides, home: SourceFile, uses: set[Use]) -> Iterator[Function]:
    """The base's functions that these names of a file can mean."""
    if not uses:
        return
    imported = dict(imported_names(home))
    paths = list(filter(sides.is_source, sides.pre.paths))
    modules = {part for path in paths for part in path.removesuffix(".py").split("/")}
    for use in sorted(uses, key=repr):
        origin = imported.get(use.name if use.holder is None else use.holder)
        if origin and origin[0] and origin[0] not in modules:
            continue  # another package's
        name = origin[-1] if origin and use.holder is None else use.name
        definition = re.compile(rb"(?:def|class) +%b\b" % re.escape(name.encode()))
        is_local = use.holder is None and origin is None and "*" not in imported
        found: list[Function] = []
        for path in [home.path] if is_local else paths:
            text = sides.pre.content(path)
            if name.encode() in text and definition.search(text) and (file := sides.pre.get(path)):
                found += [each for each in file.functions if called_as(each) == name and _fits(each, use, origin)]
        if len(found) > 1 and not use.is_called:
            continue  # a common attribute, such as `.name`, of an object that could be anything
        # Of several that share the name, those that the code points to.
        near = {module_name(home.path)} if origin is None else set(origin)
        is_exact = use.holder in (None, "self", "cls") or origin is not None
        yield from [each for each in found if is_exact and module_name(each.file.path) in near] or found


def _fits(function: Function, use: Use, origin: tuple[str, ...] | None) -> bool:
    is_method = "." in function.name and function.node.name not in _CONSTRUCTORS
    if use.holder is None:
        return not is_method
    if use.holder in ("self", "cls"):
        return is_method
    if origin is not None:
        return True
    # `.get` or `.append` on an unknown object is far more often a builtin's.
    return is_method and use.name not in _BUILTIN_METHODS
