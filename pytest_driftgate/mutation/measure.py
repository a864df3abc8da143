"""From a scope to a result: both sides are measured, the survivors confirmed, and the verdict drawn."""

from contextlib import suppress
from dataclasses import replace

from pytest_driftgate.mutation.budget import OutOfTime, out_of_time
from pytest_driftgate.mutation.compare.blind_spots import blind_spots, left_out, left_to_skipped_tests, untested_lines
from pytest_driftgate.mutation.compare.comparison import Comparison
from pytest_driftgate.mutation.compare.describe import SurvivorExemptions, describe
from pytest_driftgate.mutation.compare.earlier_push import EarlierPush
from pytest_driftgate.mutation.compare.families import without_extras
from pytest_driftgate.mutation.compare.schedule import Schedule
from pytest_driftgate.mutation.compare.value_targets import (
    add_declarations_under_weaker_tests,
    add_values_under_weaker_tests,
    add_written_values,
)
from pytest_driftgate.mutation.compare.widened import Weakened
from pytest_driftgate.mutation.context import FloorContext
from pytest_driftgate.mutation.exempt.table import Exemptions
from pytest_driftgate.mutation.floor import conclude, decide
from pytest_driftgate.mutation.match.origins import Origins
from pytest_driftgate.mutation.match.trace import trace_origins
from pytest_driftgate.mutation.question import Question
from pytest_driftgate.mutation.run.cached_runner import CachedRunner
from pytest_driftgate.mutation.scope.skipped_additions import Elsewhere, share_for_elsewhere
from pytest_driftgate.mutation.scope.targets import Scope
from pytest_driftgate.mutation.scope.values import ValueChanges, value_changes
from pytest_driftgate.mutation.source import Function
from pytest_driftgate.results.mutation import Cause, Fate, MutationResult, MutationVerdict, ScopeEntry, Side, Unmeasured

_UNCONFIRMED = "the budget ran out before the verdicts were confirmed"
_FAILING = (MutationVerdict.BLOCK, MutationVerdict.ERROR)
_NO_MUTANT = "No mutant of the code in scope shows a weaker test, or anything else to score."
_STOPPED_EARLY = "The rest of the scope was not run, as this block is certain."


def measure(
    context: FloorContext, question: Question, scope: Scope, weakened: Weakened
) -> tuple[MutationResult, list[Fate]]:
    settings = context.project.settings.mutation
    policy = question.policy
    known = {Side.PRE: question.snapshot.verdicts} if question.snapshot else {}
    values = value_changes(scope.sides.changed_sources)
    if not settings.targets:
        weakened = _add_values(scope, values, weakened)
    origins = _trace(scope, values)
    if not scope.targets and not settings.list_only:
        return conclude([], (), tuple(scope.unmeasured), policy), []
    # Whoever asks for a wider scope, or for a shard, wants every mutant.
    shortcuts = settings.shortcuts and settings.scope == "changed" and not (settings.targets or settings.shard)
    with context.judging(_functions(scope, origins), question.side_keys, known) as (cached, generator):
        comparison = Comparison(scope, origins, cached, generator, weakened)
        if settings.list_only:
            comparison.choose()
            listed = MutationResult(MutationVerdict.LISTED, False, unmeasured=tuple(scope.unmeasured))
            return replace(listed, scope=_entries(scope, comparison)), []
        exemptions = _exemptions(context, scope, cached, strict=policy.strict_ratchet)
        schedule = Schedule(comparison, policy, exemptions, weakened, in_shard=bool(settings.shard))
        pushes = EarlierPush(context.cache, question.push_key, scope.sides, context.record)
        with suppress(OutOfTime):
            comparison.prepare()
            comparison.choose(settings.shard)
            if settings.shortcuts:
                pushes.lend_verdicts(cached, comparison.mutants(Side.POST, comparison.families))
            schedule.run(shortcuts=shortcuts)
        result, fates = _result(scope, comparison, schedule, exemptions, weakened, settings.budget)
        if schedule.is_confirmed and not settings.shard:
            pushes.remember(cached, comparison.mutants(Side.POST, comparison.measured()))
    return result, fates


def _exemptions(context: FloorContext, scope: Scope, cached: CachedRunner, *, strict: bool) -> SurvivorExemptions:
    def elsewhere() -> Elsewhere:
        before = cached.suite(Side.PRE).node_ids if Side.PRE in cached.sides else set()
        return share_for_elsewhere(scope.sides, context.observed, before, cached.suite(Side.POST).node_ids)

    table = Exemptions(scope.sides.post.root)
    return SurvivorExemptions(context.project.approvals.approves, table, strict=strict, elsewhere=elsewhere)


