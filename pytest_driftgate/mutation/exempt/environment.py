"""Work out the conditions that the platform and the versions of Python and of libraries decide, running no code."""

import ast
import importlib
import operator
import os
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from pytest_driftgate.mutation.exempt.library_versions import version_named
from pytest_driftgate.mutation.exempt.project import Project
from pytest_driftgate.mutation.exempt.tree import Tree, last_name

_FACTS: dict[str, object] = {
    "sys.platform": sys.platform,
    "sys.version_info": sys.version_info,
    "sys.version_info.major": sys.version_info.major,
    "sys.version_info.minor": sys.version_info.minor,
    "sys.hexversion": sys.hexversion,
    "sys.implementation.name": sys.implementation.name,
    "os.name": os.name,
}
_QUERIES: dict[str, Callable[[], object]] = {
    "platform.system": platform.system,
    "platform.python_implementation": platform.python_implementation,
}
# Their names differ by platform or Python. Not `sys`, on which programs and freezers set attributes of their own.
_VARYING_MODULES = frozenset(
    {"os", "socket", "signal", "select", "errno", "time", "math", "typing", "functools", "itertools", "inspect", "ast"}
)
_TEXT_METHODS = frozenset({"startswith", "endswith", "lower", "upper", "casefold"})
_COMPARISONS: dict[type[ast.cmpop], Callable[[Any, Any], object]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Is: operator.is_,
    ast.IsNot: operator.is_not,
    ast.In: lambda item, group: item in group,
    ast.NotIn: lambda item, group: item not in group,
}
_MOST_NAMES_FOLLOWED = 8
_MOST_ITEMS = 32
"""More are a table of data, which is slow to read and lists no platforms."""
_LIBRARY_VERSION = "the version of a library"


class _Unknown(Exception):
    """The value depends on more than the environment."""


@dataclass(frozen=True)
class Environment:
    """Names are looked up as they are seen from `at`."""

    project: Project
    tree: Tree
    at: ast.AST
    names_followed: int = 0
    facts_read: list[str] = field(default_factory=list)

    def truth(self, node: ast.AST) -> bool | None:
        """None unless the environment decides it. A plain `DEBUG = False` decides nothing: it is there to be set."""
        match node:
            case ast.UnaryOp(op=ast.Not()):
                inner = self.truth(node.operand)
                return None if inner is None else not inner
            case ast.BoolOp():
                decisive = isinstance(node.op, ast.Or)
                truths = {self.truth(value) for value in node.values}
                return decisive if decisive in truths else None if None in truths else not decisive
            case ast.Name() | ast.Attribute() if last_name(node) == "TYPE_CHECKING":
                return False
            case ast.Compare(left=ast.Name(id="__name__"), ops=[op], comparators=[ast.Constant(value=name)]) if (
                "__main__" in str(name).lower()  # mutmut's other spellings of it name no module either
            ):
                return isinstance(op, ast.NotEq) if isinstance(op, ast.Eq | ast.NotEq) else None
        if definition := self._definition(node):
            environment, value = definition
            return environment.truth(value)
        counting = replace(self, facts_read=[])
        try:
            result = counting._value(node)
        except (_Unknown, TypeError, ValueError, LookupError):
            return None
        # Two names of platforms are both true, and yet not the same.
        return result if counting.facts_read and isinstance(result, bool) else None

    def _value(self, node: ast.AST | None) -> Any:
        match node:
            case None:
                return None
            case ast.Constant():
                return node.value
            case ast.Tuple() | ast.List() | ast.Set() if len(node.elts) <= _MOST_ITEMS:
                return tuple(map(self._value, node.elts))
            case ast.Slice():
                return slice(*map(self._value, (node.lower, node.upper, node.step)))
            case ast.Subscript():
                return self._value(node.value)[self._value(node.slice)]
            case ast.Compare():
                values = list(map(self._value, [node.left, *node.comparators]))
                if _LIBRARY_VERSION in self.facts_read and any(map(_holds_a_text, values)):
                    raise _Unknown  # the library gives its version as a text, which our tuple never equals
                steps = zip(node.ops, values, values[1:], strict=False)
                return all(_COMPARISONS[type(op)](left, right) for op, left, right in steps)
            case ast.Call(keywords=[]):
                return self._result(node)
        if (name := self.tree.full_name(node, self.at)) in _FACTS:
            self.facts_read.append(name)
            return _FACTS[name]
        if release := version_named(self.tree, node, self.at):
            self.facts_read.append(_LIBRARY_VERSION)
            return release
        if definition := self._definition(node):
            environment, value = definition
            if not isinstance(value, ast.List | ast.Set):  # which may have grown since
                return environment._value(value)
        raise _Unknown

    def _result(self, call: ast.Call) -> Any:
        name = self.tree.full_name(call.func, self.at)
        match call:
            case ast.Call(args=[]) if name in _QUERIES:
                self.facts_read.append(name)
                return _QUERIES[name]()
            case ast.Call(args=[owner, attribute]) if name == "builtins.hasattr":
                if (module := self.tree.full_name(owner, self.at)) in _VARYING_MODULES:
                    self.facts_read.append(name)
                    return hasattr(importlib.import_module(module), self._value(attribute))
            case ast.Call(func=ast.Attribute(value=text, attr=method)) if method in _TEXT_METHODS:
                return getattr(str, method)(self._value(text), *map(self._value, call.args))
        raise _Unknown

    def _definition(self, node: ast.AST) -> tuple["Environment", ast.AST] | None:
        """The one expression that a name stands for, in this file or in the module that it is imported from."""
        if self.names_followed >= _MOST_NAMES_FOLLOWED:
            return None
        further = replace(self, names_followed=self.names_followed + 1)
        if isinstance(node, ast.Name) and (value := self.tree.constant(node.id, self.at)):
            return replace(further, at=value), value
        module, dot, name = self.tree.full_name(node, self.at).rpartition(".")
        if not module.strip("."):
            module += dot  # `from . import WIN`
        if name and module.partition(".")[0] not in sys.stdlib_module_names:
            tree = self.project.module(module, self.tree.file)
            if tree and tree.bindings(name, tree.file.module):
                return replace(further, tree=tree, at=tree.file.module), ast.Name(name)
        return None


def _holds_a_text(value: object) -> bool:
    return any(map(_holds_a_text, value)) if isinstance(value, tuple) else isinstance(value, str)
