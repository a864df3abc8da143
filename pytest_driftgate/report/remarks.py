"""What the report has to say about places in files, for annotations and SARIF."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from pytest_driftgate.report.floor import wording
from pytest_driftgate.report.floor.diffs import mutated_line, source_of
from pytest_driftgate.report.floor.groups import FunctionGroup, Place, by_function
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.rules import RulesResult, Status
from pytest_driftgate.results.spec import Severity, SpecResult

Level = Literal["error", "warning", "note"]
_MOST_PER_LINE, _CODE_WIDTH = 10, 120


@dataclass(frozen=True)
class Remark:
    """An error blocks the run. Nothing else does."""

    level: Level
    kind: str
    title: str
    message: str
    path: str | None = None
    line: int = 1
    fingerprint: str | None = None


def remarks_of(report: Report) -> Iterator[Remark]:
    for error in report.errors:
        yield Remark("error", "error", "A gate could not look", error)
    for one in report.loosened:
        yield Remark("warning", "loosened", "The gates are loosened", one.what, one.path, one.line)
    for spec in report.specs:
        yield from _of_spec(spec)
    if report.rules:
        yield from _of_rules(report.rules)
    if report.mutation:
        yield from _of_floor(report.mutation)
    if acceptance := report.acceptance:
        path = acceptance.qa_report if acceptance.state.startswith("qa_") else acceptance.uat
        for reason in acceptance.reasons:
            yield Remark("error", "acceptance", "Not accepted", reason, path)


def _of_spec(spec: SpecResult) -> Iterator[Remark]:
    if not spec.findings:
        yield Remark("error" if spec.blocked else "warning", "no-claims", "Nothing to check", spec.notes[0], spec.path)
    for finding in spec.findings:
        if finding.severity is Severity.NONE:
            continue
        level: Level = "error" if finding.blocks else "warning" if finding.severity is Severity.MEDIUM else "note"
        lines = [f"{finding.subject}: {finding.actual_state}", finding.resolution]
        lines += [f"Or accept it: {finding.approve_command}"] * finding.blocks
        lines += [f"{finding.decision}: {finding.decision_reason}"] * bool(finding.decision)
        title = f"Spec drift: {finding.severity} {finding.category}"
        yield Remark(level, finding.category, title, "\n".join(lines), spec.path, finding.line, finding.fingerprint)


def _of_rules(rules: RulesResult) -> Iterator[Remark]:
    unchecked: Level = "error" if rules.blocked and rules.verdict is Status.CLEAN else "warning"
    levels: dict[Status, Level] = {Status.DRIFT: "error", Status.UNCHECKED: unchecked, Status.OVERRIDDEN: "warning"}
    for result in rules.results:
        for reason in result.reasons if result.status in levels else ():
            placed = re.match(rf"{re.escape(rules.plan)}:(\d+): ", reason)
            line, text = (int(placed[1]), reason[placed.end() :]) if placed else (1, reason)
            title = f"Rule {result.rule}: {result.title}"
            yield Remark(
                levels[result.status], f"rule-{result.rule}", title, f"{result.status}: {text}", rules.plan, line
            )


def _of_floor(floor: MutationResult) -> Iterator[Remark]:
    if floor.verdict is MutationVerdict.SHARD:
        return  # the merge speaks for all shards
    level: Level = "error" if floor.blocked else "warning"
    if floor.blocked or floor.verdict is MutationVerdict.WARN:
        yield Remark(level, "mutation-floor", f"Mutation floor: {floor.verdict}", "\n".join(floor.reasons))
    for group in by_function(floor, floor.survivors_to_mend):
        by_line = defaultdict(list)
        for place in group.places:
            by_line[place.line].append(place)
        yield from (_of_line(group, places) for places in by_line.values())
    for unmeasured in floor.unmeasured:
        yield Remark("warning", "unmeasured", "Not measured", unmeasured.reason, unmeasured.path, unmeasured.line)


def _of_line(group: FunctionGroup, places: Sequence[Place]) -> Remark:
    mutants = [mutant for place in places for mutant in place.mutants]
    first = next((mutant for mutant in mutants if mutant.blocks), mutants[0])
    lines = [line for place in places for line in _evidence(group, place, first.blocks)]
    lines += filter(None, (wording.why_in_scope(group), wording.reached_by(group)))
    lines.append(f"{wording.next_step(mutants)}\nOr accept: {wording.approve_line(group, first)}")
    is_unrun = all(place.is_unrun for place in places)
    kind, title = ("not-run", "No test runs this code") if is_unrun else ("survivor", "A mutant survives")
    level: Level = "error" if first.blocks else "warning"
    return Remark(level, kind, title, "\n".join(lines), group.path, places[0].line, first.fingerprint)


def _evidence(group: FunctionGroup, place: Place, is_error: bool) -> Iterator[str]:
    if place.is_unrun:
        yield f"In {group.function}: {wording.not_run(place)}"
        return
    yield f"No test notices {'this change' if len(place.mutants) == 1 else 'these changes'} to {group.function}:"
    yield f"- {source_of(place)}"
    for mutant in place.mutants[:_MOST_PER_LINE]:
        caveat = ", does not block" if is_error and not mutant.blocks else ""
        yield f"+ {mutated_line(mutant, _CODE_WIDTH)}  ({wording.kind_of(mutant)} {mutant.fingerprint}{caveat})"
    if len(place.mutants) > _MOST_PER_LINE:
        yield f"and {len(place.mutants) - _MOST_PER_LINE} more"
