"""The work tree's mutants in the mutation-testing-report-schema, which Stryker's viewers read."""

# ruff: noqa: RUF071  `commonprefix` compares lists of tokens here, not paths

import json
from collections import defaultdict
from math import ceil
from os.path import commonprefix
from typing import Any

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.floor import STANDARD_THRESHOLDS
from pytest_driftgate.report.floor.diffs import side_of, tokens
from pytest_driftgate.report.floor.wording import why_exempt
from pytest_driftgate.report.sources import Sources
from pytest_driftgate.results.mutation import MutantResult, MutantStatus, Side
from pytest_driftgate.results.report import Report

_STATUSES = {
    MutantStatus.KILLED: "Killed",
    MutantStatus.TIMEOUT: "Timeout",
    MutantStatus.SURVIVED: "Survived",
    MutantStatus.NO_TESTS: "NoCoverage",
    MutantStatus.INCONCLUSIVE: "RuntimeError",
}


def as_stryker(report: Report, sources: Sources) -> str:
    floor = report.mutation
    high, low, _ = (floor and floor.thresholds) or STANDARD_THRESHOLDS
    mutants = [mutant for mutant in floor.mutants if mutant.side is Side.POST] if floor else []
    files: dict[str, dict[str, Any]] = {}
    tests = defaultdict(list)
    for number, mutant in enumerate(mutants, 1):
        if mutant.path not in files:
            files[mutant.path] = {"language": "python", "source": _source(sources, mutant.path), "mutants": []}
        files[mutant.path]["mutants"].append({"id": str(number), **_entry(mutant)})
    for test in sorted({test for mutant in mutants for test in (*mutant.tests, mutant.killed_by) if test}):
        tests[test.partition("::")[0]].append({"id": test, "name": test.partition("::")[2] or test})
    data = {
        "schemaVersion": "2",
        "framework": {"name": "driftgate"},
        "thresholds": {"high": ceil(high), "low": ceil(low)},
        "files": files,
        "testFiles": {path: {"tests": listed} for path, listed in tests.items()},
    }
    return json.dumps(data, indent=2) + "\n"


def _source(sources: Sources, path: str) -> str:
    if (text := sources.text(path)) is None:
        raise MeasureError(f"The Stryker report holds the source of {path}, which cannot be read. Run in a checkout.")
    return text


def _entry(mutant: MutantResult) -> dict[str, object]:
    """The span is narrowed from whole lines to the tokens that differ, and is never empty."""
    old, new = (tokens("\n".join(side_of(mutant, sign))) for sign in "-+")
    same_start = min(len(commonprefix([old, new])), max(len(old) - 1, 0))
    same_end = len(commonprefix([old[same_start + 1 :][::-1], new[same_start:][::-1]]))
    start, end = (_position(mutant.line, "".join(old[:count])) for count in (same_start, len(old) - same_end))
    entry = {
        "mutatorName": mutant.origin,
        "description": f"{mutant.function}, fingerprint {mutant.fingerprint}" + ", new" * mutant.new,
        "location": {"start": start, "end": end},
        "replacement": "".join(new[same_start : len(new) - same_end]),
        "status": _STATUSES[mutant.status] if mutant.counted else "Ignored",
    }
    if not mutant.counted:
        return entry | {"statusReason": why_exempt(mutant)}
    return entry | ({"killedBy": [mutant.killed_by]} if mutant.killed_by else {"coveredBy": list(mutant.tests)})


def _position(first_line: int, before: str) -> dict[str, int]:
    """Viewers count columns as JavaScript does, in UTF-16 units."""
    column = len(before.rpartition("\n")[2].encode("utf-16-le", "replace")) // 2
    return {"line": first_line + before.count("\n"), "column": column + 1}
