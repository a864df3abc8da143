"""The tasks of a plan, and their `Label: value` fields."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section
from pytest_driftgate.plan.text import fold

_FIELD = re.compile(r"(?:\[[ xX]\] )?[*_`]{0,3}([^:\n*]{1,60}?)[*_`]{0,3}[ \t]*:(?:\*\*|__|\*(?=\s))?[ \t]*")
_TASK_LISTS = re.compile(r"(?:\d+[.)] *)?(?:tasks|plan|implementation plan)\b")
_TASK_ID = re.compile(r"(?<![a-z\d])t-?(?:fix|\d+[a-z]?(?:\.\d+)*)(?![a-z\d])")
_STEP_NUMBER = re.compile(r"(?:step|task|phase|t)[ -]?(\d{1,6})|^(\d{1,6})[.):]", re.IGNORECASE)
_ESTIMATE = re.compile(r"(\d{1,6}(?:\.\d+)?) ?k tokens", re.IGNORECASE)


class _Line(NamedTuple):
    number: int
    text: str


@dataclass(frozen=True)
class Field:
    line: int
    value: str  # the rest of the line, and the items of a list below it


@dataclass(frozen=True)
class Task:
    section: Section

    @property
    def title(self) -> str:
        return self.section.title

    @property
    def line(self) -> int:
        return self.section.line

    @property
    def id(self) -> str:
        """`t-fix`, `t0a`, `t2`; the whole title where it starts with no id."""
        unnumbered = re.sub(r"^(?:\W+|\d+[.)] |task:? (?=t))+", "", fold(self.title))
        title = re.sub(r"^task (?=\d)", "t", unnumbered)
        return task_ids_in(title)[0] if _TASK_ID.match(title) else title

    def field(self, *labels: str) -> Field | None:
        return find_field(self.section.blocks, *labels)


def step_number(task: Section) -> int | None:
    number = _STEP_NUMBER.search(task.title)
    return int(number[1] or number[2]) if number else None


def own_text(task: Section) -> str:
    """Less that of the tasks within it."""
    return "\n".join(block.text for block in task.blocks if block.section.task is task)


def stated_tokens(task: Section) -> int | None:
    """A task's own estimate, as in "~5K tokens"."""
    estimate = _ESTIMATE.search(own_text(task))
    return int(float(estimate[1]) * 1000) if estimate else None


def task_ids_in(text: str) -> list[str]:
    ids = _TASK_ID.findall(re.sub(r"\btask (?=\d)", "t", fold(text)))
    return [found.replace("-", "").replace("tfix", "t-fix") for found in ids]


def tasks_of(plan: Plan) -> list[Task]:
    lists = {s for s in plan.sections if s.level == 2 and _TASK_LISTS.match(fold(s.title))}
    return [Task(section) for section in plan.sections if section.level == 3 and section.parent in lists]


def find_field(blocks: Iterable[Block], *labels: str) -> Field | None:
    """Every line that bears one of the labels, joined, so that a second line cannot hide behind the first."""
    texts = [block for block in blocks if block.kind is BlockKind.TEXT]
    lines: list[_Line] = []
    for index, block in enumerate(texts):
        is_in_field = False
        for number, line in enumerate(block.text.split("\n"), block.line):
            if label := _FIELD.match(line):
                is_in_field = fold(label[1]) in labels
                line = line[label.end() :]
            if is_in_field:
                lines.append(_Line(number, line))
        if is_in_field:
            below = [item for item in texts if block in item.leads()]
            if not below and not lines[-1].text:  # a list that Markdown reads as the label's siblings
                below = list(takewhile(_is_unlabelled_item, texts[index + 1 :]))
            lines += [_Line(item.line, item.text) for item in below]
    if not lines:
        return None
    return Field(lines[0].number, "\n".join(line.text for line in lines).strip())


def _is_unlabelled_item(block: Block) -> bool:
    return bool(block.marker) and not _FIELD.match(block.text)
