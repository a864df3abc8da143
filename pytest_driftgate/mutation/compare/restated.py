"""Edits that say again what the base said. Their survivors are old gaps in a new spelling, so they do not block."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator

from pytest_driftgate.mutation.compare.unrun import UnrunCode
from pytest_driftgate.mutation.scope.names import imported_names, name_of
from pytest_driftgate.mutation.source import Function, header

_OF_PYTHON = frozenset(dir(builtins)) | {name for kind in (str, bytes, list, dict, set) for name in dir(kind)}
_OF_PYTHON -= {"True", "False"}
_BRANCHES = (ast.If, ast.IfExp, ast.While, ast.For, ast.AsyncFor, ast.ExceptHandler, ast.match_case)
_EFFECTS = (ast.Expr, ast.Raise)
_SAY_NOTHING_NEW = (ast.In, ast.NotIn)  # `a == b or a == c`, or a lookup that was tried


def restated(unrun: UnrunCode, pre: Function, post: Function) -> set[ast.stmt]:
    return {*_in_code_that_never_ran(unrun, pre, post), *_declared_attributes(pre, post)}


def _in_code_that_never_ran(unrun: UnrunCode, pre: Function, post: Function) -> Iterator[ast.stmt]:
    """As after a linter's fix: no branch or effect is added, and the statement has no new name, literal or operator."""
    before, after = unrun.at_the_base(pre), unrun.as_at_the_base(post)
    if not before or not after or _size(after) > _size(before):
        return
    known = {word for statement in before for word in _words(pre, statement)}
    known |= {node.id for node in ast.walk(pre.node) if isinstance(node, ast.Name)}
    yield from (statement for statement in after if known.issuperset(_words(post, statement)))


def _size(statements: Iterable[ast.stmt]) -> int:
    size = 0
    for statement in statements:
        for node in ast.walk(header(statement)):
            if isinstance(node, ast.comprehension):
                size += 1 + len(node.ifs)
            elif isinstance(node, ast.BoolOp):
                size += len(node.values) - 1
            else:
                size += isinstance(node, (*_BRANCHES, *_EFFECTS))
    return size


def _words(function: Function, statement: ast.stmt) -> Iterator[str]:
    """All that is the project's own. A text counts by its characters, so that a key equals a keyword."""
    standard = {name for name, source in imported_names(function.file) if source[0] in sys.stdlib_module_names}
    anyones = _OF_PYTHON | standard | function.local_names
    nodes = list(ast.walk(header(statement)))
    formatted = {part for node in nodes if isinstance(node, ast.JoinedStr) for part in node.values}
    for node in nodes:
        match node:
            case ast.Attribute(value=ast.Name(id=module)) if module in standard:
                pass
            case ast.Name(id=word) | ast.Attribute(attr=word) | ast.keyword(arg=str(word)) if word not in anyones:
                yield word
            case ast.Constant(value=value) if value is not None and node not in formatted:
                yield value if isinstance(value, str) else ast.dump(node)
            case ast.operator() | ast.cmpop() | ast.boolop() if not isinstance(node, _SAY_NOTHING_NEW):
                yield ast.dump(node)


def _declared_attributes(pre: Function, post: Function) -> Iterator[ast.stmt]:
    """A placeholder in `__init__` for an attribute that only other methods set at the base, as a linter asks for."""
    owner, name = name_of(pre)
    if name != "__init__":
        return
    methods = [function for function in pre.file.functions if name_of(function)[0] == owner]
    undeclared = {attribute for method in methods for attribute in _stored(method)} - _stored(pre)
    for statement in post.node.body:
        match statement:
            case ast.Assign(targets=[target], value=value) | ast.AnnAssign(target=target, value=value):
                is_a_placeholder = isinstance(value, ast.Constant) and not value.value
                if is_a_placeholder and isinstance(target, ast.Attribute) and target.attr in undeclared:
                    yield statement


def _stored(method: Function) -> set[str]:
    attributes = (node for node in ast.walk(method.node) if isinstance(node, ast.Attribute))
    return {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
