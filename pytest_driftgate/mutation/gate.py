"""The mutation floor from start to end: copy both sides, find the scope, measure it, decide."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.budget import OutOfTime, out_of_time
from pytest_driftgate.mutation.compare.schedule import Weakened
from pytest_driftgate.mutation.context import FloorContext
from pytest_driftgate.mutation.floor import Policy
from pytest_driftgate.mutation.measure import Stored, measure
from pytest_driftgate.mutation.run.widen import widen
from pytest_driftgate.mutation.run.worker import CannotRun
from pytest_driftgate.mutation.scope.chosen import from_the_root
from pytest_driftgate.mutation.scope.targets import Scope, chosen_scope, find_scope
from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests
from pytest_driftgate.mutation.snapshot_run import record_snapshot
from pytest_driftgate.mutation.store.inputs import digest
from pytest_driftgate.mutation.store.snapshot import read_snapshot
from pytest_driftgate.mutation.suite import SuiteCommand
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import Cause, Fate, MutantStatus, MutationResult, MutationVerdict, Shard, Side
from pytest_driftgate.sandbox.workspace import open_workspace


def measure_floor(project: Project, suite_command: SuiteCommand, policy: Policy, progress: Progress) -> MutationResult:
    """Raises `InputError` for bad input. Whatever cannot be measured gives the verdict ERROR."""
    try:
        context = FloorContext(project, suite_command, progress)
        result = record_snapshot(context) if project.settings.mutation.snapshot else _compare(context, policy)
    except OutOfTime:
        result = _error(out_of_time(project.settings.mutation.budget))
    except MeasureError as error:
        result = _error(str(error))
    except CannotRun as error:
        result = _error(f"pytest started once in a copy of the project, but not again:\n{error}")
    except OSError as error:
        result = _error(f"Cannot work in a copy of the project: {error}. TMPDIR sets where copies go.")
    return replace(result, thresholds=policy.thresholds, strict_ratchet=policy.strict_ratchet)


def _error(reason: str) -> MutationResult:
    return MutationResult(MutationVerdict.ERROR, blocked=True, reasons=(reason,))


def _compare(context: FloorContext, policy: Policy) -> MutationResult:
    project, inputs = context.project, context.inputs
    settings = project.settings.mutation
    snapshot = read_snapshot(project, project.locate(settings.baseline)) if settings.baseline else None
    base = snapshot.commit if snapshot else project.change.base
    keys = {Side.PRE: digest(inputs.of_commit(base), snapshot), Side.POST: inputs.of_work_tree}
    approvals = sorted(project.approvals.entries.items())
    chosen = [from_the_root(project, name) for name in settings.targets]
    question = digest(base, snapshot, inputs.of_sources, policy, settings.scope, chosen, approvals)
    key = digest(keys, question, settings.shard, settings.list_only, context.observed.outcomes)
    if known := context.cache.load(MutationResult, key):
        return replace(known, reused=len(known.mutants))
    with open_workspace(project) as workspace:
        trees = {
            Side.PRE: workspace.copy_tree("pre", base, to_edit=snapshot.files if snapshot else ()),
            Side.POST: workspace.copy_tree("post"),
        }
        if snapshot:
            snapshot.lay_over(trees[Side.PRE])
        files = snapshot.changes(project, trees[Side.PRE].root) if snapshot else project.change.files
        sides = context.set_up(workspace, trees, files)
        scope = chosen_scope(sides, chosen) if chosen else find_scope(sides, settings.scope)
        by_the_sources = set(scope.targets)
        followed: set[str] = set()
        if not chosen and (weakened := find_weakened_tests(sides, context.observed)):
            context.progress.update("finding the code that the edited tests ran")
            followed = widen(scope, weakened, context.pool)
        known_verdicts = {Side.PRE: snapshot.verdicts} if snapshot else {}
        stored = Stored(keys, known_verdicts, digest(keys[Side.PRE], inputs.of_surroundings))
        widened = scope.targets.keys() - by_the_sources
        result, fates = measure(context, scope, Weakened(followed, widened), policy, stored)
    result = replace(result, base=base, fence=workspace.fence.layers)
    if settings.shard and not settings.list_only:
        result = _as_shard(result, fates, settings.shard, question, scope, policy)
    if is_repeatable(result):
        context.cache.store(key, result)
    return result


def _as_shard(
    result: MutationResult, fates: Sequence[Fate], shard: tuple[int, int], question: str, scope: Scope, policy: Policy
) -> MutationResult:
    functions = sorted((function.file.path, function.first_line) for function in scope.targets)
    subject = digest(question, functions, version("mutmut"))
    reason = "Shard {} of {} gives no verdict on its own. Run: driftgate merge REPORT...".format(*shard)
    part = Shard(*shard, subject, policy.unmeasured_blocks, tuple(fates))
    return replace(result, verdict=MutationVerdict.SHARD, blocked=False, band=None, reasons=(reason,), shard=part)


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
