"""Finds the edits that relax a plan, a document or the state of a fix."""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import yaml

from pytest_driftgate.errors import DriftgateError, InputError
from pytest_driftgate.files import parse_yaml
from pytest_driftgate.plan.branch import MARKDOWN_SUFFIXES
from pytest_driftgate.plan.checklist import Checklist, is_task_heading, without_box
from pytest_driftgate.plan.claims.extract import extract_claims
from pytest_driftgate.plan.library import PlanLibrary
from pytest_driftgate.plan.model import Block, BlockKind, Plan
from pytest_driftgate.plan.parse import parse_plan
from pytest_driftgate.plan.parts import sections_titled
from pytest_driftgate.plan.places import TASK_LIST, is_part
from pytest_driftgate.plan.plan_files import expand
from pytest_driftgate.plan.revision import Revision, pair_up
from pytest_driftgate.plan.status import given_up_status, has_ended
from pytest_driftgate.plan.tasks import tasks_of
from pytest_driftgate.project import Project
from pytest_driftgate.results.report import Loosening
from pytest_driftgate.rules.locate import STATE_SUFFIXES, plan_of
from pytest_driftgate.rules.overrides import overrides_in_plan, overrides_in_state
from pytest_driftgate.rules.state import State, load_state, state_of

_CRITERIA = r"(?:acceptance|success|exit) criteria|acceptance|definition of done|done when|must.haves|truths"
_STRUCK = re.compile(r"~~.+?~~", re.DOTALL)
_RISKS = ("low", "med", "high")
_SHARE_OF_A_REWORDING = 0.6
_STEM_LENGTH = 4
_MOST_LISTED = 5
_QUOTE_WIDTH = 80


class PlanEdits:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._library = PlanLibrary(project)
        self._branch = self._library.branch

    def loosenings(self) -> Iterator[Loosening]:
        settings = self._project.settings
        plans = self._files(settings.specs + settings.docs, MARKDOWN_SUFFIXES)
        for path in self._files([settings.debug_state] if settings.debug_state else [], STATE_SUFFIXES):
            with suppress(DriftgateError):  # the gate itself says what is wrong with it
                state = load_state(path)
                yield from self._of_state(state)
                plans.append(self._project.locate(plan_of(self._project, self._library, state).path))
        for path in dict.fromkeys(plans):
            with suppress(DriftgateError):
                if self._branch.is_edited(path):
                    yield from self._of_plan(self._library.revision(path))
        yield from self._removed_plans()
        yield from self._archived_plans()

    def _files(self, patterns: list[str], suffixes: tuple[str, ...]) -> list[Path]:
        paths: list[Path] = []
        for pattern in patterns:
            with suppress(InputError):
                paths += expand(self._project, pattern, "file", suffixes)
        return paths

    def _of_plan(self, revision: Revision) -> Iterator[Loosening]:
        before, after = revision.before, revision.after
        yield from _ignored_lines(before, after)
        yield from _called_off(revision)
        old_overrides = overrides_in_plan(before) if before else {}
        for number, reason in overrides_in_plan(after).items():
            if number not in old_overrides:
                line = _line_of(after.text, f"drift rule #?{number}")
                yield Loosening(after.path, line, f"overrides rule {number}, because: {reason}")
        if (given_up := given_up_status(after)) and not (before and given_up_status(before)):
            yield Loosening(after.path, _line_of(after.text, "status"), f"marks the plan as {given_up}")
        if before is None:
            return
        yield from _dropped(before, after)
        is_passed_over = self._project.settings.stage == "before" and revision.marks_it_done
        if is_passed_over and any(box.is_open for box in revision.checklist.boxes):
            yield Loosening(after.path, _line_of(after.text, "status"), "marks the plan as done, with tasks still open")

    def _removed_plans(self) -> Iterator[Loosening]:
        removed = list(filter(self._library.is_a_plans_path, self._branch.removed()))
        for name in removed:
            task_list = posixpath.join(posixpath.dirname(name), TASK_LIST)
            if is_part(name) and name != task_list and task_list in removed:
                continue  # the list of tasks speaks for all the parts
            plan = parse_plan(name, self._branch.old_text(name))
            if not has_ended(plan) and not Checklist(plan).is_complete:
                yield Loosening(name, 1, "removes a plan that is not marked as done")

    def _archived_plans(self) -> Iterator[Loosening]:
        for name, open_name in self._branch.archived().items():
            if not self._library.is_a_plans_path(open_name):
                continue
            with suppress(InputError):
                plan = self._library.load(self._project.locate(name))
                open_boxes = [box for box in Checklist(plan).boxes if box.is_open]
                if open_boxes and not has_ended(plan):
                    yield Loosening(name, open_boxes[0].line, "archives the plan, with tasks still open")

    def _of_state(self, state: State) -> Iterator[Loosening]:
        if not self._branch.is_edited(state.path):
            return
        before = None
        if old_name := self._branch.old_name(state.path):
            # A state that could not be read held the fix to nothing.
            with suppress(InputError, ValueError, yaml.YAMLError):
                before = state_of(state.path, self._old_data(old_name))
        text = state.path.read_text(encoding="utf-8-sig")
        for word, what in _state_changes(before, state):
            yield Loosening(self._project.relative(state.path), _line_of(text, re.escape(word)), what)

    def _old_data(self, name: str) -> object:
        text = self._branch.old_text(name)
        return json.loads(text) if name.lower().endswith(".json") else parse_yaml(text)


