"""The live half of rule 16: what the mutation floor makes of a plan whose text has been checked."""

from dataclasses import replace

from pytest_driftgate.results.mutation import MutationResult, MutationVerdict
from pytest_driftgate.results.rules import RuleResult, RulesResult, Status

FLOOR_RULE = 16
_MEASURED = (MutationVerdict.PASS, MutationVerdict.WARN, MutationVerdict.NOTHING_TO_MEASURE)
_NOT_RUN = "The plan's text holds, but the mutation floor did not run. It runs under pytest, after green tests."
_NARROWED = "The plan's text holds, but the floor measured only some targets. Run it without --mutation-target."
_LISTED = "The plan's text holds, but the mutation floor was only listed. Run it without --mutation-list."


def with_floor(text_half: RuleResult, floor: MutationResult | None) -> RuleResult:
    if text_half.rule != FLOOR_RULE or text_half.status not in (Status.CLEAN, Status.DRIFT):
        return text_half
    if floor is not None and floor.verdict is MutationVerdict.BLOCK:
        return replace(text_half, status=Status.DRIFT, reasons=(*text_half.reasons, *floor.reasons))
    if text_half.status is Status.CLEAN and floor is not None and floor.targets:
        return replace(text_half, status=Status.UNCHECKED, reasons=(_NARROWED,))
    if text_half.status is Status.DRIFT or (floor is not None and floor.verdict in _MEASURED):
        return text_half
    if floor is not None and floor.verdict is MutationVerdict.LISTED:
        return replace(text_half, status=Status.UNCHECKED, reasons=(_LISTED,))
    return replace(text_half, status=Status.UNCHECKED, reasons=floor.reasons if floor else (_NOT_RUN,))


def with_merged_floor(rules: RulesResult, floor: MutationResult) -> RulesResult:
    """In a shard's report the rule is unchecked only because it waits for this."""

    def settled(result: RuleResult) -> RuleResult:
        if result.rule == FLOOR_RULE and result.status is Status.UNCHECKED:
            return with_floor(replace(result, status=Status.CLEAN, reasons=()), floor)
        return result

    results = tuple(map(settled, rules.results))
    drifts = any(result.status is Status.DRIFT for result in results)
    verdict = Status.DRIFT if drifts else Status.CLEAN
    return replace(rules, results=results, verdict=verdict, blocked=rules.blocked or drifts)
