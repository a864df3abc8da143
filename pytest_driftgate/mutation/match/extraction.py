"""The call of an extracted helper, its arguments and the helper's `return` only connect code that was there before."""

import ast
from collections.abc import Iterator, Mapping

from pytest_driftgate.mutation.match.forms import walk
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, is_prose

_LEAST_SHARE_OF_OLD_CODE = 0.5
_BRANCHES = (ast.If, ast.While, ast.ExceptHandler, ast.match_case)


def link_calls_of_extracted_code(origins: Origins, formers: Mapping[Function, Function | None]) -> None:
    new_functions = {function.node.name: function for function, former in formers.items() if former is None}
    for function, former in formers.items():
        if former and new_functions:
            _link_calls_in(origins, function, former, new_functions)


def _link_calls_in(origins: Origins, function: Function, former: Function, helpers: Mapping[str, Function]) -> None:
    """Each place from which the code was taken accounts for one call."""
    places: dict[Function, list[ast.stmt]] = {}
    for statement in _under_old_conditions(origins, function.node):
        for call in (node for node in walk(statement) if isinstance(node, ast.Call)):
            helper = helpers.get(ast.unparse(call.func).rpartition(".")[2])
            if helper and helper not in places:
                places[helper] = _taken_from(origins, helper, former)
            if helper and places[helper]:
                _link_call(origins, statement, call, places[helper].pop(0))
                _link_returns(origins, helper)


def _under_old_conditions(origins: Origins, holder: ast.AST) -> Iterator[ast.stmt]:
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, ast.stmt):
            yield node
        is_a_new_branch = isinstance(node, _BRANCHES) and not origins.of(node)
        if isinstance(node, (ast.stmt, *_BRANCHES)) and not is_a_new_branch:
            yield from _under_old_conditions(origins, node)


def _taken_from(origins: Origins, helper: Function, former: Function) -> list[ast.stmt]:
    """The statements of `former` with which the helper begins. Empty unless most of the helper was there."""
    nodes = [node for statement in helper.inner_statements if not is_prose(statement) for node in walk(statement)]
    sources = ([place[1] for place in _places(origins, node) if place[0] is former] for node in nodes)
    found = list(filter(None, sources))
    is_mostly_old = found and len(found) >= _LEAST_SHARE_OF_OLD_CODE * len(nodes)
    return list(dict.fromkeys(found[0])) if is_mostly_old else []


def _link_call(origins: Origins, statement: ast.stmt, call: ast.Call, origin: ast.stmt) -> None:
    arguments = [*call.args, *(word.value for word in call.keywords)]
    passed_on = list(filter(_is_a_name, arguments))
    for node in (call, *call.keywords, *(part for value in passed_on for part in walk(value))):
        origins.link_loosely(origin, node)
    if getattr(statement, "value", None) is call:
        origins.link_loosely(origin, statement)
        if passed_on == arguments:
            origins.calls_of_extracted_code.add(statement)


def _link_returns(origins: Origins, helper: Function) -> None:
    for node in helper.inner_statements:
        if isinstance(node, ast.Return) and node.value:
            for _, old in _places(origins, node.value):
                origins.link_loosely(old, node)


def _places(origins: Origins, node: ast.AST) -> list[tuple[Function, ast.stmt]]:
    return list(filter(None, map(origins.place, origins.of(node))))


def _is_a_name(node: ast.expr) -> bool:
    return _is_a_name(node.value) if isinstance(node, ast.Attribute) else isinstance(node, ast.Name)
