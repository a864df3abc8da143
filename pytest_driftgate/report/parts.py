"""The report as one part for each gate, and its headline. Every format for people starts from these."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.report.terminal_acceptance import acceptance_lines, qa_lines
from pytest_driftgate.report.terminal_mutation import mutation_lines
from pytest_driftgate.report.terminal_rules import rules_lines
from pytest_driftgate.report.terminal_spec import skipped_lines, spec_lines
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.rules import Status
from pytest_driftgate.results.spec import SpecVerdict

_NO_VERDICT = {
    MutationVerdict.NOT_RUN: "the mutation floor was not measured, as the tests were red",
    MutationVerdict.SHARD: "the mutation floor gets its verdict from driftgate merge",
    MutationVerdict.RECORDED: "the mutation floor gets its verdict after the fix",
    MutationVerdict.LISTED: "the mutation floor was listed, and not measured",
}


class Gate(StrEnum):
    SPEC = "Spec drift"
    PASSED_OVER = "Passed over"
    RULES = "Rules"
    FLOOR = "Mutation floor"
    ACCEPTANCE = "Acceptance"
    QA = "QA"
    LOOSENED = "Loosened"
    NOTES = "Notes"
    ERRORS = "Errors"


class Standing(StrEnum):
    """The worst comes first."""

    ERROR = "error"
    BLOCKED = "blocked"
    WARNED = "warned"
    SKIPPED = "skipped"
    PASSED = "passed"


@dataclass(frozen=True)
class Part:
    gate: Gate
    subject: str  # a plan or a phase, where the gate has one
    verdict: str
    standing: Standing
    lines: tuple[Line, ...]


def headline(report: Report) -> Line:
    if not report.passed:
        return Line("driftgate: BLOCKED", Tone.BAD)
    if report.mutation and report.mutation.verdict.is_no_verdict:
        return Line(f"driftgate: {_NO_VERDICT[report.mutation.verdict]}", Tone.WARN)
    if report.specs or report.rules or report.mutation or report.acceptance:
        return Line("driftgate: OK", Tone.GOOD)
    if report.qa:
        return Line(f"driftgate: QA recorded as {report.qa.result}", Tone.GOOD if not report.qa.reasons else Tone.WARN)
    return Line("driftgate: nothing was checked" + ("" if report.skipped_plans else ", as no gate is on"), Tone.WARN)


def parts_of(report: Report, *, verbose: bool = False) -> Iterator[Part]:
    for spec in report.specs:
        standing = _standing(spec.blocked, spec.verdict is not SpecVerdict.PROCEED or not spec.findings)
        yield Part(Gate.SPEC, spec.path, spec.verdict, standing, tuple(spec_lines(spec)))
    if skipped := report.skipped_plans:
        yield Part(Gate.PASSED_OVER, "", f"{len(skipped)} not checked", Standing.SKIPPED, tuple(skipped_lines(skipped)))
    if rules := report.rules:
        has_caveat = any(result.status in (Status.OVERRIDDEN, Status.UNCHECKED) for result in rules.results)
        yield Part(
            Gate.RULES,
            rules.plan,
            rules.verdict,
            _standing(rules.blocked, has_caveat),
            tuple(rules_lines(rules, verbose=verbose)),
        )
    if floor := report.mutation:
        yield Part(Gate.FLOOR, "", floor.verdict, _floor_standing(floor), tuple(mutation_lines(floor, verbose=verbose)))
    if acceptance := report.acceptance:
        standing = _standing(acceptance.blocked, bool(acceptance.skipped))
        yield Part(Gate.ACCEPTANCE, acceptance.phase, acceptance.state, standing, tuple(acceptance_lines(acceptance)))
    if qa := report.qa:
        standing = Standing.SKIPPED if qa.reasons else Standing.PASSED
        yield Part(Gate.QA, qa.phase, qa.result, standing, tuple(qa_lines(qa)))
    if report.loosened:
        lines = [Line("This change loosens the gates. A reviewer should agree to each:", Tone.WARN)]
        lines += [Line(f"  {one.path}:{one.line}: {one.what}") for one in report.loosened]
        yield Part(Gate.LOOSENED, "", f"{len(report.loosened)} to review", Standing.WARNED, tuple(lines))
    if report.notes:
        lines = [Line(f"Note: {note}", Tone.WARN) for note in report.notes]
        yield Part(Gate.NOTES, "", f"{len(report.notes)} to read", Standing.SKIPPED, tuple(lines))
    if report.errors:
        lines = [Line(f"ERROR: {error}", Tone.BAD) for error in report.errors]
        yield Part(Gate.ERRORS, "", "ERROR", Standing.ERROR, tuple(lines))


def worst_first(report: Report) -> list[Part]:
    return sorted(parts_of(report), key=lambda part: list(Standing).index(part.standing))


def _standing(blocked: bool, has_caveat: bool) -> Standing:
    return Standing.BLOCKED if blocked else Standing.WARNED if has_caveat else Standing.PASSED


def _floor_standing(floor: MutationResult) -> Standing:
    if floor.verdict is MutationVerdict.ERROR:
        return Standing.ERROR
    if floor.verdict.is_no_verdict or floor.verdict is MutationVerdict.NOTHING_TO_MEASURE:
        return Standing.SKIPPED
    return _standing(floor.blocked, floor.verdict is MutationVerdict.WARN)
