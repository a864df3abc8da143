"""`--drift-qa`: turn a real test run into a phase's QA report."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_driftgate.acceptance.qa.freshness import dirty_product_files, last_product_commit, product_digest
from pytest_driftgate.acceptance.records.document import one_line
from pytest_driftgate.acceptance.records.known_issues import FAILED_TEST, Registry, issues_of_summaries
from pytest_driftgate.acceptance.records.phase import plan_id, plans_in
from pytest_driftgate.acceptance.records.planning import Planning
from pytest_driftgate.acceptance.records.qa_report import Check, Issue, write_qa_report
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.project import Project
from pytest_driftgate.results.acceptance import QaResult
from pytest_driftgate.results.report import Report


@dataclass
class RunFacts:
    passed: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)  # by node id, the error
    skipped: int = 0
    other_failure: str | None = None  # such as a coverage floor
    gaps: list[str] = field(default_factory=list)  # why this run is not the whole suite


class QaRecord:
    """Made before the tests run, which is when the commit and the state of the tree count."""

    def __init__(self, project: Project, name: str) -> None:
        self._project, self._planning = project, Planning(project)
        self._phase = phase = self._planning.phase(name)
        if project.git.head is None:
            raise MeasureError("A QA report names the commit that it describes, so --drift-qa needs git and a commit.")
        if phase.qa_round is not None and phase.qa_round.stage in ("plan", "execute"):
            advice = f"Run: driftgate round {phase.argument}"
            raise MeasureError(f"QA round {phase.qa_round.number} is not at the stage 'verify' yet. {advice}")
        self._commit, self._dirty = last_product_commit(project) or project.git.head, dirty_product_files(project)
        self._digest = product_digest(project, self._commit)

    def write(self, facts: RunFacts, gates: Report) -> QaResult:
        phase, registry = self._phase, Registry(self._phase)
        gaps = [*facts.gaps, *(f"The product has uncommitted changes, such as {path}." for path in self._dirty[:1])]
        checks = [*_test_checks(facts), *_gate_checks(gates)]
        checks += [
            Check(f"SCOPE-{n:02}", "The run covers the whole committed product", "WARN", gap)
            for n, gap in enumerate(gaps, 1)
        ]
        statuses = {check.status for check in checks}
        result = "FAIL" if "FAIL" in statuses else "PARTIAL" if "WARN" in statuses else "PASS"
        issues = self._known_issues(registry, facts)
        head = {
            "phase": f'"{phase.number}"',
            "result": result,
            "verified_at_commit": self._commit,
            "product_digest": self._digest,
            "summaries_weighed": json.dumps([path.name for path in phase.summaries]),
            "writer": self._project.settings.qa_writer,
        }
        plans = plans_in(phase.qa_round.folder) if phase.qa_round else phase.plans
        write_qa_report(phase.qa_report, head, [plan_id(path) for path in plans], checks, sorted(issues))
        if registry.records is not None:  # a malformed registry is left for a person to read
            registry.replace(issues, self._planning.folder)
        reasons = tuple(f"{check.what}: {check.evidence}" for check in checks if check.status != "PASS")
        return QaResult(phase.argument, self._project.relative(phase.qa_report), result, reasons, len(issues))

    def _known_issues(self, registry: Registry, facts: RunFacts) -> dict[Issue, str]:
        """An issue leaves when its test passes. One that our own run added also leaves when its test is gone."""
        reported = list(registry.open_issues() or ())
        if not self._phase.qa_round:
            reported += issues_of_summaries(self._phase)
        kinds = dict.fromkeys(reported, "verification")
        for issue, record in (registry.records or {}).items():
            kinds[issue] = str(record.get("source_kind"))

        ran = set()
        for node_id in (*facts.passed, *facts.failed):
            ran |= {node_id, node_id.rpartition("::")[2]}  # a summary may give only the test's name
        issues = {}
        for issue, kind in kinds.items():
            is_gone = kind == FAILED_TEST and not facts.gaps  # only the whole suite can show that
            if issue[0] not in ran and not is_gone:
                issues[issue] = kind
        for test, error in facts.failed.items():
            issues[test, test.partition("::")[0], one_line(error)] = FAILED_TEST
        return issues


def _test_checks(facts: RunFacts) -> Iterator[Check]:
    tally = f"{len(facts.passed)} passed, {len(facts.failed)} failed, {facts.skipped} skipped"
    if facts.other_failure or not facts.failed:
        status = "FAIL" if facts.other_failure else "PASS" if facts.passed else "WARN"
        yield Check("TESTS", "The tests pass", status, f"{tally}. {facts.other_failure or ''}".strip())
    for number, (test, error) in enumerate(sorted(facts.failed.items()), 1):
        yield Check(f"TEST-{number:02}", test, "FAIL", error)


def _gate_checks(report: Report) -> Iterator[Check]:
    def status(blocked: bool) -> str:
        return "FAIL" if blocked else "PASS"

    for number, spec in enumerate(report.specs, 1):
        yield Check(f"SPEC-{number:02}", f"{spec.path} matches the code", status(spec.blocked), spec.verdict)
    if report.rules is not None:
        yield Check("RULES", f"{report.rules.plan} keeps the rules", status(report.rules.blocked), report.rules.verdict)
    if (floor := report.mutation) is not None:
        result = "WARN" if floor.verdict.is_no_verdict else status(floor.blocked)
        yield Check("MUTATION", "The tests are no weaker", result, floor.verdict)
    for number, error in enumerate(report.errors, 1):
        yield Check(f"ERROR-{number:02}", "Every gate could look", "FAIL", error)
