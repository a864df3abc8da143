"""The HIGH findings and surviving mutants of a saved report, as things to decide on."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pytest_driftgate.approvals import Approval, Choice
from pytest_driftgate.errors import InputError
from pytest_driftgate.project import Project
from pytest_driftgate.report.floor.groups import is_never_false, is_unrun
from pytest_driftgate.report.floor.wording import kind_of
from pytest_driftgate.report.publish import LAST_REPORT
from pytest_driftgate.report.saved import read_report
from pytest_driftgate.results.report import Report
from pytest_driftgate.results.spec import Severity
from pytest_driftgate.storage.store import CACHE_FOLDER


@dataclass(frozen=True)
class Blocker:
    fingerprint: str
    kind: str  # "finding" or "mutant"
    path: str
    line: int
    subject: str
    heading: str
    evidence: tuple[str, ...]
    in_review: bool = True  # an old survivor is offered only where it blocks
    diff: str = ""

    def decided(self, decision: Choice, reason: str, author: str) -> Approval:
        today = date.today().isoformat()
        return Approval(
            self.fingerprint, decision, reason, self.kind, self.path, self.subject, today, author, self.diff
        )


def author_of_decisions(project: Project) -> str:
    return project.git.setting("user.name") or ""


def add_source_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", metavar="REPORT", help="A JSON or YAML report. Default: the last run here."
    )


def read_blockers(project: Project, source: str | None) -> dict[str, Blocker]:
    path = Path(source) if source else project.root / CACHE_FOLDER / LAST_REPORT
    if not source and not path.exists():
        raise InputError("No gate has run here yet. Run one, or name a report with --from.")
    report = read_report(path)
    blockers: dict[str, Blocker] = {}
    for blocker in (*_findings(report), *_survivors(report)):
        # One decision covers all that share a fingerprint, so the first stands for them.
        blockers.setdefault(blocker.fingerprint, blocker)
    return blockers


def _findings(report: Report) -> Iterator[Blocker]:
    for spec in report.specs:
        for finding in spec.findings:
            if finding.severity is not Severity.HIGH:
                continue
            evidence = (
                f"plan:     {finding.spec_claim}",
                f"code:     {finding.actual_state}",
                f"proposed: {finding.resolution}",
            )
            yield Blocker(
                fingerprint=finding.fingerprint,
                kind="finding",
                path=spec.path,
                line=finding.line,
                subject=finding.subject,
                heading=f"HIGH {finding.category}",
                evidence=evidence,
            )


def _survivors(report: Report) -> Iterator[Blocker]:
    floor = report.mutation
    if floor is None:
        return
    exempt = [mutant for mutant in floor.exempt_survivors if mutant.status.is_survivor]
    for mutant in (*floor.survivors, *exempt):
        heading = kind_of(mutant).capitalize() if mutant.counted else "Exempt survivor"
        if is_unrun(mutant):
            heading += " (never false)" if is_never_false(mutant) else " (not run)"
        yield Blocker(
            fingerprint=mutant.fingerprint,
            kind="mutant",
            path=mutant.path,
            line=mutant.line,
            subject=mutant.function,
            heading=heading,
            evidence=tuple(mutant.diff.splitlines()),
            in_review=mutant.counted and bool(mutant.finding or mutant.blocks),
            diff=mutant.diff,
        )