def _called_off(revision: Revision) -> Iterator[Loosening]:
    for box in revision.checklist.boxes:
        if box.is_called_off and not revision.held_before(box.wording.splitlines()[0]):
            yield Loosening(revision.after.path, box.line, f"calls off the task: {_quote(box.wording)}")


def _state_changes(before: State | None, after: State) -> Iterator[tuple[str, str]]:
    """Each with a word that marks its place in the file."""
    old_overrides = overrides_in_state(before) if before else {}
    for number, reason in overrides_in_state(after).items():
        if number not in old_overrides:
            yield "drift_check_overrides", f"overrides rule {number}, because: {reason}"
    if before is None:
        return
    if before.has_confirmed_cause:
        for name in after.implicated_files:
            if name not in before.implicated_files:
                yield name, f"adds {name} to the implicated files"
    if after.intensity < before.intensity:
        yield str(after.intensity), f"lowers the intensity from {before.intensity} to {after.intensity}"
    if _RISKS.index(after.risk) < _RISKS.index(before.risk):
        yield "bug_risk", f"lowers the risk from {before.risk} to {after.risk}"
    if after.is_lean and not before.is_lean:
        yield "lean", "makes the plan lean, which skips rules 7 to 11"
    if before.is_bug_fix and not after.is_bug_fix:
        yield "rigor", "turns a bug fix into a feature plan, which skips rules 14 to 17"


def _ignored_lines(before: Plan | None, after: Plan) -> Iterator[Loosening]:
    """One for each run of lines that the gate no longer reads."""
    old = Counter(before.lines[number - 1] for number in before.ignored_lines) if before else Counter()
    ignored = [number for number in sorted(after.ignored_lines) if after.lines[number - 1].strip()]
    new = []
    for number in ignored:
        text = after.lines[number - 1]
        if old[text]:
            old[text] -= 1
        else:
            new.append(number)
    runs: list[list[int]] = []
    for number in new:
        follows_on = runs and not "".join(after.lines[runs[-1][-1] : number - 1]).strip()
        if follows_on:
            runs[-1].append(number)
        else:
            runs.append([number])
    for run in runs:
        more = f" (to line {run[-1]})" if len(run) > 1 else ""
        yield Loosening(after.path, run[0], f"has the gate ignore: {_quote(after.lines[run[0] - 1])}{more}")


def _dropped(before: Plan, after: Plan) -> Iterator[Loosening]:
    old_items = _demands(before)
    # What is now worded as no demand, such as a task under another heading, is still there.
    new_blocks = [block for block in after.blocks if block.kind is not BlockKind.FENCE]
    old_blocks = [block for block in before.blocks if block.kind is not BlockKind.FENCE]
    pairs = pair_up([_key(block) for block in old_blocks], [_key(block) for block in new_blocks])
    written = [_stems(block) for block in _new_demands(old_blocks, after)]
    dropped = []
    line = 1
    for index, block in enumerate(old_blocks):
        if index in pairs:
            line = new_blocks[pairs[index]].line
        elif block in old_items and _key(block)[1] and not _is_reworded(_stems(block), written):
            dropped.append(Loosening(after.path, line, f"drops the {old_items[block]}: {_quote(_key(block)[1])}"))
    yield from dropped[:_MOST_LISTED]
    if rest := dropped[_MOST_LISTED:]:
        yield Loosening(after.path, rest[0].line, f"drops {len(rest)} more tasks or criteria")


def _new_demands(old_blocks: list[Block], plan: Plan) -> list[Block]:
    """Those that the change wrote, ticked or not."""
    old_texts = {_key(block)[1] for block in old_blocks}
    demands, boxes = _demands(plan), {box.line for box in Checklist(plan).boxes}
    asked = (block for block in plan.blocks if block in demands or block.line in boxes)
    return [block for block in asked if _key(block)[1] not in old_texts]


def _is_reworded(stems: set[str], written: list[set[str]]) -> bool:
    """Most of its words stand in one new demand, in whatever order and among however many more."""
    return any(len(stems & other) > _SHARE_OF_A_REWORDING * len(stems) for other in written)


def _stems(block: Block) -> set[str]:
    """A path or a name is one word. Short ones tell nothing."""
    words = re.findall(r"\w[\w./-]{2,}\w", _key(block)[1].lower())
    return {word[:_STEM_LENGTH] if word.isalpha() else word for word in words}


def _demands(plan: Plan) -> dict[Block, str]:
    """The blocks that ask for something still to be done or shown, each with what it is."""
    checklist = Checklist(plan)
    task_lines = {box.line for box in checklist.boxes} | {task.line for task in tasks_of(plan)}
    criteria = {block for section in sections_titled(plan, _CRITERIA) for block in section.blocks}
    by_block = extract_claims(plan).by_block
    demands = {}
    for block in plan.blocks:
        boxes = checklist.boxes_for(block.line)
        is_item = bool(block.marker or block.cells)
        orders_work = any(claim.action.is_work for claim in by_block[block])
        if block in criteria and block.kind is not BlockKind.HEADING:
            demands[block] = "criterion"
        elif boxes and all(box.is_ticked for box in boxes):
            continue
        elif block.line in task_lines or is_task_heading(block) or (is_item and orders_work):
            demands[block] = "task"
    return demands


def _key(block: Block) -> tuple[str, str]:
    return block.section.title, " ".join(_STRUCK.sub("", without_box(block.text)).split())


def _line_of(text: str, pattern: str) -> int:
    found = re.search(pattern, text, re.IGNORECASE)
    return text.count("\n", 0, found.start()) + 1 if found else 1


def _quote(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= _QUOTE_WIDTH else f"{words[:_QUOTE_WIDTH]}..."
