"""Mutants that change only what a person or a type checker reads."""

import ast
import builtins
import re

from pytest_driftgate.mutation.exempt.calls import call_around
from pytest_driftgate.mutation.exempt.change import Change, Place, same
from pytest_driftgate.mutation.exempt.flow import Flow
from pytest_driftgate.mutation.exempt.tree import Tree, last_name
from pytest_driftgate.mutation.exempt.values import literal
from pytest_driftgate.mutation.generate.cosmetic import is_cosmetic, is_harmless, is_notice
from pytest_driftgate.mutation.source import children, parse_definition
from pytest_driftgate.repo.python import FunctionNode

_NO_FUNCTION = parse_definition("def _(): pass")
_SHOW_AN_OBJECT = frozenset({"__repr__", "__rich_repr__", "_repr_pretty_"})
_WRITES_DIAGNOSTICS = re.compile(r"sys\.stderr\.(write|writelines|flush)|traceback\.print_\w+")
_DEPRECATION_NOTICE = re.compile(r"_?((emit|issue|show)_)?(warn_deprecat(ed|ion)|deprecat(ed|ion)_warn(ing)?)\w*")
_RAISES_OR_WARNS = re.compile(r"_*(raise|fail|warn)(_|$)")
_METRICS_CLIENT = re.compile(r"(^|[_.])(statsd|dogstatsd|metrics|telemetry)($|[_.])", re.IGNORECASE)
_METRICS_METHODS = frozenset({"inc", "incr", "increment", "decr", "decrement", "observe", "timing", "gauge"})
_HELP_KEYWORDS = frozenset({"help", "short_help", "description", "epilog", "usage", "metavar", "title"})
_HELP_IN_ANY_CALL = frozenset({"help", "help_text"})
_DECLARE_OPTIONS = frozenset(
    {"ArgumentParser", "add_argument", "add_argument_group", "add_parser", "add_subparsers"}
    | {"OptionParser", "add_option", "addoption", "addini"}
)
_LABELS = frozenset(
    {"__all__", "__version__", "__version_info__", "__author__", "__email__", "__license__", "__copyright__"}
    | {"__credits__", "__maintainer__", "__title__", "__summary__", "__description__", "__url__", "__uri__"}
    | {"__doc__", "__docformat__", "__tracebackhide__", "__traceback_hide__"}
)
_TYPE_VARIABLES = frozenset({"TypeVar", "ParamSpec", "TypeVarTuple"})
# Their argument is a result, a status or more exceptions.
_CARRY_A_VALUE = (StopIteration, StopAsyncIteration, SystemExit, BaseExceptionGroup)


def changes_wording(change: Change) -> bool:
    around = (change.statement, *change.tree.ancestors(change.statement))
    functions = [_NO_FUNCTION, *(node for node in around if isinstance(node, FunctionNode))]
    return is_cosmetic(functions[-1], change.statement, change.mutated)


def changes_a_named_message(change: Change) -> bool:
    """A sentence, or a word of one, that is kept in a constant or handed to a helper, and only raised or logged."""
    old, new = literal(change.before), literal(change.after)
    if not isinstance(old, str) or not isinstance(change.after, ast.Constant):
        return False
    is_a_sentence = " " in old.strip() and isinstance(new, str)

    def is_message(node: ast.AST) -> bool:
        if not is_a_sentence and not _is_a_formatted_sentence(node):
            return False  # by itself, a word may be an error's code
        call = call_around(change.tree, node)
        holder = change.tree.parents[call] if call else None
        if call and isinstance(holder, ast.Raise):
            return call.args == [node]
        if call and node in call.args and _RAISES_OR_WARNS.match(last_name(call.func)):
            return True
        return holder is not None and (is_notice(holder) or _is_output(change.tree, holder, holder))

    flow = Flow(change, is_message, as_part_of_a_text=True)
    return flow.ends_well(change.before) if is_a_sentence else flow.is_used_only_so(change.before)


def _is_a_formatted_sentence(node: ast.AST) -> bool:
    parts = node.values if isinstance(node, ast.JoinedStr) else []
    return any(isinstance(part, ast.Constant) and " " in str(part.value) for part in parts)


