"""What a trial could not see, so that none of it passes in silence."""

from collections import Counter
from collections.abc import Collection, Iterator

from pytest_driftgate.mutation.comparison import Trial
from pytest_driftgate.mutation.run.cached_runner import Referee
from pytest_driftgate.mutation.scope.sides import outline
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.source import SourceFile, code_of, does_nothing, header
from pytest_driftgate.mutation.unreached import reportable_lines
from pytest_driftgate.results.mutation import LeftOutTest, Side, Unmeasured, UntestedLines, refusal_advice


def blind_spots(scope: Scope, trial: Trial, followed: Collection[str]) -> Iterator[Unmeasured]:
    """`followed` holds the base's tests whose functions were put in scope."""
    for target in scope.targets.values():
        yield from _in_function(target, trial)
    referee = trial.referee
    if referee.base_failure is not None:
        first = next(iter(scope.targets)).file.path
        yield Unmeasured(first, 1, f"the base's tests cannot run, so only the thresholds apply: {referee.base_failure}")
    for side in referee.sides:
        where = "at the base" if side is Side.PRE else "in a copy of the work tree"
        suite = referee.suite(side)
        for path in suite.uncollected:
            cause = f", as {refusal_advice(suite.refused[path])}" if path in suite.refused else ""
            yield Unmeasured(path, 1, f"its tests cannot be collected {where}{cause}")
    if len(referee.sides) == len(Side):
        yield from _silenced_tests(scope, referee, followed)


def left_out(referee: Referee) -> Iterator[LeftOutTest]:
    for side in referee.sides:
        suite = referee.suite(side)
        for tests, reason in ((suite.red, "fails unmutated"), (suite.flaky, "is flaky")):
            yield from (LeftOutTest(side, test, reason, suite.refused.get(test)) for test in tests)


def _in_function(target: Target, trial: Trial) -> Iterator[Unmeasured]:
    function = target.post
    at_function = (function.file.path, function.node.lineno)
    if target in trial.refused:
        yield Unmeasured(*at_function, f"mutmut cannot read {function.name}: {trial.refused[target]}")
    elif not trial.is_measured(target):
        yield Unmeasured(*at_function, f"the budget ran out before {function.name} was measured")
    elif not (mutants := trial.made[target]):
        if target.required:
            yield Unmeasured(*at_function, f"{function.name} yields no mutant")
    else:
        mutated = {mutant.statement.lineno for mutant in mutants}
        lines = [line for line in _unreached_changes(target, trial.referee) if line not in mutated]
        if lines:
            yield Unmeasured(function.file.path, lines[0], "no test runs this new line, and it yields no mutant")


def untested_lines(scope: Scope, referee: Referee) -> Iterator[UntestedLines]:
    """The changed lines that coverage.py would report as missing."""
    by_file: dict[SourceFile, list[int]] = {}
    for target in scope.targets.values():
        by_file.setdefault(target.post.file, []).extend(_unreached_changes(target, referee))
    for file, unreached in by_file.items():
        if lines := reportable_lines(scope.sides.post.root, file, unreached):
            yield UntestedLines(file.path, tuple(lines))


def _unreached_changes(target: Target, referee: Referee) -> Iterator[int]:
    function = target.post
    unreached = referee.unreached_lines(Side.POST, function) if target.changed else ()
    if not unreached:
        return
    old = Counter(outline(target.pre) if target.pre else ())
    for node in function.inner_statements:
        code = code_of(header(node), function.local_names)
        old[code] -= 1
        if old[code] < 0 and node.lineno in unreached and not does_nothing(node):
            yield node.lineno


def _silenced_tests(scope: Scope, referee: Referee, followed: Collection[str]) -> Iterator[Unmeasured]:
    """Tests that stopped running for a reason that no edit to them shows, such as a flag in the source."""
    moved = {file.old_path: file.path for file in scope.sides.files if file.old_path and file.path}
    kept = {(path, key.partition("::")[2]) for path, key, _ in referee.suite(Side.POST).running}
    by_file: dict[str, list[str]] = {}
    for old_path, key, node_id in referee.suite(Side.PRE).running:
        path = moved.get(old_path, old_path)
        if (path, key.partition("::")[2]) not in kept and key not in followed:
            by_file.setdefault(path, []).append(node_id)
    for path, names in by_file.items():
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        yield Unmeasured(path, 1, f"{names[0]}{more} ran at the base but not now; the code behind it is not in scope")
