"""A mutant, and its identity, which does not depend on lines."""

import ast
import copy
import hashlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial

from pytest_driftgate.mutation.generate.cosmetic import is_cosmetic, without_wording
from pytest_driftgate.mutation.generate.own_edits import Edit
from pytest_driftgate.mutation.source import Function, Value, children, code_of, header, parse, statements
from pytest_driftgate.repo.python import FunctionNode
from pytest_driftgate.results.mutation import Origin


@dataclass(frozen=True, eq=False)
class Mutant:
    function: Function
    line: int
    removed: int
    added: tuple[str, ...]
    statement: ast.stmt
    """The statement of the function that it changes."""
    mutated: ast.stmt
    """What it makes of that statement, less the statements inside."""
    change: str
    """The statement before and after, the names of locals aside. Equal for a mutant and its counterpart."""
    context: str
    """The statements around it, which tell equal changes apart."""
    fingerprint: str
    former_fingerprint: str
    """As the first release made it. It differs only for some f-strings, on Python 3.12.0 and 3.12.1."""
    cosmetic: bool
    needs_import: bool
    """Only running the module again can put it into effect."""
    origin: Origin

    @property
    def function_lines(self) -> list[str]:
        return _splice(self.function.lines, self.line - self.function.first_line, self.removed, self.added)

    @property
    def file_content(self) -> bytes:
        file = self.function.file
        return file.encode(_splice(file.lines, self.line - 1, self.removed, self.added))

    @property
    def diff(self) -> str:
        old = self.function.file.lines[self.line - 1 : self.line - 1 + self.removed]
        return "\n".join([*(f"-{line}" for line in old), *(f"+{line}" for line in self.added)])


def identify(function: Function, edits: Iterable[Edit], origin: Origin = Origin.MUTMUT) -> Iterator[Mutant]:
    """An edit that does not parse, or only respells the code, gives no mutant."""
    originals = list(statements(function.node))
    dump_of = cache(lambda node: ast.dump(header(node)))
    name = _distinct_name(function)
    seen: Counter[str] = Counter()
    context_of = cache(partial(_context, originals))
    has_empty_parts = cache(_has_empty_parts)
    number_among_equals = cache(partial(_number_among_equals, function))
    for start, removed, added in edits:
        try:
            before, after = _parsed(function, originals, (start, removed, added))
        except SyntaxError:
            continue
        line = function.first_line + start
        found = _first_difference(before, after, line, dump_of)
        if found is None:
            continue
        old, new = found
        cosmetic = is_cosmetic(function.node, old, new)
        change = former_change = _change(function, old, new, cosmetic)
        if has_empty_parts(old):
            change = _change(function, _without_empty_parts(old), _without_empty_parts(new), cosmetic)
        # Which of our own are made depends on the change, so they are numbered by their statement.
        number = seen[change] if origin is Origin.MUTMUT else (origin.value, number_among_equals(old))
        seen[change] += 1
        yield Mutant(
            function=function,
            line=line,
            removed=removed,
            added=tuple(added),
            statement=old,
            mutated=header(new),
            change=change,
            context=context_of(old),
            fingerprint=_digest(function.file.path, name, change, number)[:8],
            former_fingerprint=_digest(function.file.path, name, former_change, number)[:8],
            cosmetic=cosmetic,
            needs_import=isinstance(function, Value) or (old is function.node and not _sets_a_plain_default(old, new)),
            origin=origin,
        )


def own_mutants(function: Function, edits: Sequence[Edit]) -> list[Mutant]:
    """Of our own edits, less the cosmetic ones."""
    return [mutant for mutant in identify(function, edits, Origin.DRIFTGATE) if not mutant.cosmetic] if edits else []


def sameness(function: Function) -> Hashable:
    """Two functions for which it is equal get the same mutants from the same edits."""
    return function.file.path, _distinct_name(function), function.node.col_offset, *function.lines


def carried_over(mutants: Sequence[Mutant], function: Function) -> list[Mutant]:
    """The mutants of a function of the same `sameness`, as those of this one."""
    if not mutants:
        return []
    twin = mutants[0].function
    own = dict(zip(statements(twin.node), statements(function.node), strict=True))
    shift = function.first_line - twin.first_line
    return [replace(one, function=function, line=one.line + shift, statement=own[one.statement]) for one in mutants]


