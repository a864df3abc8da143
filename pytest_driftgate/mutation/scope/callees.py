"""Functions that lose a caller, and with it perhaps the only way by which a test reached them."""

from collections.abc import Iterator

from pytest_driftgate.mutation.scope.dead_code import is_dead
from pytest_driftgate.mutation.scope.names import imported_names, mentions
from pytest_driftgate.mutation.scope.references import called_as, resolve, uses_in
from pytest_driftgate.mutation.scope.same_code import is_same_code
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import Function, header
from pytest_driftgate.repo.python import FunctionNode


def lost_callees(sides: Sides) -> Iterator[tuple[Function, str]]:
    """Each function that changed or deleted code named at the base and names no more, with that code's name."""
    old, new = _changed_functions(sides)
    called = set().union(*(mentions(function.node) - {function.node.name} for function in old))
    for function in old:
        current = sides.current(function)
        if current is None and function.node.name in called:
            continue  # it may have been inlined, which its callers show
        kept = _names_through(current, new) if current else _names_in_its_heirs(function, new)
        for callee in _callees_through(sides, function, old):
            yield from _if_lost(sides, callee, kept, function.name, set())
    for before, after in sides.changed_sources:
        kept = set().union(*(mentions(header(loose.node)) for loose in after.loose))
        uses = set().union(*(uses_in(header(loose.node), frozenset()) for loose in before.loose))
        for callee in resolve(sides, before, {use for use in uses if use.name not in kept}):
            yield from _if_lost(sides, callee, kept, before.path, set())


def _changed_functions(sides: Sides) -> tuple[list[Function], list[Function]]:
    """Those of the base that were edited or deleted, and those of the work tree that were edited or added."""
    old, new = [], []
    for before, after in sides.changed_sources:
        for function in before.functions:
            current = sides.current(function)
            if current is None or not is_same_code(function, current):
                old.append(function)
        for function in after.functions:
            former = sides.former(function)
            if former is None or not is_same_code(former, function):
                new.append(function)
    return old, new


def _with_helpers(function: Function, changed: list[Function]) -> list[Function]:
    """With the changed functions that it names, so that a call which is only extracted or inlined is not lost."""
    found = [function]
    for each in found:
        names = _names_in(each)
        found += [other for other in changed if other.node.name in names and other not in found]
    return found


def _names_in(function: Function) -> set[str]:
    """What is imported under another name counts under its own too."""
    names = mentions(function.node)
    return names | {source[-1] for alias, source in imported_names(function.file) if alias in names}


def _names_through(function: Function, changed: list[Function]) -> set[str]:
    return set().union(*map(_names_in, _with_helpers(function, changed)))


def _names_in_its_heirs(deleted: Function, changed: list[Function]) -> set[str]:
    """It may have moved into a function, as a class does that is now made on demand."""
    names = set()
    for function in changed:
        nested = (node.name for node in function.inner_statements if isinstance(node, FunctionNode))
        if deleted.node.name in nested:
            names |= _names_in(function)
    return names


def _callees_through(sides: Sides, function: Function, changed: list[Function]) -> Iterator[Function]:
    current = sides.current(function)
    kept = mentions(current.node) if current else set()
    deleted = [each for each in changed if sides.current(each) is None]
    for each in _with_helpers(function, deleted):
        uses = {use for use in uses_in(each.node, each.local_names) if use.name not in kept}
        yield from resolve(sides, each.file, uses)


def _if_lost(
    sides: Sides, callee: Function, kept: set[str], caller: str, seen: set[Function]
) -> Iterator[tuple[Function, str]]:
    current = sides.current(callee)
    if current is None or callee in seen or called_as(current) in kept:
        return
    seen.add(callee)
    if not is_dead(sides, current):
        yield current, caller
        return
    # What only dead code names has lost a caller too.
    for further in resolve(sides, callee.file, uses_in(callee.node, callee.local_names)):
        yield from _if_lost(sides, further, kept, caller, seen)
