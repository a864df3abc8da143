"""Which parameter an argument is given to, for the standard library and for the functions of the same file."""

import ast
import importlib
import inspect
from dataclasses import dataclass
from functools import cache
from inspect import Parameter, Signature

from pytest_driftgate.mutation.exempt.tree import Tree, last_name
from pytest_driftgate.repo.python import FunctionNode

# Importing these has no effect beyond the import.
_INSPECTED = frozenset(
    {"base64", "builtins", "codecs", "fnmatch", "functools", "glob", "heapq", "io", "itertools", "json", "math"}
    | {"os", "re", "shlex", "shutil", "subprocess", "tempfile", "textwrap", "urllib.parse", "dataclasses"}
)
_UNKNOWN = ast.Name("<unknown>")
"""A default that equals no argument."""
# Builtins that Python cannot inspect. A default of `...` is one that cannot be written.
_BUILTINS = """
def str(object, encoding=..., errors=...): ...
def bytes(source, encoding=..., errors=...): ...
def bytearray(source, encoding=..., errors=...): ...
def int(text, /, base=10): ...
def getattr(object, name, default=..., /): ...
def next(iterator, default=..., /): ...
def print(*args, sep=" ", end="\\n", file=None, flush=False): ...
def zip(*iterables, strict=False): ...
"""
# The receiver's type is not known, so these are the names whose meaning str, dict, list and Path have settled.
_METHODS = """
def get(key, default=None): ...
def pop(key, default=...): ...
def setdefault(key, default=None): ...
def encode(encoding="utf-8", errors="strict"): ...
def decode(encoding="utf-8", errors="strict"): ...
def split(sep=None, maxsplit=-1): ...
def rsplit(sep=None, maxsplit=-1): ...
def splitlines(keepends=False): ...
def ljust(width, fillchar=" "): ...
def rjust(width, fillchar=" "): ...
def sort(*, key=None, reverse=False): ...
def mkdir(mode=0o777, parents=False, exist_ok=False): ...
def unlink(missing_ok=False): ...
def read_text(encoding=None, errors=None, newline=None): ...
def write_text(data, encoding=None, errors=None, newline=None): ...
"""


@dataclass(frozen=True)
class Arguments:
    """What a call gives to each named parameter, defaults included."""

    values: dict[str, ast.expr]
    rest: list[object]
    """What goes to `*args` and `**kwargs`."""
    definition: FunctionNode | None
    """None for the standard library."""

    def parameter_of(self, argument: ast.AST) -> str:
        return next((name for name, value in self.values.items() if value is argument), "")


def arguments_of(tree: Tree, call: ast.Call, at: ast.AST) -> Arguments | None:
    """None if the callee is not known, or the call does not fit it."""
    if any(isinstance(value, ast.Starred) for value in call.args) or any(not word.arg for word in call.keywords):
        return None
    definition, skipped = _own_callee(tree, call.func, at)
    try:
        signature = _signature(definition, skipped) if definition else _library_signature(tree, call.func, at)
        if signature is None:
            return None
        bound = signature.bind(*call.args, **{str(word.arg): word.value for word in call.keywords})
    except (TypeError, ValueError):
        return None
    bound.apply_defaults()
    values = {name: value for name, value in bound.arguments.items() if isinstance(value, ast.expr)}
    rest: list[object] = []
    for value in bound.arguments.values():
        if isinstance(value, dict):
            rest += [ast.keyword(name, item) for name, item in value.items()]
        elif isinstance(value, tuple):
            rest += value
    return Arguments(values, rest, definition)


def call_around(tree: Tree, argument: ast.AST) -> ast.Call | None:
    """The call of which this is a whole argument."""
    parent = tree.parents.get(argument)
    call = tree.parents.get(parent) if isinstance(parent, ast.keyword) else parent
    return call if isinstance(call, ast.Call) and argument is not call.func else None


