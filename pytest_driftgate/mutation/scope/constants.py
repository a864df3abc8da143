"""Changes outside functions. mutmut does not mutate them, so the functions that read them stand in."""

import ast
import re
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.names import bindings, bound, mentions, module_name, only_in, rebound, with_derived
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, Loose, SourceFile, code_of, header, statements
from pytest_driftgate.results.mutation import Unmeasured

_METADATA = re.compile(r"__(all|slots|author|email|license|copyright|date|(version|release)\w*)__")
_IMPORT = re.compile(r"import \d*(.*):(.*)")
_VERSION = re.compile(r"_*(version(_info|_tuple)?|release)", re.IGNORECASE)


def follow_constants(sides: Sides) -> tuple[dict[Function, bool], list[Unmeasured]]:
    """The functions that read a changed value, and the changed statements that no function reads.

    A function maps to False if what it reads has only been moved or renamed.
    """
    pairs = sides.changed_sources
    readers: dict[Function, bool] = {}
    unmeasured: list[Unmeasured] = []
    added = only_in((s for _, after in pairs for s in after.loose), (s for before, _ in pairs for s in before.loose))
    removed = only_in((s for before, _ in pairs for s in before.loose), (s for _, after in pairs for s in after.loose))
    added, removed = _beyond_renames(sides, added, removed)
    for before, after in pairs:
        if not after.path:
            continue
        known, current, read = bindings(before), bindings(after), set()
        deleted = {function.name for function in before.functions if not sides.current(function)}
        for owner, name in sorted(rebound(before, after)):
            values = current[owner, name]
            is_new = not known[owner, name] and owner + name not in deleted
            is_import = all(value.startswith("import ") for value in (*known[owner, name], *values))
            if _METADATA.fullmatch(name) or (is_new and is_import) or not (values or owner in _classes(after)):
                continue
            found = list(_readers(sides, after, name, is_attribute=bool(owner)))
            if found:
                read.add(name)
            # A value that only moved here, or is new, was read by no function that has not changed itself.
            is_added = any(name in dict(bound(loose)) for loose in added)
            if not is_new or owner or is_added:
                is_required = is_added if is_new else not _is_same_import(sides, known[owner, name], values)
                readers |= {function: is_required or readers.get(function, False) for function in found}
        unmeasured += _unread(before, after, added, removed, read)
    return readers, unmeasured


def _is_same_import(sides: Sides, before: list[str], after: list[str]) -> bool:
    old, new = (_IMPORT.fullmatch(values[0]) if len(values) == 1 else None for values in (before, after))
    return bool(old and new and old[2] == new[2] and sides.renames.is_same_origin(new[2], old[1], new[1]))


def _beyond_renames(sides: Sides, added: list[Loose], removed: list[Loose]) -> tuple[list[Loose], list[Loose]]:
    really_added, really_removed = [], list(removed)
    for loose in added:
        if former := next((old for old in really_removed if sides.renames.explain(old, loose)), None):
            really_removed.remove(former)
        else:
            really_added.append(loose)
    return really_added, really_removed


def _classes(file: SourceFile) -> dict[str, ast.ClassDef]:
    """By the name that their members have as owner."""
    return {f"{s.owner}{s.node.name}.": s.node for s in file.loose if isinstance(s.node, ast.ClassDef)}


def _readers(sides: Sides, home: SourceFile, name: str, *, is_attribute: bool) -> Iterator[Function]:
    """Follow a name through the modules that import it and the values that are computed from it."""
    seen: set[tuple[str, str]] = set()
    waiting = [(home, {name})]
    while waiting:
        file, names = waiting.pop()
        names = {each for each in with_derived(file, names) if (file.path, each) not in seen}
        seen |= {(file.path, each) for each in names}
        is_attribute |= any(owner and each in names for owner, each in bindings(file))
        yield from (function for function in file.functions if _reads(function, names, is_attribute))
        module = module_name(file.path)
        for path in sides.current_sources if names else ():
            content = sides.post.content(path)
            wanted = {each for each in names if each.encode() in content or b"import *" in content}
            other = sides.post.get(path) if wanted and path != file.path else None
            if other and (taken := _taken(other, module, wanted)):
                waiting.append((other, taken))


