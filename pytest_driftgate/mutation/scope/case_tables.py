"""Tables of `parametrize` cases. One that has only gained rows leaves its tests no weaker."""

import ast
from collections import Counter
from collections.abc import Iterator

from pytest_driftgate.mutation.scope.names import bound
from pytest_driftgate.mutation.source import SourceFile, code_of


def keeps_its_cases(old: ast.expr, new: ast.expr) -> bool:
    """The same decorator, or a `parametrize` that has only gained cases."""
    match old, new:
        case (
            ast.Call(func=ast.Attribute(attr="parametrize"), args=[names, cases]) as was,
            ast.Call(args=[new_names, new_cases]) as now,
        ):
            same_call = code_of([was.func, *was.keywords]) == code_of([now.func, *now.keywords])
            return same_call and _parameters(names) == _parameters(new_names) and _keeps_its_rows(cases, new_cases)
    return code_of(old) == code_of(new)


def _parameters(names: ast.expr) -> object:
    """Equal for "a, b" and ("a", "b"). With one name, the spelling decides whether a row is unpacked."""
    match names:
        case ast.Constant(value=str(text)):
            words: list[object] = list(text.replace(",", " ").split())
        case ast.Tuple(elts=parts) | ast.List(elts=parts):
            words = [part.value if isinstance(part, ast.Constant) else code_of(part) for part in parts]
        case _:
            words = []
    return words if len(words) > 1 else code_of(names)


def grown_tables(old: SourceFile, new: SourceFile) -> set[str]:
    """The names of a file's tables that have lost no row, and that it uses as cases and in no other way."""
    before, after = _values(old), _values(new)
    grown = {name for name in before.keys() & after.keys() if _keeps_its_rows(before[name], after[name])}
    mentioned = Counter(node.id for node in ast.walk(old.module) if isinstance(node, ast.Name))
    as_cases = Counter(_tables_of_cases(old))
    return {name for name in grown if mentioned[name] == as_cases[name] + 1}


def _keeps_its_rows(old: ast.expr, new: ast.expr) -> bool:
    return set(map(code_of, _rows(old))) <= set(map(code_of, _rows(new)))


def _rows(table: ast.expr) -> Iterator[ast.expr]:
    """A part whose rows are not spelled out stands as `*part`."""
    match table:
        case ast.List(elts=rows) | ast.Tuple(elts=rows):
            for row in rows:
                yield from _rows(row.value) if isinstance(row, ast.Starred) else [row]
        case ast.BinOp(left=left, op=ast.Add(), right=right) if not _is_arithmetic(table):
            yield from _rows(left)
            yield from _rows(right)
        case _:
            yield ast.Starred(table)


def _is_arithmetic(addition: ast.BinOp) -> bool:
    return isinstance(addition.left, ast.Constant) or isinstance(addition.right, ast.Constant)


def _values(file: SourceFile) -> dict[str, ast.expr]:
    """Of the names that one plain assignment at the top of the file binds."""
    times_bound = Counter(name for loose in file.loose for name in bound(loose))
    values = {}
    for node in file.module.body:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value) if times_bound[name] == 1:
                values[name] = value
            case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value) if times_bound[name] == 1:
                values[name] = value
    return values


def _tables_of_cases(file: SourceFile) -> Iterator[str]:
    for node in ast.walk(file.module):
        match node:
            case ast.Call(func=ast.Attribute(attr="parametrize"), args=[_, cases, *_]):
                parts = [row.value for row in _rows(cases) if isinstance(row, ast.Starred)]
                yield from (part.id for part in parts if isinstance(part, ast.Name))
