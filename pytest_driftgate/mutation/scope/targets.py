"""The functions to mutate, as far as the sources alone can tell."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from pytest_driftgate.errors import InputError
from pytest_driftgate.mutation.generate.mutmut_config import read_mutmut_config
from pytest_driftgate.mutation.scope.callees import lost_callees
from pytest_driftgate.mutation.scope.chosen import chosen_functions
from pytest_driftgate.mutation.scope.constants import follow_constants
from pytest_driftgate.mutation.scope.dead_code import is_dead
from pytest_driftgate.mutation.scope.effects import changed_decorators
from pytest_driftgate.mutation.scope.indirect import follow_data, follow_deletions
from pytest_driftgate.mutation.scope.layout import Layout
from pytest_driftgate.mutation.scope.leaks import replaced_functions
from pytest_driftgate.mutation.scope.same_code import is_same_code
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Effect, Function, SourceFile, code_of
from pytest_driftgate.repo.paths import is_code_path
from pytest_driftgate.results.mutation import Unmeasured


@dataclass(frozen=True, eq=False)
class Target:
    pre: Function | None
    post: Function
    changed: bool
    """Its own code is new or differs."""
    required: bool
    """Measured first; a budget that runs out on it is an error."""
    reason: str = ""
    """Why it is in scope, as a clause for the report."""


@dataclass
class Scope:
    sides: Sides
    targets: dict[Function, Target] = field(default_factory=dict)
    unmeasured: list[Unmeasured] = field(default_factory=list)
    effects: dict[Effect, Effect | None] = field(default_factory=dict)
    """Those that the change wrote, each with its former self. They become targets along with the values."""
    declared: dict[Function, tuple[int, ...]] = field(default_factory=dict)
    """Unchanged declarations, each with the positions of the parts that a weakened test may have checked."""
    is_chosen: bool = False
    """The user named it, so it does not claim to cover the change."""
    altered: set[Function] = field(default_factory=set)
    """Those that may act otherwise than at the base, or have lost a caller."""
    apart_from_changes: set[Function] = field(default_factory=set)
    """Those that weakened tests ran, of which none ran altered or removed code."""
    tests_apart_from_changes: set[str] = field(default_factory=set)
    """The node ids of the weakened tests that ran no such code."""

    @cached_property
    def catches_otherwise(self) -> bool:
        """A new or edited handler may hide the type of an error from every test."""
        return any(_handlers(after) - _handlers(before) for before, after in self.sides.changed_sources)

    def only_tests_changed(self, function: Function) -> bool:
        """No edit to the program can be why its tests notice less."""
        nothing_changed = not self.altered and not any(target.changed for target in self.targets.values())
        return nothing_changed or function in self.apart_from_changes

    def add(self, function: Function, reason: str, *, changed: bool = False, required: bool = False) -> None:
        """The first reason stands."""
        former = self.sides.former(function)
        always_a_stub = function.is_stub and (former is None or former.is_stub)
        if function not in self.targets and not always_a_stub:
            self.targets[function] = Target(former, function, changed, required, reason)

    def add_unedited(self, function: Function, reason: str) -> None:
        """For a function that may have lost tests. Dead code and the tests' own support need none."""
        if function in self.targets or is_dead(self.sides, function):
            return
        if not self.sides.is_test_support(function.file.path):
            self.add(function, reason)


def chosen_scope(sides: Sides, names: Sequence[str]) -> Scope:
    """Just what the user named. Raises `InputError`."""
    scope = Scope(sides, is_chosen=True)
    for name in names:
        for function in chosen_functions(sides, name):
            changed = _is_edited(sides, function) and not _only_follows_renames(sides, function)
            scope.add(function, f"{name} is named as a target", changed=changed, required=True)
    return scope


def find_scope(sides: Sides, breadth: str) -> Scope:
    """`breadth` is changed, files or all."""
    scope = Scope(sides)
    in_changed_files = [function for _, after in sides.changed_sources for function in after.functions]
    respelled = []
    for function in in_changed_files:
        if not _is_edited(sides, function):
            continue
        if _only_follows_renames(sides, function):
            respelled.append(function)  # compared with the base, but its old survivors are not this change's
        else:
            former = sides.former(function)
            scope.add(function, "the change edits it" if former else "the change adds it", changed=True, required=True)
            if former:
                scope.effects |= changed_decorators(former, function)
    _add_affected(scope)
    scope.altered.update(scope.targets)
    for function in respelled:
        scope.add(function, "it follows a rename or a move")
    for function, caller in lost_callees(sides):
        scope.add_unedited(function, f"{caller} used it at the base, and no longer does")
        scope.altered.add(function)
    for function, path in replaced_functions(sides):
        scope.add_unedited(function, f"{path} replaces it, perhaps for other tests too")
    if breadth != "changed":
        for function in in_changed_files:
            scope.add(function, "the change edits its file")
    if breadth == "all":
        for file in filter(None, map(sides.post.get, sides.current_sources)):
            for function in file.functions:
                scope.add(function, "the scope is 'all'")
    scope.unmeasured += [*_new_pragmas(sides), *_out_of_reach(sides)]
    return scope


