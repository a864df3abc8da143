"""A function's statements, each without its blocks, for telling which of them a change wrote."""

import ast

from pytest_driftgate.mutation.source import Function, code_of, header


def headers(function: Function) -> dict[ast.stmt, str]:
    return {statement: code_of(header(statement)) for statement in function.inner_statements}


def only_in(these: dict[ast.stmt, str], those: dict[ast.stmt, str]) -> list[ast.stmt]:
    others = set(those.values())
    return [statement for statement, code in these.items() if code not in others]
