"""What a rule is asked about: a statement in its place, or a mutant of it."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pytest_driftgate.mutation.exempt.project import Project
from pytest_driftgate.mutation.exempt.tree import Tree
from pytest_driftgate.mutation.source import INERT_FIELDS, code_of, header

Pair = tuple[ast.AST, ast.AST]


@dataclass(frozen=True)
class Place:
    project: Project
    tree: Tree
    statement: ast.stmt

    def full_name(self, node: ast.AST) -> str:
        return self.tree.full_name(node, self.statement)


@dataclass(frozen=True)
class Change(Place):
    mutated: ast.stmt

    @cached_property
    def path(self) -> list[Pair]:
        """Each node that holds the whole change, with its mutated form, from the statement inwards."""
        path: list[Pair] = [(self.statement, self.mutated)]
        pair: Pair = (header(self.statement), header(self.mutated))
        while inner := _only_difference(*pair):
            path.append(pair := inner)
        return path

    @property
    def before(self) -> ast.AST:
        """The smallest node that holds the whole change. An operator is changed with its operands."""
        return self.path[-1][0]

    @property
    def after(self) -> ast.AST:
        return self.path[-1][1]

    @property
    def keywords(self) -> Iterator[tuple[ast.Call, str | None]]:
        """The keyword arguments that hold the change or that it drops, each with its call."""
        for old, new in self.path:
            if isinstance(old, ast.Call) and isinstance(new, ast.Call):
                for word in old.keywords:
                    others = [other for other in old.keywords if other is not word]
                    is_dropped = same([old.func, old.args, others], [new.func, new.args, new.keywords])
                    if is_dropped or self.lies_in(word):
                        yield old, word.arg

    def lies_in(self, node: ast.AST) -> bool:
        return any(old is node for old, _ in self.path)

    @property
    def drops_statement(self) -> bool:
        return isinstance(self.mutated, ast.Pass)


def same(one: object, other: object) -> bool:
    return code_of(one) == code_of(other)


def _only_difference(old: ast.AST, new: ast.AST) -> Pair | None:
    if type(old) is not type(new):
        return None
    fields = [(value, getattr(new, name, None)) for name, value in ast.iter_fields(old) if name not in INERT_FIELDS]
    parts: list[tuple[object, object]] = []
    for was, now in fields:
        is_row = isinstance(was, list) and isinstance(now, list) and len(was) == len(now)
        parts += list(zip(was, now, strict=True)) if is_row else [(was, now)]  # type: ignore[arg-type]
    match [(was, now) for was, now in parts if not same(was, now)]:
        case [(ast.AST() as was, ast.AST() as now)] if was._fields:  # an operator has no fields
            return was, now
    return None
