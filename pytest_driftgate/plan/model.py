"""A plan as sections of blocks, each of which knows its line."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property


class BlockKind(Enum):
    HEADING = auto()
    TEXT = auto()  # a paragraph, the text of a list item, a labelled line or a line of front matter
    ROW = auto()
    FENCE = auto()


class SectionKind(Enum):
    HEADING = auto()
    TAG = auto()  # <task> ... </task>
    KEY = auto()  # a key of the front matter


@dataclass(eq=False)
class Section:
    title: str
    line: int
    kind: SectionKind = SectionKind.HEADING
    level: int = 0
    parent: Section | None = field(default=None, repr=False)
    blocks: list[Block] = field(default_factory=list, repr=False)  # those of its subsections too

    def lineage(self) -> Iterator[Section]:
        """This section, then each that encloses it."""
        section: Section | None = self
        while section is not None:
            yield section
            section = section.parent

    @property
    def task(self) -> Section:
        """The nearest heading or <task>: tags such as <files> and <action> are only its parts."""
        return next(s for s in self.lineage() if s.kind is SectionKind.HEADING or s.title == "task")

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)


@dataclass(eq=False)
class Block:
    kind: BlockKind
    line: int
    text: str  # as written, less list markers and indentation; line breaks are kept
    section: Section = field(repr=False)
    lead: Block | None = field(default=None, repr=False)  # the item or sentence that introduces its list or fence
    marker: str = ""  # "-" or "3" for the start of a list item, the language for a fence
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()

    def line_at(self, offset: int) -> int:
        return self.line + bisect_left(self._line_breaks, offset)

    @cached_property
    def _line_breaks(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def leads(self) -> Iterator[Block]:
        block = self.lead
        while block is not None:
            yield block
            block = block.lead


@dataclass(frozen=True)
class Plan:
    path: str
    lines: tuple[str, ...]
    front_matter: Mapping[str, object]
    blocks: tuple[Block, ...]
    sections: tuple[Section, ...]
    ignored_lines: frozenset[int]  # marked as holding no claim
    cautions: tuple[str, ...] = ()  # faults in the Markdown that hide a part of it
    is_document: bool = False  # it describes today's code, as a README does, and orders no work

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def line_holding(self, code: str, first: int) -> int:
        """From the line `first` on. That line itself if none holds it."""
        return next((number for number, line in enumerate(self.lines[first - 1 :], first) if code in line), first)

    def excerpt(self, is_wanted: Callable[[str], bool]) -> Plan:
        """The plan with only the tasks that hold some wanted text."""
        tasks = {block.section.task for block in self.blocks if is_wanted(block.text)}
        blocks = [block for block in self.blocks if not tasks.isdisjoint(block.section.lineage())]
        return replace(self, blocks=tuple(blocks))
