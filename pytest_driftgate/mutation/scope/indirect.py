"""Changes that alter what a function does and leave its text alone: a deleted override, an edited data file."""

import ast
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.names import bound, mentions, with_derived
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, header, is_prose
from pytest_driftgate.results.mutation import Unmeasured


def follow_deletions(sides: Sides) -> tuple[list[Function], list[Unmeasured]]:
    """The inherited methods that take the place of deleted ones, and the deletions whose heir is not ours."""
    heirs: list[Function] = []
    unmeasured = []
    for before, after in sides.changed_sources:
        classes = {s.owner + s.node.name: s.node for s in after.loose if isinstance(s.node, ast.ClassDef)}
        kept = {function.name for function in after.functions}
        for function in before.functions:
            owner, _, name = function.name.rpartition(".")
            if owner not in classes or function.name in kept or function.is_stub or sides.current(function):
                continue
            found = list(_methods_named(sides, name, _ancestors(sides, classes[owner])))
            heirs += found
            if not found and ((name.startswith("__") and name.endswith("__")) or "super" in mentions(function.node)):
                reason = f"{function.name} was deleted, and what takes its place yields no mutant"
                unmeasured.append(Unmeasured(after.path, classes[owner].lineno, reason))
    return heirs, unmeasured


def follow_data(sides: Sides) -> Iterator[Function]:
    """The functions that name an edited data file of the program, themselves or through a constant."""
    for changed in sides.files:
        path = changed.path or ""
        if not changed.old_path or changed.only_moved or path.endswith(".py") or not sides.is_program(path):
            continue
        folder, _, name = path.rpartition("/")
        if not folder:
            continue  # the project's own metadata and prose
        for file in _sources_with(sides, name):
            holders = {each for s in file.loose if _names_file(header(s.node), name) for each, _ in bound(s)}
            names = with_derived(file, holders)
            yield from (f for f in file.functions if _names_file(f.node, name) or names & mentions(f.node))


def _sources_with(sides: Sides, text: str) -> Iterator[SourceFile]:
    paths = (path for path in sides.current_sources if text.encode(errors="replace") in sides.post.content(path))
    return filter(None, map(sides.post.get, paths))


def _names_file(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and node.value.rpartition("/")[2] == name
    return not is_prose(node) and any(_names_file(part, name) for part in ast.iter_child_nodes(node))


def _ancestors(sides: Sides, child: ast.ClassDef) -> set[str]:
    found: set[str] = set()
    waiting = [child]
    while waiting:
        for name in set().union(*map(mentions, waiting.pop().bases)) - found:
            found.add(name)
            nodes = (loose.node for file in _sources_with(sides, f"class {name}") for loose in file.loose)
            waiting += [node for node in nodes if isinstance(node, ast.ClassDef) and node.name == name]
    return found


def _methods_named(sides: Sides, name: str, classes: set[str]) -> Iterator[Function]:
    for owner in sorted(classes):
        for file in _sources_with(sides, f"class {owner}"):
            yield from (function for function in file.functions if f".{function.name}".endswith(f".{owner}.{name}"))
