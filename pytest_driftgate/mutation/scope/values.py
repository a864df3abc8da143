"""The assignments of modules and classes that hold data or logic, and which of them a change wrote."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_driftgate.mutation.scope.same_code import plain_code_of
from pytest_driftgate.mutation.scope.type_hints import is_own_type_checking_flag
from pytest_driftgate.mutation.source import Loose, SourceFile, Value, code_of

_LABEL = re.compile(r"__\w+__|_*(version(_info|_tuple)?|release)", re.IGNORECASE)
_MAKES_NO_DATA = re.compile(
    r"\b(TypeVar|TypeVarTuple|ParamSpec|NewType|TypedDict|namedtuple|NamedTuple|getLogger|get_logger|object)\("
)
_NONE = code_of(ast.Constant(None))
_LOGIC = (ast.Lambda, ast.IfExp, ast.comprehension, ast.Compare, ast.BoolOp)


@dataclass(frozen=True)
class ValueChanges:
    written: dict[Value, Value | None]
    """Each new or edited value of the work tree, with its former self."""
    lost: list[Value]


def value_changes(files: Sequence[tuple[SourceFile, SourceFile]]) -> ValueChanges:
    """A value that only moved, or only got another name, is neither. A new None holds nothing to pin."""
    before = [(value, after.path) for old, after in files for value in values_of(old)]
    after = [value for _, new in files for value in values_of(new)]
    gone = Counter((value.name, _content(value)) for value, _ in before)
    gone.subtract((value.name, _content(value)) for value in after)
    removed = {(path, value.name): value for value, path in before if gone[value.name, _content(value)] > 0}
    written: dict[Value, Value | None] = {}
    for value in after:
        if gone[value.name, _content(value)] < 0:
            written[value] = removed.pop((value.file.path, value.name), None)
    renamed = {_content(value) for value in removed.values()}
    written = {value: former for value, former in written.items() if former or _content(value) not in renamed}
    written = {value: former for value, former in written.items() if former or _content(value) != _NONE}
    return ValueChanges(written, list(removed.values()))


def values_of(file: SourceFile) -> list[Value]:
    return [Value.of(file, loose.owner + name, loose.node) for loose in file.loose if (name := value_name(loose, file))]


def value_name(loose: Loose, file: SourceFile) -> str | None:
    """None for any other statement, and for an assignment of a type, a label or a logger."""
    if is_own_type_checking_flag(loose.node):
        return None
    match loose.node:
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            pass
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value, annotation=annotation):
            if "TypeAlias" in code_of(annotation):
                return None
        case _:
            return None
    shares_its_line = not starts_its_line(loose.node, file)
    is_no_data = isinstance(value, ast.Call) and _MAKES_NO_DATA.search(ast.unparse(value.func) + "(")
    return None if shares_its_line or is_no_data or _LABEL.fullmatch(name) or _is_a_type(value) else name


def starts_its_line(statement: ast.stmt, file: SourceFile) -> bool:
    return not file.lines[statement.lineno - 1][: statement.col_offset].strip()


def has_logic(value: Value) -> bool:
    return any(isinstance(node, _LOGIC) for node in ast.walk(value.node))


def is_a_number(value: Value) -> bool:
    number = getattr(value.node.body[0], "value", None)
    return isinstance(number, ast.Constant) and type(number.value) in (int, float)


def _is_a_type(node: ast.expr) -> bool:
    """`dict[str, int]` and `A | None`, but not `TABLE[0]`."""
    match node:
        case ast.Subscript(value=ast.Name(id=name) | ast.Attribute(attr=name), slice=inside):
            numbers = [part for part in ast.walk(inside) if isinstance(getattr(part, "value", None), int)]
            return name == "Literal" or (not name.isupper() and not numbers)
        case ast.BinOp(op=ast.BitOr(), left=left, right=right):
            return all(map(_may_be_a_type, (left, right)))
    return False


def _may_be_a_type(node: ast.expr) -> bool:
    if isinstance(node, ast.Name | ast.Attribute):
        return not ast.unparse(node).rpartition(".")[2].isupper()
    return _is_a_type(node) or (isinstance(node, ast.Constant) and node.value is None)


def _content(value: Value) -> str:
    assignment = value.node.body[0]
    assert isinstance(assignment, ast.Assign | ast.AnnAssign)
    return plain_code_of(assignment.value)
