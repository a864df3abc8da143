"""The check boxes of a plan, and which of them say whether a line's work is done."""

import re
from bisect import bisect_right
from dataclasses import dataclass

from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section

# Kiro marks a task in progress with a dash, a queued one with a tilde, and an optional one with a star behind the box.
_BOX = re.compile(r"\[(?P<mark>[ xX✓✔~/-])\](?![(\[:])(?P<optional>\\?\*(?=\s))?")
_CODE = re.compile(r"`[^`]*`")
_TICKS = "xX✓✔"
_REMARK = r"(?:[(\[]|[—–:] ?| - |\*\*)(?:{})(?= ?[)\]:,;.*—–-]| (?:to|until|for|because|as)\b|$)"
_CALLED_OFF = re.compile(
    _REMARK.format(
        r"skipped|deferred|postponed|cancell?ed|dropped|n/a|won't do"
        r"|no (?:code )?(?:changes?|edits?|updates?)(?: was| were)? (?:needed|required|necessary)"
        r"|already (?:done|correct|fixed|handled|implemented)(?: (?:on|in|by) [\w#/-]+)?"
    ),
    re.IGNORECASE,
)
# In a step that removes something, these give its reason.
_NEEDLESS = re.compile(_REMARK.format(r"(?:not|no longer) (?:needed|necessary)|unnecessary|obsolete"), re.IGNORECASE)
_REMOVES = re.compile(r"\b(?:delete|remove|drop)\b", re.IGNORECASE)
_TASK_TITLE = re.compile(r"[\W_]*(?:(?:task|phase|step|stage|milestone)\W{0,2}|t-?)\d", re.IGNORECASE)
_DONE_TITLE = re.compile(r"✅|\[x\]|[(\[](?:done|completed?)[)\]]", re.IGNORECASE)
_DONE_FIELD = re.compile(r"[\W_]*status[*_ ]*:[\W_]*(?:done|completed?)[\W_]*", re.IGNORECASE)
# spec-kit has these ticked while the plan is written, before any work.
_REVIEW_OF_THE_PLAN = re.compile(
    r"constitution|(?:review|quality)\b.*checklist|execution status|progress tracking", re.IGNORECASE
)


@dataclass(frozen=True)
class Box:
    line: int
    heading: str
    wording: str  # without the box
    is_ticked: bool
    is_optional: bool = False
    is_called_off: bool = False  # by a remark such as "(skipped)". That makes it optional, and voids its tick.

    @property
    def is_open(self) -> bool:
        return not self.is_ticked and not self.is_optional


class Checklist:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._starts = [block.line for block in plan.blocks]
        self._own = {block: box for block in plan.blocks if (box := _box_of(block))}
        self._of_section: dict[Section, tuple[Box, ...]] = {}
        self._with_own_boxes = {block.section.task for block in self._own}
        self._enclosing = self._enclosing_boxes()
        self.boxes = tuple(self._own.values())

    @property
    def is_complete(self) -> bool:
        return are_done(self.boxes)

    def boxes_for(self, line: int) -> tuple[Box, ...]:
        """The box that a line stands in or under, or else all the boxes of its task."""
        index = bisect_right(self._starts, line) - 1
        if index < 0:
            return ()
        block = self._plan.blocks[index]
        if block in self._enclosing:
            return (self._enclosing[block],)
        for section in block.section.lineage():
            holds_its_steps = section is block.section.task and section in self._with_own_boxes
            is_a_task = holds_its_steps or _TASK_TITLE.match(section.title)
            if is_a_task and (boxes := self._boxes_in(section)):
                return boxes
        return ()

    def _boxes_in(self, section: Section) -> tuple[Box, ...]:
        if section not in self._of_section:
            boxes = (self._own[block] for block in section.blocks if block in self._own)
            self._of_section[section] = tuple(boxes)
        return self._of_section[section]

    def _enclosing_boxes(self) -> dict[Block, Box]:
        """A box takes in what is indented below it. One that is a step's title takes all up to the next box."""
        enclosing = {}
        outer: list[tuple[int, Box]] = []  # each with its indentation
        for block in self._plan.blocks:
            if block.kind is BlockKind.HEADING:
                outer.clear()
                continue
            indentation = self._indentation(block)
            own = self._own.get(block)
            while outer and indentation <= outer[-1][0] and (own or not _is_a_step_title(outer[-1][1])):
                outer.pop()
            if own:
                outer.append((indentation, own))
            if outer:
                enclosing[block] = outer[-1][1]
        return enclosing

    def _indentation(self, block: Block) -> int:
        opening_line = block.line - 1 if block.kind is BlockKind.FENCE else block.line
        line = self._plan.lines[opening_line - 1].expandtabs(4)
        return len(line) - len(line.lstrip())


def are_done(boxes: tuple[Box, ...]) -> bool:
    """An optional task holds no other back."""
    return any(box.is_ticked for box in boxes) and not any(box.is_open for box in boxes)


def is_task_heading(block: Block) -> bool:
    return block.kind is BlockKind.HEADING and _TASK_TITLE.match(without_box(block.text)) is not None


def without_box(text: str) -> str:
    box = _BOX.match(text)
    return text[box.end() :].strip() if box else text


def _box_of(block: Block) -> Box | None:
    heading = block.section.title
    if block.kind is BlockKind.FENCE or _is_review_of_the_plan(block.section):
        return None
    for text in block.cells or (block.text,):
        if text.startswith("[") and (_CALLED_OFF.match(text) or _NEEDLESS.match(text)):  # in place of the tick
            return Box(block.line, heading, text, is_ticked=False, is_optional=True, is_called_off=True)
        if box := _BOX.match(text):
            wording = block.text.replace(box[0], "", 1).strip()
            if wording.startswith("~~"):
                return None  # struck through, so called off
            if _is_called_off(_CODE.sub("", wording)):
                return Box(block.line, heading, wording, is_ticked=False, is_optional=True, is_called_off=True)
            return Box(block.line, heading, wording, box["mark"] in _TICKS, bool(box["optional"]))
    is_done_heading = is_task_heading(block) and _DONE_TITLE.search(block.text)
    is_done_field = _DONE_FIELD.fullmatch(block.text) and _TASK_TITLE.match(heading)
    if is_done_heading or is_done_field:
        return Box(block.line, heading, heading, is_ticked=True)
    return None


def _is_called_off(prose: str) -> bool:
    return bool(_CALLED_OFF.search(prose) or (_NEEDLESS.search(prose) and not _REMOVES.search(prose)))


def _is_review_of_the_plan(section: Section) -> bool:
    for outer in section.lineage():
        if _TASK_TITLE.match(outer.title):
            return False
        if outer.level > 1 and _REVIEW_OF_THE_PLAN.search(outer.title):
            return True
    return False


def _is_a_step_title(box: Box) -> bool:
    return box.wording.lower().startswith("**step")
