"""Tell code that does something else from code that is only written another way, as by a linter's fix."""

import ast
from functools import lru_cache

from pytest_driftgate.mutation.f_strings import as_f_string
from pytest_driftgate.mutation.scope.type_hints import stripped_of_types
from pytest_driftgate.mutation.source import Function, code_of, header
from pytest_driftgate.repo.python import FunctionNode

_UNREAD = "_"


def is_same_code(old: Function, new: Function) -> bool:
    """But for types, the names of variables, the causes of errors, and the way in which texts are formatted."""
    return old.has_code_of(new) or _plain_code(old) == _plain_code(new)


@lru_cache(maxsize=4096)  # each statement of a changed file is compared several times
def plain_code_of(node: ast.AST) -> str:
    """The same for an expression, or for a statement less those inside it. Its names are no variables."""
    return code_of(respelled(header(node) if isinstance(node, ast.stmt) else node))


def respelled(node: ast.AST) -> ast.AST:
    """A copy with no types, in which each formatted text is an f-string and no error has a cause."""
    plain: ast.AST = _Respell().visit(stripped_of_types(node))
    return plain


class _Respell(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST:
        node = super().generic_visit(node)
        if isinstance(node, ast.Raise):
            node.cause = None
        if isinstance(node, ast.Return) and node.value is None:
            node.value = ast.Constant(None)
        return as_f_string(node) or node


@lru_cache(maxsize=1024)
def _plain_code(function: Function) -> str:
    """A parameter keeps its name, by which a caller passes it and pytest finds a fixture."""
    node = respelled(function.node)
    assert isinstance(node, FunctionNode)
    parts = list(ast.walk(node))
    variables = function.local_names - {part.arg for part in parts if isinstance(part, ast.arg)}
    variables -= _seen_from_outside(parts)
    read = {part.id for part in parts if isinstance(part, ast.Name) and not isinstance(part.ctx, ast.Store)}
    read |= {part.target.id for part in parts if isinstance(part, ast.AugAssign) and isinstance(part.target, ast.Name)}
    unread = variables - read
    for part in parts:
        if isinstance(part, ast.Name) and part.id in unread:
            part.id = _UNREAD
        elif isinstance(part, ast.ExceptHandler) and part.name in unread:
            part.name = None
        elif isinstance(part, ast.Call) and _is_a_plain_super(part, function):
            part.args = []
    return type(node).__name__ + code_of([*node.decorator_list, node.args, *node.body], variables - {_UNREAD})


def _is_a_plain_super(call: ast.Call, method: Function) -> bool:
    """`super(Cart, self)` in a method of `Cart` is `super()`."""
    owner = method.name.split(".")[-2:-1]
    receiver = [parameter.arg for parameter in method.node.args.args[:1]]
    return code_of(call.func) == "super" and list(map(code_of, call.args)) == [*owner, *receiver]


def _seen_from_outside(parts: list[ast.AST]) -> set[str]:
    """The fields of a nested class, and every name where the code asks for its variables by name."""
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    if names & {"locals", "vars", "eval", "exec"}:
        return names
    in_classes = [inner for part in parts if isinstance(part, ast.ClassDef) for inner in part.body]
    fields = [part for inner in in_classes if isinstance(inner, ast.Assign | ast.AnnAssign) for part in ast.walk(inner)]
    return {part.id for part in fields if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store)}
