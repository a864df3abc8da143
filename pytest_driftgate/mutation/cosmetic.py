"""Tell the mutants that change only a logging call or an exception's message."""

import ast
import re
from collections.abc import Iterator

from pytest_driftgate.mutation.source import Definition, code_of, is_prose, statements

_LOG_METHODS = frozenset({"debug", "info", "warning", "warn", "error", "exception", "critical", "fatal", "log"})
_LOGGER = re.compile(r"(^|[_.])(get_?)?log(ger|ging)?($|[_.(])", re.IGNORECASE)
_MESSAGE_KEYWORDS = (None, "msg", "message", "detail", "description")


def is_cosmetic(function: Definition, old: ast.stmt, new: ast.stmt) -> bool:
    """`old` is the statement of `function` that the mutant turns into `new`."""
    if is_prose(old) or _is_logging(old):
        return True
    if isinstance(old, ast.Assert) and isinstance(new, ast.Assert):
        return code_of(old.test) == code_of(new.test)
    if isinstance(old, ast.Raise) and isinstance(new, ast.Raise):
        return code_of(old.cause) == code_of(new.cause) and _differ_in_message(function, old.exc, new.exc)
    if isinstance(old, ast.Assign) and len(old.targets) == 1 and isinstance(old.targets[0], ast.Name):
        return _is_text(old.value) and _is_only_a_message(function, old.targets[0].id)
    return False


def _is_logging(node: ast.stmt) -> bool:
    method = node.value.func if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) else None
    return (
        isinstance(method, ast.Attribute)
        and method.attr in _LOG_METHODS
        and bool(_LOGGER.search(ast.unparse(method.value)))
    )


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return True
        case ast.BinOp(left=left, op=ast.Mod() | ast.Add(), right=right):
            return _is_text(left) or (isinstance(node.op, ast.Add) and _is_text(right))
        case ast.Call(func=ast.Attribute(value=text, attr="format" | "join")):
            return _is_text(text)
        case ast.Call(func=ast.Name(id="_" | "gettext"), args=[text]):
            return _is_text(text)
    return False


def _arguments(call: ast.Call) -> list[tuple[str | None, ast.expr]]:
    return [(None, value) for value in call.args] + [(word.arg or "**", word.value) for word in call.keywords]


def _message_position(function: Definition, call: ast.Call) -> int | None:
    texts = {
        target.id
        for node in statements(function)
        if isinstance(node, ast.Assign) and _is_text(node.value)
        for target in node.targets
        if isinstance(target, ast.Name)
    }
    for position, (keyword, value) in enumerate(_arguments(call)):
        if keyword in _MESSAGE_KEYWORDS and (_is_text(value) or (isinstance(value, ast.Name) and value.id in texts)):
            return position
    return None


def _differ_in_message(function: Definition, old: ast.expr | None, new: ast.expr | None) -> bool:
    if not isinstance(old, ast.Call) or not isinstance(new, ast.Call) or code_of(old.func) != code_of(new.func):
        return False
    position = _message_position(function, old)
    if position is None:
        return False
    before, after = ([(word, code_of(value)) for word, value in _arguments(call)] for call in (old, new))
    if len(after) == len(before):
        del after[position]
    del before[position]
    return before == after


def _messages(function: Definition) -> Iterator[ast.AST]:
    for node in statements(function):
        if _is_logging(node):
            yield node
        elif isinstance(node, ast.Raise) and isinstance(node.exc, ast.Call):
            position = _message_position(function, node.exc)
            if position is not None:
                yield _arguments(node.exc)[position][1]


def _is_only_a_message(function: Definition, name: str) -> bool:
    def reads(tree: ast.AST) -> int:
        return sum(isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load) for n in ast.walk(tree))

    return 0 < reads(function) == sum(map(reads, _messages(function)))
