"""Edits YAML as text, so that comments, layout and line endings stay as their author left them."""

import sys
from collections.abc import Mapping
from textwrap import indent
from typing import Any

import yaml


class YamlText:
    """A document whose top is a mapping. Edits of what an alias shares can go wrong, so check the result."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._newline = "\r\n" if "\r\n" in text else "\n"

    @property
    def is_blank(self) -> bool:
        """Whether it holds only comments, and perhaps a `---`."""
        return not isinstance(self._top(), yaml.MappingNode)

    def start(self, line: str) -> None:
        """Give a blank document its first key."""
        if self.text and not self.text.endswith("\n"):
            self.text += self._newline
        self.text += line + self._newline

    def append(self, key: str, entry: Mapping[str, str]) -> None:
        """Add an entry to the list under a key of the top level."""
        if _value_of(self._top(), key) is None:
            self._add_key(self._top(), key, "")
        top = self._top()
        entries = _value_of(top, key)
        has_entries = isinstance(entries, yaml.SequenceNode) and bool(entries.value)
        if has_entries and entries.flow_style:
            self._insert(_end_of(entries.value[-1]), f", {_on_one_line(entry)}")
        elif has_entries:
            self._add_lines(entries, _as_item(entry), entries.start_mark.column)
        elif top.flow_style:
            self._replace(entries, f"[{_on_one_line(entry)}]")
        else:
            self._replace(entries, "")  # an empty `[]` or `null` gives way to lines
            self._add_lines(_value_of(self._top(), key), _as_item(entry), top.start_mark.column)

    def update(self, key: str, index: int, field: str, value: str) -> None:
        """Set one field of an entry in the list under a key of the top level."""
        entry = _value_of(self._top(), key).value[index]
        old = _value_of(entry, field)
        if old is None:
            self._add_key(entry, field, _on_one_line(value))
        else:
            self._replace(old, _on_one_line(value))

    def _top(self) -> Any:
        return yaml.compose(self.text, _AliasesInPlace)

    def _add_key(self, mapping: Any, key: str, value: str) -> None:
        if mapping.flow_style:
            self._insert(_end_of(mapping.value[-1][1]), f", {key}: {value}")
        else:
            first_key = mapping.value[0][0]
            self._add_lines(mapping, f"{key}: {value}".rstrip() + "\n", first_key.start_mark.column)

    def _add_lines(self, after: Any, lines: str, column: int) -> None:
        """Below the line on which a node ends, so that a comment there stays with it."""
        last_character = _end_of(after) - 1
        if "\n" not in self.text[last_character:]:
            self.text += self._newline
        next_line = self.text.index("\n", last_character) + 1
        self._insert(next_line, indent(lines, " " * column).replace("\n", self._newline))

    def _insert(self, position: int, text: str) -> None:
        self.text = self.text[:position] + text + self.text[position:]

    def _replace(self, node: Any, value: str) -> None:
        start = node.start_mark.index
        old = self.text[start : node.end_mark.index].rstrip()  # a block scalar takes in its line ends
        before, after = self.text[:start], self.text[start + len(old) :]
        if not value:
            before = before.rstrip(" ")
        elif before.endswith(":"):
            before += " "
        self.text = before + value + after


class _AliasesInPlace(yaml.SafeLoader):
    """PyYAML gives an alias the position of its anchor, and an edit needs its own."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("", "", alias.start_mark, alias.end_mark)


class _LinesAsLines(yaml.SafeDumper):
    """Writes text of several lines as a block, where a reviewer can read it."""

    def represent_scalar(self, tag: str, value: Any, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def _value_of(mapping: Any, key: str) -> Any:
    """The last one, which is the one that counts where a key is given twice."""
    values = [value for name, value in mapping.value if name.value == key]
    return values[-1] if values else None


def _end_of(node: Any) -> int:
    """A block's own end mark lies beyond the comments that follow it, so its last value is asked."""
    if isinstance(node, yaml.ScalarNode) or node.flow_style:
        return int(node.end_mark.index)
    last = node.value[-1]
    return _end_of(last[1] if isinstance(node, yaml.MappingNode) else last)


def _as_item(entry: Mapping[str, str]) -> str:
    return yaml.dump([entry], Dumper=_LinesAsLines, sort_keys=False, allow_unicode=True, width=120)


def _on_one_line(value: object) -> str:
    style: dict[str, Any] = {"default_style": '"', "default_flow_style": True, "width": sys.maxsize}
    return str(yaml.safe_dump(value, sort_keys=False, allow_unicode=True, **style)).strip()
