"""Code that the tests are not expected to run here."""

import ast
from pathlib import Path

from pytest_driftgate.mutation.exempt.change import Change, Place, same
from pytest_driftgate.mutation.exempt.environment import Environment
from pytest_driftgate.mutation.exempt.tree import last_name
from pytest_driftgate.mutation.source import does_nothing, header
from pytest_driftgate.repo.paths import is_auxiliary_folder
from pytest_driftgate.repo.python import FunctionNode

_IMPORT_ERRORS = frozenset({"ImportError", "ModuleNotFoundError"})


def is_for_another_environment(place: Place) -> bool:
    return any(_is_passed_over(place, node) for node in (place.statement, *place.tree.ancestors(place.statement)))


def _is_passed_over(place: Place, node: ast.AST) -> bool:
    """The environment takes the other branch, or leaves the block before it comes to this node."""
    block = place.tree.block(node)
    parent = place.tree.parents.get(node)
    if isinstance(parent, ast.If) and block and _truth(place, parent.test, parent) is (block is parent.orelse):
        return True
    return any(_leaves_here(place, earlier) for earlier in place.tree.preceding(node))


def _leaves_here(place: Place, node: ast.stmt) -> bool:
    if isinstance(node, ast.Assert):
        return _truth(place, node.test, node) is False
    if not isinstance(node, ast.If) or (truth := _truth(place, node.test, node)) is None:
        return False
    return any(_always_leaves(place, inner) for inner in (node.body if truth else node.orelse))


def _always_leaves(place: Place, node: ast.stmt) -> bool:
    if isinstance(node, ast.Return | ast.Raise | ast.Continue | ast.Break) or _leaves_here(place, node):
        return True
    branches = (node.body, node.orelse) if isinstance(node, ast.If) else ([],)
    return all(any(_always_leaves(place, inner) for inner in branch) for branch in branches)


def _truth(place: Place, condition: ast.AST, at: ast.AST) -> bool | None:
    return Environment(place.project, place.tree, at).truth(condition)


def shows_only_in_another_environment(change: Change) -> bool:
    """The mutant is in a statement that runs here, but in a part that does not, or that gives the same answer."""

    def truth(node: ast.AST) -> bool | None:
        return _truth(change, node, change.statement)

    def is_decided(node: ast.AST) -> bool:
        """Nothing runs but the environment's test: in `work() and WIN`, the work is done everywhere."""
        if isinstance(node, ast.UnaryOp):
            return is_decided(node.operand)
        if not isinstance(node, ast.BoolOp):
            return truth(node) is not None
        ends = [index for index, value in enumerate(node.values) if truth(value) is isinstance(node.op, ast.Or)]
        evaluated = node.values[: ends[0] + 1] if ends else node.values
        return truth(node) is not None and all(is_decided(value) or _calls_nothing(value) for value in evaluated)

    def taken(node: ast.AST) -> bool | None:
        match node:
            case ast.BoolOp(values=[_, ast.Constant(value=forced)]) if forced is isinstance(node.op, ast.Or):
                return bool(forced)  # how mutmut forces an arm of a conditional expression
        return truth(node) if is_decided(node) else None

    if isinstance(change.statement, ast.If) and change.drops_statement:
        branch = change.statement.body if truth(change.statement.test) else change.statement.orelse
        return is_decided(change.statement.test) and all(map(does_nothing, branch))
    for old, new in change.path:
        parent = change.tree.parents.get(old)
        if isinstance(parent, ast.IfExp) and old is not parent.test and truth(parent.test) is (old is parent.orelse):
            return True
        if is_decided(old) and truth(old) is taken(new):
            return True
        if isinstance(old, ast.BoolOp) and same(_deciding_here(change, old, old), _deciding_here(change, new, old)):
            return True
    # `WIN = None`, where it was False.
    is_flag = isinstance(change.statement, ast.Assign | ast.AnnAssign) and change.before is change.statement.value
    is_none = isinstance(change.after, ast.Constant) and change.after.value is None
    return is_flag and is_none and is_decided(change.before) and truth(change.before) is False


