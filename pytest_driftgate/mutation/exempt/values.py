"""Mutants that put one value for another where the program cannot tell the two apart."""

import ast
from collections.abc import Iterator
from typing import Any

from pytest_driftgate.mutation.exempt.calls import Arguments, arguments_of, call_around
from pytest_driftgate.mutation.exempt.change import Change, same
from pytest_driftgate.mutation.exempt.flow import Flow
from pytest_driftgate.mutation.exempt.tree import Tree, last_name

# The parameters of which the standard library reads only the truth.
_SWITCHES = frozenset(
    {"reverse", "strict", "flush", "parents", "exist_ok", "missing_ok", "check", "capture_output", "recursive"}
    | {"ignore_errors", "sort_keys", "ensure_ascii", "keep_blank_values", "dirs_exist_ok", "delete"}
)
_GIVE_THEIR_DEFAULT = frozenset({"get", "pop", "getattr", "getenv", "next"})
_NO_LITERAL = object()


def literal(node: ast.AST | None) -> Any:
    try:
        return ast.literal_eval(node) if isinstance(node, ast.expr) else _NO_LITERAL
    except (ValueError, TypeError, OverflowError):
        return _NO_LITERAL


def is_literal(node: ast.AST | None) -> bool:
    return literal(node) is not _NO_LITERAL


def changed_calls(change: Change) -> Iterator[tuple[ast.Call, Arguments, Arguments]]:
    """The known calls whose arguments hold the change, with what each gives before and after."""
    for old, new in change.path:
        if isinstance(old, ast.Call) and isinstance(new, ast.Call) and same(old.func, new.func):
            before, after = (arguments_of(change.tree, call, change.statement) for call in (old, new))
            if before and after and same(before.rest, after.rest):
                yield old, before, after


def changed_parameters(before: Arguments, after: Arguments) -> list[str]:
    return [name for name, value in before.values.items() if not same(value, after.values[name])]


def gives_the_default(change: Change) -> bool:
    match change.before, change.after:
        case ast.Call(args=[ast.Constant(value=0), stop]) as old, ast.Call(args=[only]):
            if change.full_name(old.func) == "builtins.range" and same(stop, only):
                return True
    return any(not changed_parameters(before, after) for _, before, after in changed_calls(change))


def exits_with_success(change: Change) -> bool:
    call = call_around(change.tree, change.before)
    is_exit = call is not None and change.full_name(call.func) in ("sys.exit", "builtins.SystemExit")
    return is_exit and same(change.before, ast.Constant(0)) and literal(change.after) is None


def changes_zip_strictness(change: Change) -> bool:
    def without_strict(call: ast.Call) -> list[object]:
        return [call.func, *call.args, *(word for word in call.keywords if word.arg != "strict")]

    return any(
        change.full_name(old.func) == "builtins.zip" and same(without_strict(old), without_strict(new))
        for old, new in change.path
        if isinstance(old, ast.Call) and isinstance(new, ast.Call)
    )


def is_only_tested(change: Change) -> bool:
    """A literal is changed, or an argument falls back on its default, and every test of it comes out the same."""
    for old, new in change.path:
        if (flow := _tests_of(change, old, new)) and flow.ends_well(old):
            return True
    for call, before, after in changed_calls(change):
        match changed_parameters(before, after):
            case [name] if flow := _tests_of(change, before.values[name], after.values[name]):
                if before.definition:
                    return flow.parameter_ends_well(before.definition, name)
                is_returned = name == "default" and last_name(call.func) in _GIVE_THEIR_DEFAULT
                return flow.ends_well(call) if is_returned else name in _SWITCHES
    return False


def _tests_of(change: Change, old: ast.AST, new: ast.AST) -> Flow | None:
    one, other = literal(old), literal(new)
    if one is _NO_LITERAL or other is _NO_LITERAL or bool(one) != bool(other):
        return None
    # An empty list may be filled before it is tested, and then it is no longer false.
    is_fixed = not any(isinstance(value, list | dict | set) for value in (one, other))

    def accepts(node: ast.AST) -> bool:
        if not one and _is_left_behind_if_false(change, node):
            return True
        return _is_a_condition(change.tree, node) or (is_fixed and _compares_alike(change.tree, node, one, other))

    return Flow(change, accepts)


def _is_a_condition(tree: Tree, node: ast.AST) -> bool:
    match parent := tree.parents.get(node):
        case ast.If() | ast.While() | ast.IfExp() | ast.Assert():
            return node is parent.test
        case ast.comprehension():
            return node in parent.ifs
        case ast.UnaryOp(op=ast.Not()):
            return True
        case ast.Call():
            return tree.full_name(parent.func, parent) == "builtins.bool"
        case ast.Return():
            return getattr(tree.scope(parent), "name", "") in ("__exit__", "__aexit__")
    return False


def _is_left_behind_if_false(change: Change, node: ast.AST) -> bool:
    """As the `x` in `x or y`, and the second `x` in `if x: use(x)`."""
    tree = change.tree
    parent = tree.parents.get(node)
    if isinstance(parent, ast.BoolOp) and isinstance(parent.op, ast.Or) and node is not parent.values[-1]:
        return True
    if not isinstance(node, ast.Name) or not tree.is_local(node.id, node):
        return False
    inner: ast.AST = node
    for outer in tree.ancestors(node):
        if outer is tree.scope(node) or isinstance(outer, ast.GeneratorExp):
            break  # what is inside may run later, when the test no longer holds
        if any(same(guard, node) for guard in _guards(outer, inner)):
            return not any(outer in tree.ancestors(binding) for binding in tree.bindings(node.id, node))
        inner = outer
    return False


def _guards(outer: ast.AST, inner: ast.AST) -> list[ast.expr]:
    """What is true whenever `outer` comes to its part `inner`."""
    match outer:
        case ast.If(test=test, body=body) if inner in body:
            return test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
        case ast.IfExp(test=test, body=arm) if inner is arm:
            return [test]
        case ast.BoolOp(op=ast.And(), values=values) if isinstance(inner, ast.expr):
            return values[: values.index(inner)]
    return []


def _compares_alike(tree: Tree, node: ast.AST, one: object, other: object) -> bool:
    """For None and its stand-in: `x == "file"` is false for both. Any other value is there to be compared."""
    match tree.parents.get(node):
        case ast.Compare(left=left, ops=[op], comparators=[right]) if left is node and not one:
            value = literal(right)
            if isinstance(op, ast.Eq | ast.NotEq) and value is not _NO_LITERAL:
                return value not in (one, other)
            if isinstance(op, ast.In | ast.NotIn) and isinstance(value, tuple | list | set):
                return one not in value and other not in value
    return False


def makes_a_hash_constant(change: Change) -> bool:
    """Python promises nothing of the hashes of unequal objects."""
    match change.mutated:
        case ast.Return(value=ast.Call(func=ast.Name(id="hash"), args=[ast.Constant()])):
            return getattr(change.tree.scope(change.statement), "name", None) == "__hash__"
    return False
