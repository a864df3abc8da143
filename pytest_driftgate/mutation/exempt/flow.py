"""Follow a value to every place that uses it. Where it cannot be followed, the answer is no."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from pytest_driftgate.mutation.exempt.calls import arguments_of, call_around, defaults_of
from pytest_driftgate.mutation.exempt.change import Place
from pytest_driftgate.mutation.exempt.tree import last_name
from pytest_driftgate.repo.python import FunctionNode

_READS_ANY_VARIABLE = frozenset({"locals", "vars", "globals", "eval", "exec"})


def reads_any_variable(function: ast.AST) -> bool:
    return any(isinstance(node, ast.Name) and node.id in _READS_ANY_VARIABLE for node in ast.walk(function))


@dataclass(frozen=True)
class Flow:
    """For one question. The other form of the value must be as true or as false as this one."""

    place: Place
    accepts: Callable[[ast.AST], bool]
    """Whether the value does no harm at an expression, whatever becomes of it there."""
    as_part_of_a_text: bool = False
    """Follow it also into a longer text, and into a list of the parts of one."""
    _seen: set[ast.AST] = field(default_factory=set)

    def ends_well(self, node: ast.AST) -> bool:
        """Every use that the value of this expression can reach is accepted."""
        if node in self._seen or self.accepts(node):
            return True
        self._seen.add(node)
        onward = self._in_a_text(node) if self.as_part_of_a_text else None
        onward = self._onward(node) if onward is None else onward
        return onward is not None and all(map(self.ends_well, onward))

    def is_used_only_so(self, node: ast.AST) -> bool:
        """As `ends_well`, but a value that nothing reads does not count."""
        uses: list[ast.AST] = []

        def accepts(use: ast.AST) -> bool:
            if self.accepts(use):
                uses.append(use)
            return use in uses

        return replace(self, accepts=accepts).ends_well(node) and bool(uses)

    def parameter_ends_well(self, function: FunctionNode, name: str) -> bool:
        reads = self._parameter_reads(function, name)
        return reads is not None and all(map(self.ends_well, reads))

    def _onward(self, node: ast.AST) -> list[ast.AST] | None:
        """The expressions that may hold the same value next."""
        tree = self.place.tree
        match parent := tree.parents.get(node):
            case ast.BoolOp():
                return [parent]
            case ast.IfExp() if node is not parent.test:
                return [parent]
            case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) if node is parent.value:
                return self._reads(target)
            case ast.arguments():
                named = [arg for arg, default in defaults_of(parent).items() if default is node]
                return self._parameter_reads(tree.parents[parent], named[0].arg) if named else None
            case ast.Return():
                return self._calls(tree.scope(parent))
        call = call_around(tree, node)
        given = arguments_of(tree, call, call) if call else None
        if given and given.definition and (name := given.parameter_of(node)):
            return self._parameter_reads(given.definition, name)
        return None

    def _in_a_text(self, node: ast.AST) -> list[ast.AST] | None:
        parents = self.place.tree.parents
        match parent := parents.get(node):
            case ast.BinOp(op=ast.Add()) | ast.JoinedStr() | ast.List() | ast.Tuple():
                return [parent]
            case ast.FormattedValue(format_spec=None):
                return [parent]
            case ast.AugAssign(op=ast.Add(), target=target):
                return self._list_reads(target) if node is parent.value else []
            case ast.Call(func=ast.Attribute(value=ast.Constant(), attr="join")):
                return [parent]
            case ast.Call(func=ast.Attribute(value=parts, attr="append" | "extend")) if node is not parent.func:
                return self._list_reads(parts)
            case ast.Attribute(attr="join"):
                return [parents[parent]]
            case ast.Attribute(attr="append" | "extend"):
                return []
        return None

    def _list_reads(self, target: ast.expr) -> list[ast.AST] | None:
        """What is changed in place must have been made here, or its other owners would see the change."""
        tree = self.place.tree
        if not isinstance(target, ast.Name):
            return None
        starts = [
            node for node in tree.bindings(target.id, target) if not isinstance(tree.parents[node], ast.AugAssign)
        ]
        is_new = all(isinstance(tree.assigned(node), ast.List | ast.Constant | ast.JoinedStr) for node in starts)
        return self._reads(target) if starts and is_new else None

    def _reads(self, target: ast.AST) -> list[ast.AST] | None:
        tree = self.place.tree
        if isinstance(target, ast.Name) and tree.is_local(target.id, target):
            return self._local_reads(tree.scope(target), target.id)
        if isinstance(target, ast.Attribute) and last_name(target.value) != "self":
            return None
        name = last_name(target)
        is_property = bool(tree.functions_named(name))
        return None if is_property else self._private_reads(name)

    def _parameter_reads(self, function: ast.AST, name: str) -> list[ast.AST] | None:
        if not isinstance(function, FunctionNode) or function.decorator_list:
            return None
        return self._local_reads(function, name) or None  # one that is never read is there for an override

    def _local_reads(self, function: ast.AST, name: str) -> list[ast.AST] | None:
        if reads_any_variable(function):
            return None
        names = (node for node in ast.walk(function) if isinstance(node, ast.Name))
        return [node for node in names if node.id == name and self._is_read(node)]

    def _private_reads(self, name: str) -> list[ast.AST] | None:
        """Of a module's or an object's name that nothing outside this file has a claim on."""
        tree = self.place.tree
        if not name.startswith("_") or name.endswith("_") or self.place.project.is_named_elsewhere(name, tree.file):
            return None
        if name in tree.strings:
            return None  # for `getattr`
        # With no read to be seen, it is there for a base class or a framework.
        return list(filter(self._is_read, tree.uses_of(name))) or None

    def _calls(self, function: ast.AST) -> list[ast.AST] | None:
        if not isinstance(function, ast.FunctionDef) or function.decorator_list:
            return None
        if any(isinstance(node, ast.Yield | ast.YieldFrom) for node in ast.walk(function)):
            return None
        reads = self._private_reads(function.name) or []
        calls = [self.place.tree.parents[read] for read in reads]
        are_calls = all(getattr(call, "func", None) is read for call, read in zip(calls, reads, strict=True))
        return calls if calls and are_calls else None

    def _is_read(self, node: ast.AST) -> bool:
        is_updated = isinstance(self.place.tree.parents.get(node), ast.AugAssign)
        return is_updated or isinstance(getattr(node, "ctx", None), ast.Load)
