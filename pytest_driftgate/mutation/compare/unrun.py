"""Code that no test runs: whether a test ran it at the base, or the change added it."""

import ast
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

from pytest_driftgate.mutation.compare.old_paths import is_an_old_path
from pytest_driftgate.mutation.match.forms import walk
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.source import Function, code_of, is_prose, statements
from pytest_driftgate.results.mutation import Finding

_CHOICES = (ast.IfExp, ast.BoolOp)

UnreachedLines = Callable[[Function], Sequence[int] | None]
"""One line for each statement of a function that no test runs. None where that is not known."""


@dataclass(frozen=True)
class Stretch:
    """A block from the first statement that no test runs to its end."""

    holder: ast.AST
    field: str
    block: list[ast.stmt]
    statements: list[ast.stmt]
    """At any depth."""


class UnrunCode:
    def __init__(
        self,
        origins: Origins,
        functions: Sequence[Function],
        post: UnreachedLines,
        pre: UnreachedLines,
        *,
        tests_are_intact: bool = False,
    ) -> None:
        """`functions` are all those of the work tree that are in scope."""
        self._tests_are_intact = tests_are_intact
        self._origins = origins
        self._now = cache(lambda function: _stretches(function, post(function) or ()))
        self._at_base = cache(lambda function: _stretches(function, pre(function) or ()))
        self._unreached_at_base = pre
        self._copies: dict[ast.AST, list[tuple[Function, ast.stmt]]] = defaultdict(list)
        for function in functions:
            for statement in function.inner_statements:
                for origin in origins.of(statement):
                    self._copies[origin].append((function, statement))

    def findings(self, function: Function) -> Iterator[tuple[Finding, Stretch]]:
        """For each stretch that is this change's doing, the part that shows it."""
        for stretch in self._now(function):
            lost = [statement for statement in stretch.statements if self._ran_at_the_base(function, statement)]
            # In a block that never ran, an edited statement only looks like one that did.
            if any(map(_is_a_whole_block, self._unrun_in_its_place(stretch))):
                lost = list(filter(self._origins.is_kept, lost))
            # Of two equal statements one may be left, and have been taken for the one that ran.
            never_ran = {code_of(old) for there in self._unrun_in_its_place(stretch) for old in there.statements}
            lost = [statement for statement in lost if code_of(statement) not in never_ran]
            if lost:
                yield Finding.NO_LONGER_RUN, replace(stretch, statements=lost)
            elif not self._is_old(function, stretch):
                yield Finding.NEVER_RUN, stretch

    def old_paths(self, function: Function) -> set[ast.stmt]:
        """The statements that no test runs, and that only spell out what the base did too."""
        old = [stretch for stretch in self._now(function) if self._is_spelled_out(function, stretch)]
        return {statement for stretch in old for statement in stretch.statements}

    def at_the_base(self, former: Function) -> list[ast.stmt]:
        """The statements of one of the base's functions that no test ran."""
        return [statement for stretch in self._at_base(former) for statement in stretch.statements]

    def as_at_the_base(self, function: Function) -> list[ast.stmt]:
        """The statements that no test runs, where that is not this change's doing."""
        old = [stretch for stretch in self._now(function) if self._is_old(function, stretch)]
        return [statement for stretch in old for statement in stretch.statements]

    def _is_old(self, function: Function, stretch: Stretch) -> bool:
        holds_old_code = any(self._has_a_source(function, statement) for statement in stretch.statements)
        return holds_old_code or self._is_spelled_out(function, stretch) or any(self._unrun_in_its_place(stretch))

    def _has_a_source(self, function: Function, statement: ast.stmt) -> bool:
        origins = self._origins.of(statement)
        if self._origins.is_kept(statement):
            return bool(origins)
        return any(not self._only_looks_alike(function, origin) for origin in origins)

    def _only_looks_alike(self, function: Function, origin: ast.AST) -> bool:
        """One of another function, which still has it. One `raise` is much like the next."""
        if self._origins.is_at_home(function, origin):
            return False
        return any(self._origins.is_at_home(holder, origin) for holder, _ in self._copies[origin])

    def _is_spelled_out(self, function: Function, stretch: Stretch) -> bool:
        is_rearranged = self._origins.rearranged(function).issuperset(stretch.statements)
        return is_rearranged or is_an_old_path(self._origins, function, stretch.holder, stretch.block)

    def _ran_at_the_base(self, function: Function, statement: ast.stmt) -> bool:
        origins = self._origins.of(statement)
        if not self._origins.is_kept(statement):
            if self._tests_are_intact:  # one from another function then only looks alike
                origins = [origin for origin in origins if self._origins.is_at_home(function, origin)]
            # It may hold only the half of a choice that was never taken.
            origins = [origin for origin in origins if not any(isinstance(part, _CHOICES) for part in walk(origin))]
        return any(map(self._lost_its_tests, origins)) and not self._has_a_new_twin_that_runs(function, statement)

    def _has_a_new_twin_that_runs(self, function: Function, statement: ast.stmt) -> bool:
        """As where one guard is split in two. Either of them may have been taken for the old one."""
        added = [other for other in function.inner_statements if not self._origins.of(other)]
        twins = [other for other in added if code_of(other) == code_of(statement)]
        return any(not _holds(self._now(function), twin) for twin in twins)

    def _lost_its_tests(self, origin: ast.AST) -> bool:
        """An inlined helper has several copies, and one that runs is enough."""
        home = self._origins.home(origin)
        if home is None or self._unreached_at_base(home) is None or _holds(self._at_base(home), origin):
            return False
        return all(_holds(self._now(function), copy) for function, copy in self._copies[origin])

    def _unrun_in_its_place(self, stretch: Stretch) -> Iterator[Stretch]:
        for origin in self._origins.of(stretch.holder):
            home = self._origins.home(origin)
            at_base = self._at_base(home) if home else ()
            yield from (old for old in at_base if old.holder is origin and old.field == stretch.field)


def _is_a_whole_block(stretch: Stretch) -> bool:
    return stretch.block == [node for node in getattr(stretch.holder, stretch.field) if not is_prose(node)]


def _holds(stretches: list[Stretch], statement: ast.AST) -> bool:
    return any(statement in stretch.statements for stretch in stretches)


def _stretches(function: Function, unreached_lines: Sequence[int]) -> list[Stretch]:
    # Of several statements on one line, the later ones are those that are not reached.
    left = Counter(unreached_lines)
    unreached = set()
    for statement in reversed(function.inner_statements):
        if left[statement.lineno] > 0:
            left[statement.lineno] -= 1
            unreached.add(statement)
    return list(_stretches_in(function.node, unreached))


def _stretches_in(holder: ast.AST, unreached: set[ast.stmt]) -> Iterator[Stretch]:
    for field in ("body", "orelse", "finalbody"):
        block = [statement for statement in getattr(holder, field, ()) if not is_prose(statement)]
        for position, statement in enumerate(block):
            if _first_to_run(statement) in unreached:
                inner = [inner for outer in block[position:] for inner in statements(outer) if not is_prose(inner)]
                yield Stretch(holder, field, block[position:], inner)
                break
            yield from _stretches_in(statement, unreached)
    for clause in (*getattr(holder, "handlers", ()), *getattr(holder, "cases", ())):
        yield from _stretches_in(clause, unreached)


def _first_to_run(statement: ast.stmt) -> ast.stmt:
    """A `try` has no probe of its own."""
    return _first_to_run(statement.body[0]) if isinstance(statement, ast.Try | ast.TryStar) else statement
