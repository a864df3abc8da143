"""A VERIFICATION file, as either writer makes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from pytest_driftgate.acceptance.records.document import Document, one_line
from pytest_driftgate.files import write_text
from pytest_driftgate.plan.model import BlockKind
from pytest_driftgate.plan.parts import cell, rows_under
from pytest_driftgate.plan.text import fold

Issue = tuple[str, str, str]  # the test, its file and the error
_VERSION = 1


@dataclass(frozen=True)
class Check:
    id: str
    what: str
    status: str  # PASS, FAIL or WARN
    evidence: str


class QaReport(Document):
    @property
    def result(self) -> str | None:
        word = (self.value("result") or self.value("status")).upper()
        return next((result for result in ("PASS", "FAIL", "PARTIAL") if word in (result, f"{result}ED")), None)

    @property
    def failed_ids(self) -> list[str]:
        rows = (block for block in self.parsed.blocks if block.kind is BlockKind.ROW)
        return [
            (cell(row, r"id\b") or row.cells[0]).strip("*` ")
            for row in rows
            if fold(cell(row, "status") or "").lstrip("❌✗ ").startswith("fail")
        ]

    @property
    def preexisting_issues(self) -> list[Issue]:
        def text(row_cell: str | None) -> str:
            return (row_cell or "").replace("&#124;", "|").strip()

        rows = rows_under(self.parsed, "pre-?existing issues")
        return [
            (text(cell(row, "test")), text(cell(row, "file")), text(cell(row, "error")))
            for row in rows
            if cell(row, "test")
        ]


def write_qa_report(
    path: Path, head: dict[str, str], plans: Sequence[str], checks: Sequence[Check], issues: Sequence[Issue]
) -> None:
    """`head` gives the phase, the result, the commit and the writer."""
    statuses = [check.status for check in checks]
    counts = {"passed": statuses.count("PASS"), "failed": statuses.count("FAIL"), "total": len(checks)}
    values = {**head, "tier": "standard", **counts, "date": date.today(), "driftgate_format": _VERSION}
    lines = ["---", *(f"{key}: {value}" for key, value in values.items() if value != ""), "plans_verified:"]
    lines += [*(f'  - "{plan}"' for plan in plans), "---", "", "## Must-Have Checks", ""]
    lines += _table(
        ("#", "ID", "Truth/Condition", "Status", "Evidence"),
        [(str(n), *vars(c).values()) for n, c in enumerate(checks, 1)],
    )
    if issues:
        lines += ["", "## Pre-existing Issues", "", *_table(("Test", "File", "Error"), issues)]
    write_text(path, "\n".join(lines) + "\n")


def _table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    return [
        "| " + " | ".join(one_line(text).replace("|", "&#124;") for text in row) + " |"
        for row in (columns, ["---"] * len(columns), *rows)
    ]
