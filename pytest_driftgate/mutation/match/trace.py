"""Sets up the matching for a change: which functions may have given code to which."""

import ast
from collections.abc import Callable, Iterable, Mapping, Sequence

from pytest_driftgate.mutation.match.extraction import link_calls_of_extracted_code
from pytest_driftgate.mutation.match.forms import Forms, constants_of
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.scope.names import mentions
from pytest_driftgate.mutation.source import Function, SourceFile, Value, code_of


def trace_origins(
    files: Sequence[tuple[SourceFile, SourceFile]],
    current_self: Callable[[Function], Function | None],
    formers: Mapping[Function, Function | None],
    lost_values: Iterable[Value],
) -> Origins:
    """`files` are the changed ones, before and after. `formers` holds each function in scope with its former self."""
    before = [old for old, _ in files]
    after = [new for _, new in files]
    # What each of the base's edited or deleted functions has become.
    shrunk: dict[Function, Function | None] = dict.fromkeys(lost_values)
    for function in (function for file in before for function in file.functions):
        current = current_self(function)
        if current is None or not current.has_code_of(function):
            shrunk[function] = current
    # A function outside the scope must still claim its own statements, or they would seem to have moved.
    formers = {current: old for old, current in shrunk.items() if current} | dict(formers)
    donors = {function: _donors(function, former, shrunk) for function, former in formers.items()}

    old_constants, new_constants = constants_of(before), constants_of(after)
    gone, added = _only_in(old_constants, new_constants), _only_in(new_constants, old_constants)
    new_f_strings = _f_strings(after) - _f_strings(before)
    forms = Forms()
    for function in {*shrunk, *filter(None, formers.values())}:
        forms.read(function, gone)
        if new_f_strings:
            forms.read_as_f_strings(function, new_f_strings)
    for function in formers:
        forms.read(function, added)
    origins = Origins(forms, formers, donors)
    link_calls_of_extracted_code(origins, formers)
    return origins


def _donors(function: Function, former: Function | None, shrunk: Mapping[Function, Function | None]) -> list[Function]:
    """New code may come from anywhere. Between old functions it moves along a call."""
    if former is None:
        return list(shrunk)
    if former.has_code_of(function):
        return []
    called = mentions(former.node) | mentions(function.node)
    found = []
    for donor, current in shrunk.items():
        calls_it = current is not None and function.node.name in mentions(current.node)
        if donor is not former and (current is None or calls_it or donor.node.name in called):
            found.append(donor)
    return found


def _f_strings(files: Sequence[SourceFile]) -> set[str]:
    return {code_of(node) for file in files for node in ast.walk(file.module) if isinstance(node, ast.JoinedStr)}


def _only_in(these: Mapping[str, ast.expr | None], those: Mapping[str, ast.expr | None]) -> dict[str, ast.expr]:
    return {name: value for name, value in these.items() if value and name not in those}
