"""Behaviour that is declared and never run: a decorator's or a field's keyword, or a table's entry.

No probe shows which tests check it. So the words that the change took out of the tests choose a few.
"""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from pytest_driftgate.mutation.scope.effects import decorators
from pytest_driftgate.mutation.scope.names import module_name, strings
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.values import has_logic, values_of
from pytest_driftgate.mutation.source import Function, SourceFile, Value, is_a_sentence

_MOST_PARTS = 8
_MOST_FILES = 30
_STEPS_FROM_THE_TESTS = 2
_WORD = re.compile(r"\w{2,}")


@dataclass(frozen=True)
class Declaration:
    former: Value
    value: Value
    positions: tuple[int, ...]
    """Among its `parts`, those to try without."""


def parts(value: Function) -> list[tuple[ast.expr | ast.keyword, ...]]:
    """The keywords of its call, or the keys of its dictionary with their values."""
    match getattr(value.node.body[0], "value", None):
        case ast.Call(keywords=keywords):
            return [(keyword,) for keyword in keywords if keyword.arg and not is_a_sentence(keyword.value)]
        case ast.Dict(keys=keys, values=entries):
            return [(key, entry) for key, entry in zip(keys, entries, strict=True) if key]
    return []


def declarations_at_risk(sides: Sides, test_files: Collection[str], ran: Collection[Function]) -> list[Declaration]:
    """`ran` holds the functions in scope. Only what the change leaves as it was is taken."""
    lost = _words_lost_by_the_tests(sides)
    taken = {(value.file.path, value.first_line) for value in ran if isinstance(value, Value)}
    weighed = []
    for file in _files_near(sides, test_files, ran):
        before = sides.pre.get(file.path)
        formers = {(value.name, value.code): value for value, _ in _declared(before)} if before else {}
        for value, decorated in _declared(file):
            former = formers.get((value.name, value.code))
            if former and (file.path, value.first_line) not in taken:
                weights = _weights(value, lost, is_run=decorated in ran)
                weighed += [(weight, former, value, position) for position, weight in enumerate(weights) if weight]
    chosen: dict[tuple[Value, Value], list[int]] = {}
    for _, former, value, position in sorted(weighed, key=lambda entry: -entry[0])[:_MOST_PARTS]:
        chosen.setdefault((former, value), []).append(position)
    return [Declaration(former, value, tuple(positions)) for (former, value), positions in chosen.items()]


def _weights(value: Value, lost: set[str], *, is_run: bool) -> list[int]:
    """For each part. A table's entry counts only by its own key."""
    call = getattr(value.node.body[0], "value", None)
    if not isinstance(call, ast.Call):
        return [2 * len(lost & _words(ast.unparse(key))) for key, _ in parts(value)]
    # A route's path, an option's name, a field's name, or the class that is decorated.
    names = " ".join([value.name, *(text for argument in call.args for text in strings(argument))])
    of_the_whole = len(lost & _words(names)) + is_run
    if not of_the_whole:
        return []
    return [of_the_whole + 2 * len(lost & _words(ast.unparse(part))) for (part,) in parts(value)]


def _declared(file: SourceFile) -> Iterator[tuple[Value, Function | None]]:
    """Each with the function that it decorates."""
    yield from ((value, None) for value in values_of(file) if not has_logic(value))
    for function in file.functions:
        yield from ((decorator, function) for decorator in decorators(file, function.name, function.node))
    for loose in file.loose:
        if isinstance(loose.node, ast.ClassDef):
            yield from ((decorator, None) for decorator in decorators(file, loose.owner + loose.node.name, loose.node))


def _words_lost_by_the_tests(sides: Sides) -> set[str]:
    """Those of the lines that the change removed or edited."""
    tests = [file for file in sides.files if sides.is_test(file.names[0]) and sides.is_python(file.names[0])]
    before, after = Counter[bytes](), Counter[bytes]()
    for file in tests:
        before.update(map(bytes.strip, sides.pre.content(file.old_path or "").splitlines()))
        after.update(map(bytes.strip, sides.post.content(file.path or "").splitlines()))
    return _words(b"\n".join(before - after).decode(errors="replace"))


def _files_near(sides: Sides, test_files: Collection[str], ran: Collection[Function]) -> Iterator[SourceFile]:
    """Those of the scope and those that the tests name, and then those that any of these name."""
    paths = dict.fromkeys(function.file.path for function in ran)
    texts = [sides.pre.content(path) for path in test_files]
    for _ in range(_STEPS_FROM_THE_TESTS):
        words = _words(b"\n".join(texts).decode(errors="replace"))
        paths |= dict.fromkeys(path for path in sides.current_sources if module_name(path) in words)
        texts = [sides.post.content(path) for path in islice(paths, _MOST_FILES)]
    nearest = (path for path in islice(paths, _MOST_FILES) if not sides.is_test_support(path))
    return filter(None, map(sides.post.get, nearest))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))
