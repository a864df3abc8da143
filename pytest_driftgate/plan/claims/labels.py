"""Reads what stands above a token: a label, a list's first line, a table's column or a heading."""

import re
from collections.abc import Iterator
from functools import lru_cache

from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.claim import ClaimedAction
from pytest_driftgate.plan.claims.mention import Mention
from pytest_driftgate.plan.claims.reading import Reading, is_the_thing, without_remarks
from pytest_driftgate.plan.claims.sentences import label_text, last_sentence
from pytest_driftgate.plan.claims.verbs import OBJECT_READINGS
from pytest_driftgate.plan.model import Block, BlockKind, Section, SectionKind

_LABELS = (
    (words.LABEL_CREATE, ClaimedAction.CREATE),
    (words.LABEL_MODIFY, ClaimedAction.MODIFY),
    (words.LABEL_DELETE, ClaimedAction.DELETE),
    (words.LABEL_RENAME, ClaimedAction.RENAME),
    (words.LABEL_TOUCH, ClaimedAction.TOUCH),
)
_ONLY_PATHS = re.compile(r"[ §,\[\]]*")
_REMARK_AFTER_CAPITALS = re.compile(r"(?<=[A-Z]{3}):.*")  # "MODIFY: round the total"


def titles_over(mention: Mention) -> Iterator[str]:
    """The labels that a token stands under, nearest first."""
    block = mention.block
    if ":" in mention.before[:40]:
        yield mention.before.partition(":")[0]
    if block.kind is BlockKind.ROW:
        yield label_text(_column_of(mention))
    for lead in (block, *block.leads()):
        if ":" in lead.text[:60] or lead is not block:
            yield label_text(lead.text.partition(":")[0])[:60]
    yield from _section_titles(block.section)


@lru_cache(maxsize=256)
def _section_titles(innermost: Section) -> tuple[str, ...]:
    """A plan's own title says what it is about, and a task's says what it does. Neither is a label."""
    titles = []
    for section in innermost.lineage():
        title = label_text(section.title)
        is_plan_title = section.level == 1 and section.kind is SectionKind.HEADING
        if not is_plan_title and not words.TASK_TITLE.match(title):
            titles.append(title)
    return tuple(titles)


def by_label(mention: Mention) -> Reading | None:
    label, colon, rest = without_remarks(mention.before).rpartition(":")
    is_in_a_list = mention.is_path and _ONLY_PATHS.fullmatch(rest)
    if not is_in_a_list and not words.ONLY_FILLER.fullmatch(rest):
        return None
    action = _label_action(label.rpartition(":")[2].strip()) if colon else None
    # A label such as "File:" or "path:" leaves the verb to what stands above it.
    is_bare_key = action is None and label.startswith(words.PATH_KEY)
    if not colon or action is ClaimedAction.TOUCH or is_bare_key:
        action = _announced(mention) or action
    if action is None or (action is ClaimedAction.TOUCH and not mention.is_path):
        return None
    return Reading(action, firm=mention.is_path or is_the_thing(mention))


def _label_action(label: str) -> ClaimedAction | None:
    return next((action for pattern, action in _LABELS if pattern.fullmatch(label)), None)


def _announced(mention: Mention) -> ClaimedAction | None:
    block = mention.block
    if block.kind is BlockKind.ROW:
        return _row_action(mention)
    if block.lead is not None:
        return _lead_action(block.lead)
    # A heading announces the items of a list, but not the prose below it.
    if block.marker or block.section.kind is not SectionKind.HEADING:
        return _heading_action(block.section)
    return None


def _row_action(mention: Mention) -> ClaimedAction | None:
    column = _column_of(mention)
    if column.lower() in words.COLUMNS_OF_REMARKS:
        return None
    of_column = _cell_action(column)
    if any(other.kind is mention.kind and other.start < mention.start for other in mention.neighbours):
        return of_column  # the row's verb is about its first file or name
    for action in (of_column, *map(_cell_action, mention.block.cells)):
        if action not in (None, ClaimedAction.TOUCH):
            return action
    return _heading_action(mention.block.section) or of_column


def _cell_action(text: str) -> ClaimedAction | None:
    if words.OPENS_WITH_NEW.match(text):
        return ClaimedAction.CREATE
    return _label_action(label_text(_REMARK_AFTER_CAPITALS.sub("", text)))


def _column_of(mention: Mention) -> str:
    offset = 0
    for cell, column in zip(mention.block.cells, mention.block.columns, strict=False):
        offset += len(cell) + len(" | ")
        if mention.start < offset:
            return column
    return ""


def _heading_action(section: Section) -> ClaimedAction | None:
    if section.title == words.PATH_KEY and section.parent is not None:
        return ClaimedAction.TOUCH
    return _label_action(label_text(section.title))


def _lead_action(lead: Block) -> ClaimedAction | None:
    label = label_text(last_sentence(lead.text))
    text = without_remarks(label)
    if action := _label_action(label) or _label_action(text):
        return action
    # "Define two worker functions:" announces its items. "Create `a.py` with:" and "Add tests for:" do not.
    order = words.VERB.match(text)
    if order is None or order.lastgroup not in ("create", "delete"):
        return None
    if words.PREPOSITION.search(text) or not words.ANNOUNCES_THINGS.search(text):
        return None
    return OBJECT_READINGS[order.lastgroup].action