def _reads(function: Function, names: set[str], is_attribute: bool) -> bool:
    imported_here = set()
    attributes, plain = set(), set()
    for node in ast.walk(function.node):
        if isinstance(node, ast.Name):
            plain.add(node.id)
        elif isinstance(node, ast.ImportFrom):
            imported_here |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Attribute):
            start = node.value
            while isinstance(start, ast.Attribute):
                start = start.value
            on_a_module = isinstance(start, ast.Name) and start.id not in function.local_names
            if is_attribute or on_a_module or node.attr.isupper():
                attributes.add(node.attr)
    return bool(names & (attributes | imported_here | (plain - function.local_names)))


def _taken(file: SourceFile, module: str, names: set[str]) -> set[str]:
    """Those of a module's names that this file can see: by importing them, the module, or a class of it."""
    taken = set()
    for node in statements(file.module):
        if isinstance(node, ast.ImportFrom):
            imported = {alias.name for alias in node.names}
            if node.module is None or node.module.rpartition(".")[2] == module:
                own = {name for (owner, name) in bindings(file) if not owner} - imported
                taken |= names if "*" in imported else (names & imported) | (names & mentions(file.module)) - own
            if module in imported:
                taken |= names
        elif isinstance(node, ast.Import) and any(module in alias.name.split(".") for alias in node.names):
            taken |= names
    return taken


def _unread(
    before: SourceFile, after: SourceFile, added: list[Loose], removed: list[Loose], read: set[str]
) -> Iterator[Unmeasured]:
    old_classes = {loose.node.name for loose in before.loose if isinstance(loose.node, ast.ClassDef)}
    lines = []
    for loose in (loose for loose in added if loose in after.loose and _does_work(loose)):
        names = {name for name, _ in bound(loose)}
        is_new_class = isinstance(loose.node, ast.ClassDef) and loose.node.name not in old_classes
        is_label = any(_METADATA.fullmatch(name) or (_VERSION.fullmatch(name) and not loose.owner) for name in names)
        # The readers of a lambda show nothing about the branches in it.
        has_logic = any(isinstance(part, ast.Lambda) for part in ast.walk(header(loose.node)))
        if has_logic or not (is_new_class or is_label or names & read):
            lines.append(loose.node.lineno)
    if lines:
        more = f" (and {len(lines) - 1} more in this file)" if len(lines) > 1 else ""
        yield Unmeasured(after.path, lines[0], f"changed code outside any function yields no mutant{more}")
    elif any(loose in before.loose and isinstance(loose.node, ast.Expr) for loose in removed):
        yield Unmeasured(after.path, 1, "a call outside any function was removed, which yields no mutant")
    else:
        # A base class or a decorator, perhaps of another package, reads what no function here does.
        classes, kept = _classes(after), bindings(after)
        for loose in (loose for loose in removed if loose in before.loose and _does_work(loose)):
            home = classes.get(loose.owner)
            lost = [name for name, _ in bound(loose) if name not in read and not kept[loose.owner, name]]
            if home and (home.bases or home.decorator_list) and lost and not _METADATA.fullmatch(lost[0]):
                yield Unmeasured(after.path, home.lineno, f"{loose.owner}{lost[0]} was removed, which yields no mutant")
                return


def _does_work(loose: Loose) -> bool:
    """Imports, their guards, bare annotations and type variables do none."""
    node = loose.node
    if isinstance(node, ast.If):
        return not mentions(node.test) & {"TYPE_CHECKING", "__name__"}
    if isinstance(node, ast.AnnAssign):
        return node.value is not None and "TypeAlias" not in code_of(node.annotation)
    if isinstance(node, ast.Assign):
        return not mentions(node.value) & {"TypeVar", "ParamSpec", "NewType", "getLogger", "get_logger"}
    if isinstance(node, ast.Try):
        return not any(isinstance(part, ast.Import | ast.ImportFrom) for part in node.body)
    return not isinstance(node, ast.Import | ast.ImportFrom)
