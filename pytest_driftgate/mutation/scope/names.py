"""What the statements outside functions bind, and who reads it."""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from pytest_driftgate.mutation.scope.same_code import plain_code_of
from pytest_driftgate.mutation.scope.this_python import never_run
from pytest_driftgate.mutation.scope.type_hints import loose_without_types, walk_without_types
from pytest_driftgate.mutation.source import Function, Loose, SourceFile, children, does_nothing, header, statements

Name = tuple[str, str]
"""The classes around a binding, with dots, and the name that it binds."""
TABLES = (ast.List, ast.Set, ast.Dict, ast.ListComp, ast.SetComp, ast.DictComp)


def module_name(path: str) -> str:
    """The last part of the name under which a file is imported."""
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def name_of(function: Function) -> Name:
    return function.name.removesuffix(function.node.name), function.node.name


def functions_by_name(file: SourceFile) -> dict[Name, list[Function]]:
    found = defaultdict(list)
    for function in file.functions:
        found[name_of(function)].append(function)
    return found


def classes_of(file: SourceFile) -> dict[str, ast.ClassDef]:
    """By the name that their members have as owner."""
    found = {}
    for loose in loose_without_types(file):
        if isinstance(loose.node, ast.ClassDef):
            found[f"{loose.owner}{loose.node.name}."] = loose.node
    return found


def bound(loose: Loose) -> list[str]:
    """The names that a statement binds or alters."""
    node = loose.node
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name.partition(".")[0] for alias in node.names]
    if not isinstance(node, ast.Assign | ast.AnnAssign | ast.AugAssign):
        return []
    targets = node.targets if isinstance(node, ast.Assign) else [node.target]
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]


def _values(loose: Loose) -> list[str]:
    """For each name of `bound`, text that changes when its value does."""
    node = loose.node
    if isinstance(node, ast.ImportFrom):
        return [f"import {node.level}{node.module}:{alias.name}" for alias in node.names]
    if isinstance(node, ast.Import):  # `import a.b` binds the same `a` as `import a`
        return [f"import :{alias.name if alias.asname else alias.name.partition('.')[0]}" for alias in node.names]
    return [plain_code_of(loose.node) for _ in bound(loose)]


def affected_names(file: SourceFile, loose: Loose) -> list[str]:
    """The names through which alone a statement acts. None at all where it may act on anything."""
    match loose.node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name)))) if _is_a_table(file, name):
            return [name]
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.If() | ast.Try() | ast.For() | ast.With():
            return _affected_by_block(file, loose)
    return [] if alters_an_object(loose.node) else bound(loose)


def alters_an_object(statement: ast.stmt) -> bool:
    """Other code may hold that object under any name."""
    parts = ast.walk(header(statement))
    return any(isinstance(part, ast.Attribute | ast.Subscript) and isinstance(part.ctx, ast.Store) for part in parts)


def _affected_by_block(file: SourceFile, block: Loose) -> list[str]:
    """It acts through the statements in it, as an import with a fallback does."""
    handlers = getattr(block.node, "handlers", [])
    held = [node for holder in (block.node, *handlers) for node in children(holder) if isinstance(node, ast.stmt)]
    acting = [node for node in held if not does_nothing(node) and not isinstance(node, ast.Continue)]
    inner = [affected_names(file, Loose(block.owner, node)) for node in acting]
    if not all(inner):
        return []
    parts = ast.walk(header(block.node))
    own = [part.id for part in parts if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)]
    return [*own, *chain.from_iterable(inner)]


def _is_a_table(file: SourceFile, name: str) -> bool:
    """The file itself spells it out, so a call such as `CASES.append(row)` alters nothing else."""
    sources = [loose.node for loose in file.loose if name in bound(loose)]
    values = [getattr(node, "value", None) for node in sources]
    return bool(values) and all(isinstance(value, TABLES) for value in values)


def bindings(file: SourceFile) -> dict[Name, list[str]]:
    found: dict[Name, list[str]] = defaultdict(list)
    for_other_versions = never_run(file)
    for loose in loose_without_types(file):
        if loose.node in for_other_versions:
            continue
        for name, value in zip(bound(loose), _values(loose), strict=True):
            is_imported_again = isinstance(loose.node, ast.Import) and found[loose.owner, name][-1:] == [value]
            if not is_imported_again:
                found[loose.owner, name].append(value)
    return found


def rebound(before: SourceFile, after: SourceFile) -> set[Name]:
    """Names that were added, removed or given another value."""
    old, new = bindings(before), bindings(after)
    return {name for name in {*old, *new} if old[name] != new[name]}


def only_in(these: Iterable[Loose], those: Iterable[Loose]) -> list[Loose]:
    spare = Counter((loose.owner, plain_code_of(loose.node)) for loose in those)
    found = []
    for loose in these:
        key = loose.owner, plain_code_of(loose.node)
        spare[key] -= 1
        if spare[key] < 0:
            found.append(loose)
    return found


def mentions(node: ast.AST) -> set[str]:
    """The names and attributes that appear in a node. One that only a type checker reads does not."""
    found = set()
    for part in walk_without_types(node):
        if isinstance(part, ast.Name):
            found.add(part.id)
        elif isinstance(part, ast.Attribute):
            found.add(part.attr)
    return found


def strings(node: ast.AST) -> set[str]:
    parts = walk_without_types(node)
    return {part.value for part in parts if isinstance(part, ast.Constant) and isinstance(part.value, str)}


def with_derived(file: SourceFile, names: set[str]) -> set[str]:
    """Add the names whose values are computed from these, or that import them under another name."""
    names = set(names)
    read = {loose: mentions(header(loose.node)) for loose in file.loose if bound(loose)}
    while True:
        derived = set()
        for loose, mentioned in read.items():
            if isinstance(loose.node, ast.ImportFrom):
                derived |= {alias.asname for alias in loose.node.names if alias.asname and alias.name in names}
            elif names & mentioned:
                derived |= set(bound(loose))
        if derived <= names:
            return names
        names |= derived


def imported_names(file: SourceFile) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each imported name with the parts of its dotted source. The first is empty for a relative import."""
    for node in statements(file.module):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], tuple(alias.name.split("."))
        elif isinstance(node, ast.ImportFrom):
            module = ("." if node.level else "") + (node.module or "")
            for alias in node.names:
                yield alias.asname or alias.name, (*module.split("."), alias.name)
