"""Add to the scope the functions that the suspect tests ran at the base."""

from collections.abc import Callable

from pytest_driftgate.mutation.budget import OutOfTime
from pytest_driftgate.mutation.run.pool import RunnerPool
from pytest_driftgate.mutation.run.side_tests import SideTests
from pytest_driftgate.mutation.run.worker import CannotRun
from pytest_driftgate.mutation.scope.names import module_name
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.targets import Scope
from pytest_driftgate.mutation.scope.weakened_tests import WeakenedTests
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.mutation.suite import CollectedTest
from pytest_driftgate.results.mutation import Cause, Side, Unmeasured

_SHARE_OF_BUDGET = 0.3


def widen(scope: Scope, weakened: WeakenedTests, pool: RunnerPool) -> set[str]:
    """Returns the keys of the base's tests that were followed."""
    sides = scope.sides
    files = filter(None, map(sides.pre.get, filter(sides.is_source, sides.pre.paths)))
    functions = [function for file in files for function in file.functions]
    try:
        with pool.budget.share(_SHARE_OF_BUDGET), pool.runner(Side.PRE, functions) as side_runner:
            runner = side_runner.tests
            runner.collect()
            is_dropped = _dropped(sides, pool) if weakened.selection_may_differ else lambda test: False
            tests = [test for test in runner.collected if weakened.covers(test) or is_dropped(test)]
            for function in _run_by(runner, tests, functions, sides):
                if current := sides.current(function):
                    scope.add(current)
            scope.unmeasured += [
                Unmeasured(
                    path,
                    1,
                    "its tests cannot be collected at the base, so an edit to them is not measured",
                    Cause.TESTS_CANNOT_RUN,
                )
                for path in runner.collection_errors
                if any(path == file.old_path for file in sides.files)
            ]
            return {test.key for test in tests}
    except (OutOfTime, CannotRun) as error:
        why = "the budget ran out" if isinstance(error, OutOfTime) else "the base's tests cannot run"
        names = [name for file in sides.files for name in file.names]
        path = next(filter(sides.is_test, names), names[0])
        cause = Cause.BUDGET if isinstance(error, OutOfTime) else Cause.TESTS_CANNOT_RUN
        scope.unmeasured.append(Unmeasured(path, 1, f"the code that the edited tests ran is not known: {why}", cause))
        return set()


def _identity(test: CollectedTest, sides: Sides) -> tuple[str, str]:
    """Equal for a test of the base and the same test in the work tree, its file's name aside."""
    path = next((file.path for file in sides.files if file.old_path == test.file and file.path), test.file)
    return path, test.key.partition("::")[2]


def _dropped(sides: Sides, pool: RunnerPool) -> Callable[[CollectedTest], bool]:
    with pool.runner(Side.POST, ()) as runner:
        runner.tests.collect()
    kept = {_identity(test, sides) for test in runner.tests.collected}
    return lambda test: _identity(test, sides) not in kept


def _run_by(runner: SideTests, tests: list[CollectedTest], functions: list[Function], sides: Sides) -> list[Function]:
    keys = {test.key for test in tests}
    unmutated = runner.unmutated_runner.trace([test.key for test in tests])
    if unmutated.red:  # they may need an earlier test, or a process that was not forked
        unmutated = runner.unmutated_runner.second_opinion(runner.unmutated_runner.trace())
    reached = {f: unmutated.tests_reaching(runner.probes.of_function(f)) & keys for f in functions}
    # What runs at import belongs to no test. A test that calls nothing must be checking it; for the
    # others, take it from the modules that their files name.
    calls_nothing = any(
        test.is_function for test in tests if test.key not in unmutated.skipped.union(*reached.values())
    )
    texts = [sides.pre.content(path) for path in {path for test in tests for path in test.paths}]

    def is_named(function: Function) -> bool:
        return any(module_name(function.file.path).encode() in text for text in texts)

    return [
        function
        for function in functions
        if reached[function]
        or (runner.runs_at_import(runner.probes.of_function(function)) and (calls_nothing or is_named(function)))
    ]
