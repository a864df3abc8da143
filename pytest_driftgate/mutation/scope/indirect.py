"""Changes that alter what a function does and leave its text alone: a deleted override, an edited data file."""

import ast
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.inheritance import ancestors
from pytest_driftgate.mutation.scope.names import bound, classes_of, mentions, name_of, with_derived
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, SourceFile, header, is_prose
from pytest_driftgate.results.mutation import Unmeasured

_NEEDED_ONLY_BY_PYTHON_2 = frozenset({"__ne__", "__unicode__", "__nonzero__", "__cmp__", "__div__", "__long__"})


def follow_deletions(sides: Sides) -> tuple[dict[Function, Function], list[Unmeasured]]:
    """Each inherited method with the deleted one whose place it takes, and the deletions after which none does."""
    inherited: dict[Function, Function] = {}
    unmeasured = []
    for before, after in sides.changed_sources:
        classes = classes_of(after)
        kept = {function.name for function in after.functions}
        for function in before.functions:
            owner, name = name_of(function)
            if owner not in classes or function.name in kept or function.is_stub or sides.current(function):
                continue
            found = list(_methods_named(sides, name, ancestors(sides, classes[owner].bases)))
            inherited |= dict.fromkeys(found, function)
            # Any other method may simply have been unused.
            was_an_override = (name.startswith("__") and name.endswith("__")) or "super" in mentions(function.node)
            if was_an_override and not found and name not in _NEEDED_ONLY_BY_PYTHON_2:
                reason = f"{function.name} was deleted, and what takes its place yields no mutant"
                unmeasured.append(Unmeasured(after.path, classes[owner].lineno, reason))
    return inherited, unmeasured


def follow_data(sides: Sides) -> Iterator[tuple[Function, str]]:
    """Each function that names an edited data file of the program, itself or through a constant, with the file."""
    for changed in sides.files:
        path = changed.path or ""
        if not changed.old_path or changed.only_moved or sides.is_python(path) or not sides.is_program(path):
            continue
        folder, _, name = path.rpartition("/")
        if not folder:
            continue  # the project's own metadata and prose
        for file in sides.sources_with(name):
            yield from ((function, path) for function in _functions_naming(file, name))


def _functions_naming(file: SourceFile, file_name: str) -> Iterator[Function]:
    constants: set[str] = set()
    for loose in file.loose:
        if _names_file(header(loose.node), file_name):
            constants.update(bound(loose))
    constants = with_derived(file, constants)
    for function in file.functions:
        if _names_file(function.node, file_name) or constants & mentions(function.node):
            yield function


def _names_file(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str) and node.value.rpartition("/")[2] == name
    return not is_prose(node) and any(_names_file(part, name) for part in ast.iter_child_nodes(node))


def _methods_named(sides: Sides, name: str, classes: set[str]) -> Iterator[Function]:
    for owner in sorted(classes):
        for file in sides.sources_with(f"class {owner}"):
            yield from (function for function in file.functions if f".{function.name}".endswith(f".{owner}.{name}"))