def _deciding_here(change: Change, node: ast.AST, like: ast.BoolOp) -> list[ast.AST]:
    """The operands of a chain such as `like`, less those that never end it here: `a`, of `a or WIN`."""
    if not isinstance(node, ast.BoolOp) or type(node.op) is not type(like.op):
        return [node]
    goes_on = isinstance(like.op, ast.And)
    idle = [value for value in node.values if _truth(change, value, change.statement) is goes_on]
    return [value for value in node.values if value not in idle or not _is_one_test(value)]


def _is_one_test(node: ast.AST) -> bool:
    return not any(isinstance(part, ast.BoolOp) for part in ast.walk(node))


def _calls_nothing(node: ast.AST) -> bool:
    return not any(isinstance(part, ast.Call | ast.NamedExpr | ast.Await | ast.Yield) for part in ast.walk(node))


def is_excluded_from_coverage(place: Place) -> bool:
    lines = place.project.coverage.lines(place.tree.file)
    return lines is not None and place.statement.lineno in lines.excluded


def changes_an_excluded_clause(change: Change) -> bool:
    """The type of an `except`, or a `case` that is dropped, where all that the clause holds is not meant to run."""
    cases, kept = (getattr(header(node), "cases", []) for node in (change.statement, change.mutated))
    dropped = [index for index in range(len(cases)) if same([*cases[:index], *cases[index + 1 :]], kept)]
    clauses = [getattr(change.statement, "cases", [])[index] for index in dropped if kept]
    clauses += [handler for handler in getattr(change.statement, "handlers", []) if change.lies_in(handler.type)]
    places = [Place(change.project, change.tree, node) for clause in clauses for node in clause.body]
    return bool(places) and all(is_excluded_from_coverage(each) or is_declared_unreachable(each) for each in places)


def is_omitted_from_coverage(place: Place) -> bool:
    return place.project.coverage.omits(place.tree.file.path)


def is_import_fallback(place: Place) -> bool:
    return any(_handles_failed_import(place, node) for node in place.tree.ancestors(place.statement))


def changes_import_guard(change: Change) -> bool:
    """The `except ImportError` itself, which matters only where the import fails."""
    handlers = getattr(change.statement, "handlers", [])
    guards = [handler.type for handler in handlers if _handles_failed_import(change, handler)]
    return any(map(change.lies_in, guards))


def _handles_failed_import(place: Place, node: ast.AST) -> bool:
    if not isinstance(node, ast.ExceptHandler) or node.type is None:
        return False
    caught = node.type.elts if isinstance(node.type, ast.Tuple) else [node.type]
    # With no import statement to fail, it loads what a caller names, which any test can make fail.
    tried = getattr(place.tree.parents[node], "body", [])
    has_import = any(isinstance(statement, ast.Import | ast.ImportFrom) for statement in tried)
    return has_import and {last_name(each) for each in caught} <= _IMPORT_ERRORS


def declines_another_type(place: Place) -> bool:
    """The data model and type checkers ask every operator for this guard."""
    match place.statement:
        case ast.Return(value=ast.Name(id="NotImplemented")):
            return True
    return False


def is_declared_unreachable(place: Place) -> bool:
    match place.statement:
        case ast.Expr(value=ast.Call(func=called)) | ast.Return(value=ast.Call(func=called)):
            return last_name(called) == "assert_never"
        case ast.Assert(test=ast.Constant(value=value)):
            return not value
        case ast.Raise(exc=ast.Call(func=raised, args=[_, *_])) if last_name(raised) == "NotImplementedError":
            # With a message it refuses an input, unless it is all that the function does.
            is_alone = all(node is place.statement or does_nothing(node) for node in place.tree.block(place.statement))
            return is_alone and isinstance(place.tree.parents.get(place.statement), FunctionNode)
        case ast.Raise(exc=ast.Call(func=raised)) | ast.Raise(exc=ast.expr() as raised):
            return last_name(raised) in ("AssertionError", "NotImplementedError")
    return False


def is_auxiliary_file(place: Place) -> bool:
    """Only a top folder counts, and not one that is a package: `tools` may be what the project ships."""
    top, *rest = Path(place.tree.file.path).parts
    return bool(rest) and is_auxiliary_folder(top) and not place.project.is_package(Path(top))