def _own_callee(tree: Tree, called: ast.expr, at: ast.AST) -> tuple[FunctionNode | None, int]:
    """With the number of parameters that Python fills in. A decorator may change what any argument means."""
    match called:
        case ast.Name(id=name):
            match tree.bindings(name, at):
                case [ast.FunctionDef(decorator_list=[]) | ast.AsyncFunctionDef(decorator_list=[]) as function]:
                    return function, 0
                case [ast.ClassDef(decorator_list=[], keywords=[]) as made] if not _method(made, "__new__"):
                    return _method(made, "__init__"), 1
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            owner = next((node for node in tree.ancestors(at) if isinstance(node, ast.ClassDef)), None)
            if owner and len(tree.functions_named(name)) == 1:  # else a subclass may override it
                return _method(owner, name), 1
    return None, 0


def _method(owner: ast.ClassDef, name: str) -> FunctionNode | None:
    methods = [node for node in owner.body if isinstance(node, FunctionNode) and node.name == name]
    return methods[0] if len(methods) == 1 and not methods[0].decorator_list else None


def _library_signature(tree: Tree, called: ast.expr, at: ast.AST) -> Signature | None:
    name = tree.full_name(called, at)
    module, _, last = name.rpartition(".")
    if module == "builtins" and last in _stubs(_BUILTINS):
        return _stubs(_BUILTINS)[last]
    if module in _INSPECTED:
        return _inspected(module, last)
    # What is imported may be a module, whose `get` or `decode` is its own.
    is_method = isinstance(called, ast.Attribute) and (not name or module == "os.environ")
    is_own = bool(tree.functions_named(last_name(called)))
    is_on_self = isinstance(called, ast.Attribute) and last_name(called.value) == "self"
    return _stubs(_METHODS).get(last_name(called)) if is_method and not (is_own and is_on_self) else None


@cache
def _stubs(source: str) -> dict[str, Signature]:
    return {node.name: _signature(node) for node in ast.parse(source).body if isinstance(node, FunctionNode)}


def _inspected(module: str, name: str) -> Signature | None:
    callee = getattr(importlib.import_module(module), name, None)
    if not callable(callee):
        return None
    signature = inspect.signature(callee)
    return signature.replace(parameters=[_with_node_default(each) for each in signature.parameters.values()])


def _with_node_default(parameter: Parameter) -> Parameter:
    if parameter.default is Parameter.empty:
        return parameter
    is_plain = type(parameter.default) in (type(None), bool, int, float, str, bytes)
    return parameter.replace(default=ast.Constant(parameter.default) if is_plain else _UNKNOWN)


def _signature(function: FunctionNode, skipped: int = 0) -> Signature:
    """Its defaults are nodes. One that is no constant is unknown: it is evaluated elsewhere, and only once."""
    args = function.args
    defaults = defaults_of(args)
    groups = (
        (Parameter.POSITIONAL_ONLY, args.posonlyargs),
        (Parameter.POSITIONAL_OR_KEYWORD, args.args),
        (Parameter.VAR_POSITIONAL, [args.vararg] if args.vararg else []),
        (Parameter.KEYWORD_ONLY, args.kwonlyargs),
        (Parameter.VAR_KEYWORD, [args.kwarg] if args.kwarg else []),
    )
    parameters = [
        Parameter(arg.arg, kind, default=_if_constant(defaults[arg]) if arg in defaults else Parameter.empty)
        for kind, group in groups
        for arg in group
    ]
    return Signature(parameters[skipped:])


def defaults_of(args: ast.arguments) -> dict[ast.arg, ast.expr]:
    positional = zip(reversed([*args.posonlyargs, *args.args]), reversed(args.defaults), strict=False)
    named = zip(args.kwonlyargs, args.kw_defaults, strict=True)
    return {arg: default for arg, default in (*positional, *named) if default}


def _if_constant(default: ast.expr) -> ast.expr:
    number = default.operand if isinstance(default, ast.UnaryOp) else default
    return default if isinstance(number, ast.Constant) and number.value is not ... else _UNKNOWN
