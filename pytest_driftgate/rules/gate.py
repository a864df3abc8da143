"""Runs the table of rules on one plan and state."""

from collections.abc import Sequence

from pytest_driftgate.errors import InputError
from pytest_driftgate.results.mutation import MutationResult
from pytest_driftgate.results.rules import RuleResult, RulesResult, Status
from pytest_driftgate.rules.floor_half import FLOOR_RULE, with_floor
from pytest_driftgate.rules.rule import Case, Rule, Unchecked
from pytest_driftgate.rules.table import RULES


class RulesGate:
    def __init__(self, case: Case, own_rules: Sequence[Rule] = ()) -> None:
        self.case = case
        self._rules = _with_own_rules(own_rules)
        self._checked = [self._check(rule) for rule in self._rules]

    @property
    def demands_floor(self) -> bool:
        return any(result.rule == FLOOR_RULE and result.status is not Status.SKIPPED for result in self._checked)

    @property
    def stops_tests(self) -> bool:
        """Whether a rule blocks already, before the floor has had its turn."""
        return any(map(self._blocks, self._checked))

    def result(self, floor: MutationResult | None) -> RulesResult:
        results = tuple(with_floor(result, floor) for result in self._checked)
        return RulesResult(
            state=self.case.project.relative(self.case.state.path),
            plan=self.case.plan.path,
            intensity=str(self.case.state.intensity),
            verdict=Status.DRIFT if any(r.status is Status.DRIFT for r in results) else Status.CLEAN,
            blocked=self.stops_tests
            or any(result.status is Status.DRIFT for result in results)
            or (floor is None and any(map(self._blocks, results))),
            results=results,
        )

    def _blocks(self, result: RuleResult) -> bool:
        return result.status is Status.DRIFT or (
            result.status is Status.UNCHECKED and self.case.project.settings.strict
        )

    def _check(self, rule: Rule) -> RuleResult:
        if skipped := self._why_skipped(rule):
            return RuleResult(rule.number, rule.title, Status.SKIPPED, (skipped,))
        reasons: list[str] = []
        try:
            for reason in rule.check(self.case) or ():
                reasons.append(reason)
        except Unchecked as missing:
            return RuleResult(
                rule.number, rule.title, Status.DRIFT if reasons else Status.UNCHECKED, (*reasons, str(missing))
            )
        return RuleResult(rule.number, rule.title, Status.DRIFT if reasons else Status.CLEAN, tuple(reasons))

    def _why_skipped(self, rule: Rule) -> str | None:
        state = self.case.state
        if rule.bug_fixes_only and not state.is_bug_fix:
            return "feature plan"
        if state.intensity < rule.intensity:
            return f"intensity={state.intensity}"
        return "skip_rules" if rule.number in self.case.project.settings.skip_rules else None


def _with_own_rules(own_rules: Sequence[Rule]) -> list[Rule]:
    rules = {rule.number: rule for rule in RULES}
    for rule in own_rules:
        if not isinstance(rule, Rule) or rule.number in rules or rule.number <= 17:
            raise InputError(
                f"pytest_driftgate_rules must return Rule objects with distinct numbers above 17: {rule!r}"
            )
        rules[rule.number] = rule
    return [rules[number] for number in sorted(rules)]
