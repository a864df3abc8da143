"""Mutants after which the function takes another way to the same end."""

import ast

from pytest_driftgate.mutation.exempt.change import Change, same
from pytest_driftgate.mutation.exempt.flow import reads_any_variable
from pytest_driftgate.mutation.exempt.tree import Tree, last_name
from pytest_driftgate.mutation.exempt.values import is_literal
from pytest_driftgate.mutation.source import code_of, does_nothing

_Loop = ast.For | ast.AsyncFor | ast.While
_Guarded = ast.Try | ast.TryStar | ast.With | ast.AsyncWith
_Destination = ast.AST | str | None
"""A loop for its next round, the code of a constant for its return, or None for anything else."""
_RETURNS_NONE = code_of(ast.Constant(None))
_TAKING_EQUALS = ({ast.Lt, ast.LtE}, {ast.Gt, ast.GtE})


def jumps_to_the_same_place(change: Change) -> bool:
    tree, at = change.tree, change.statement
    if any(at is node or at in ast.walk(node) for outer in tree.ancestors(at) for node in _finally_of(outer)):
        return False  # there a jump also swallows the exception
    destination = _destination(tree, at, at)
    return destination is not None and destination == _destination(tree, change.mutated, at)


def _finally_of(node: ast.AST) -> list[ast.stmt]:
    return node.finalbody if isinstance(node, ast.Try | ast.TryStar) else []


def _destination(tree: Tree, statement: ast.stmt, at: ast.stmt) -> _Destination:
    """Where control goes from a statement that stands in the place of `at`."""
    loops = (node for node in (at, *tree.ancestors(at)) if isinstance(tree.parents.get(node), _Loop))
    loop = next((tree.parents[node] for node in loops if node in getattr(tree.parents[node], "body", ())), None)
    match statement:
        case ast.Return(value=None):
            return _RETURNS_NONE
        case ast.Return(value=ast.Constant() as value):
            return code_of(value)
        case ast.Continue():
            return loop
        case ast.Break() if loop:
            return _after(tree, loop)
    return _after(tree, at) if does_nothing(statement) else None


def _after(tree: Tree, node: ast.AST) -> _Destination:
    block, parent = tree.block(node), tree.parents.get(node)
    if following := tree.following(node):
        return _destination(tree, following[0], following[0])
    match parent:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return _RETURNS_NONE
        case ast.For() | ast.AsyncFor() | ast.While() if block is parent.body:
            return parent
        case ast.Try() | ast.TryStar() if block is parent.body and parent.orelse:
            return None  # a jump passes over the `else`
        case None | ast.Module() | ast.ClassDef():
            return None
    return _after(tree, parent)


def moves_the_edge_of_a_clamp(change: Change) -> bool:
    """Where the two sides are equal, it does not matter which of them is taken."""
    old, new = change.path[-1]
    if not isinstance(old, ast.Compare) or not isinstance(new, ast.Compare) or len(old.ops) != 1:
        return False
    sides = [old.left, *old.comparators]
    if {type(old.ops[0]), type(new.ops[0])} not in _TAKING_EQUALS or not same(sides, [new.left, *new.comparators]):
        return False
    calls = [node for node in ast.walk(old) if isinstance(node, ast.Call | ast.Await | ast.NamedExpr)]
    if any(last_name(getattr(call, "func", call)) != "len" for call in calls):
        return False
    return set(map(code_of, _choices(change.tree, old))) == set(map(code_of, sides))


def _choices(tree: Tree, condition: ast.expr) -> list[ast.expr | None]:
    """The two values between which a condition chooses, if that is all that it does."""
    match parent := tree.parents.get(condition):
        case ast.IfExp() if condition is parent.test:
            return [parent.body, parent.orelse]
        case ast.If(body=[ast.Assign(targets=[kept], value=taken)], orelse=[]):
            return [kept, taken]
        case ast.If(body=[ast.Assign() as one], orelse=[ast.Assign() as other]) if same(one.targets, other.targets):
            return [one.value, other.value]
        case ast.If(body=[ast.Return(value=first)], orelse=otherwise):
            match otherwise or tree.following(parent):
                case [ast.Return(value=second), *_]:
                    return [first, second]
    return []


def is_overwritten_before_use(change: Change) -> bool:
    tree, statement = change.tree, change.statement
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            stays_literal = change.drops_statement or is_literal(getattr(change.mutated, "value", None))
        case _:
            return False
    function = tree.scope(statement)
    if not (is_literal(statement.value) and stays_literal and tree.is_local(name, statement)):
        return False
    # A closure can read it at any time, and a handler after any statement.
    mentions = [node for node in ast.walk(function) if isinstance(node, ast.Name) and node.id == name]
    is_captured = any(tree.scope(node) is not function for node in mentions)
    is_guarded = any(isinstance(outer, _Guarded) for outer in tree.ancestors(statement))
    if is_captured or is_guarded or reads_any_variable(function):
        return False
    return _overwrites(tree.following(statement), name)


def _overwrites(block: list[ast.stmt], name: str) -> bool:
    """Every way through the block sets the variable, or leaves the function, before it reads it."""
    for node in block:
        match node:
            case ast.Assign(targets=[ast.Name(id=target)]) if target == name:
                return not _mentions(node.value, name)
            case ast.Return() | ast.Raise():
                return not _mentions(node, name)
            case ast.If() if not _mentions(node.test, name):
                if _overwrites(node.body, name) and _overwrites(node.orelse, name):
                    return True
            case ast.Try(finalbody=[]) if not any(_mentions(each.type, name) for each in node.handlers):
                if all(_overwrites(part, name) for part in (node.body, *(each.body for each in node.handlers))):
                    return True
        if _mentions(node, name) or any(isinstance(part, ast.Break | ast.Continue) for part in ast.walk(node)):
            return False
    return False


def _mentions(node: ast.AST | None, name: str) -> bool:
    return node is not None and any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))