def changes_what_an_error_quotes(change: Change) -> bool:
    """The only argument of a builtin exception is its message, as in `raise KeyError(key)`."""
    match change.statement:
        case ast.Raise(exc=ast.Call(func=called, args=[quoted], keywords=[])) if is_harmless(quoted):
            module, _, name = change.full_name(called).partition(".")
            raised = getattr(builtins, name, None) if module == "builtins" else None
            if isinstance(raised, type) and issubclass(raised, Exception):
                return not issubclass(raised, _CARRY_A_VALUE) and change.lies_in(quoted)
    return False


def changes_what_an_own_error_says(change: Change) -> bool:
    """The text that its `__init__` keeps as its message or hands on, or an argument that goes nowhere else."""

    def is_the_message(node: ast.AST) -> bool:
        match change.tree.parents.get(node):
            case ast.Call(func=ast.Attribute(ast.Call(func=ast.Name(id="super")), "__init__"), args=[_], keywords=[]):
                is_a_text = isinstance(node, ast.JoinedStr) or isinstance(literal(node), str)
                return is_a_text and _lies_in_an_exception(change.tree, node)
        return False

    match change.statement:
        case ast.Assign(targets=[ast.Attribute(value=ast.Name(id="self"), attr="message" | "msg")], value=text):
            return change.before is text and _is_a_formatted_sentence(text) and _lies_in_an_exception(change.tree, text)
        case ast.Raise(exc=ast.Call() as call) | ast.Expr(value=ast.Call() as call):
            arguments = [*call.args, *(word.value for word in call.keywords)]
            flow = Flow(change, is_the_message, as_part_of_a_text=True)
            return any(change.lies_in(value) and is_harmless(value) and flow.ends_well(value) for value in arguments)
    return False


def _lies_in_an_exception(tree: Tree, node: ast.AST) -> bool:
    classes = [outer for outer in tree.ancestors(node) if isinstance(outer, ast.ClassDef)]
    for one in classes:
        bases = set(map(last_name, one.bases))
        if any(base.endswith(("Error", "Exception")) for base in bases):
            return True
        in_this_file = (other for other in tree.nodes if isinstance(other, ast.ClassDef) and other.name in bases)
        classes += [other for other in in_this_file if other not in classes]
    return False


def changes_a_cause(change: Change) -> bool:
    old, new = change.statement, change.mutated
    return isinstance(old, ast.Raise) and isinstance(new, ast.Raise) and same(old.exc, new.exc)


def changes_diagnostic_output(change: Change) -> bool:
    tree, statement = change.tree, change.statement
    if isinstance(statement, ast.Assign) and change.lies_in(statement.value):
        return _is_only_reported(tree, statement)
    if not _only_writes(tree, statement):
        return False
    # Sent to standard output instead, it would be mixed into the program's results.
    return change.drops_statement or isinstance(statement, ast.If) or _is_output(tree, change.mutated, statement)


def _only_writes(tree: Tree, node: ast.AST) -> bool:
    match node:
        case ast.If():
            return is_harmless(node.test) and all(_only_writes(tree, inner) for inner in children(node))
        case ast.Expr(value=ast.Call() as call) if _is_output(tree, node, node):
            return all(map(is_harmless, [*call.args, *(word.value for word in call.keywords)]))
    return False


def _is_output(tree: Tree, node: ast.AST, at: ast.AST) -> bool:
    """A statement that writes to standard error, gives notice of a deprecation or counts for monitoring."""
    if not isinstance(node, ast.Expr) or not isinstance(call := node.value, ast.Call):
        return False
    name = tree.full_name(call.func, at)
    keywords = {word.arg: word.value for word in call.keywords}
    if name == "builtins.print":
        return "file" in keywords and tree.full_name(keywords["file"], at) == "sys.stderr"
    if name in ("click.echo", "click.secho", "typer.echo", "typer.secho"):
        return literal(keywords.get("err")) is True
    if isinstance(call.func, ast.Attribute) and call.func.attr in _METRICS_METHODS:
        return bool(_METRICS_CLIENT.search(ast.unparse(call.func.value)))
    return bool(_WRITES_DIAGNOSTICS.fullmatch(name) or _DEPRECATION_NOTICE.fullmatch(last_name(call.func)))