def _result(
    scope: Scope,
    comparison: Comparison,
    schedule: Schedule,
    exemptions: SurvivorExemptions,
    weakened: Weakened,
    budget: float,
) -> tuple[MutationResult, list[Fate]]:
    cached, pairs = comparison.cached, comparison.pairs()
    fates = [pair.fate for pair in pairs if not exemptions.cover(pair)]
    mutants = tuple(row for pair in pairs for row in describe(pair, exemptions))
    accounted_for = {*weakened.tests, *weakened.moved}
    places = [*scope.unmeasured, *blind_spots(scope, comparison, accounted_for), *left_to_skipped_tests(mutants)]
    if not schedule.is_confirmed and not comparison.unfinished():
        first = next(iter(scope.targets))
        places.append(Unmeasured(first.file.path, first.first_line, _UNCONFIRMED, Cause.BUDGET))
    unmeasured = tuple(dict.fromkeys(places))
    # A search for lost kills that was cut short is listed as not measured, and holds up no verdict.
    lacks_required = any(map(schedule.needs, comparison.unfinished()))
    blocks_unconfirmed = not schedule.is_confirmed and decide(fates, schedule.policy).verdict in _FAILING
    is_cut_short = lacks_required or blocks_unconfirmed
    result = conclude(fates, mutants, unmeasured, schedule.policy_for_a_part if is_cut_short else schedule.policy)
    if is_cut_short and not schedule.is_blocked():
        found = tuple(replace(mutant, blocks=False) for mutant in result.mutants)
        reason = out_of_time(budget, has_advanced=cached.has_advanced)
        result = replace(result, verdict=MutationVerdict.ERROR, blocked=True, reasons=(reason,), mutants=found)
    if result.verdict is MutationVerdict.NOTHING_TO_MEASURE:
        result = replace(result, reasons=(_NO_MUTANT,))
    if schedule.stopped_early:
        result = replace(result, reasons=(*result.reasons, _STOPPED_EARLY))
    has_a_score_before = cached.base_failure is None and schedule.has_both_scores
    alive_at_base = len(comparison.mutants(Side.POST, schedule.alive_at_base))
    result = replace(
        result,
        band=None if schedule.has_skipped_what_counts else result.band,
        alive_at_base=alive_at_base,
        pre=result.pre if has_a_score_before else None,
        untested=tuple(untested_lines(scope, comparison)),
        left_out=tuple(left_out(cached)),
        reused=sum(cached.is_reused(side, judged.mutant) for pair in pairs for side, judged in pair.by_side),
        scope=_entries(scope, comparison),
        passed_over=len(comparison.mutants(Side.POST, without_extras(comparison.passed_over))),
    )
    return result, fates


def _add_values(scope: Scope, values: ValueChanges, weakened: Weakened) -> Weakened:
    """Returns `weakened` with the values that only its tests bring into scope."""
    add_written_values(scope, values)
    if not weakened.tests:
        return weakened
    added = add_values_under_weaker_tests(scope, {key.partition("::")[0] for key in weakened.tests})
    added += add_declarations_under_weaker_tests(scope)
    return replace(weakened, functions={*weakened.functions, *added})


def _trace(scope: Scope, values: ValueChanges) -> Origins:
    untraced = {*scope.effects, *scope.declared}
    targets = [target for target in scope.targets.values() if target.post not in untraced]
    formers: dict[Function, Function | None] = {target.post: target.pre for target in targets}
    formers.update(values.written.items())
    return trace_origins(scope.sides.changed_sources, scope.sides.current, formers, values.lost)


def _functions(scope: Scope, origins: Origins) -> dict[Side, list[Function]]:
    """At the base, also those from which code has moved into the scope."""
    formers = [target.pre for target in scope.targets.values() if target.pre]
    givers = [home for function in scope.targets for home in origins.homes(function)]
    return {Side.PRE: list(dict.fromkeys([*formers, *givers])), Side.POST: list(scope.targets)}


def _entries(scope: Scope, comparison: Comparison) -> tuple[ScopeEntry, ...]:
    entries = []
    for function, target in scope.targets.items():
        mutants = len(comparison.made.get(target, ()))
        place = function.file.path, function.name, function.node.lineno
        entries.append(ScopeEntry(*place, target.reason, target.changed, mutants))
    return tuple(entries)
