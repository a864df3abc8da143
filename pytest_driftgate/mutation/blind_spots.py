"""What a trial could not see, so that none of it passes in silence."""

import ast
from collections import Counter
from collections.abc import Collection, Iterator

from pytest_driftgate.mutation.runner.judges import Judge
from pytest_driftgate.mutation.scope.sides import outline
from pytest_driftgate.mutation.scope.targets import Scope, Target
from pytest_driftgate.mutation.scope.widen import identity
from pytest_driftgate.mutation.source import code_of, header, is_prose, statements
from pytest_driftgate.mutation.trial import Trial
from pytest_driftgate.results.mutation import LeftOutTest, Side, Unmeasured


def blind_spots(scope: Scope, trial: Trial, followed: Collection[str]) -> Iterator[Unmeasured]:
    """`followed` holds the base's tests whose functions were put in scope."""
    for target in scope.targets.values():
        yield from _in_function(target, trial)
    if trial.base_failure is not None:
        first = next(iter(scope.targets)).file.path
        yield Unmeasured(first, 1, f"the base's tests cannot run, so only the thresholds apply: {trial.base_failure}")
    for side, runner in trial.runners.items():
        where = "at the base" if side is Side.PRE else "in a copy of the work tree"
        for path in runner.collection_errors:
            yield Unmeasured(path, 1, f"its tests cannot be collected {where}")
    if len(trial.runners) == len(Side):
        yield from _silenced_tests(scope, trial, followed)


def left_out(trial: Trial) -> Iterator[LeftOutTest]:
    for side, runner in trial.runners.items():
        for keys, reason in ((runner.survey.red, "fails unmutated"), (runner.flaky, "is flaky")):
            yield from (LeftOutTest(side, runner.node_id(key), reason) for key in sorted(keys))


def _in_function(target: Target, trial: Trial) -> Iterator[Unmeasured]:
    function = target.post
    at_function = (function.file.path, function.node.lineno)
    if target in trial.refused:
        yield Unmeasured(*at_function, f"mutmut cannot read {function.name}: {trial.refused[target]}")
    elif not trial.is_measured(target):
        yield Unmeasured(*at_function, f"the budget ran out before {function.name} was measured")
    elif not (mutants := trial.mutants[target][Side.POST]):
        if target.required:
            yield Unmeasured(*at_function, f"{function.name} yields no mutant")
    elif target.changed:
        runner = trial.runners[Side.POST]
        mutated = {mutant.statement for mutant in mutants}
        old = Counter(outline(target.pre) if target.pre else ())
        for node in list(statements(function.node))[1:]:
            code = code_of(header(node), function.local_names)
            old[code] -= 1
            probes = runner.probes.of_statement(function, node)
            is_run = runner.runs_at_import(probes) or runner.survey.tests_reaching(probes)
            if old[code] < 0 and not (is_prose(node) or isinstance(node, ast.Pass) or is_run or node in mutated):
                yield Unmeasured(function.file.path, node.lineno, "no test runs this new line, and it yields no mutant")
                return


def _silenced_tests(scope: Scope, trial: Trial, followed: Collection[str]) -> Iterator[Unmeasured]:
    """Tests that stopped running for a reason that no edit to them shows, such as a flag in the source."""

    def running(side: Side) -> list[Judge]:
        return [test for test in trial.runners[side].tests if test.key not in trial.runners[side].survey.skipped]

    kept = {identity(test, scope.sides) for test in running(Side.POST)}
    by_file: dict[str, list[str]] = {}
    for test in running(Side.PRE):
        path, name = identity(test, scope.sides)
        if (path, name) not in kept and test.key not in followed and test.is_function:
            by_file.setdefault(path, []).append(test.node_id)
    for path, names in by_file.items():
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        yield Unmeasured(path, 1, f"{names[0]}{more} ran at the base but not now; the code behind it is not in scope")
