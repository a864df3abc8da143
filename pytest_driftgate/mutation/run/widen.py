"""Add to the scope the functions that the weakened tests ran at the base."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.run.pool import RunnerPool
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.unmutated import UnmutatedRun
from pytest_driftgate.mutation.run.worker import CannotRun
from pytest_driftgate.mutation.scope.later_tests import LaterTests
from pytest_driftgate.mutation.scope.names import module_name
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.targets import Scope
from pytest_driftgate.mutation.scope.weakened_tests import WeakenedTests
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.suite import CollectedTest
from pytest_driftgate.results.mutation import Cause, Side, Unmeasured

_SHARE_OF_BUDGET = 0.3


@dataclass(frozen=True)
class Widening:
    """Tests of the base, by their keys."""

    followed: Collection[str] = ()
    moved: Collection[str] = ()
    """They run as they were, in another file."""
    some_are_skipped_now: bool = False
    """Of the followed ones, wholly or in part."""


def widen(scope: Scope, weakened: WeakenedTests, pool: RunnerPool) -> Widening:
    functions = _functions_at_the_base(scope.sides)
    try:
        with pool.budget.share(_SHARE_OF_BUDGET), pool.runner(Side.PRE, functions) as runner:
            return _follow(scope, weakened, pool, runner.tests)
    except OutOfTime:
        scope.unmeasured.append(_not_known(scope.sides, "the budget ran out", Cause.BUDGET))
    except CannotRun:
        scope.unmeasured.append(_not_known(scope.sides, "the base's tests cannot run", Cause.TESTS_CANNOT_RUN))
    return Widening()


def _functions_at_the_base(sides: Sides) -> list[Function]:
    functions = []
    for path in sides.pre.paths:
        if sides.is_source(path) and (file := sides.pre.get(path)):
            functions += file.functions
    return functions


def _follow(scope: Scope, weakened: WeakenedTests, pool: RunnerPool, base: SideTests) -> Widening:
    sides = scope.sides
    base.collect()
    later = LaterTests(sides, weakened, base.collected, _collected_now(pool) if weakened.selection_may_differ else None)
    what_happened = {}
    partly_skipped = {}
    for test in base.collected:
        node_id = test.node_id.replace(test.file, later.file_of(test), 1)
        if cause := weakened.cause(test):
            what_happened[test.key] = _edit_to(test, cause, sides.post.content(later.file_of(test)))
        elif weakened.is_skipped_now(node_id):
            what_happened[test.key] = "is now skipped"
            partly_skipped[test.key] = weakened.skipped_subtests.get(node_id, 0)
        elif loss := later.loss_of(test):
            what_happened[test.key] = loss
    tests = [test for test in base.collected if test.key in what_happened]
    run = _trace(base, tests)
    # What was skipped at the base too killed nothing there.
    as_before = {key for key, count in partly_skipped.items() if 0 < count <= run.skipped_subtests.get(key, 0)}
    as_before |= run.skipped
    tests = [test for test in tests if test.key not in as_before]
    for function, test, verb in _run_by(base, run, tests, sides):
        if current := sides.current(function):
            scope.add_unedited(current, f"{test.node_id} {verb} it at the base, and {what_happened[test.key]}")
    _note_what_meets_no_change(scope, base, run, tests)
    edited = {file.old_path for file in sides.files}
    for path in base.collection_errors:
        if path in edited:
            reason = "its tests cannot be collected at the base, so an edit to them is not measured"
            scope.unmeasured.append(Unmeasured(path, 1, reason, Cause.TESTS_CANNOT_RUN))
    moved = {test.key for test in base.collected if test.key not in what_happened and weakened.new_home(test)}
    followed = {test.key for test in tests}
    return Widening(followed, moved, some_are_skipped_now=not followed.isdisjoint(partly_skipped))


def _note_what_meets_no_change(scope: Scope, base: SideTests, run: UnmutatedRun, tests: list[CollectedTest]) -> None:
    """Where a test ran altered or removed code, an edit to it may only follow the program."""
    meeting_a_change: set[str] = set()
    running: dict[Function, set[str]] = {}
    for function in base.probes.functions:
        probes = base.probes.of_function(function)
        current = scope.sides.current(function)
        if current and current not in scope.altered:
            running[current] = run.tests_reaching(probes)
        elif base.runs_at_import(probes):
            return
        else:
            meeting_a_change |= run.tests_reaching(probes)
    scope.apart_from_changes = {one for one, keys in running.items() if keys and keys.isdisjoint(meeting_a_change)}
    scope.tests_apart_from_changes = {test.node_id for test in tests if test.key not in meeting_a_change}


def _edit_to(test: CollectedTest, cause: str, its_file_now: bytes) -> str:
    if cause != test.file:
        return f"depends on {cause}, which changed"
    is_there = not test.is_function or re.search(rb"\b%b\b" % re.escape(test.name.encode()), its_file_now)
    return "was edited" if is_there else "was removed or renamed"


def _not_known(sides: Sides, why: str, cause: Cause) -> Unmeasured:
    names = [name for file in sides.files for name in file.names]
    path = next(filter(sides.is_test, names), names[0])
    return Unmeasured(path, 1, f"the code that the edited tests ran is not known: {why}", cause)


def _collected_now(pool: RunnerPool) -> list[CollectedTest]:
    with pool.runner(Side.POST, ()) as runner:
        runner.tests.collect()
    return runner.tests.collected


def _trace(base: SideTests, tests: list[CollectedTest]) -> UnmutatedRun:
    runner = base.unmutated_runner
    run = base.trace([test.key for test in tests])
    if run.red:  # they may need an earlier test, or a process that was not forked
        return runner.second_opinion(runner.trace())
    return run


def _run_by(
    base: SideTests, run: UnmutatedRun, tests: list[CollectedTest], sides: Sides
) -> Iterator[tuple[Function, CollectedTest, str]]:
    """Each function with one of the tests, and the verb for what that did to it."""
    probes = base.probes
    keys = {test.key for test in tests}
    reaching = {function: run.tests_reaching(probes.of_function(function)) & keys for function in probes.functions}

    # What runs at import belongs to no test. A test that calls nothing must be checking it; for the
    # others, take it from the modules that their files name.
    accounted_for = set().union(*reaching.values())
    calling_nothing = [test for test in tests if test.is_function and test.key not in accounted_for]
    by_path = {path: test for test in reversed(tests) for path in test.paths}
    for function in probes.functions:
        if reaching[function]:
            yield function, next(test for test in tests if test.key in reaching[function]), "ran"
        elif base.runs_at_import(probes.of_function(function)):
            module = module_name(function.file.path).encode()
            naming = [test for path, test in by_path.items() if module in sides.pre.content(path)]
            if importers := naming or calling_nothing:
                yield function, importers[0], "imported code that ran"
