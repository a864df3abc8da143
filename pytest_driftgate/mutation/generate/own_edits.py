"""Our own few mutations, which mutmut does not make."""

import ast
import builtins
import copy
import re
from collections.abc import Iterator, Sequence

from pytest_driftgate.mutation.generate.alternatives import Alternative
from pytest_driftgate.mutation.generate.mutmut_adapter import edit_between
from pytest_driftgate.mutation.generate.refinements import refinements
from pytest_driftgate.mutation.source import Decorator, Effect, Function, is_prose, parse

Edit = tuple[int, int, list[str]]
"""The first line within the function, from 0, the number of lines removed, and the new lines."""
_MARKER = "raise AssertionError"
_NEEDS_NO_BRACKETS = (ast.Name, ast.Attribute, ast.Subscript, ast.Call, ast.Constant, ast.JoinedStr)
_COMMA = re.compile(r"^\s*, ?")
_COMMENT_OR_OPERATOR = re.compile(r"#.*|(?:and|or)\s*")


def edits_of(function: Function, statement: ast.stmt) -> Iterator[Edit]:
    """Negate the condition, change the value, or drop the statement."""
    match statement:
        case ast.If(test=condition) | ast.While(test=condition):
            yield _replace(function, condition, f"not ({_text(function, condition)})")
        case ast.Try(handlers=handlers):
            yield from (_replace(function, handler.type, "()") for handler in handlers if handler.type)
        case ast.Return(value=ast.expr() as value) if not (isinstance(value, ast.Constant) and value.value is None):
            yield _replace(function, value, "None")
        case ast.Expr(
            value=ast.Call(func=ast.Attribute(value=ast.Call(func=ast.Name(id="super"))), args=[], keywords=[])
        ):
            pass  # good manners towards a base class, which often does nothing yet
        case ast.Return() | ast.Raise() | ast.Expr() | ast.Delete() if not is_prose(statement):
            yield _replace(function, statement, "pass")


def dropped(function: Function, alternative: Alternative) -> Edit:
    match holder := alternative.holder:
        case ast.BoolOp():
            return _without_operand(function, holder, holder.values.index(alternative.node))
        case ast.Tuple() | ast.List() | ast.Set():
            return _replace(function, holder, ast.unparse(type(holder)(elts=list(alternative.others))))
    return _replace(function, alternative.node, "True")


def without_each_type(function: Function, caught: ast.Tuple) -> Iterator[Edit]:
    for kind in caught.elts:
        yield dropped(function, Alternative(kind, caught, [other for other in caught.elts if other is not kind]))


def of_wider_types(function: Function, error: ast.Call) -> Iterator[Edit]:
    """Any error at all, and for one that is not Python's own, the class that it derives from."""
    yield _replace(function, error, "Exception()")
    name = ast.unparse(error.func).rpartition(".")[2]
    if name[:1].isupper() and name.isidentifier() and not hasattr(builtins, name):
        yield _replace(function, error.func, f"{_text(function, error.func)}.__base__")


def without_each_refinement(function: Function, statement: ast.stmt) -> Iterator[Edit]:
    for refinement in refinements(statement):
        try:
            text = ast.unparse(refinement.without)
        except ValueError:  # before Python 3.12, a field of an f-string cannot hold an escape
            continue
        needs_brackets = not isinstance(refinement.without, _NEEDS_NO_BRACKETS)
        yield _replace(function, refinement.node, f"({text})" if needs_brackets else text)


def without_cleanup_after_errors(function: Function, attempt: ast.Try) -> Iterator[Edit]:
    """Its `finally` becomes an `else`, which needs a handler before it."""
    indent = function.file.lines[attempt.lineno - 1][: attempt.col_offset]
    for line in range(attempt.lineno, attempt.finalbody[0].lineno) if attempt.finalbody else ():
        if function.file.lines[line - 1].startswith(f"{indent}finally:"):
            yield line - function.first_line, 1, [f"{indent}except (): pass", f"{indent}else:"]


def without_part(function: Function, part: Sequence[ast.expr | ast.keyword]) -> Edit:
    """A keyword of a call, or a key with its value."""
    span = copy.copy(part[0])
    span.end_lineno, span.end_col_offset = part[-1].end_lineno, part[-1].end_col_offset
    before, after = _around(function, span)
    start, removed, _ = _replace(function, span, "")
    rest = _COMMA.sub("", after)
    return start, removed, [before + rest if rest != after else before.rstrip(", ") + after]


