"""unittest's checks in pytest's spelling, so that a change from one to the other weakens no test."""

import ast
import copy
from unittest import TestCase

_COMPARISONS: dict[str, ast.cmpop] = {
    "assertEqual": ast.Eq(),
    "assertEquals": ast.Eq(),
    "assertNotEqual": ast.NotEq(),
    "assertIs": ast.Is(),
    "assertIsNot": ast.IsNot(),
    "assertIn": ast.In(),
    "assertNotIn": ast.NotIn(),
    "assertLess": ast.Lt(),
    "assertLessEqual": ast.LtE(),
    "assertGreater": ast.Gt(),
    "assertGreaterEqual": ast.GtE(),
}
_COMPARISONS_WITH_NONE: dict[str, ast.cmpop] = {"assertIsNone": ast.Is(), "assertIsNotNone": ast.IsNot()}
_EXPECTS_AN_ERROR = {"assertRaises": 1, "assertRaisesRegex": 2}
"""How many arguments describe the error. Any further ones are the call that must raise it."""


class InPytestsStyle(ast.NodeTransformer):
    """For comparing only. It alters the tree that it visits, and drops the checks' messages."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        name, arguments = _check_called(node.value)
        if (test := _condition(name, arguments)) and not _has_options(node.value):
            return ast.Assert(test, None)
        count = _EXPECTS_AN_ERROR.get(name)
        if count is None or len(arguments) <= count or not isinstance(node.value, ast.Call):
            return node
        call = copy.copy(node.value)
        call.func, *call.args = arguments[count:]
        return ast.With([ast.withitem(_raises(arguments[:count]), None)], [ast.Expr(call)])

    def visit_withitem(self, node: ast.withitem) -> ast.withitem:
        name, arguments = _check_called(node.context_expr)
        if len(arguments) == _EXPECTS_AN_ERROR.get(name):
            node.context_expr = _raises(arguments)
        return node


def is_a_check_of_unittest(name: str) -> bool:
    return name.startswith("assert") and hasattr(TestCase, name)


def _check_called(node: ast.expr) -> tuple[str, list[ast.expr]]:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr=name), args=arguments):
            if not any(isinstance(argument, ast.Starred) for argument in arguments):
                return name, arguments
    return "", []


def _has_options(check: ast.expr) -> bool:
    """A base class in another file may have its own `assertEqual`, which takes a tolerance."""
    return any(keyword.arg != "msg" for keyword in getattr(check, "keywords", ()))


def _condition(name: str, arguments: list[ast.expr]) -> ast.expr | None:
    match name, arguments:
        case _, [left, right] | [left, right, ast.Constant(value=str()) | ast.JoinedStr()] if name in _COMPARISONS:
            return ast.Compare(left, [_COMPARISONS[name]], [right])
        case _, [value, *_] if name in _COMPARISONS_WITH_NONE:
            return ast.Compare(value, [_COMPARISONS_WITH_NONE[name]], [ast.Constant(None)])
        case "assertTrue", [value, *_]:
            return value
        case "assertFalse", [value, *_]:
            return ast.UnaryOp(ast.Not(), value)
        case "assertIsInstance", [value, kind, *_]:
            return ast.Call(ast.Name("isinstance", ast.Load()), [value, kind], [])
    return None


def _raises(error: list[ast.expr]) -> ast.Call:
    raises = ast.Attribute(ast.Name("pytest", ast.Load()), "raises", ast.Load())
    return ast.Call(raises, error[:1], [ast.keyword("match", pattern) for pattern in error[1:]])
