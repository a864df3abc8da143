"""Small edits to old code, of the kinds that fixes are made of. The old tests kill mutmut's mutants of them."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_driftgate.mutation.match.forms import Forms
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.scope.names import mentions
from pytest_driftgate.mutation.source import (
    Function,
    children,
    code_of,
    does_nothing,
    header,
    is_a_sentence,
    statements,
)

_SIGNS_OF_CODE = re.compile(r"\s-\w|\s--|[=*<>|\[^$]|\b(?:SELECT|INSERT|UPDATE|DELETE|CREATE|WHERE|ORDER BY)\b")


@dataclass(frozen=True)
class SmallEdit:
    new: ast.expr
    old: ast.expr
    """What the base had in its place."""


def new_guards(origins: Origins, former: Function, function: Function) -> Iterator[ast.If]:
    """Each `if` that is all new, and holds only code that the function had before."""
    for node in function.inner_statements:
        if isinstance(node, ast.If) and not node.orelse:
            is_new = not any(map(origins.of, origins.parts(node)))
            if is_new and _holds_old_code(origins, former, function, node):
                yield node


def opens_a_new_path(former: Function, function: Function, guard: ast.If) -> bool:
    """One that a test could take. The guard may only stand for a handler or a branch that has gone."""
    gone = _only_in(_headers(former), _headers(function))
    lines = function.file.lines[guard.lineno - 1 : guard.body[0].lineno]
    is_waived = any("pragma: no branch" in line for line in lines)
    return _depends_on_input(function, guard.test) and not any(map(children, gone)) and not is_waived


def _depends_on_input(function: Function, condition: ast.expr) -> bool:
    """A flag may be fixed here, and a type checker asks for `is not None` on what a call gave."""
    parameters = {node.arg for node in ast.walk(function.node.args) if isinstance(node, ast.arg)}
    variables = {node.id for node in ast.walk(condition) if isinstance(node, ast.Name)}
    match condition:
        case ast.Compare(ops=[ast.IsNot()]):
            return not variables.isdisjoint(parameters)
        case ast.Call(func=ast.Name(id="hasattr")):
            return False
        case ast.Attribute(attr=name) if name.isupper():
            return False
    return not variables.isdisjoint(function.local_names)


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


def is_only_reordered(former: Function, function: Function) -> bool:
    """It has the same statements in another order, as where two branches of an `if` change places."""
    had, has = _steps(former), _steps(function)
    is_at_the_same_depth = former.node.body[0].col_offset == function.node.body[0].col_offset
    if Counter(map(code_of, had)) != Counter(map(code_of, has)) or not is_at_the_same_depth:
        return False
    return any(code_of(old) != code_of(new) and _may_depend_on_order(new) for old, new in zip(had, has, strict=True))


def reworded_texts(origins: Origins, former: Function, function: Function) -> dict[ast.AST, ast.AST]:
    """For each sentence that stands where another stood, that other."""
    edited = _edited_statements(origins, former, function)
    differences = (pair for before, after in edited for pair in _differences(origins.forms, before, after))
    return {new: old for old, new in differences if _is_wording(old) and _is_wording(new)}


def _edited_statements(origins: Origins, former: Function, function: Function) -> Iterator[tuple[ast.stmt, ast.stmt]]:
    had, has = _headers(former), _headers(function)
    gone = _only_in(had, has)
    for statement in _only_in(has, had):
        yield from ((origin, statement) for origin in gone if origin in origins.of(statement))


def _holds_old_code(origins: Origins, former: Function, function: Function, guard: ast.If) -> bool:
    """A new `return b` matches an old `return a` as well, so the old statement must have left the code outside."""
    had = _headers(former)
    inside = set(statements(guard))
    outside = [code for statement, code in _headers(function).items() if statement not in inside]
    left = Counter(had.values()) - Counter(outside)
    moved = {statement for statement, code in had.items() if code in left}
    return all(not moved.isdisjoint(origins.of(inner)) for inner in guard.body)


def _headers(function: Function) -> dict[ast.stmt, str]:
    return {statement: code_of(header(statement)) for statement in function.inner_statements}


def _steps(function: Function) -> list[ast.stmt]:
    return [header(node) for node in function.inner_statements if not does_nothing(node)]


def _may_depend_on_order(step: ast.stmt) -> bool:
    match step:
        case ast.If(test=ast.Compare(ops=[ast.Eq() | ast.Is()])):  # one of several cases that exclude each other
            return False
        case ast.If() | ast.Expr():
            return True
    return False


def _only_in(these: dict[ast.stmt, str], those: dict[ast.stmt, str]) -> list[ast.stmt]:
    others = set(those.values())
    return [statement for statement, code in these.items() if code not in others]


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