def _splice(lines: Sequence[str], start: int, removed: int, added: Sequence[str]) -> list[str]:
    return [*lines[:start], *added, *lines[start + removed :]]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _parsed(function: Function, originals: list[ast.stmt], edit: Edit) -> tuple[ast.stmt, ast.stmt]:
    """A statement around the edit, before and after. A small one, as parsing is most of the cost of a large scope."""
    start, removed, added = edit
    lines = _splice(function.lines, start, removed, added)
    first, last = function.first_line + start, function.first_line + start + removed - 1
    around = [node for node in originals[1:] if node.lineno <= first <= last <= (node.end_lineno or 0)]
    for node in reversed(around) if not isinstance(function, Value) else ():
        top = node.lineno - function.first_line
        bottom = len(lines) - (function.last_line - (node.end_lineno or 0))
        is_indented = not function.file.lines[node.lineno - 1][: node.col_offset].strip()
        if is_indented and not hasattr(node, "decorator_list"):
            with suppress(SyntaxError):  # as for an `elif`
                block = children(parse("\n".join(["if 1:", *[""] * top, *lines[top:bottom]])).body[0])
                if len(block) == 1 and isinstance(block[0], ast.stmt):
                    return node, block[0]
    return function.node, function.parse(lines)


def _first_difference(
    before: ast.stmt, after: ast.stmt, line: int, dump_of: Callable[[ast.stmt], str]
) -> tuple[ast.stmt, ast.stmt] | None:
    for old, new in zip(statements(before), statements(after), strict=False):
        ends_above_the_edit = (old.end_lineno or 0) < line - 1
        if not ends_above_the_edit and dump_of(old) != ast.dump(header(new)):
            return old, new
    return None


def _change(function: Function, old: ast.stmt, new: ast.stmt, cosmetic: bool) -> str:
    aliases: dict[str, str] = {}
    code = []
    for statement in (old, new):
        bare = header(statement) if cosmetic else without_wording(function.node, statement)
        code.append(code_of(bare.args if isinstance(bare, FunctionNode) else bare, function.local_names, aliases))
    return _digest(*code)


def _has_empty_parts(statement: ast.stmt) -> bool:
    """Early releases of Python 3.12 end a nested format spec with an empty string, and no other version does."""
    texts = [node for node in ast.walk(header(statement)) if isinstance(node, ast.JoinedStr)]
    return any(_is_empty(part) for text in texts for part in text.values)


def _without_empty_parts(statement: ast.stmt) -> ast.stmt:
    bare = copy.deepcopy(header(statement))
    for node in ast.walk(bare):
        if isinstance(node, ast.JoinedStr):
            node.values = [part for part in node.values if not _is_empty(part)]
    return bare


def _is_empty(part: ast.expr) -> bool:
    return isinstance(part, ast.Constant) and part.value == ""


def _sets_a_plain_default(old: ast.stmt, new: ast.stmt) -> bool:
    """A decorator may have read the signature, and a default that is no literal must be evaluated."""
    assert isinstance(old, FunctionNode)
    assert isinstance(new, FunctionNode)
    before, after = ([*node.args.defaults, *node.args.kw_defaults] for node in (old, new))
    changed = [now for was, now in zip(before, after, strict=False) if code_of(was) != code_of(now)]
    return not old.decorator_list and len(changed) == 1 and isinstance(changed[0], ast.Constant)


def _distinct_name(function: Function) -> str:
    """A property's setter has the name of its getter, and conditional definitions share one too."""
    namesakes = [other for other in function.file.functions if other.name == function.name and not other.is_stub]
    return f"{function.name}#{namesakes.index(function) if function in namesakes else 0}"


def _number_among_equals(function: Function, statement: ast.stmt) -> int:
    def code(node: ast.stmt) -> str:
        return code_of(without_wording(function.node, node), function.local_names)

    own = code(statement)
    equals = [node for node in statements(function.node) if type(node) is type(statement) and code(node) == own]
    return equals.index(statement)


def _context(originals: list[ast.stmt], statement: ast.stmt) -> str:
    around = [node for node in originals[1:] if node.lineno <= statement.lineno <= (node.end_lineno or 0)]
    return _digest(*(code_of(header(node)) for node in around))