def _handlers(file: SourceFile) -> Counter[str]:
    caught = Counter[str]()
    for node in ast.walk(file.module):
        match node:
            case ast.ExceptHandler(type=types):
                caught[code_of(types)] += 1
            case ast.Call(func=ast.Name(id="suppress") | ast.Attribute(attr="suppress")):
                caught[code_of(node)] += 1
    return caught


def _is_edited(sides: Sides, function: Function) -> bool:
    former = sides.former(function)
    return former is None or not is_same_code(former, function)


def _only_follows_renames(sides: Sides, function: Function) -> bool:
    former = sides.former(function)
    return former is not None and sides.renames.explain(former, function)


def _add_affected(scope: Scope) -> None:
    """The functions that the change touches without editing them."""
    sides = scope.sides
    readers, effects, unread = follow_constants(sides)
    scope.effects |= effects
    inherited, not_inherited = follow_deletions(sides)
    scope.unmeasured += [*unread, *not_inherited]
    for function, name in readers.of_changed.items():
        scope.add(function, f"it reads {name}, which changed", required=True)
    for function, deleted in inherited.items():
        scope.add(function, f"it takes the place of {deleted.name}, which was deleted")
    for function, path in follow_data(sides):
        scope.add(function, f"it names {path}, which changed")
    for function, name in readers.of_moved.items():
        scope.add(function, f"it reads {name}, which was moved or renamed")


def _new_pragmas(sides: Sides) -> Iterator[Unmeasured]:
    def is_pragma(line: str) -> bool:
        return "# pragma:" in line and "no mutate" in line

    old = Counter(line.strip() for before, _ in sides.changed_sources for line in before.lines if is_pragma(line))
    for _, after in sides.changed_sources:
        for number, line in enumerate(after.lines, 1):
            if is_pragma(line):
                old[line.strip()] -= 1
                if old[line.strip()] < 0:
                    yield Unmeasured(after.path, number, "a new or edited '# pragma: no mutate' hides code")


def _out_of_reach(sides: Sides) -> Iterator[Unmeasured]:
    old_layout = Layout(sides.pre.root, sides.pre.paths)
    if hidden := _hidden_with_its_tests(sides, old_layout):
        yield Unmeasured(hidden, 1, "this change edits tests, and also excludes the file in mutmut's settings")
    for file in sides.files:
        path = file.path
        if path is None or not sides.is_program(path):
            continue
        if not sides.is_python(path):
            if is_code_path(path) and not path.endswith(".pyi") and not file.only_moved:
                yield Unmeasured(path, 1, "only Python is mutated")
        elif not sides.layout.allows(path):
            if old_layout.allows(file.old_path or path):
                yield Unmeasured(path, 1, "this change also excludes the file in mutmut's settings")
        elif sides.post.get(path) is None:
            yield Unmeasured(path, 1, "the file does not parse as Python")
        elif _turns_off_mutants(sides):
            yield Unmeasured(path, 1, "this change also turns off some mutants in mutmut's settings")


def _hidden_with_its_tests(sides: Sides, old_layout: Layout) -> str | None:
    """An untouched file that the change excludes while it edits tests, so that no lost kill in it can show."""
    edited = {name for file in sides.files for name in file.names}
    edits_settings = any(name.endswith(("pyproject.toml", "setup.cfg")) for name in edited)
    if not edits_settings or not any(map(sides.is_test, edited)):
        return None
    for path in sides.post.paths:
        is_untouched_program = path.endswith(".py") and path not in edited and sides.is_program(path)
        if is_untouched_program and old_layout.allows(path) and not sides.layout.allows(path):
            return path
    return None


def _turns_off_mutants(sides: Sides) -> bool:
    try:
        old = read_mutmut_config(sides.pre.root)
    except InputError:  # the change may be what mends it
        return False
    turned_off = {*sides.config.do_not_mutate_patterns, *sides.config.disable_mutation_types}
    return bool(turned_off.difference(old.do_not_mutate_patterns, old.disable_mutation_types))
