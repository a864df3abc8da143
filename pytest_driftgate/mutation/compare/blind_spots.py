"""What a comparison could not see, so that none of it passes in silence."""

from collections.abc import Collection, Iterator, Sequence

from pytest_driftgate.mutation.compare.comparison import Comparison
from pytest_driftgate.mutation.compare.describe import FOR_SKIPPED_TESTS
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.run.cached_runner import CachedRunner
from pytest_driftgate.mutation.scope.renamed_tests import is_among, renamed_tests
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.source import Effect, SourceFile, Value, does_nothing
from pytest_driftgate.mutation.unreached import reportable_lines
from pytest_driftgate.results.mutation import (
    Cause,
    LeftOutTest,
    MutantResult,
    Side,
    Unmeasured,
    UntestedLines,
    refusal_advice,
)


def blind_spots(scope: Scope, comparison: Comparison, followed: Collection[str]) -> Iterator[Unmeasured]:
    """`followed` holds the base's tests whose functions were put in scope, or that were found in another file."""
    changed = [target.post for target in scope.targets.values() if target.changed]
    has_values = any(isinstance(one, Value) and not isinstance(one, Effect) for one in changed)
    unfinished = set(comparison.unfinished(with_extras=True))
    for target in scope.targets.values():
        if target in unfinished:
            reason = f"the budget ran out before {target.post.name} was measured"
            yield Unmeasured(target.post.file.path, target.post.node.lineno, reason, Cause.BUDGET)
        else:
            yield from _in_function(target, comparison, has_values)
    cached = comparison.cached
    if cached.base_failure is not None:
        first = next(iter(scope.targets)).file.path
        yield Unmeasured(
            first,
            1,
            f"the base's tests cannot run, so only the thresholds apply: {cached.base_failure}",
            Cause.TESTS_CANNOT_RUN,
        )
    for side in cached.sides:
        where = "at the base" if side is Side.PRE else "in a copy of the work tree"
        suite = cached.suite(side)
        for path in suite.uncollected:
            why = f", as {refusal_advice(suite.refused[path])}" if path in suite.refused else ""
            yield Unmeasured(path, 1, f"its tests cannot be collected {where}{why}", Cause.TESTS_CANNOT_RUN)
    is_collected = bool(cached.suite(Side.POST).running) or not unfinished  # the budget may have ended before
    if len(cached.sides) == len(Side) and is_collected and not scope.is_chosen:
        yield from _silenced_tests(scope, cached, followed)


def left_to_skipped_tests(mutants: Sequence[MutantResult]) -> Iterator[Unmeasured]:
    """Whether those tests reach this code is only a guess, so it must not pass in silence."""
    first_lines: dict[tuple[str, str], int] = {}
    for mutant in mutants:
        if mutant.side is Side.POST and mutant.exempt == FOR_SKIPPED_TESTS.reason:
            first_lines.setdefault((mutant.path, mutant.function), mutant.line)
    for (path, _), line in first_lines.items():
        yield Unmeasured(path, line, FOR_SKIPPED_TESTS.reason)


def left_out(cached: CachedRunner) -> Iterator[LeftOutTest]:
    for side in cached.sides:
        suite = cached.suite(side)
        for test in suite.red:
            yield LeftOutTest(side, test, "fails unmutated", suite.refused.get(test))
        for test in suite.flaky:
            yield LeftOutTest(side, test, "is flaky", flaky=True)


def _in_function(target: Target, comparison: Comparison, has_values: bool) -> Iterator[Unmeasured]:
    """A function that only reads a changed value needs no mutant where that value has its own."""
    function = target.post
    at_function = (function.file.path, function.node.lineno)
    if target in comparison.refused:
        yield Unmeasured(*at_function, f"mutmut cannot read {function.name}: {comparison.refused[target]}")
        return
    needs_a_mutant = target.required and (target.changed or not has_values)
    if needs_a_mutant and not comparison.made[target] and not _only_takes_part_in_a_move(target, comparison.origins):
        yield Unmeasured(*at_function, f"{function.name} yields no mutant")


def _only_takes_part_in_a_move(target: Target, origins: Origins) -> bool:
    """It is new and holds only old code, or the change has left nothing in it but the call of such a function."""
    steps = [statement for statement in target.post.inner_statements if not does_nothing(statement)]
    if target.pre is None:
        return bool(steps) and all(map(origins.is_kept, steps))
    return bool(steps) and origins.calls_of_extracted_code.issuperset(steps)


def untested_lines(scope: Scope, comparison: Comparison) -> Iterator[UntestedLines]:
    """The changed lines that coverage.py would report as missing."""
    by_file: dict[SourceFile, list[int]] = {}
    for target in scope.targets.values():
        by_file.setdefault(target.post.file, []).extend(_unreached_changes(target, comparison))
    for file, unreached in by_file.items():
        if lines := reportable_lines(scope.sides.post.root, file, unreached):
            yield UntestedLines(file.path, tuple(lines))


def _unreached_changes(target: Target, comparison: Comparison) -> Iterator[int]:
    function, origins = target.post, comparison.origins
    if not target.changed or isinstance(function, Value):
        return
    unreached = comparison.cached.unreached_lines(Side.POST, function) or ()
    for node in function.inner_statements:
        stood_here = origins.is_kept(node) and any(origins.is_at_home(function, old) for old in origins.of(node))
        if node.lineno in unreached and not stood_here and not does_nothing(node):
            yield node.lineno


def _silenced_tests(scope: Scope, cached: CachedRunner, followed: Collection[str]) -> Iterator[Unmeasured]:
    """Tests that stopped running for a reason that no edit to them shows, such as a flag in the source."""
    moved = {file.old_path: file.path for file in scope.sides.files if file.old_path and file.path}
    kept = {(path, key.partition("::")[2]) for path, key, _ in cached.suite(Side.POST).running}
    # A key numbers the cases of a test, so one that is put among them shifts the rest.
    same_ids = {node_id for _, _, node_id in cached.suite(Side.POST).running}
    renamed = renamed_tests(scope.sides)
    by_file: dict[str, list[str]] = {}
    for old_path, key, node_id in cached.suite(Side.PRE).running:
        path = moved.get(old_path, old_path)
        still_runs = node_id in same_ids or is_among(kept, path, key.partition("::")[2], renamed)
        if not still_runs and key not in followed:
            by_file.setdefault(path, []).append(node_id)
    for path, names in by_file.items():
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        yield Unmeasured(path, 1, f"{names[0]}{more} ran at the base but not now; the code behind it is not in scope")
