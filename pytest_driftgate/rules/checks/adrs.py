"""Rules 7 and 8: tasks cite architecture decisions, and the plan lists those that were made."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.parts import cell, rows_under
from pytest_driftgate.plan.text import fold
from pytest_driftgate.rules.checks.terms import ADR
from pytest_driftgate.rules.rule import Case


def check_tasks_cite_adrs(case: Case) -> Iterator[str]:
    for task in case.required_tasks():
        if not ADR.search(fold(task.section.text)):
            yield case.at(task.line, f"'{task.title}' cites no ADR-NNNN.")


def check_adrs_listed(case: Case) -> Iterator[str]:
    listed = set()
    for row in rows_under(case.plan, "architecture decisions?"):
        if digits := re.search(r"\d{1,9}", cell(row, "adr|id") or row.cells[0]):
            listed.add(int(digits[0]))
    for number in case.state.adrs:
        if number not in listed:
            fault = f"ADR-{number:04} is in the state's adrs_created, but not in the 'Architecture decisions' table."
            yield case.at(1, fault)
