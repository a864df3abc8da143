"""A run of the floor with no stored answer: copy both sides, find the scope, and measure it."""

from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from pytest_driftgate.mutation.compare.widened import Weakened
from pytest_driftgate.mutation.context import FloorContext
from pytest_driftgate.mutation.measure import measure
from pytest_driftgate.mutation.question import Question
from pytest_driftgate.mutation.run.widen import widen
from pytest_driftgate.mutation.scope.isolation import isolates_less
from pytest_driftgate.mutation.scope.renamed_tests import later_ids
from pytest_driftgate.mutation.scope.targets import Scope, chosen_scope, find_scope
from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests
from pytest_driftgate.mutation.store.inputs import digest
from pytest_driftgate.mutation.suite import without_position
from pytest_driftgate.results.mutation import Cause, Fate, MutationResult, MutationVerdict, Shard, Side
from pytest_driftgate.sandbox.workspace import open_workspace


def answer(context: FloorContext, question: Question) -> MutationResult:
    project, snapshot = context.project, question.snapshot
    settings = project.settings.mutation
    with open_workspace(project) as workspace:
        trees = {
            Side.PRE: workspace.copy_tree("pre", question.base, to_edit=snapshot.files if snapshot else ()),
            Side.POST: workspace.copy_tree("post"),
        }
        if snapshot:
            snapshot.lay_over(trees[Side.PRE])
        files = snapshot.changes(project, trees[Side.PRE].root) if snapshot else project.change.files
        sides = context.set_up(workspace, trees, files)
        if question.targets:
            scope, weakened = chosen_scope(sides, question.targets), Weakened()
        else:
            scope = find_scope(sides, settings.scope)
            weakened = _widen(context, scope)
        result, fates = measure(context, question, scope, weakened)
    result = replace(result, base=question.base, fence=workspace.fence.layers, targets=tuple(question.targets))
    if settings.shard and not settings.list_only:
        return _as_shard(result, fates, settings.shard, question, scope)
    return result


def _widen(context: FloorContext, scope: Scope) -> Weakened:
    tests = find_weakened_tests(scope.sides, context.observed)
    if not tests:
        return Weakened(are_all_known=True)
    context.progress.update("finding the code that the edited tests ran")
    by_the_sources = set(scope.targets)
    widening = widen(scope, tests, context.pool)
    followed = widening.followed
    if isolates_less(scope.sides):
        on_either_side = (later for key in followed for later in later_ids(key, tests.renamed))
        context.pool.sharing_state = set(map(without_position, on_either_side))
    are_all_known = all(place.cause is Cause.CODE for place in scope.unmeasured)
    functions = scope.targets.keys() - by_the_sources
    sources = {before.path for before, _ in scope.sides.changed_sources}
    is_by_a_source = not sources.isdisjoint(tests.by_file) or widening.some_are_skipped_now
    return Weakened(followed, functions, tests.renamed, are_all_known, is_by_a_source, widening.moved)


def _as_shard(
    result: MutationResult, fates: Sequence[Fate], shard: tuple[int, int], question: Question, scope: Scope
) -> MutationResult:
    if result.verdict is MutationVerdict.ERROR and any(place.cause is Cause.BUDGET for place in result.unmeasured):
        return result  # merged, a share that was cut short would pass for a whole one
    functions = sorted((function.file.path, function.first_line) for function in scope.targets)
    subject = digest(question.subject, functions, version("mutmut"))
    reason = "Shard {} of {} gives no verdict on its own. Run: driftgate merge REPORT...".format(*shard)
    part = Shard(*shard, subject, question.policy.unmeasured_blocks, tuple(fates))
    return replace(result, verdict=MutationVerdict.SHARD, blocked=False, band=None, reasons=(reason,), shard=part)
