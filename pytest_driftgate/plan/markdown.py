"""The Markdown block parser, taught the XML-like tags and the comments that agents put in plans."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

_TAG = re.compile(r"<(/?)([a-z][\w-]{0,40})(?:\s[^<>]{0,300})?>", re.IGNORECASE)
CLOSING_TAG = re.compile(r"</([a-z][\w-]{0,40})>", re.IGNORECASE)
_MOST_NESTING = 100
_INTERRUPTS = ["paragraph", "reference", "blockquote", "list"]


def block_tokens(text: str) -> list[Token]:
    return _parser().parse(text, {"closed_tags": {name.lower() for name in CLOSING_TAG.findall(text)}})


def cautions(tokens: Sequence[Token]) -> Iterator[str]:
    """The two faults after which the parser reads no more prose."""
    too_deep = next((token.map for token in tokens if token.level >= _MOST_NESTING - 1 and token.map), None)
    if too_deep:
        yield f"Line {too_deep[0] + 1} is nested too deeply, so what follows it may not have been checked."
    last = tokens[-1] if tokens else None
    if last is None or last.type != "fence" or not last.map:
        return
    start, end = last.map
    lines_below_opening = end - start - 1
    if lines_below_opening <= last.content.count("\n"):  # none is left over to close it
        yield f"The code fence at line {start + 1} is never closed, so all below it was read as code."


@cache
def _parser() -> MarkdownIt:
    # Indentation inside a tag is layout, not a code block, and a tag's content is Markdown, not HTML.
    parser = MarkdownIt("commonmark", {"maxNesting": _MOST_NESTING}).enable("table")
    parser.disable(["code", "html_block", "inline", "reference", "text_join"])
    parser.block.ruler.before("table", "tag", _tag_line, {"alt": _INTERRUPTS})
    parser.block.ruler.before("table", "comment", _comment, {"alt": _INTERRUPTS})
    return parser


def _line(state: StateBlock, number: int) -> str:
    return state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]


def _tag_line(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """A line that starts with a tag. One that is never closed, such as `<scratch>/x.py`, is plain text."""
    line = _line(state, start)
    tag = _TAG.match(line)
    if tag is None or tag[2].lower() not in state.env["closed_tags"]:
        return False
    if not silent:
        token = state.push("tag_end" if tag[1] else "tag_start", tag[2].lower(), 0)
        token.map, token.content = [start, start + 1], line[tag.end() :].strip()
        state.line = start + 1
    return True


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    line = _line(state, start).rstrip()
    if not line.startswith("<!--") or ("-->" in line and not line.endswith("-->")):
        return False
    last = next((n for n in range(start, min(end, start + 200)) if "-->" in _line(state, n)), None)
    if last is not None and not silent:
        state.line = last + 1
    return last is not None
