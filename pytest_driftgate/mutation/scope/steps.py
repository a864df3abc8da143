"""Whether an edited test still takes its old steps, with nothing between them that could blunt a check."""

import ast
import copy
import re

from pytest_driftgate.mutation.scope.check_styles import InPytestsStyle, is_a_check_of_unittest
from pytest_driftgate.mutation.scope.names import mentions
from pytest_driftgate.mutation.scope.same_code import plain_code_of
from pytest_driftgate.mutation.scope.type_hints import without_types
from pytest_driftgate.mutation.source import Function, SourceFile, code_of, does_nothing, statements
from pytest_driftgate.repo.python import FunctionNode

_ONLY_CHECKS = re.compile(r"self\.assert[A-Z]\w*|pytest\.(raises|approx)")
_KINDS_OF_VALUE = frozenset(
    {"float", "complex", "Decimal", "Fraction", "date", "datetime", "timedelta", "UUID", "Path"}
)
_ACTING = (ast.Await, ast.NamedExpr, ast.Yield, ast.YieldFrom, ast.comprehension, ast.Starred)


def without_messages(function: Function) -> Function:
    """For comparing only: less the messages of its checks, and the text around what it prints."""
    node = copy.deepcopy(function.node)
    if not _defines_its_own_checks(function.file):
        InPytestsStyle().visit(node)
    for statement in list(statements(node)):
        match statement:
            case ast.Assert():
                statement.msg = None
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"), keywords=[]) as call):
                call.args = [value for argument in call.args for value in _values_shown(argument)]
    return Function(function.file, function.name, node)


def _defines_its_own_checks(file: SourceFile) -> bool:
    """It overrides one of unittest's, which a plain `assert` would pass by."""
    own = (function.node.name for function in file.functions)
    return "addTypeEqualityFunc" in file.text or any(map(is_a_check_of_unittest, own))


def _values_shown(text: ast.expr) -> list[ast.expr]:
    match text:
        case ast.Constant(value=str()):
            return []
        case ast.JoinedStr(values=pieces):
            return [piece.value for piece in pieces if isinstance(piece, ast.FormattedValue)]
        case ast.BinOp(left=ast.Constant(value=str()), op=ast.Mod(), right=values):
            return values.elts if isinstance(values, ast.Tuple) else [values]
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="format"), args=arguments, keywords=[]):
            return arguments
    return [text]


def keeps_its_steps(old: Function, new: Function) -> bool:
    """What is appended runs after all of the old checks, so only what stands between them matters."""
    old, new = without_types(old), without_types(new)
    waiting = [_code(statement) for statement in old.node.body if not does_nothing(statement)]
    checks = [statement for statement in old.node.body if _is_a_check(old, statement)]
    for statement in new.node.body:
        if waiting and _code(statement) == waiting[0]:
            del waiting[0]
        elif waiting and not (does_nothing(statement) or _only_looks(new, statement, checks)):
            return False
    return not waiting


def _code(statement: ast.stmt) -> str:
    return plain_code_of(ast.Module([statement], []))


def _only_looks(test: Function, statement: ast.stmt, checks: list[ast.stmt]) -> bool:
    """A check that calls nothing, or a further case of what the old checks call, on none of the test's own objects."""
    if not _is_a_check(test, statement) or any(isinstance(part, _ACTING) for part in ast.walk(statement)):
        return False
    calls, old_calls = _calls(statement), [call for check in checks for call in _calls(check)]
    has_old_callees = {code_of(call.func) for call in calls} <= {code_of(call.func) for call in old_calls}
    # The same call again may fill a cache, which the old check then reads.
    repeats_a_call = not set(map(code_of, calls)).isdisjoint(map(code_of, old_calls))
    uses_self = any(map(_is_state_of_self, ast.walk(statement)))
    uses_its_objects = uses_self or not mentions(statement).isdisjoint(test.local_names - {"self"})
    return not calls or (has_old_callees and not repeats_a_call and not uses_its_objects)


def _is_state_of_self(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return not name.startswith("assert")
    return False


def _is_a_check(test: Function, statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=callee)):
            return any(name.startswith("assert") or name in _local_checks(test) for name in mentions(callee))
        case ast.With(items=[ast.withitem(context_expr=ast.Call(func=callee))], body=[ast.Expr()]):
            return not mentions(callee).isdisjoint({"raises", "assertRaises"})
    return isinstance(statement, ast.Assert)


def _local_checks(test: Function) -> set[str]:
    nested = (node for node in test.node.body if isinstance(node, FunctionNode))
    return {node.name for node in nested if any(isinstance(inner, ast.Assert) for inner in statements(node))}


def _calls(statement: ast.stmt) -> list[ast.Call]:
    """Less those that do the checking, or only spell a value."""
    calls = (part for part in ast.walk(statement) if isinstance(part, ast.Call))
    return [call for call in calls if not _ONLY_CHECKS.fullmatch(ast.unparse(call.func)) and not _is_a_literal(call)]


def _is_a_literal(call: ast.Call) -> bool:
    """Such as `Decimal("1.5")` or `date(2024, 1, 1)`."""
    name = ast.unparse(call.func).rpartition(".")[2]
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    are_constants = bool(arguments) and all(isinstance(argument, ast.Constant) for argument in arguments)
    return name in _KINDS_OF_VALUE and are_constants
