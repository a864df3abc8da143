"""A file's syntax tree, read upwards: what holds a node, and what a name stands for."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from itertools import dropwhile, takewhile

from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.repo.python import FunctionNode

_Scope = ast.Module | ast.ClassDef | FunctionNode | ast.Lambda


class Tree:
    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.nodes = list(ast.walk(file.module))
        self.parents = {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}
        self._shared = {name for n in self.nodes if isinstance(n, ast.Global | ast.Nonlocal) for name in n.names}
        self._bindings: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        self._functions: dict[str, list[ast.AST]] = defaultdict(list)
        self._uses: dict[str, list[ast.AST]] = defaultdict(list)
        for node in self.nodes:
            if name := _bound_name(node):
                self._bindings[self.scope(node), name].append(node)
            if isinstance(node, FunctionNode):
                self._functions[node.name].append(node)
            if name := last_name(node):
                self._uses[name].append(node)
        constants = [node.value for node in self.nodes if isinstance(node, ast.Constant)]
        self.strings = {value for value in constants if isinstance(value, str)}

    def functions_named(self, name: str) -> list[ast.AST]:
        """At any depth."""
        return self._functions.get(name, [])

    def uses_of(self, name: str) -> list[ast.AST]:
        """As a variable, or as an attribute of anything."""
        return self._uses.get(name, [])

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nearest first."""
        while node in self.parents:
            node = self.parents[node]
            yield node

    def scope(self, node: ast.AST) -> ast.AST:
        return next((outer for outer in self.ancestors(node) if isinstance(outer, _Scope)), self.file.module)

    def block(self, node: ast.AST) -> list[ast.stmt]:
        """The statements that stand in a row with this one, itself included."""
        blocks = (getattr(self.parents.get(node), name, None) for name in ("body", "orelse", "finalbody"))
        return next((block for block in blocks if isinstance(block, list) and node in block), [])

    def following(self, node: ast.AST) -> list[ast.stmt]:
        """The rest of its block."""
        return list(dropwhile(lambda statement: statement is not node, self.block(node)))[1:]

    def preceding(self, node: ast.AST) -> list[ast.stmt]:
        return list(takewhile(lambda statement: statement is not node, self.block(node)))

    def is_local(self, name: str, at: ast.AST) -> bool:
        """A variable of the function around `at`, which no other function sets."""
        scope = self.scope(at)
        return isinstance(scope, FunctionNode) and (scope, name) in self._bindings and name not in self._shared

    def bindings(self, name: str, at: ast.AST) -> list[ast.AST]:
        """All that gives a value to the name as it is seen from `at`. A builtin has none."""
        if name in self._shared:
            return [node for (_, bound), nodes in self._bindings.items() if bound == name for node in nodes]
        own = self.scope(at)
        outer = (scope for scope in self.ancestors(own) if not isinstance(scope, ast.ClassDef))
        return next((found for scope in (own, *outer) if (found := self._bindings.get((scope, name)))), [])

    def constant(self, name: str, at: ast.AST) -> ast.expr | None:
        """The expression that a name is given, if it is given no other."""
        match self.bindings(name, at):
            case [ast.Name() as target]:
                return self.assigned(target)
        return None

    def assigned(self, target: ast.AST) -> ast.expr | None:
        """The value of the plain assignment of which this is a whole target."""
        parent = self.parents.get(target)
        return parent.value if isinstance(parent, ast.Assign | ast.AnnAssign) else None

    def full_name(self, node: ast.AST, at: ast.AST) -> str:
        """Such as `re.compile` or `builtins.zip`, however it was imported. Empty for what the file itself makes."""
        if isinstance(node, ast.Attribute):
            owner = self.full_name(node.value, at)
            return owner and f"{owner}.{node.attr}"
        if not isinstance(node, ast.Name):
            return ""
        names = {self.imported_name(binding) for binding in self.bindings(node.id, at)} or {f"builtins.{node.id}"}
        return names.pop() if len(names) == 1 else ""

    def imported_name(self, binding: ast.AST) -> str:
        """Empty for a binding that is no import."""
        if not isinstance(binding, ast.alias):
            return ""
        statement = self.parents[binding]
        if isinstance(statement, ast.ImportFrom):
            return "." * statement.level + ".".join(filter(None, [statement.module, binding.name]))
        return binding.name if binding.asname else binding.name.partition(".")[0]


def last_name(node: ast.AST) -> str:
    """The `c` of `a.b.c`."""
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(ctx=ast.Store() | ast.Del()):
            return node.id
        case ast.arg():
            return node.arg
        case ast.alias():
            return node.asname or node.name.partition(".")[0]
        case ast.MatchMapping():
            return node.rest
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            return node.name
        case ast.ExceptHandler() | ast.MatchAs() | ast.MatchStar():
            return node.name
    return None
