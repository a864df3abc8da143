"""The mutation floor's entry: a stored answer where there is one, and else a fresh run."""

from dataclasses import replace

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.floor import Policy
from pytest_driftgate.mutation.question import Question
from pytest_driftgate.mutation.store.cache import Cache
from pytest_driftgate.mutation.store.inputs import Inputs
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import Cause, MutantStatus, MutationResult, MutationVerdict, Side


def measure_floor(project: Project, suite_command: SuiteCommand, policy: Policy, progress: Progress) -> MutationResult:
    """Raises `InputError` for bad input. Whatever cannot be measured gives the verdict ERROR."""
    try:
        result = _answer(project, suite_command, policy, progress)
    except MeasureError as error:
        result = _error(str(error))
    except OSError as error:
        result = _error(f"Cannot work in a copy of the project: {error}. TMPDIR sets where copies go.")
    return replace(result, thresholds=policy.thresholds, strict_ratchet=policy.strict_ratchet)


def _error(reason: str) -> MutationResult:
    return MutationResult(MutationVerdict.ERROR, blocked=True, reasons=(reason,))


def _answer(project: Project, suite_command: SuiteCommand, policy: Policy, progress: Progress) -> MutationResult:
    if project.git.head is None:
        raise MeasureError(f"The mutation floor needs git and a commit. {project.git.missing or 'There is none yet.'}")
    cache = Cache(project)
    inputs = Inputs(project, suite_command, cache)
    question = None if project.settings.mutation.snapshot else Question(project, inputs, suite_command, policy)
    if question and (known := cache.load(MutationResult, question.key)):
        return replace(known, reused=len(known.mutants))

    # Importing these takes longer than all the rest of an unchanged rerun.
    from pytest_driftgate.mutation.budget import OutOfTime, out_of_time
    from pytest_driftgate.mutation.context import FloorContext
    from pytest_driftgate.mutation.fresh_run import answer
    from pytest_driftgate.mutation.run.worker import CannotRun
    from pytest_driftgate.mutation.snapshot_run import record_snapshot

    context = FloorContext(project, suite_command, cache, inputs, progress)
    try:
        result = answer(context, question) if question else record_snapshot(context)
    except OutOfTime:
        return _error(out_of_time(project.settings.mutation.budget))
    except CannotRun as error:
        return _error(f"pytest started once in a copy of the project, but not again:\n{error}")
    if question and is_repeatable(result):
        cache.store(question.key, result)
    return result


def is_repeatable(result: MutationResult) -> bool:
    """False where time, chance or the state of the machine had a say, so that the next run may get further."""
    if result.verdict is MutationVerdict.ERROR:
        return False
    # A test that is red at the base may be the regression test. In the work tree, the user has just seen it pass.
    if any(test.flaky or test.side is Side.POST for test in result.left_out):
        return False
    if any(mutant.status is MutantStatus.INCONCLUSIVE for mutant in result.mutants):
        return False
    return all(place.cause is Cause.CODE for place in result.unmeasured)
