"""Changes outside functions. mutmut does not mutate them, so the functions that read them stand in."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_driftgate.mutation.scope.effects import as_effect, with_formers
from pytest_driftgate.mutation.scope.names import bindings, bound, classes_of, mentions, only_in, rebound
from pytest_driftgate.mutation.scope.own_attributes import reads_its_own
from pytest_driftgate.mutation.scope.readers import readers_of
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.type_hints import loose_without_types
from pytest_driftgate.mutation.scope.type_statements import is_only_about_types
from pytest_driftgate.mutation.scope.values import value_name
from pytest_driftgate.mutation.source import Effect, Function, Loose, SourceFile, code_of, header, statements
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.results.mutation import Unmeasured

_METADATA = re.compile(r"__(all|lazy_modules|slots|author|email|license|copyright|date|(version|release)\w*)__")
_MAKE_A_LOGGER = frozenset({"getLogger", "get_logger"})
_MAKE_NO_DATA = _MAKE_A_LOGGER | {"TypeVar", "ParamSpec", "NewType"}
_IMPORT = re.compile(r"import \d*(.*):(.*)")
_LABEL = re.compile(
    r"_*(version(_info|_tuple)?|release)"
    r"|__(authors?\w*|credits|maintainers?|contact|status|title|summary|description|ur[il]|homepage|docformat)__",
    re.IGNORECASE,
)


@dataclass
class Readers:
    """Functions, each with a name that it reads."""

    of_changed: dict[Function, str] = field(default_factory=dict)
    of_moved: dict[Function, str] = field(default_factory=dict)
    """The value has only been moved or renamed."""


def follow_constants(sides: Sides) -> tuple[Readers, dict[Effect, Effect | None], list[Unmeasured]]:
    """The functions that read a changed value. Then the changed statements that none reads: with a mutant, or not."""
    readers = Readers()
    effects: dict[Effect, Effect | None] = {}
    unmeasured: list[Unmeasured] = []
    added, removed = _changed_statements(sides)
    newly_bound = {name for loose in added for name in bound(loose)}
    beyond_types = [loose for loose in added if not is_only_about_types(sides, loose, removed)]
    former_classes = {owner for before, _ in sides.changed_sources for owner in classes_of(before)}
    for before, after in sides.changed_sources:
        if not after.path:
            continue
        old_values, new_values = bindings(before), bindings(after)
        deleted = {function.name for function in before.functions if not sides.current(function)}
        read = set()
        followed = sides.renames.imports_that_follow_a_move(before, after)
        for owner, name in sorted(rebound(before, after) - followed):
            old, new = old_values[owner, name], new_values[owner, name]
            is_new = not old and owner + name not in deleted
            is_new_import = is_new and all(value.startswith("import ") for value in new)
            is_gone = not new and owner not in classes_of(after)  # a class may inherit another value
            is_a_logger = bool(new) and all(_holds_only_a_logger(file, owner, name) for file in (before, after))
            if is_new_import or is_gone or is_a_logger or _METADATA.fullmatch(name):
                continue
            found = list(readers_of(sides, after, name, is_attribute=bool(owner)))
            if changed := classes_of(after).get(owner):
                found = [function for function in found if not reads_its_own(sides, function, after, changed, name)]
            if found:
                read.add(name)
            # A value that only moved here was read by no function that has not changed itself.
            has_moved_whole = not owner or (owner in former_classes and owner not in classes_of(before))
            if is_new and has_moved_whole and name not in newly_bound:
                continue
            is_changed = name in newly_bound if is_new else not _is_same_import(sides, old, new)
            group = readers.of_changed if is_changed else readers.of_moved
            for function in found:
                group.setdefault(function, owner + name)
        unread = list(_unread_additions(before, after, beyond_types, read))
        gone = list(_working(removed, before))
        written = with_formers(_effects(unread, after), _effects(gone, before))
        effects |= written
        measured = {effect.node.body[0] for pair in written.items() for effect in pair if effect}
        unread, gone = ([loose for loose in some if loose.node not in measured] for some in (unread, gone))
        if place := _without_a_mutant(after, unread) or _unread_removal(after, gone, read):
            unmeasured.append(place)
    return readers, effects, unmeasured


def _effects(statements: list[Loose], file: SourceFile) -> list[Effect]:
    return [effect for loose in statements if (effect := as_effect(loose, file))]


def _changed_statements(sides: Sides) -> tuple[list[Loose], list[Loose]]:
    """Those added and those removed, in all files together, less what was only moved or follows a rename."""
    old = [loose for before, _ in sides.changed_sources for loose in loose_without_types(before)]
    new = [loose for _, after in sides.changed_sources for loose in loose_without_types(after)]
    added, removed = [], only_in(old, new)
    for loose in only_in(new, old):
        former = next((each for each in removed if sides.renames.explain(each, loose)), None)
        if former:
            removed.remove(former)
        else:
            added.append(loose)
    return added, removed


def _holds_only_a_logger(file: SourceFile, owner: str, name: str) -> bool:
    """True too where the file does not bind the name."""
    binders = (loose.node for loose in file.loose if loose.owner == owner and name in bound(loose))
    return all(map(_makes_a_logger, binders))


def _makes_a_logger(statement: ast.stmt) -> bool:
    match getattr(statement, "value", None):
        case ast.Call(func=ast.Name(id=called) | ast.Attribute(attr=called)):
            return called in _MAKE_A_LOGGER
    return False


def _is_same_import(sides: Sides, before: list[str], after: list[str]) -> bool:
    if len(before) != 1 or len(after) != 1:
        return False
    old, new = _IMPORT.fullmatch(before[0]), _IMPORT.fullmatch(after[0])
    return bool(old and new and old[2] == new[2] and sides.renames.is_same_origin(new[2], old[1], new[1]))


def _unread_additions(before: SourceFile, after: SourceFile, added: list[Loose], read: set[str]) -> Iterator[Loose]:
    old_classes = classes_of(before)
    yield from (loose for loose in added if loose in after.loose and _chooses_anew(loose, before))
    for loose in _working(added, after):
        if value_name(loose, after):
            continue  # it gets mutants of its own
        names = set(bound(loose))
        is_new_class = isinstance(loose.node, ast.ClassDef) and f"{loose.owner}{loose.node.name}." not in old_classes
        is_label = any(_METADATA.fullmatch(name) or (_LABEL.fullmatch(name) and not loose.owner) for name in names)
        # The readers of a lambda show nothing about the branches in it.
        has_logic = any(isinstance(part, ast.Lambda) for part in ast.walk(header(loose.node)))
        if has_logic or not (is_new_class or is_label or names & read):
            yield loose


def _without_a_mutant(after: SourceFile, unread: list[Loose]) -> Unmeasured | None:
    lines = [loose.node.lineno for loose in unread]
    if not lines:
        return None
    more = f" (and {len(lines) - 1} more in this file)" if len(lines) > 1 else ""
    return Unmeasured(after.path, min(lines), f"changed code outside any function yields no mutant{more}")


def _unread_removal(after: SourceFile, gone: list[Loose], read: set[str]) -> Unmeasured | None:
    if any(isinstance(loose.node, ast.Expr) for loose in gone):
        return Unmeasured(after.path, 1, "a call outside any function was removed, which yields no mutant")
    classes, kept = classes_of(after), bindings(after)
    for loose in gone:
        # A base class or a decorator, perhaps of another package, reads what no function here does.
        home = classes.get(loose.owner)
        if home is None or not (home.bases or home.decorator_list):
            continue
        lost = [name for name in bound(loose) if name not in read and not kept[loose.owner, name]]
        if lost and not _METADATA.fullmatch(lost[0]):
            return Unmeasured(after.path, home.lineno, f"{loose.owner}{lost[0]} was removed, which yields no mutant")
    return None


def _working(statements: list[Loose], file: SourceFile) -> Iterator[Loose]:
    return (loose for loose in statements if loose in file.loose and _does_work(loose))


def _does_work(loose: Loose) -> bool:
    """Imports, their guards, bare annotations and type variables do none."""
    node = loose.node
    if isinstance(node, ast.If):
        return not mentions(node.test) & {"TYPE_CHECKING", "__name__"} and not _chooses_by_version(node)
    if isinstance(node, ast.AnnAssign) and "TypeAlias" in code_of(node.annotation):
        return False
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return node.value is not None and mentions(node.value).isdisjoint(_MAKE_NO_DATA)
    if isinstance(node, ast.Try):
        return not any(isinstance(part, ast.Import | ast.ImportFrom) for part in node.body)
    return not isinstance(node, ast.Import | ast.ImportFrom)


def _chooses_by_version(node: ast.If) -> bool:
    """Among imports, or among forms of the same functions. A new or edited form is measured as any other."""
    branches = node.body, node.orelse
    first, second = map(_function_names, branches)
    others = [part for branch in branches for part in branch if not isinstance(part, FunctionNode)]
    inside = [each for part in others for each in statements(part)]
    only_imports = all(isinstance(part, ast.If | ast.Import | ast.ImportFrom) for part in inside)
    return first == second and only_imports and "version_info" in mentions(node.test)


def _chooses_anew(added: Loose, before: SourceFile) -> bool:
    """An edited test may put another form into effect, though no function has changed."""
    if not isinstance(added.node, ast.If) or not _chooses_by_version(added.node):
        return False
    forms = _function_names(added.node.body)
    choices = (loose.node for loose in before.loose if loose.owner == added.owner)
    return any(isinstance(node, ast.If) and forms & _function_names(node.body) for node in choices)


def _function_names(block: list[ast.stmt]) -> set[str]:
    return {part.name for part in block if isinstance(part, FunctionNode)}
