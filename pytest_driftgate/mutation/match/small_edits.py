"""Small edits to old code, of the kinds that fixes are made of. The old tests kill mutmut's mutants of them."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_driftgate.mutation.match.forms import Forms
from pytest_driftgate.mutation.match.headers import headers, only_in
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.scope.names import mentions
from pytest_driftgate.mutation.source import Function, code_of, header, is_a_sentence

_SIGNS_OF_CODE = re.compile(r"\s-\w|\s--|[=*<>|\[^$]|\b(?:SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE|ORDER BY)\b")


@dataclass(frozen=True)
class SmallEdit:
    new: ast.expr
    old: ast.expr
    """What the base had in its place."""


def small_edits(origins: Origins, former: Function, function: Function) -> Iterator[SmallEdit]:
    """Of each statement whose one change is another text, function or value, a refinement, or a wider `except`."""
    for before, after in _edited_statements(origins, former, function):
        match list(_differences(origins.forms, before, after)):
            case [(ast.expr() as old, ast.expr() as new)]:
                is_called = _is_called(new, after) and not _is_a_new_function(new, former, function)
                is_another_function = is_called and _owner(old, former) == _owner(new, function)
                is_another_text = _is_a_text(old) and _is_a_text(new)
                is_another_value = _is_another_attribute(new, old, function) or _asks_in_another_order(new, old)
                is_refined = _wraps(new, old) or _may_catch_more(new, old, after)
                if is_another_function or is_another_text or is_another_value or is_refined:
                    yield SmallEdit(_with_its_f_string(new, after), _with_its_f_string(old, before))


def reworded_texts(origins: Origins, former: Function, function: Function) -> dict[ast.AST, ast.AST]:
    """For each sentence that stands where another stood, that other."""
    edited = _edited_statements(origins, former, function)
    differences = (pair for before, after in edited for pair in _differences(origins.forms, before, after))
    return {new: old for old, new in differences if _is_wording(old) and _is_wording(new)}


def _edited_statements(origins: Origins, former: Function, function: Function) -> Iterator[tuple[ast.stmt, ast.stmt]]:
    had, has = headers(former), headers(function)
    gone = only_in(had, has)
    for statement in only_in(has, had):
        yield from ((origin, statement) for origin in gone if origin in origins.of(statement))


def _differences(forms: Forms, old: ast.AST, new: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """The smallest pairs of nodes that hold the same place and differ."""
    if forms.of(old) == forms.of(new):
        return
    sizes = [{field: len(some) for field, some in forms.parts(node).items()} for node in (old, new)]
    has_another_shape = forms.label(old) != forms.label(new) or sizes[0] != sizes[1]
    if has_another_shape or _wraps(new, old) or _asks_in_another_order(new, old):
        yield old, new
        return
    for was, now in zip(forms.all_parts(old), forms.all_parts(new), strict=True):
        yield from _differences(forms, was, now)


def _wraps(new: ast.AST, old: ast.AST) -> bool:
    """`abs(old)`, `old.strip()`, `old or {}` or `old is not None`."""
    match new:
        case ast.Compare(left=value, ops=[ast.IsNot()], comparators=[ast.Constant(value=None)]):
            return code_of(old) == code_of(value)
        case ast.Compare(left=value, ops=[ast.Is()], comparators=[ast.Constant(value=None)]):
            return code_of(old) == code_of(ast.UnaryOp(ast.Not(), value))
        case ast.BoolOp(op=ast.Or(), values=[value, ast.Constant() | ast.Tuple() | ast.List() | ast.Dict()]):
            return code_of(old) == code_of(value)
        case ast.Call(func=callee, args=arguments):
            receiver = [callee.value] if isinstance(callee, ast.Attribute) else []
            return code_of(old) in map(code_of, [*receiver, *arguments[:1]])
    return False


def _is_another_attribute(new: ast.expr, old: ast.expr, function: Function) -> bool:
    """`self.name` for `self.short_name`. Had that been renamed, the file would no longer use it."""
    if not isinstance(new, ast.Attribute) or not isinstance(old, ast.Attribute) or new.attr.isupper():
        return False
    is_of_a_local = isinstance(new.value, ast.Name) and new.value.id in function.local_names
    is_the_same_by_another_way = new.attr.lstrip("_") == old.attr.lstrip("_")
    is_still_used = old.attr in mentions(function.file.module)
    has_the_same_owner = is_of_a_local and code_of(new.value) == code_of(old.value)
    return has_the_same_owner and is_still_used and not is_the_same_by_another_way


def _asks_in_another_order(new: ast.AST, old: ast.AST) -> bool:
    """`b or a` for `a or b`, where each is a value that may be there, and no condition."""
    match old, new:
        case ast.BoolOp(op=ast.Or(), values=[first, second]), ast.BoolOp(op=ast.Or(), values=swapped):
            are_values = not any(isinstance(part, ast.Compare | ast.UnaryOp) for part in swapped)
            return are_values and code_of([second, first]) == code_of(swapped)
    return False


def _may_catch_more(new: ast.expr, old: ast.expr, statement: ast.stmt) -> bool:
    """A linter only drops a type that another covers."""
    is_caught = any(handler.type is new for handler in getattr(statement, "handlers", ()))
    return is_caught and len(getattr(new, "elts", [new])) >= len(getattr(old, "elts", [old]))


def _is_wording(node: ast.AST) -> bool:
    return is_a_sentence(node) and not _SIGNS_OF_CODE.search(ast.unparse(node))


def _is_a_new_function(callee: ast.expr, former: Function, function: Function) -> bool:
    """An extraction, or a new name that leaves the old one working."""
    had, has = ({one.node.name for one in side.file.functions} for side in (former, function))
    return ast.unparse(callee).rpartition(".")[2] in has - had


def _is_a_text(node: ast.expr) -> bool:
    return isinstance(node, ast.JoinedStr) or (isinstance(node, ast.Constant) and isinstance(node.value, str | bytes))


def _is_called(node: ast.expr, statement: ast.stmt) -> bool:
    return any(isinstance(call, ast.Call) and call.func is node for call in ast.walk(header(statement)))


def _owner(callee: ast.expr, function: Function) -> object:
    """A function from another object or module mostly stands in for one that is deprecated, and does the same."""
    match callee:
        case ast.Attribute(value=receiver):
            return code_of(receiver)
        case ast.Name(id=name):
            return function.file.imported_from.get(name, ("", name))[0]
    return callee


def _with_its_f_string(part: ast.expr, statement: ast.stmt) -> ast.expr:
    """Before Python 3.12, the parts of an f-string have no true positions."""
    texts = (node for node in ast.walk(header(statement)) if isinstance(node, ast.JoinedStr))
    return next((text for text in texts if part in ast.walk(text)), part)
