"""Code without what only a type checker reads."""

import ast
import builtins
import copy
import re
import typing
from collections.abc import Iterator, Sequence

from pytest_driftgate.mutation.source import INERT_FIELDS, Function, Loose, SourceFile, statements
from pytest_driftgate.repo.python import FunctionNode

GENERIC_TYPES = {*typing.__all__, "dict", "list", "set", "frozenset", "tuple", "type"}
_ONLY_A_SHAPE = re.compile(r"(\w+\.)?(TypedDict|Protocol)\b")


def walk_without_types(node: ast.AST) -> Iterator[ast.AST]:
    """As `ast.walk`, less annotations, the type in a cast, and what stands under `TYPE_CHECKING`."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        rest = _at_run_time(node)
        if rest is not None:
            waiting += rest
            continue
        yield node
        for name, value in ast.iter_fields(node):
            if name not in INERT_FIELDS:
                parts = value if isinstance(value, list) else [value]
                waiting += [part for part in parts if isinstance(part, ast.AST)]


def without_types(function: Function) -> Function:
    """For comparing only. `code_of` leaves out the annotations that remain."""
    node = stripped_of_types(function.node)
    assert isinstance(node, FunctionNode)
    return Function(function.file, function.name, node)


def stripped_of_types(node: ast.AST) -> ast.AST:
    """A copy of each part. A bare annotation stays, as only its holder can tell whether it is a field."""
    return next(iter(_stripped(node)), None) or copy.deepcopy(node)


def loose_without_types(file: SourceFile) -> list[Loose]:
    """A file's statements outside functions, less those for a type checker alone."""
    inert: set[ast.AST] = set()
    fields: set[ast.AST] = set()
    for node in (loose.node for loose in file.loose):  # a statement comes before those inside it
        if isinstance(node, ast.If) and _is_type_checking(node.test):
            inert.add(node)
            for child in node.body:
                inert.update(statements(child))
        elif isinstance(node, ast.ClassDef) and _may_be_built_from_hints(node):
            fields.update(node.body)
        elif is_own_type_checking_flag(node) or (_is_bare_hint(node) and node not in fields):
            inert.add(node)
    return [loose for loose in file.loose if loose.node not in inert]


def is_own_type_checking_flag(node: ast.stmt) -> bool:
    """`TYPE_CHECKING = False` stands for the one of `typing`, and spares its import."""
    match node:
        case ast.Assign(targets=[target], value=ast.Constant(value=False)):
            return _is_type_checking(target)
    return False


def hint_of(node: ast.AST) -> ast.expr | None:
    """The annotation of a parameter, a variable or a function, or the type in a cast."""
    if isinstance(node, ast.Call):
        return node.args[0] if _at_run_time(node) else None
    return getattr(node, "annotation", None) or getattr(node, "returns", None)


def looks_like_an_alias(node: ast.stmt) -> bool:
    """An assignment that could only name a type, such as `Row = dict[str, int] | None`."""
    if type(node).__name__ == "TypeAlias":  # the `type` statement of Python 3.12
        return True
    if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
        return False
    if not isinstance(node.value, ast.Subscript | ast.BinOp | ast.Name | ast.Attribute):
        return False
    # `Annotated[int, Field(gt=0)]` holds a rule as well.
    return not any(isinstance(part, ast.Call | ast.Lambda) for part in ast.walk(node.value))


def _may_be_built_from_hints(node: ast.ClassDef) -> bool:
    """In a dataclass or a model, a bare annotation is a field. Such a class leaves its constructor to others."""
    if any(_ONLY_A_SHAPE.match(ast.unparse(base)) for base in node.bases):
        return False
    methods = [child.name for child in node.body if isinstance(child, FunctionNode)]
    is_plain = "__init__" in methods or any(name.startswith("test") for name in methods)
    return bool(node.decorator_list or node.bases) and not is_plain


def _at_run_time(node: ast.AST) -> list[ast.AST] | None:
    """What is left of a node that is there for a type checker. None for any other node."""
    match node:
        case ast.If(test=test, orelse=otherwise) if _is_type_checking(test):
            return list(otherwise)
        case ast.Call(func=ast.Name(id="cast"), args=[kind, value]) if _is_a_type(kind, value):
            return [value]
        case ast.Call(func=ast.Attribute(value=ast.Name(id="t" | "typing" | "typing_extensions"), attr="cast")):
            return [node.args[1]] if len(node.args) > 1 else None
    return [] if _is_bare_hint(node) else None


def _is_a_type(first: ast.expr, second: ast.expr) -> bool:
    """`typing.cast` takes the type first. Those of ctypes and SQLAlchemy take it last, and do work."""

    def is_spelled_as_one(node: ast.expr) -> bool:
        while isinstance(node, ast.Subscript | ast.BinOp):
            node = node.value if isinstance(node, ast.Subscript) else node.left
        if isinstance(node, ast.Constant):
            return isinstance(node.value, str)
        name = node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")
        return name.lstrip("_")[:1].isupper() or isinstance(getattr(builtins, name, None), type)

    return is_spelled_as_one(first) and not is_spelled_as_one(second)


def _is_type_checking(test: ast.expr) -> bool:
    match test:
        case ast.Name(id="TYPE_CHECKING") | ast.Attribute(attr="TYPE_CHECKING"):
            return True
    return False


def _is_bare_hint(node: ast.AST) -> bool:
    return isinstance(node, ast.AnnAssign) and node.value is None


def _stripped(node: ast.AST) -> list[ast.AST]:
    """A copy, as the nodes that take its place."""
    rest = _at_run_time(node)
    if rest is not None:
        return [each for part in rest for each in _stripped(part)]
    twin = copy.copy(node)
    for name, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            setattr(twin, name, _stripped(value)[0])
        elif isinstance(value, list):
            setattr(twin, name, [each for item in value for each in _stripped_item(item, node)])
    return [twin]


def _stripped_item(item: object, holder: ast.AST) -> Sequence[object]:
    if not isinstance(item, ast.AST):
        return [item]
    if not isinstance(holder, ast.ClassDef):
        return _stripped(item)
    match item:
        case ast.Subscript(value=ast.Name(id="Generic") | ast.Attribute(attr="Generic")):
            return []
        case ast.Subscript(value=ast.Name(id=base) | ast.Attribute(attr=base)) if base in GENERIC_TYPES:
            return [ast.Name(base.lower(), ast.Load())]  # `Tuple[str, int]` is `tuple` at run time
        case ast.Name(id="object") if item in holder.bases:  # every class has it
            return []
        case ast.AnnAssign(value=None):  # it may be a field
            return [copy.deepcopy(item)]
    return _stripped(item)
