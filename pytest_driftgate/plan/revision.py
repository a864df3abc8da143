"""A plan beside its form at the base: what the change did to it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cached_property

from pytest_driftgate.plan.checklist import Box, Checklist
from pytest_driftgate.plan.model import Plan
from pytest_driftgate.plan.status import done_status

_REFERENCE = r"(?:`[^`\n]+`|[\w@#.\\/-]*(?:\w[._/\\]\w|\d)[\w#:.\\/–-]*)"  # code, a path, a name or a number
_REFERENCES = re.compile(rf"(?<![\w.\\/-]){_REFERENCE}(?:(?:,? and |, ?){_REFERENCE})*")
_MOST_COMPARED = 200
_LONGEST_LINE = 2000


class Revision:
    def __init__(self, before: Plan | None, after: Plan) -> None:
        self.before = before  # None for a plan that the change adds
        self.after = after
        self.checklist = Checklist(after)

    @cached_property
    def takes_up_the_plan(self) -> bool:
        """It adds or edits the plan. To correct a path, a name or a line number is only upkeep."""
        if self.before is None:
            return True
        if self.before.lines == self.after.lines:
            return False
        return _without_references(self.before) != _without_references(self.after)

    @cached_property
    def marks_it_done(self) -> bool:
        was_done = self.before is not None and done_status(self.before) is not None
        return done_status(self.after) is not None and not was_done

    @cached_property
    def was_finished(self) -> bool:
        """Nothing was left to do at the base, and the change has not opened it again."""
        if self.before is None:
            return False
        if done_status(self.before) and done_status(self.after):
            return not self._has_new_ticks
        return self.checklist.is_complete and not self._has_new_ticks

    @property
    def only_edits_the_record(self) -> bool:
        """The plan was finished at the base and still is, so the change's work is not the plan's."""
        if self.before is None or not self.was_finished:
            return False
        return done_status(self.before) is not None or Checklist(self.before).is_complete

    @cached_property
    def ticked_before(self) -> frozenset[Box]:
        """Those of today's ticked boxes that were ticked at the base too."""
        if self.before is None:
            return frozenset()
        old_boxes = Checklist(self.before).boxes
        new_boxes = self.checklist.boxes
        old_keys = [(box.heading, box.wording) for box in old_boxes]
        new_keys = [(box.heading, box.wording) for box in new_boxes]
        pairs = pair_up(old_keys, new_keys).items()
        were_ticked = (new_boxes[new] for old, new in pairs if old_boxes[old].is_ticked)
        return frozenset(box for box in were_ticked if box.is_ticked)

    def held_before(self, words: str) -> bool:
        return words in self._old_text

    @cached_property
    def _old_text(self) -> str:
        return self.before.text if self.before else ""

    @property
    def _has_new_ticks(self) -> bool:
        return any(box.is_ticked and box not in self.ticked_before for box in self.checklist.boxes)


def pair_up(old: Sequence[tuple[str, str]], new: Sequence[tuple[str, str]]) -> dict[int, int]:
    """The index in `new` of each old item, a heading and a text, that is still there, if moved or reworded."""
    pairs: dict[int, int] = {}
    _pair_equals(old, new, pairs)
    old_texts = [text for _, text in old]
    new_texts = [text for _, text in new]
    _pair_equals(old_texts, new_texts, pairs)

    taken = set(pairs.values())
    free = [index for index in range(len(new)) if index not in taken]
    unpaired = [index for index in range(len(old)) if index not in pairs]
    for index in unpaired[:_MOST_COMPARED]:
        candidates = {new_texts[other]: other for other in reversed(free[:_MOST_COMPARED])}
        if closest := _closest(old_texts[index], list(candidates)):
            pairs[index] = candidates[closest]
            free.remove(pairs[index])
    return pairs


def _pair_equals(old: Sequence[object], new: Sequence[object], pairs: dict[int, int]) -> None:
    taken = set(pairs.values())
    free: defaultdict[object, list[int]] = defaultdict(list)
    for index in reversed(range(len(new))):
        if index not in taken:
            free[new[index]].append(index)
    for index, item in enumerate(old):
        if index not in pairs and free[item]:
            pairs[index] = free[item].pop()


def _closest(text: str, candidates: list[str]) -> str | None:
    for candidate in candidates:
        if candidate.startswith(text):  # a remark was added, however long
            return candidate
    by_start = {candidate[:150]: candidate for candidate in candidates}
    close = get_close_matches(text[:150], by_start, n=1)
    return by_start[close[0]] if close else None


def _without_references(plan: Plan) -> list[str]:
    lines = (line.strip() for line in plan.lines)
    return [line if len(line) > _LONGEST_LINE else _REFERENCES.sub("", line) for line in lines if line]
