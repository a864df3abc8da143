"""Write a probe before each statement in scope. Code outside the scope runs at full speed.

A probe sets one byte of a shared file through a C call, so it adds no stack frame and is seen
from threads, forks and subprocesses alike. It goes on its statement's own line.
"""

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from pytest_driftgate.mutation.source import Function, SourceFile, Value, children, is_prose, statements

_PROBE = "_driftgate_hit({},1)"
_PRELUDE = (
    "__import__('builtins').__dict__.update(_driftgate_hit=(lambda file: (__import__('mmap').mmap(file.fileno(), 0),"
    " file.close())[0])(__import__('io').open({path}, 'r+b')).__setitem__)"
)
_Insertion = tuple[int, int, str]


class Probes:
    def __init__(self, functions: Iterable[Function]) -> None:
        self._functions: dict[SourceFile, list[Function]] = defaultdict(list)
        self._numbers: dict[ast.AST, int] = {}
        for function in functions:
            self._functions[function.file].append(function)
            conditions = (guard.test for guard in _guards(function))
            for node in (function.file.module, *_probed(function), *conditions):
                self._numbers.setdefault(node, len(self._numbers))

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def files(self) -> list[SourceFile]:
        return list(self._functions)

    @property
    def functions(self) -> list[Function]:
        return [
            function
            for functions in self._functions.values()
            for function in functions
            if not isinstance(function, Value)
        ]

    def of_import(self, file: SourceFile) -> int:
        return self._numbers[file.module]

    def of_function(self, function: Function) -> list[int]:
        """A value is computed whenever its file is imported."""
        if isinstance(function, Value):
            return [self.of_import(function.file)]
        return [self._numbers[node] for node in _probed(function)]

    def of_statement(self, function: Function, statement: ast.stmt) -> list[int]:
        """A statement that cannot hold a probe counts as reached whenever its function is."""
        return [self._numbers[statement]] if statement in self._numbers else self.of_function(function)

    def of_false_guards(self, function: Function) -> dict[ast.stmt, int]:
        """An `if` with no `else` has no statement on its other path, so a probe follows its condition."""
        return {guard: self._numbers[guard.test] for guard in _guards(function)}

    def content(self, file: SourceFile, hits: Path) -> bytes:
        prelude = f"{_PRELUDE.format(path=ascii(str(hits)))}; {_PROBE.format(self.of_import(file))}"
        insertions = [_place_prelude(file, prelude)]
        for function in self._functions[file]:
            where_false = self.of_false_guards(function)
            for node in _probed(function):
                otherwise = f" or {_PROBE.format(where_false[node])}" if node in where_false else ""
                insertions += _place_probe(node, _PROBE.format(self._numbers[node]), otherwise)
        lines = list(file.lines)
        for line, column, text in sorted(insertions, reverse=True):
            raw = lines[line - 1].encode()  # columns count UTF-8 bytes
            lines[line - 1] = raw[:column].decode() + text + raw[column:].decode()
        return file.encode(lines)


def line_shift(file: SourceFile) -> int:
    """By how many lines the probes push the file's functions down."""
    return _place_prelude(file, "")[2].count("\n")


def _place_prelude(file: SourceFile, prelude: str) -> _Insertion:
    """After the docstring and the `__future__` imports, and where possible on a line that exists."""
    last = None
    for node in file.module.body:
        if not is_prose(node) and not (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            break
        last = node
    if last:
        return last.end_lineno or 1, last.end_col_offset or 0, f"; {prelude}"
    first = file.module.body[0]
    line = min(part.lineno for part in (first, *getattr(first, "decorator_list", ())))
    return line, 0, prelude + ("\n" if children(first) else "; ")


def _probed(function: Function) -> Iterator[ast.stmt]:
    for node in statements(function.node) if not isinstance(function, Value) else ():
        if _first_expression(node) or not (children(node) or is_prose(node)):
            yield node


def _guards(function: Function) -> Iterator[ast.If]:
    return (node for node in _probed(function) if isinstance(node, ast.If) and not node.orelse)


def _first_expression(node: ast.stmt) -> ast.expr | None:
    match node:
        case ast.If() | ast.While():
            return node.test
        case ast.For() | ast.AsyncFor():
            return node.iter
        case ast.With() | ast.AsyncWith():
            return node.items[0].context_expr
        case ast.Match():
            return node.subject
    return None


def _place_probe(node: ast.stmt, probe: str, otherwise: str) -> list[_Insertion]:
    first = _first_expression(node)
    if first is None:
        return [(node.lineno, node.col_offset, f"{probe}; ")]
    return [
        (first.lineno, first.col_offset, f"({probe} or ("),
        (first.end_lineno or 0, first.end_col_offset or 0, f"){otherwise})"),
    ]
