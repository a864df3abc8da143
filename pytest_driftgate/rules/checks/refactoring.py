"""Rule 13: each refactoring candidate has a decision, and the tasks that the decision calls for."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.model import Block
from pytest_driftgate.plan.parts import Item, cell, items_under, rows_under
from pytest_driftgate.plan.tasks import Task
from pytest_driftgate.plan.text import fold
from pytest_driftgate.rules.checks.terms import terms
from pytest_driftgate.rules.rule import Advice, Case

_COLUMNS = {"Candidate": "candidate", "Risk": "risk", "Decision": "decision", "Char-test plan": "char", "ADR-ID": "adr"}


def check_refactoring(case: Case) -> Iterator[str]:
    rows = rows_under(case.plan, "refactoring decisions?")
    decided = {row.line for row in rows}
    candidates = [item for item in items_under(case.plan, "refactoring candidates?") if item.line not in decided]
    for item in candidates:
        if not any(_candidate_of(row, candidates) is item for row in rows):
            yield case.at(item.line, "this candidate has no row in the 'Refactoring decision' table.")
    for row in rows:
        if empty := [title for title, column in _COLUMNS.items() if not (cell(row, column) or "").strip()]:
            yield case.at(row.line, f"this row has nothing under {', '.join(empty)}.")
        else:
            yield from _check_decision(case, row)


def _candidate_of(row: Block, candidates: list[Item]) -> Item | None:
    named = fold(cell(row, "candidate") or "")

    def likeness(item: Item) -> int:
        is_named = named.lstrip("#") == str(item.number) or named in fold(item.text)
        return (100 if is_named else 0) + len(terms(named) & terms(item.text))

    return max((item for item in candidates if named and likeness(item)), key=likeness, default=None)


def _kind_of(task: Task) -> str:
    return next((kind for kind in ("char-test", "refactor") if kind in fold(task.title)), "")


def _check_decision(case: Case, row: Block) -> Iterator[str]:
    decision = fold(str(cell(row, "decision"))).replace(" ", "-")
    kinds = [_kind_of(task) for task in case.tasks]
    if decision.startswith("address-as-prereq"):
        if kinds[:1] != ["char-test"]:
            yield case.at(row.line, "Address-as-prereq needs a 'char-test' task first in the list.")
    elif decision.startswith("address-after"):
        if kinds[-1:] != ["refactor"] or "char-test" not in kinds:
            yield case.at(row.line, "Address-after needs a 'char-test' task, and a 'refactor' task last in the list.")
    elif decision.startswith("document-as-tech-debt"):
        if not {int(number) for number in re.findall(r"\d{1,9}", str(cell(row, "adr")))} & set(case.state.adrs):
            yield case.at(row.line, "Document-as-tech-debt needs an ADR that is in the state's adrs_created.")
        elif "high" in fold(str(cell(row, "risk"))) and "override" not in fold(row.section.text):
            yield Advice(case.at(row.line, "HIGH-risk debt is left with no override note."))
    else:
        yield case.at(row.line, "the Decision must be Address-as-prereq, Address-after or Document-as-tech-debt.")