def _is_only_reported(tree: Tree, assignment: ast.Assign, seen: frozenset[ast.AST] = frozenset()) -> bool:
    """A local, such as a starting time, that is read only for diagnostic output, directly or through others."""
    match assignment:
        case ast.Assign(targets=[ast.Name(id=name)]) if tree.is_local(name, assignment) and assignment not in seen:
            scope = tree.scope(assignment)
        case _:
            return False
    reads = [n for n in ast.walk(scope) if isinstance(n, ast.Name) and n.id == name and isinstance(n.ctx, ast.Load)]
    readers = [next(outer for outer in tree.ancestors(read) if isinstance(outer, ast.stmt)) for read in reads]

    def only_reports(reader: ast.stmt) -> bool:
        if isinstance(reader, ast.Assign):
            return _is_only_reported(tree, reader, seen | {assignment})
        return _only_writes(tree, reader)

    return bool(readers) and is_harmless(assignment.value) and all(map(only_reports, readers))


def changes_a_stacklevel(change: Change) -> bool:
    return any(keyword == "stacklevel" for _, keyword in change.keywords)


def changes_help(change: Change) -> bool:
    def declares_an_option(call: ast.Call) -> bool:
        return last_name(call.func) in _DECLARE_OPTIONS or change.full_name(call.func).startswith(("click.", "typer."))

    def is_help(call: ast.Call, keyword: str | None, text: object) -> bool:
        is_a_sentence = isinstance(text, str) and " " in text
        return (keyword in _HELP_KEYWORDS and declares_an_option(call)) or (
            keyword in _HELP_IN_ANY_CALL and is_a_sentence
        )

    def is_given_as_help(node: ast.AST) -> bool:
        word, call = change.tree.parents.get(node), call_around(change.tree, node)
        return isinstance(word, ast.keyword) and call is not None and is_help(call, word.arg, literal(change.before))

    if any(is_help(call, keyword, _literal_for(call, keyword)) for call, keyword in change.keywords):
        return True
    text = literal(change.before)
    if not isinstance(change.statement, ast.Assign) or not isinstance(text, str):
        return False
    if isinstance(change.tree.parents.get(change.statement), ast.ClassDef):  # as on a command of Django's
        return last_name(change.statement.targets[0]) in _HELP_IN_ANY_CALL and " " in text
    return Flow(change, is_given_as_help, as_part_of_a_text=True).is_used_only_so(change.before)


def changes_an_indent(change: Change) -> bool:
    """A reader of JSON skips white space. An indent that is computed may be a feature."""
    for call, keyword in change.keywords:
        if keyword == "indent" and change.full_name(call.func) in ("json.dump", "json.dumps"):
            return isinstance(_literal_for(call, keyword), int)
    return False


def _literal_for(call: ast.Call, keyword: str | None) -> object:
    return next(literal(word.value) for word in call.keywords if word.arg == keyword)


def changes_a_label(change: Change) -> bool:
    match change.statement:
        case ast.Assign(targets=[target]) | ast.AnnAssign(target=target) | ast.AugAssign(target=target):
            return last_name(target) in _LABELS
    return False


def changes_a_type_declaration(change: Change) -> bool:
    match change.statement:
        case ast.Assign(value=ast.Call(func=called)):
            return last_name(called) in _TYPE_VARIABLES and change.full_name(called).startswith("typing")
        case ast.AnnAssign(annotation=annotation, value=ast.expr() as value) if last_name(annotation) == "TypeAlias":
            # A validator may enforce a `Literal`, or the constraints in an `Annotated`.
            return not any(last_name(node) in ("Literal", "Annotated") for node in ast.walk(value))
    return False


def is_in_a_repr(place: Place) -> bool:
    around = (place.statement, *place.tree.ancestors(place.statement))
    return any(isinstance(node, FunctionNode) and node.name in _SHOW_AN_OBJECT for node in around)
