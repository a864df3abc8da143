"""The HIGH findings and surviving mutants of a saved report, as things to decide on."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pytest_driftgate.approvals import Approval, Choice
from pytest_driftgate.errors import InputError
from pytest_driftgate.project import Project
from pytest_driftgate.report.publish import LAST_REPORT
from pytest_driftgate.report.saved import read_report
from pytest_driftgate.results.mutation import Side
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
    in_review: bool = True  # an old survivor is offered only under the strict ratchet

    def decided(self, decision: Choice, reason: str) -> Approval:
        return Approval(
            self.fingerprint, decision, reason, self.kind, self.path, self.subject, date.today().isoformat()
        )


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
        blockers.setdefault(blocker.fingerprint, blocker)
    return blockers


def _findings(report: Report) -> Iterator[Blocker]:
    for spec in report.specs:
        for found in spec.findings:
            if found.severity is Severity.HIGH:
                evidence = (
                    f"plan:     {found.spec_claim}",
                    f"code:     {found.actual_state}",
                    f"proposed: {found.resolution}",
                )
                yield Blocker(
                    found.fingerprint,
                    "finding",
                    spec.path,
                    found.line,
                    found.subject,
                    f"HIGH {found.category}",
                    evidence,
                )


def _survivors(report: Report) -> Iterator[Blocker]:
    if report.mutation is None:
        return
    for mutant in sorted(report.mutation.mutants, key=lambda mutant: not mutant.new):
        if mutant.side is Side.POST and mutant.status.is_survivor:
            heading, diff = "New survivor" if mutant.new else "Old survivor", tuple(mutant.diff.splitlines())
            in_review = mutant.counted and (mutant.new or report.mutation.strict_ratchet)
            yield Blocker(
                mutant.fingerprint, "mutant", mutant.path, mutant.line, mutant.function, heading, diff, in_review
            )
