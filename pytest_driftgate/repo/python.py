"""What a Python file defines, imports and uses. It is parsed, never run."""

import ast
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Definition:
    """A function, a class, or a name assigned at the top of a module or a class."""

    name: str
    owner: str  # the enclosing class or function; empty at the top of the module
    node: ast.stmt

    @property
    def line(self) -> int:
        return self.node.lineno

    @property
    def span(self) -> range:
        first = min([self.line, *(decorator.lineno for decorator in getattr(self.node, "decorator_list", ()))])
        return range(first, (self.node.end_lineno or self.line) + 1)

    @property
    def is_assignment(self) -> bool:
        return not isinstance(self.node, FunctionNode | ast.ClassDef)


@dataclass(frozen=True)
class Import:
    module: str  # with leading dots where it is relative
    name: str | None  # None for `import module`
    alias: str
    line: int


def parse_python(text: str) -> ast.Module | None:
    try:
        with warnings.catch_warnings(action="ignore"):  # a bad escape in the user's file is not our warning
            return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


class Module:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.definitions = list(_definitions(tree.body, "", in_function=False))

    def find(self, name: str, owner: str | None = None) -> list[Definition]:
        return [found for found in self._by_name.get(name, ()) if owner in (None, found.owner)]

    def enclosing(self, line: int) -> Definition | None:
        return min((d for d in self.definitions if line in d.span), key=lambda d: len(d.span), default=None)

    @cached_property
    def _by_name(self) -> dict[str, list[Definition]]:
        index: dict[str, list[Definition]] = {}
        for definition in self.definitions:
            index.setdefault(definition.name, []).append(definition)
        return index

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.tree))

    @cached_property
    def imports(self) -> list[Import]:
        found = []
        for node in self.nodes:
            if isinstance(node, ast.Import):
                found += [Import(a.name, None, a.asname or a.name, node.lineno) for a in node.names]
            elif isinstance(node, ast.ImportFrom):
                module = "." * node.level + (node.module or "")
                found += [Import(module, a.name, a.asname or a.name, a.lineno) for a in node.names]
        return found

    @cached_property
    def identifiers(self) -> dict[str, int]:
        """Each name that the code uses, as against its comments and strings, with the first line that does."""
        lines: dict[str, int] = {}
        for node in self.nodes:
            for attribute in ("id", "attr", "arg", "name", "asname", "module"):
                value, line = getattr(node, attribute, None), getattr(node, "lineno", 0)
                for name in value.split(".") if isinstance(value, str) else ():
                    lines[name] = min(lines.get(name, line), line)
        return lines

    @cached_property
    def strings(self) -> dict[str, int]:
        """Each string literal, such as a key or the name of a variable of the environment, with a line."""
        return {n.value: n.lineno for n in self.nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)}

    @cached_property
    def own_names(self) -> set[str]:
        """The names that this file coins: definitions, parameters and attributes that it sets."""
        stored = {n.attr for n in self.nodes if isinstance(n, ast.Attribute) and isinstance(n.ctx, ast.Store)}
        return stored | {n.arg for n in self.nodes if isinstance(n, ast.arg)} | set(self._by_name)


def _definitions(body: Sequence[ast.AST], owner: str, *, in_function: bool) -> Iterator[Definition]:
    for node in body:
        if isinstance(node, FunctionNode | ast.ClassDef):
            yield Definition(node.name, owner, node)
            yield from _definitions(node.body, node.name, in_function=not isinstance(node, ast.ClassDef))
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            if in_function:
                continue
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            for target in targets:
                names = target.elts if isinstance(target, ast.Tuple) else [target]
                yield from (Definition(name.id, owner, node) for name in names if isinstance(name, ast.Name))
        else:
            for part in ("body", "handlers", "orelse", "finalbody", "cases"):
                yield from _definitions(getattr(node, part, ()), owner, in_function=in_function)
