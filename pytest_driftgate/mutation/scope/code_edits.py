"""The tests that depend on what differs between two forms of a Python file of the suite."""

import ast
import sys
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.case_tables import grown_tables
from pytest_driftgate.mutation.scope.dependent_tests import IMPLICIT, DependentTests
from pytest_driftgate.mutation.scope.edits import fixture_names, is_autouse, is_fixture, is_hook, is_kept
from pytest_driftgate.mutation.scope.names import (
    Name,
    affected_names,
    bindings,
    bound,
    classes_of,
    functions_by_name,
    imported_names,
    mentions,
    module_name,
    only_in,
    rebound,
)
from pytest_driftgate.mutation.scope.renamed_tests import renamed_in
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.suite_subset import EVERY
from pytest_driftgate.mutation.scope.type_hints import loose_without_types
from pytest_driftgate.mutation.source import Function, SourceFile


def examine_code(dependents: DependentTests, old: SourceFile, new: SourceFile) -> None:
    before, after = functions_by_name(old), functions_by_name(new)
    added = [name for name in after if name not in before]
    names = {name for name in before if not is_kept(before[name], after[name])}
    if dependents.sides.is_test(old.path):
        names -= renamed_in(old, new).keys()
    for name in added:
        names |= _examine_addition(dependents, old, name, after[name][0])
    for fixture in _newly_imported_automatic_fixtures(dependents.sides, old, new):
        dependents.add_implicit(old, ("", fixture), is_plugin=True)
    harmless = dependents.sides.renames.imports_that_follow_a_move(old, new)
    harmless |= {("", name) for name in grown_tables(old, new) if dependents.texts.mentioning(name) == [old.path]}
    harmless |= {("", name) for name in _unused_standard_imports(old, new)}
    names |= rebound(old, new) - harmless
    names |= _changed_blocks(old, new)

    # Nothing old can depend on a member of a new class.
    owners = {"", *classes_of(old)}
    dependents.follow(old, {(owner, name) for owner, name in names if owner in owners})


def _newly_imported_automatic_fixtures(sides: Sides, old: SourceFile, new: SourceFile) -> Iterator[str]:
    """No test of the base has them among its fixtures."""
    added = {source[-2:] for _, source in imported_names(new)} - {source[-2:] for _, source in imported_names(old)}
    modules = {source[0] for source in added}
    for path in sides.post.paths if added else ():
        may_define_one = module_name(path) in modules and b"autouse" in sides.post.content(path)
        if may_define_one and (file := sides.post.get(path)):
            names = (function.name for function in file.functions if is_autouse(function))
            yield from (name for name in names if (module_name(path), name) in added)


def _unused_standard_imports(old: SourceFile, new: SourceFile) -> set[str]:
    """Those that went with their last use, which is judged where it stood."""
    imported = {name for name, source in imported_names(old) if source == (name,) and name in sys.stdlib_module_names}
    return imported - mentions(new.module) if imported else imported


def _examine_addition(dependents: DependentTests, old: SourceFile, name: Name, function: Function) -> set[Name]:
    """Returns the name of a new function if it may override or shadow something."""
    owner, word = name
    texts = dependents.texts
    dependents.found.fixtures.update(filter(texts.mentioning, fixture_names(function)))
    is_plugin = is_autouse(function) or is_hook(function)
    if is_plugin or IMPLICIT.fullmatch(word):
        dependents.add_implicit(old, name, is_plugin=is_plugin)
        return set()
    if owner and word.startswith("test") and not is_fixture(function) and not texts.reading_as_attribute(word):
        # Nothing calls it, so it can only take the place of an inherited test.
        if texts.mentioning(word):
            dependents.found.tests.add((old.path, owner.split(".")[-2], word))
        return set()
    if owner and word.startswith(("__", "assert")):
        return {name}  # Python or unittest calls it, though no test spells it
    was_bound = any(word == each for _, each in bindings(old))
    is_plain_test = not owner and word.startswith("test")
    return {name} if was_bound or (not is_plain_test and texts.mentioning(word)) else set()


def _changed_blocks(old: SourceFile, new: SourceFile) -> set[Name]:
    """The tables, the classes, or the whole file, on which a changed statement acts other than by binding a name."""
    names = set()
    before, after = loose_without_types(old), loose_without_types(new)
    removed = [(old, loose) for loose in only_in(before, after)]
    added = [(new, loose) for loose in only_in(after, before)]
    for file, loose in (*removed, *added):
        affected = affected_names(file, loose)
        if isinstance(loose.node, ast.ClassDef):
            names.add((f"{loose.owner}{loose.node.name}.", EVERY))
        elif not affected or mentions(loose.node) & {"importorskip", "skip"}:
            names.add((loose.owner, EVERY))
        elif not bound(loose):
            names.update((loose.owner, name) for name in affected)
    return names
