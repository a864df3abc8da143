"""Sections, list items and table cells of a plan, found by their titles."""

import re
from dataclasses import dataclass

from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section, SectionKind
from pytest_driftgate.plan.text import fold

_NOTHING = re.compile(r"\W*(?:none|n/a|nothing|no \w+(?: \w+)?(?: (?:needed|found|identified|required))?)\W*(?:$|[(-])")


@dataclass(frozen=True)
class Item:
    """A list item with all that hangs below it, a row of a table, or a subsection."""

    number: int
    line: int
    text: str
    is_numbered: bool


def sections_titled(plan: Plan, title: str) -> list[Section]:
    """`title` is a pattern for the start of a heading. Of nested matches, the outermost is given."""
    pattern = re.compile(rf"[\W\d]*(?:{title})\b")
    found: list[Section] = []
    for section in plan.sections:  # an outer section comes before those within it
        is_match = section.kind is SectionKind.HEADING and pattern.match(fold(section.title))
        if is_match and not any(outer in found for outer in section.lineage()):
            found.append(section)
    return found


def items_under(plan: Plan, title: str) -> list[Item]:
    return [item for section in sections_titled(plan, title) for item in _items_of(section)]


def _items_of(section: Section) -> list[Item]:
    groups = _grouped_by_item(section)
    # Markdown lets every item be "1.", and then only its place tells its number.
    numbers = [head.marker for head in groups if head.marker.isdigit()]
    counts_itself = len(set(numbers)) == len(numbers)
    items = []
    for place, (head, blocks) in enumerate(groups.items(), 1):
        number = int(head.marker) if head.marker.isdigit() and counts_itself else place
        text = "\n".join(block.text for block in blocks)
        if not _NOTHING.match(fold(text)):
            items.append(Item(number, head.line, text, is_numbered=head.marker != "-"))
    return items


def _grouped_by_item(section: Section) -> dict[Block, list[Block]]:
    """By each item's first block. Under numbered subsections, a list is only a part of its item."""
    headings = [block for block in section.blocks if _is_numbered_heading(block) and block.section is not section]
    groups: dict[Block, list[Block]] = {}
    current: list[Block] = []  # what precedes the first item belongs to none
    for block in section.blocks:
        is_start = block in headings if headings else _starts_an_item(block)
        if is_start:
            current = []
            groups[block] = current
        current.append(block)
    return groups


def _is_numbered_heading(block: Block) -> bool:
    return block.kind is BlockKind.HEADING and re.match(r"\W*[A-Za-z]{0,2}-?\d", block.text) is not None


def _starts_an_item(block: Block) -> bool:
    """An answer stays with its question."""
    if re.match(r"\W*(?:a|answer)\d*\W*:", fold(block.text)):
        return False
    if block.kind is not BlockKind.TEXT:
        return block.kind is BlockKind.ROW
    is_outermost = bool(block.marker) and not any(lead.marker for lead in block.leads())
    return is_outermost or re.match(r"\*\*\d+[.)]", block.text) is not None


def rows_under(plan: Plan, title: str) -> list[Block]:
    blocks = (block for section in sections_titled(plan, title) for block in section.blocks)
    return [block for block in blocks if block.kind is BlockKind.ROW]


def cell(row: Block, column: str) -> str | None:
    """`column` is a pattern for the start of its title. None where the table has no such column."""
    titled = zip(row.columns, row.cells, strict=False)
    return next((text for title, text in titled if re.match(column, fold(title))), None)
