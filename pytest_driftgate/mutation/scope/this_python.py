"""Code as this Python runs it. To drop what was for another version loses no kill here."""

import ast
import copy
import operator
import sys

from pytest_driftgate.mutation.source import Function, SourceFile, statements
from pytest_driftgate.repo.python import FunctionNode

_ORDERINGS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
_VERSIONS = {"sys.version_info": sys.version_info[:3], "sys.version_info[:2]": sys.version_info[:2]}
_PARTS_OF_A_RELEASE = 2
_HOLD_A_TEST_BACK = frozenset({"skipif", "skipIf", "xfail"})


def on_this_python(function: Function) -> Function:
    """For comparing only: less the branches and the marks for other versions."""
    if not any("version_info" in line for line in function.lines):
        return function
    node = _Prune().visit(copy.deepcopy(function.node))
    assert isinstance(node, FunctionNode)
    node.decorator_list = [mark for mark in node.decorator_list if not _is_a_mark_for_another_version(mark)]
    return Function(function.file, function.name, node)


def never_run(file: SourceFile) -> set[ast.stmt]:
    """The statements outside functions that are for other versions."""
    found: set[ast.stmt] = set()
    for node in (loose.node for loose in file.loose):
        if isinstance(node, ast.If) and (truth := _truth(node.test)) is not None:
            found.update(*map(statements, node.orelse if truth else node.body))
    return found


class _Prune(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST | list[ast.stmt]:  # type: ignore[override]
        node = super().generic_visit(node)
        if isinstance(node, ast.If | ast.IfExp) and (truth := _truth(node.test)) is not None:
            return node.body if truth else node.orelse
        return node


def _is_a_mark_for_another_version(mark: ast.expr) -> bool:
    match mark:
        case ast.Call(func=ast.Attribute(attr=name), args=[condition, *_]):
            return name in _HOLD_A_TEST_BACK and _truth(condition) is False
    return False


def _truth(test: ast.expr) -> bool | None:
    """Of a test such as `sys.version_info < (3, 10)`. None for any other."""
    match test:
        case ast.Compare(left=left, ops=[ordering], comparators=[ast.Tuple(elts=parts)]):
            version, compare = _VERSIONS.get(ast.unparse(left)), _ORDERINGS.get(type(ordering))
            numbers = tuple(getattr(part, "value", None) for part in parts)
            is_a_release = len(numbers) <= _PARTS_OF_A_RELEASE and all(type(number) is int for number in numbers)
            if version and compare and is_a_release:
                return bool(compare(version, numbers))
    return None
