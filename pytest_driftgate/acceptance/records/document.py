"""A Markdown file with front matter, read leniently and edited so that everything unknown stays."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from pytest_driftgate.files import first_bytes, read_text, write_text
from pytest_driftgate.plan.front_matter import front_matter_length, read_front_matter
from pytest_driftgate.plan.model import Plan
from pytest_driftgate.plan.parse import parse_plan


class Document:
    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self._was_read = text is None
        self.lines = (read_text(path, "file") if text is None else text).rstrip("\n").split("\n")

    @property
    def has_front_matter(self) -> bool:
        return front_matter_length(self.lines) > 0

    @cached_property
    def parsed(self) -> Plan:
        return parse_plan(str(self.path), "\n".join(self.lines))

    def value(self, key: str) -> str:
        """As written, since YAML would turn the hash 1234e56 or the phase 05.10 into a number."""
        index = self._index_of(key)
        written = "" if index is None else self.lines[index].partition(":")[2]
        return re.sub(r"\s+#.*", "", written).strip().strip("\"'")

    def has(self, key: str) -> bool:
        return self._index_of(key) is not None

    def lines_of(self, key: str) -> list[str]:
        """The key's line in the front matter, and those nested under it."""
        index = self._index_of(key)
        if index is None:
            return []
        below = self.lines[index + 1 : front_matter_length(self.lines) - 1]
        return [self.lines[index], *takewhile(lambda line: not re.match(r"\w", line), below)]

    def items(self, key: str) -> list[object]:
        """A list, also where the YAML around it is broken."""
        lines = self.lines_of(key)
        if not lines:
            return []
        value = read_front_matter(["---", *lines, "---"]).get(key)
        if value is not None:
            return value if isinstance(value, list) else [value]
        # The key's own YAML is broken too, so its items are taken as plain text.
        bullets = (re.match(r"\s*- (.+)", line) for line in lines[1:])
        return [bullet[1].strip("\"'") for bullet in bullets if bullet]

    def set(self, values: Mapping[str, object]) -> None:
        for key, value in values.items():
            index, line = self._index_of(key), f"{key}: {value}".rstrip()
            if index is None:
                self.lines.insert(front_matter_length(self.lines) - 1, line)
            else:
                self.lines[index] = line

    def headings(self) -> Iterator[tuple[int, int, str]]:
        """The index, level and title of each one outside code."""
        in_code = False
        start = front_matter_length(self.lines)
        for index, line in enumerate(self.lines[start:], start):
            in_code ^= line.lstrip().startswith("```")
            if not in_code and (heading := re.match(r"(#{1,6}) +(.*)", line)):
                yield index, len(heading[1]), heading[2].strip()

    def append_to_section(self, title: str, lines: list[str]) -> None:
        """At the end of the section of that title, which is added if the file lacks it."""
        section_level = None
        for index, level, text in self.headings():
            if section_level is None and text.lower() == title.lower():
                section_level = level
            elif section_level is not None and level <= section_level:
                self.insert_before(index, lines)
                return
        if section_level is None:
            self.lines += ["", f"## {title}", *lines]
        else:
            self.insert_before(len(self.lines), lines)

    def insert_before(self, index: int, lines: list[str]) -> None:
        """Above the blank lines that precede that index."""
        while not self.lines[index - 1].strip():
            index -= 1
        self.lines[index:index] = lines

    def save(self) -> None:
        """With the BOM and the line endings that the file had, and through the link by which it was read."""
        start = first_bytes(self.path)
        bom = "\ufeff" if start.startswith(BOM_UTF8) else ""
        newline = "\r\n" if b"\r\n" in start else "\n"
        write_text(self.path, bom + newline.join(self.lines) + newline, follow_link=self._was_read)

    def _index_of(self, key: str) -> int | None:
        head = self.lines[: front_matter_length(self.lines)]
        return next((index for index, line in enumerate(head) if line.lower().startswith(f"{key}:")), None)


def one_line(text: object) -> str:
    """Text that cannot start a heading, a field or a comment in the file that it is written to."""
    words = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(text)).split())
    return re.sub(r"\*\*(?=Result:)", r"\\*\\*", words).replace("<!--", "&lt;!--")


def as_sentences(*texts: str) -> str:
    """One after another, each with a full stop unless it ends in a mark of its own."""
    sentences = []
    for text in texts:
        has_its_mark = re.search(r"[.!?:;,…][\"”')*_]*$", text)
        sentences.append(text if has_its_mark else f"{text}.")
    return " ".join(sentences)
