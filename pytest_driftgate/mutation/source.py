"""A Python file as the floor sees it: outermost functions, and the statements outside them."""

import ast
import copy
import io
import tokenize
import warnings
import weakref
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from importlib.util import decode_source
from pathlib import Path
from typing import Self

from pytest_driftgate.repo.python import FunctionNode

INERT_FIELDS = frozenset({"annotation", "returns", "type_comment", "type_params", "ctx"})
"""The fields of a node that are left out when code is compared."""
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the project's own invalid escapes are not ours to report
        return ast.parse(text)


def parse_definition(text: str) -> FunctionNode:
    """A function at any indentation. Line 2 of the result is line 1 of the text."""
    node = parse(f"if 1:\n{text}" if text[0].isspace() else f"\n{text}").body[0]
    found = node.body[0] if isinstance(node, ast.If) else node
    assert isinstance(found, FunctionNode)
    return found


def is_prose(node: ast.AST) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def is_a_sentence(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and " " in node.value


def does_nothing(node: ast.AST) -> bool:
    return is_prose(node) or isinstance(node, ast.Pass)


def children(node: ast.AST) -> list[ast.AST]:
    """The statements and clauses directly inside a statement."""
    return [child for name in _BLOCKS for child in getattr(node, name, ())]


def statements(node: ast.AST) -> Iterator[ast.stmt]:
    """Every statement at any depth, the given one first."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.stmt):
            yield node
        if hasattr(node, "body") or isinstance(node, ast.Match):
            waiting += reversed(children(node))


def header(node: ast.stmt) -> ast.stmt:
    """A statement without the statements that it holds."""
    bare = copy.copy(node)
    for name in _BLOCKS:
        if hasattr(bare, name):
            clauses = [header(child) for child in getattr(bare, name)] if name in ("handlers", "cases") else []
            setattr(bare, name, clauses)
    return bare


def code_of(node: object, local_names: frozenset[str] = frozenset(), aliases: dict[str, str] | None = None) -> str:
    """Text that is equal for equal code. Comments, docstrings, annotations and `local_names` do not count."""
    aliases = {} if aliases is None else aliases
    if isinstance(node, list):
        kept = (item for item in node if not does_nothing(item))
        return f"[{','.join(code_of(item, local_names, aliases) for item in kept)}]"
    if not isinstance(node, ast.AST):
        return "-" if node is None else repr(node)  # a part that is absent is not the value None
    if isinstance(node, ast.AnnAssign) and node.value:
        node = ast.Assign([node.target], node.value)
    if isinstance(node, ast.Name | ast.arg):
        name = node.id if isinstance(node, ast.Name) else node.arg
        return aliases.setdefault(name, f"${len(aliases)}") if name in local_names else name
    if isinstance(node, ast.Constant):
        if isinstance(node.value, int) and not isinstance(node.value, bool):
            return hex(node.value)  # Python refuses to write a very long integer in decimal
        return ascii(node.value)
    values = (value for name, value in ast.iter_fields(node) if name not in INERT_FIELDS)
    fields = (code_of(value, local_names, aliases) for value in values)
    return f"{type(node).__name__}({','.join(fields)})"


@dataclass(frozen=True, eq=False)
class Function:
    """A function or method, with all that is nested in it."""

    file: "SourceFile" = field(repr=False)
    name: str
    node: FunctionNode = field(repr=False)

    @property
    def first_line(self) -> int:
        return min(part.lineno for part in (self.node, *self.node.decorator_list))

    @property
    def last_line(self) -> int:
        return self.node.end_lineno or self.node.lineno

    @property
    def lines(self) -> list[str]:
        return self.file.lines[self.first_line - 1 : self.last_line]

    @property
    def inner_statements(self) -> list[ast.stmt]:
        """At any depth, less the `def` itself."""
        return list(statements(self.node))[1:]

    @cached_property
    def code(self) -> str:
        """Its own name aside."""
        return type(self.node).__name__ + code_of([*self.node.decorator_list, self.node.args, *self.node.body])

    def has_code_of(self, other: "Function") -> bool:
        """Most functions of a changed file keep their text, which is much quicker to compare."""
        return self.lines == other.lines or self.code == other.code

    @cached_property
    def local_names(self) -> frozenset[str]:
        nodes = list(ast.walk(self.node))
        bound = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        bound |= {node.name for node in nodes if isinstance(node, ast.ExceptHandler) and node.name}
        return frozenset(bound.difference(*(node.names for node in nodes if isinstance(node, ast.Global))))

    def as_definition(self, lines: Sequence[str]) -> list[str]:
        """Its lines, or a mutant's, as a `def`."""
        return list(lines)

    def from_definition(self, lines: Sequence[str]) -> list[str]:
        return list(lines)

    def parse(self, lines: Sequence[str]) -> FunctionNode:
        return parse_definition("\n".join(self.as_definition(lines)))

    @property
    def is_stub(self) -> bool:
        body = [node for node in self.node.body if not does_nothing(node)]
        return all(isinstance(node, ast.Raise) and "NotImplementedError" in code_of(node) for node in body)


@dataclass(frozen=True, eq=False)
class Value(Function):
    """An assignment of a module or a class, as the body of a made-up `def`, so that it can be mutated like any code."""

    @classmethod
    def of(cls, file: "SourceFile", name: str, statement: ast.stmt) -> Self:
        node = parse_definition(f"def {name.rpartition('.')[2]}(): pass")
        node.body = [statement]
        return cls(file, name, ast.copy_location(node, statement))

    def as_definition(self, lines: Sequence[str]) -> list[str]:
        # On the same line, since indenting would change a string of several lines.
        indent = self.node.col_offset
        return [lines[0][:indent] + self._opening + lines[0][indent:], *lines[1:]]

    def from_definition(self, lines: Sequence[str]) -> list[str]:
        return [lines[0].replace(self._opening, "", 1), *lines[1:]]

    @property
    def _opening(self) -> str:
        return f"def {self.node.name}(): "


class Effect(Value):
    """A statement that acts at import, such as a call. Its one mutant undoes what the change did to it."""


class Decorator(Effect):
    def as_definition(self, lines: Sequence[str]) -> list[str]:
        return [lines[0].replace("@", self._opening, 1), *lines[1:]]

    def from_definition(self, lines: Sequence[str]) -> list[str]:
        return [lines[0].replace(self._opening, "@", 1), *lines[1:]]


@dataclass(frozen=True)
class Loose:
    """A statement outside every function; for a compound one, its header."""

    owner: str
    """The classes around it, with dots."""
    node: ast.stmt

    @cached_property
    def code(self) -> str:
        return f"{self.owner}:{code_of(header(self.node))}"


class SourceFile:
    """Raises `SyntaxError` or `ValueError` for what is not Python."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path = path
        self.text = decode_source(content)
        self.lines = self.text.split("\n")
        self.module = parse(self.text)
        self.functions: list[Function] = []
        self.loose: list[Loose] = []
        self._encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
        self._collect(self.module, "")
        _in_use[path, content] = self

    @cached_property
    def imported_from(self) -> dict[str, tuple[str, str]]:
        """For each name of an absolute `from` import outside functions: the module, and the name there."""
        imports = [one.node for one in self.loose if isinstance(one.node, ast.ImportFrom) and not one.node.level]
        return {name.asname or name.name: (node.module or "", name.name) for node in imports for name in node.names}

    def encode(self, lines: Sequence[str]) -> bytes:
        return "\n".join(lines).encode(self._encoding, "backslashreplace")

    def _collect(self, parent: ast.AST, owner: str) -> None:
        for node in children(parent):
            if isinstance(node, FunctionNode):
                self.functions.append(Function(self, owner + node.name, node))
                continue
            if isinstance(node, ast.stmt) and not does_nothing(node):
                self.loose.append(Loose(owner, node))
            self._collect(node, f"{owner}{node.name}." if isinstance(node, ast.ClassDef) else owner)


_in_use: weakref.WeakValueDictionary[tuple[str, bytes], SourceFile] = weakref.WeakValueDictionary()


def source_file(path: str, content: bytes) -> SourceFile:
    """For reading only: it may be the object that either side already holds for the same text."""
    return _in_use.get((path, content)) or SourceFile(path, content)


class Sources:
    """The files of one side, each parsed at most once."""

    def __init__(self, root: Path, paths: Sequence[str]) -> None:
        self.root = root
        self.paths = paths
        self._contents: dict[str, bytes] = {}
        self._parsed: dict[str, SourceFile | None] = {}

    def content(self, path: str) -> bytes:
        if path not in self._contents:
            file = self.root / path
            self._contents[path] = file.read_bytes() if file.is_file() else b""
        return self._contents[path]

    def get(self, path: str | None) -> SourceFile | None:
        """None for a file that does not parse. One that is absent is empty."""
        if path is None:
            return SourceFile("", b"")
        if path not in self._parsed:
            try:
                self._parsed[path] = SourceFile(path, self.content(path))
            except (SyntaxError, ValueError):
                self._parsed[path] = None
        return self._parsed[path]
