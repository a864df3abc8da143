"""Edits that say again what the base said. Their survivors are old gaps in a new spelling, so they do not block."""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator

from pytest_driftgate.mutation.compare.unrun import UnrunCode
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.scope.names import imported_names, mentions, name_of
from pytest_driftgate.mutation.source import Function, code_of, header

_OF_PYTHON = frozenset(dir(builtins)) | {name for kind in (str, bytes, list, dict, set) for name in dir(kind)}
_OF_PYTHON -= {"True", "False"}
_BRANCHES = (ast.If, ast.IfExp, ast.While, ast.For, ast.AsyncFor, ast.ExceptHandler, ast.match_case)
_COMPUTATIONS = (ast.Call, ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Subscript)
_EFFECTS = (ast.Expr, ast.Raise)
_SAID_OTHERWISE: dict[type, ast.AST] = {ast.In: ast.Eq(), ast.NotIn: ast.NotEq(), ast.Not: ast.Constant(False)}


def restated(unrun: UnrunCode, origins: Origins, pre: Function | None, post: Function) -> set[ast.stmt]:
    placeholders = _declared_attributes(pre, post) if pre else ()
    return {*_in_code_that_never_ran(unrun, origins, pre, post), *placeholders}


def _in_code_that_never_ran(
    unrun: UnrunCode, origins: Origins, pre: Function | None, post: Function
) -> Iterator[ast.stmt]:
    """No branch or effect is added, and the statement has no new name, literal or operator.

    So it is after a linter's fix, and where a helper was inlined or extracted.
    """
    after = unrun.as_at_the_base(post)
    formers = dict.fromkeys(filter(None, [pre, *origins.homes(post)])) if after else {}
    before = {statement: former for former in formers for statement in unrun.at_the_base(former)}
    if not before or _size(after) > _size(before):
        return
    known = {word for statement, former in before.items() for word in _words(former, statement)}
    known |= {node.id for former in formers for node in ast.walk(former.node) if isinstance(node, ast.Name)}
    if pre:
        known |= {word for helper in formers if helper is not pre for word in _words_handed_to(helper, pre)}
    branches = {code_of(statement.body) for statement in before if isinstance(statement, ast.If)}
    for statement in after:
        new = set(_words(post, statement)) - known
        if isinstance(statement, ast.If) and code_of(statement.body) not in branches:
            new -= {_word_for(ast.Not())}  # it was turned round with its branches
        if all(any(part in word for word in known) for part in new & _formatted_texts(statement)):
            new -= _formatted_texts(statement)
        if not new and (pre or _only_hands_on(origins, statement)):
            yield statement


def _only_hands_on(origins: Origins, statement: ast.stmt) -> bool:
    """In a new function, a statement may say again what was there, but computes nothing of its own."""
    parts = (part for part in origins.parts(statement) if isinstance(part, _COMPUTATIONS))
    return all(map(origins.of, parts))


def _words_handed_to(helper: Function, caller: Function) -> Iterator[str]:
    """Its defaults and its arguments, which stand for its parameters once it is inlined."""
    yield from _words(helper, helper.node)
    for statement in caller.inner_statements:
        if helper.node.name in mentions(header(statement)):
            yield from _words(caller, statement)


def _formatted_texts(statement: ast.stmt) -> set[str]:
    """Each was a piece of a longer text, if the f-string is only a new spelling."""
    texts = (node for node in ast.walk(header(statement)) if isinstance(node, ast.JoinedStr))
    return {str(part.value) for text in texts for part in text.values if isinstance(part, ast.Constant)}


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
    for node in ast.walk(header(statement)):
        match node:
            case ast.Attribute(value=ast.Name(id=module)) if module in standard:
                pass
            case ast.Name(id=word) | ast.Attribute(attr=word) | ast.keyword(arg=str(word)) if word not in anyones:
                yield word
            case ast.Constant(value=value) if value is not None:
                yield value if isinstance(value, str) else ast.dump(node)
            case ast.operator() | ast.cmpop() | ast.boolop() | ast.unaryop():
                yield _word_for(node)


def _word_for(operator: ast.AST) -> str:
    """`a in (1, 2)` is `a == 1 or a == 2`, and `return not a` was an `if` that returned False."""
    return ast.dump(_SAID_OTHERWISE.get(type(operator), operator))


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