def marker(function: Function, statement: ast.stmt) -> Edit:
    """For a simple statement: a mutant that any test kills by running it."""
    return _replace(function, statement, _MARKER)


def reverted(value: Function, former: Function) -> Edit:
    """A module's or a class's value as the base had it."""
    return _replace(value, value.node.body[0], _text(former, former.node.body[0]))


def undone(effect: Effect, former: Function | None) -> Edit:
    """As the base had it, or else dropped. Code whose names are gone would fail whatever the tests check."""
    if former and _names_in(former.node) - vars(builtins).keys() <= _names_in(effect.file.module):
        return reverted(effect, former)
    nothing = "lambda unchanged: unchanged" if isinstance(effect, Decorator) else "pass"
    return _replace(effect, effect.node.body[0], nothing)


def without_guard(function: Function, guard: ast.If) -> Edit:
    return _replace(function, guard.test, "True")


def as_before(function: Function, new: ast.expr, former: Function, old: ast.expr) -> Edit:
    """With the base's expression in the place of today's."""
    text = _text(former, old)
    if text in former.file.imported_from.keys() - function.file.imported_from.keys():
        module, name = former.file.imported_from[text]
        text = ".".join([f'__import__("{module}")', *module.split(".")[1:], name])
    elif not isinstance(old, _NEEDS_NO_BRACKETS) or not _parses(text):
        text = f"({text})"
    return _without_same_lines(function, _replace(function, new, text))


def with_the_former_body(function: Function, former: Function) -> Edit:
    start, former_start = (side.node.body[0].lineno - side.first_line for side in (function, former))
    return _without_same_lines(function, (start, len(function.lines) - start, former.lines[former_start:]))


def _parses(text: str) -> bool:
    """As one statement. The lines of a text or a chain of calls may have been held together by brackets around them."""
    try:
        return len(parse(text).body) == 1
    except SyntaxError:
        return False


def _names_in(node: ast.AST) -> set[str]:
    parts = [part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute)]
    return {part.id if isinstance(part, ast.Name) else part.attr for part in parts}


def _without_operand(function: Function, chain: ast.BoolOp, position: int) -> Edit:
    """Cut from the text with its operator, so that the diff shows nothing else."""
    text = _text(function, chain)
    operators = [_operator_after(function, chain, operand) for operand in chain.values[:-1]]
    if position == 0:
        kept = text[operators[0].end() :]
    elif position < len(operators):
        kept = text[: operators[position - 1].start()] + text[operators[position].start() :]
    else:
        kept = text[: operators[-1].start()].rstrip(" \t").removesuffix("\\\n")
    return _without_same_lines(function, _replace(function, chain, kept))


def _operator_after(function: Function, chain: ast.BoolOp, operand: ast.expr) -> re.Match[str]:
    """Within the chain's text."""
    up_to_it = copy.copy(chain)
    up_to_it.end_lineno, up_to_it.end_col_offset = operand.end_lineno, operand.end_col_offset
    found = _COMMENT_OR_OPERATOR.finditer(_text(function, chain), len(_text(function, up_to_it)))
    return next(one for one in found if not one[0].startswith("#"))


def _without_same_lines(function: Function, edit: Edit) -> Edit:
    start, removed, added = edit
    old = function.lines[start : start + removed]
    added = [line for line in added if line.strip() or line in old]
    same_at_the_top, removed, added = edit_between(old, added)
    return start + same_at_the_top, removed, added


def _text(function: Function, node: ast.stmt | ast.expr) -> str:
    before, after = _around(function, node)
    lines = "\n".join(function.file.lines[node.lineno - 1 : node.end_lineno])
    return lines[len(before) : len(lines) - len(after)]


def _replace(function: Function, node: ast.stmt | ast.expr | ast.keyword, text: str) -> Edit:
    before, after = _around(function, node)
    removed = (node.end_lineno or node.lineno) - node.lineno + 1
    return node.lineno - function.first_line, removed, f"{before}{text}{after}".split("\n")


def _around(function: Function, node: ast.stmt | ast.expr | ast.keyword) -> tuple[str, str]:
    """What stands before it on its first line, and after it on its last. Columns count UTF-8 bytes."""
    lines = function.file.lines
    first, last = lines[node.lineno - 1].encode(), lines[(node.end_lineno or node.lineno) - 1].encode()
    return first[: node.col_offset].decode(), last[node.end_col_offset :].decode()
