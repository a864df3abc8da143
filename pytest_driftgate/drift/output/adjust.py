"""The plan's deliverables as the findings adjust them, with an estimate of tokens for each."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_driftgate.drift.decide import Sourced
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.model import Section
from pytest_driftgate.results.spec import Category, Finding

CHARACTERS_PER_TOKEN = 4
_CHANGES = {Category.MISSING_SCOPE: "dropped", Category.WRONG_FILE: "re-targeted", Category.UNDECLARED_SCOPE: "added"}
_STEP_NUMBER = re.compile(r"(?:step|task|phase|t)[ -]?(\d{1,6})|^(\d{1,6})[.):]", re.IGNORECASE)
_OWN_ESTIMATE = re.compile(r"(\d{1,6}(?:\.\d+)?) ?k tokens", re.IGNORECASE)


@dataclass(frozen=True)
class Deliverable:
    finding: Finding
    step: int | None
    change: str  # dropped, re-targeted, added or unchanged
    target: str | None
    tokens: int


def adjusted_deliverables(findings: Sequence[Sourced]) -> list[Deliverable]:
    """One for each thing that a task works on, however often the task names it."""
    by_task: dict[Section | None, dict[tuple[str, str], Sourced]] = {}
    for finding, mention in findings:
        is_added = finding.category is Category.UNDECLARED_SCOPE
        if is_added or (mention is not None and mention.is_worked_on and mention.firm):
            task = None if is_added or mention is None else mention.block.section.task
            key = (str(finding.actual_path), "") if is_added or mention is None else (mention.target, _change(finding))
            by_task.setdefault(task, {}).setdefault(key, (finding, mention))
    deliverables = []
    for task, entries in by_task.items():
        share = _task_tokens(task) // len(entries) if task else 0
        deliverables += [_deliverable(finding, mention, task, share) for finding, mention in entries.values()]
    kept = [entry.tokens for entry in deliverables if entry.change != "added"]
    typical = sum(kept) // max(len(kept), 1)
    added = (Deliverable(d.finding, None, d.change, d.target, typical) for d in deliverables if d.change == "added")
    planned = (entry for entry in deliverables if entry.finding.category is not Category.UNDECLARED_SCOPE)
    return [*sorted(planned, key=lambda entry: entry.finding.line), *added]


def token_delta(deliverables: Sequence[Deliverable]) -> int:
    return sum({"added": 1, "dropped": -1}.get(entry.change, 0) * entry.tokens for entry in deliverables)


def thousands(tokens: int) -> int:
    return math.floor(abs(tokens) / 1000 + 0.5)


def _change(finding: Finding) -> str:
    return "unchanged" if finding.decision == "keep-original" else _CHANGES.get(finding.category, "unchanged")


def _deliverable(finding: Finding, mention: Mention | None, task: Section | None, tokens: int) -> Deliverable:
    number = _STEP_NUMBER.search(task.title) if task else None
    follows_code = finding.decision != "keep-original" and finding.actual_path is not None
    spelled = mention.target if mention is not None and "/" in mention.target else None
    step = int(number[1] or number[2]) if number else None
    return Deliverable(finding, step, _change(finding), finding.actual_path if follows_code else spelled, tokens)


def _task_tokens(task: Section) -> int:
    """The task's own estimate, or else the size of its text."""
    text = "\n".join(block.text for block in task.blocks if block.section.task is task)
    stated = _OWN_ESTIMATE.search(text)
    return int(float(stated[1]) * 1000) if stated else len(text) // CHARACTERS_PER_TOKEN
