"""Builds a `Plan` from the tokens of the Markdown parser."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from markdown_it.token import Token

from pytest_driftgate.plan.front_matter import front_matter_length, read_front_matter
from pytest_driftgate.plan.markdown import CLOSING_TAG, block_tokens, cautions
from pytest_driftgate.plan.model import Block, BlockKind, Plan, Section, SectionKind

_MAX_DEPTH = 40
# Within a paragraph, a line that starts with a label or an @-reference is a statement of its own.
_NEW_STATEMENT = re.compile(
    r"\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|[A-Z][\w /<-]{0,40}:(?:\s|$)|@\S|\*{0,2}\d+[.)]\*{0,2} |[•☐✅❌✓]"
)
_FRONT_MATTER_LINE = re.compile(r"([ \t]*(?:-[ \t]+)?)(?:([\w-]+):(?:[ \t]+|$))?(.*)")
_DIRECTIVE = re.compile(r"<!--\s*driftgate:\s*(ignore[ -]section|ignore|off|on)\b[^>]{0,200}-->", re.IGNORECASE)
_INLINE_COMMENT = re.compile(r"(?<!`)<!--[^>]{0,500}-->")


def parse_plan(path: str, text: str) -> Plan:
    lines = text.replace("\u00a0", " ").split("\n")
    body_start = front_matter_length(lines)
    builder = _Builder()
    builder.read_front_matter(lines[1 : max(body_start - 1, 0)])
    tokens = block_tokens("\n" * body_start + "\n".join(lines[body_start:]))
    builder.read_body(tokens)
    blocks, sections = tuple(builder.blocks), tuple(builder.sections)
    ignored = frozenset(_ignored_lines(lines, blocks, sections))
    return Plan(path, tuple(lines), read_front_matter(lines), blocks, sections, ignored, tuple(cautions(tokens)))


class _Builder:
    def __init__(self) -> None:
        self.section = Section("", 0)
        self.sections = [self.section]
        self.blocks: list[Block] = []
        self._list_leads: list[Block | None] = []
        self._marker = ""
        self._columns: tuple[str, ...] = ()

    def read_front_matter(self, lines: Sequence[str]) -> None:
        root = self.section
        for number, line in enumerate(lines, 2):
            match = _FRONT_MATTER_LINE.match(line)
            if match is None or not line.strip() or line.lstrip().startswith("#"):
                continue
            indent, key, value = match.groups()
            while self.section.parent and self.section.level > len(indent):
                self.section = self.section.parent
            if key:
                self._open(key, number, SectionKind.KEY, len(indent) + 1)
            if value:
                quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
                marker = "-" if "-" in indent else ""
                self._add(BlockKind.TEXT, number, value[1:-1] if quoted else value, marker=marker)
        self.section = root

    def read_body(self, tokens: Sequence[Token]) -> None:
        for index, token in enumerate(tokens):
            line = token.map[0] + 1 if token.map else 0
            match token.type:
                case "heading_open":
                    self._heading(int(token.tag[1]), line, tokens[index + 1].content)
                case "paragraph_open":
                    self._paragraph(line, tokens[index + 1].content)
                case "fence":
                    self._add(BlockKind.FENCE, line + 1, token.content, self._last_text(), token.info.strip().lower())
                case "bullet_list_open" | "ordered_list_open":
                    self._list_leads.append(self._list_lead())
                case "bullet_list_close" | "ordered_list_close":
                    self._list_leads.pop()
                case "list_item_open":
                    self._marker = token.info or "-"
                case "tr_open":
                    self._row(line, tokens, index)
                case "tag_start":
                    self._open(token.tag, line, SectionKind.TAG, 0)
                    self._paragraph(line, token.content)
                case "tag_end":
                    self._close_tag(token.tag)
                    self._paragraph(line, token.content)

    def _open(self, title: str, line: int, kind: SectionKind, level: int) -> None:
        too_deep = len(list(self.section.lineage())) > _MAX_DEPTH
        self.section = Section(title, line, kind, level, self.section.parent if too_deep else self.section)
        self.sections.append(self.section)

    def _close_tag(self, name: str) -> None:
        tag = next((s for s in self.section.lineage() if s.kind is SectionKind.TAG and s.title == name), None)
        if tag and tag.parent:
            self.section = tag.parent

    def _heading(self, level: int, line: int, title: str) -> None:
        while self.section.parent and self.section.level >= level:
            self.section = self.section.parent
        self._open(_INLINE_COMMENT.sub("", title).strip(), line, SectionKind.HEADING, level)
        self._add(BlockKind.HEADING, line, title)

    def _paragraph(self, line: int, text: str) -> None:
        lines = [part.strip() for part in text.split("\n")]
        starts = [n for n, part in enumerate(lines) if n == 0 or _NEW_STATEMENT.match(part)]
        for start, end in pairwise([*starts, len(lines)]):
            statement = "\n".join(lines[start:end])
            closing = CLOSING_TAG.match(statement, max(statement.rfind("</"), 0))
            if closing and closing.end() == len(statement):
                statement = statement[: closing.start()]
            if statement:
                lead = self._list_leads[-1] if self._list_leads else None
                self._add(BlockKind.TEXT, line + start, statement, lead, self._marker)
                self._marker = ""
            if closing and closing.start() == len(statement):
                self._close_tag(closing[1].lower())

    def _row(self, line: int, tokens: Sequence[Token], index: int) -> None:
        end = next(n for n in range(index, len(tokens)) if tokens[n].type == "tr_close")
        cells = tuple(token.content for token in tokens[index:end] if token.type == "inline")
        if tokens[index - 1].type == "thead_open":
            self._columns = cells
            return
        block = self._add(BlockKind.ROW, line, " | ".join(cells))
        block.cells, block.columns = cells, self._columns

    def _last_text(self) -> Block | None:
        last = self.blocks[-1] if self.blocks else None
        return last if last and last.kind in (BlockKind.TEXT, BlockKind.HEADING) else None

    def _list_lead(self) -> Block | None:
        last = self._last_text()
        if last is None or last.kind is BlockKind.HEADING or last.section is not self.section:
            return None
        introduces = last.text.rstrip("*_ ").endswith(":") or (last.text.startswith("**") and last.text.endswith("**"))
        return last if self._list_leads or (introduces and not last.marker) else None

    def _add(self, kind: BlockKind, line: int, text: str, lead: Block | None = None, marker: str = "") -> Block:
        if kind is not BlockKind.FENCE:
            text = _INLINE_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text).rstrip()
        block = Block(kind, line, text, self.section, lead, marker)
        self.blocks.append(block)
        for section in self.section.lineage():
            section.blocks.append(block)
        return block


def _ignored_lines(lines: Sequence[str], blocks: Sequence[Block], sections: Sequence[Section]) -> Iterator[int]:
    # A fence's block starts below its opening line.
    block_at = {block.line - 1 if block.kind is BlockKind.FENCE else block.line: block for block in blocks}
    section_at = {section.line: section for section in sections if section.kind is not SectionKind.KEY}
    quoted = {n for block in blocks if block.kind is BlockKind.FENCE for n in _lines_of(block)}
    section, off, skip_next = sections[0], False, False
    ignored_sections = set()
    for number, line in enumerate(lines, 1):
        section = section_at.get(number, section)
        if skip_next and number in block_at:
            yield from _lines_of(block_at[number])
            skip_next = False
        directive = None if number in quoted else _DIRECTIVE.search(line)
        if directive and line.count("`", 0, directive.start()) % 2 == 0:
            match directive[1].lower():
                case "off" | "on" as switch:
                    off = switch == "off"
                case "ignore":
                    skip_next = line.strip() == directive[0]
                    yield number
                case _:
                    ignored_sections.add(section)
        if off:
            yield number
    yield from (n for section in ignored_sections for block in section.blocks for n in _lines_of(block))


def _lines_of(block: Block) -> range:
    return range(block.line, block.line_at(len(block.text)) + 1)
