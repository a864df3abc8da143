"""The HIGH findings and surviving mutants of a saved report, as things to decide on."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

from pytest_driftgate.approvals import Approval, Choice
from pytest_driftgate.errors import InputError
from pytest_driftgate.files import read_data
from pytest_driftgate.project import CACHE_FOLDER, Project
from pytest_driftgate.report.publish import LAST_REPORT
from pytest_driftgate.results.report import SCHEMA_VERSION

_MAX_REPORT_BYTES = 200_000_000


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
    report = read_data(path, "report", _MAX_REPORT_BYTES)
    if not isinstance(report, dict) or report.get("schema_version") != SCHEMA_VERSION:
        raise InputError(f"{path} is not a driftgate report of schema version {SCHEMA_VERSION}.")
    blockers: dict[str, Blocker] = {}
    try:
        for blocker in (*_findings(report), *_survivors(report.get("mutation") or {})):
            blockers.setdefault(blocker.fingerprint, blocker)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise InputError(f"The report {path} is damaged: {type(error).__name__}: {error}") from None
    return blockers


def _findings(report: dict[str, Any]) -> Iterator[Blocker]:
    for spec in report["specs"]:
        for found in spec["findings"]:
            if found["severity"] == "HIGH":
                evidence = (
                    f"plan:     {found['spec_claim']}",
                    f"code:     {found['actual_state']}",
                    f"proposed: {found['resolution']}",
                )
                place = str(spec["path"]), int(found["line"])
                yield Blocker(
                    str(found["fingerprint"]),
                    "finding",
                    *place,
                    found["subject"],
                    f"HIGH {found['category']}",
                    evidence,
                )


def _survivors(mutation: dict[str, Any]) -> Iterator[Blocker]:
    for mutant in mutation.get("mutants", ()):
        if mutant["side"] == "post" and mutant["status"] in ("survived", "no_tests"):
            strict = bool(mutation.get("strict_ratchet"))
            yield Blocker(
                str(mutant["fingerprint"]),
                "mutant",
                str(mutant["path"]),
                int(mutant["line"]),
                mutant["function"],
                "New survivor" if mutant["new"] else "Old survivor",
                tuple(mutant["diff"].splitlines()),
                in_review=strict or (mutant["new"] and not mutant["cosmetic"]),
            )
