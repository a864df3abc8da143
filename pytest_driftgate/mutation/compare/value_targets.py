"""Which values of modules and classes are measured. Each of their mutants costs a run of the whole suite."""

import re
from collections.abc import Collection, Iterable

from pytest_driftgate.mutation.scope.declarations import declarations_at_risk
from pytest_driftgate.mutation.scope.names import module_name
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.scope.values import ValueChanges, has_logic, is_a_number, values_of
from pytest_driftgate.mutation.source import Value
from pytest_driftgate.results.mutation import Unmeasured

_MOST_WRITTEN = 6
_MOST_WITH_LOGIC, _MOST_NUMBERS = 2, 3


def add_written_values(scope: Scope, changes: ValueChanges) -> None:
    """Logic goes first, then values that the change edits. Effects come last."""
    values = sorted(changes.written, key=lambda value: (not has_logic(value), changes.written[value] is None))
    written = [*values, *scope.effects]
    formers = dict([*changes.written.items(), *scope.effects.items()])
    for value in written[:_MOST_WRITTEN]:
        former = formers[value]
        reason = "the change edits it" if former else "the change adds it"
        scope.targets[value] = Target(former, value, changed=True, required=False, reason=reason)
    if rest := written[_MOST_WRITTEN:]:
        more = f" and {len(rest) - 1} more values" if len(rest) > 1 else ""
        reason = f"{rest[0].name}{more} changed too, but only {_MOST_WRITTEN} values are measured"
        scope.unmeasured.append(Unmeasured(rest[0].file.path, rest[0].first_line, reason))


def add_values_under_weaker_tests(scope: Scope, test_files: Collection[str]) -> list[Value]:
    """Logic and numbers. No test is seen to reach them, so take what those tests, or the functions in scope, name."""
    sides = scope.sides
    texts = [sides.pre.content(path).decode(errors="replace") for path in test_files]
    texts += ["\n".join(function.lines) for function in scope.targets]
    words = _words(texts)
    in_scope = {(function.file.path, function.name) for function in scope.targets}
    found: list[tuple[Value, Value]] = []
    for path in sides.current_sources:
        is_near = module_name(path) in words or any(path == other for other, _ in in_scope)
        before, after = (sides.pre.get(path), sides.post.get(path)) if is_near else (None, None)
        formers = {value.name: value for value in values_of(before)} if before else {}
        for value in values_of(after) if after else ():
            is_unchanged = value.name in formers and (path, value.name) not in in_scope
            if is_unchanged and value.node.name in words:
                found.append((formers[value.name], value))
    logic = [pair for pair in found if has_logic(pair[1])][:_MOST_WITH_LOGIC]
    # To put a constant's name in the place of its number is a common way to tidy a test.
    tests_today = {*test_files, *(file.path for file in sides.files if file.path and sides.is_test(file.path))}
    named_today = _words(sides.post.content(path).decode(errors="replace") for path in tests_today)
    numbers = [pair for pair in found if all(map(is_a_number, pair)) and pair[1].node.name not in named_today]
    del numbers[_MOST_NUMBERS:]
    for former, value in (*logic, *numbers):
        reason = f"it holds {'logic' if has_logic(value) else 'a number'} that an edited test may have checked"
        scope.targets[value] = Target(former, value, changed=False, required=False, reason=reason)
    return [value for _, value in (*logic, *numbers)]


def add_declarations_under_weaker_tests(scope: Scope) -> list[Value]:
    test_files = {node_id.partition("::")[0] for node_id in scope.tests_apart_from_changes}
    found = declarations_at_risk(scope.sides, test_files, scope.targets) if test_files else []
    for one in found:
        reason = "it declares what an edited test may have checked"
        scope.targets[one.value] = Target(one.former, one.value, changed=False, required=False, reason=reason)
        scope.declared[one.value] = one.positions
    return [one.value for one in found]


def _words(texts: Iterable[str]) -> set[str]:
    return set(re.findall(r"\w+", "\n".join(texts)))
