"""Test code that replaces a part of the program for good, so that other tests no longer enter it."""

import ast
import re
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.names import functions_by_name, imported_names, mentions, module_name, only_in
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, header

Dotted = tuple[str, ...]
"""The parts of what is replaced, from its top module on."""
_CLEANUP = re.compile(r"(async)?tear_?down\w*|stop(all)?|add\w*cleanup|addfinalizer", re.IGNORECASE)
_MODULES = ("sys", "modules")


def replaced_functions(sides: Sides) -> Iterator[tuple[Function, str]]:
    """Each function that new or edited test code may leave replaced, with that code's file."""
    for changed in sides.files:
        if not (changed.path and sides.is_test_code(changed.path)):
            continue
        old, new = sides.pre.get(changed.old_path), sides.post.get(changed.path)
        for dotted in sorted(new_leaks(old, new)) if old and new else ():
            yield from ((function, changed.path) for function in _functions_at(sides, dotted))


def new_leaks(old: SourceFile, new: SourceFile) -> set[Dotted]:
    before, after = functions_by_name(old), functions_by_name(new)
    edited = {name for name in {*before, *after} if not _have_equal_code(before[name], after[name])}
    if any(_cleans_up(function) for name in edited for function in before[name]):
        nodes: list[ast.AST] = [new.module]  # it may have stopped undoing any of them
    else:
        nodes = [function.node for name in edited for function in after[name]]
        nodes += [header(loose.node) for loose in only_in(new.loose, old.loose)]
    imported = dict(imported_names(new))
    leaks: set[Dotted] = set()
    for node in nodes:
        leaks |= set(_replaced_in(node, imported)) - _restored_in(node, imported)
    return leaks - {()}


def replaces(dotted: Dotted, function: Function) -> bool:
    """The function itself, its class or its module."""
    return dotted[-1] in (*function.name.split("."), module_name(function.file.path))


def _cleans_up(function: Function) -> bool:
    return any(map(_CLEANUP.fullmatch, {function.node.name, *mentions(function.node)}))


def _have_equal_code(old: list[Function], new: list[Function]) -> bool:
    return len(old) == len(new) and all(map(Function.has_code_of, old, new))


def _functions_at(sides: Sides, dotted: Dotted) -> list[Function]:
    paths = sides.current_sources
    if dotted[0] and not any(f"/{dotted[0]}/" in f"/{path.removesuffix('.py')}/" for path in paths):
        return []  # another package's
    files = [*sides.sources_with(f"def {dotted[-1]}"), *sides.sources_with(f"class {dotted[-1]}")]
    files += filter(None, (sides.post.get(path) for path in paths if module_name(path) == dotted[-1]))
    found = [function for file in files for function in file.functions if replaces(dotted, function)]
    # It may be replaced where it is imported, not where it is defined.
    return [function for function in found if module_name(function.file.path) in dotted] or found


def _replaced_in(node: ast.AST, imported: dict[str, Dotted]) -> Iterator[Dotted]:
    undone: set[ast.AST] = set()
    for part in ast.walk(node):  # a node comes before those inside it
        undone.update(getattr(part, "decorator_list", ()))
        match part:
            case ast.withitem(context_expr=manager):
                undone.add(manager)
            case ast.Attribute(ctx=ast.Store()):
                yield _dotted(part, imported)
            case ast.Subscript(value=table, slice=key, ctx=ast.Store()) if _dotted(table, imported) == _MODULES:
                yield _dotted(key, imported)
            case ast.Call(func=func, args=arguments) if part not in undone:
                yield from _replaced_by_call(func, arguments, imported)


def _restored_in(node: ast.AST, imported: dict[str, Dotted]) -> set[Dotted]:
    """What a `finally` sets is being put back."""
    restored: set[Dotted] = set()
    for part in ast.walk(node):
        for statement in part.finalbody if isinstance(part, ast.Try) else ():
            restored.update(_replaced_in(statement, imported))
    return restored


def _replaced_by_call(func: ast.expr, arguments: list[ast.expr], imported: dict[str, Dotted]) -> Iterator[Dotted]:
    """`monkeypatch` and `mocker` undo their work. They are fixtures, so they have no dotted name."""
    called = ("setattr",) if isinstance(func, ast.Name) and func.id == "setattr" else _dotted(func, imported)
    match called, arguments:
        case ([*_, "patch"], [target, *_]):
            yield _dotted(target, imported)
        case (["setattr"] | [*_, "patch", "object"], [holder, ast.Constant(value=str(name)), *_]):
            if start := _dotted(holder, imported):
                yield (*start, name)
        case (["sys", "modules", "setdefault"], [key, *_]):
            yield _dotted(key, imported)
        case (["sys", "modules", "update"] | [*_, "patch", "dict"], [*_, ast.Dict(keys=keys)]):
            if called[0] == "sys" or _MODULES in [_dotted(argument, imported) for argument in arguments]:
                yield from (_dotted(key, imported) for key in keys if key)


def _dotted(node: ast.expr, imported: dict[str, Dotted]) -> Dotted:
    """Empty for what does not start at an import."""
    match node:
        case ast.Constant(value=str(text)):
            return tuple(text.split("."))
        case ast.Name(id=name) if name in imported:
            source = imported[name]
            return source[:1] if source[0] == name and source[-1] != name else source  # `import a.b` binds `a`
        case ast.Attribute(value=holder, attr=name) if start := _dotted(holder, imported):
            return (*start, name)
    return ()
