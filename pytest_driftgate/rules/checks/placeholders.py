"""Rule 5: no code block holds a placeholder."""

import re
from collections.abc import Iterator

from pytest_driftgate.plan.model import Block, BlockKind
from pytest_driftgate.rules.rule import Case

_STRING = re.compile(r'''"""[\s\S]*?"""|\'\'\'[\s\S]*?\'\'\'|(#[^\n]*)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*\'''')
_TO_FILL = re.compile(r"<(?:your-|todo|placeholder|fill-in)", re.IGNORECASE)
_MARK = re.compile(r"\b(?:TODO|XXX|FIXME)\b|(?i:(?:#|//) ?(?:todo|fixme)\b)")
_ONLY_AN_ORDER = re.compile(
    r"(?:#|//|/\*) ?(?:implement(?: (?:this|me|it|here|later|the|logic|function|method|fix))*"
    r"|(?:your |the )?(?:implementation|code|logic)(?: goes)? here"
    r"|implementation|to be implemented"
    r"|(?:add|write|fill in)(?: the| your)? (?:implementation|code|logic)(?: here)?)\W*$",
    re.IGNORECASE,
)
_ELLIPSIS = re.compile(
    r"^\+?\s*(?:(?:#|//) ?)?(?:\.\.\.|…)(?:\s|$|[,;])|(?:[:={]|\breturn) ?(?:\.\.\.|…) ?(?:$|[#};])"
    r"|(?<!Field)(?<!Query)(?<!Body)\((?:[^()\[\]]*, )?(?:\.\.\.|…)\)"
)
_HAS_STUBS = re.compile(r"\bProtocol\b|@(?:\w+\.)?(?:overload|abstractmethod)")
_OUTPUT = ("text", "txt", "console", "output", "log", "mermaid", "pycon", "pyi")


def check_placeholders(case: Case) -> Iterator[str]:
    for block in case.plan.blocks:
        if block.kind is BlockKind.FENCE:
            for number, line in _placeholders(block):
                yield case.at(number, f"this code block holds a placeholder: {line.strip()[:80]}")


def _placeholders(block: Block) -> Iterator[tuple[int, str]]:
    code = _STRING.sub(_without_its_text, block.text)
    # An ellipsis is at home in a program's output, a doctest and a stub.
    language = block.marker.partition(" ")[0]
    may_abridge = language in _OUTPUT or ">>> " in code or _HAS_STUBS.search(code)
    lines = zip(block.text.split("\n"), code.split("\n"), strict=False)
    for number, (written, line) in enumerate(lines, block.line):
        is_marked = _TO_FILL.search(written) or _MARK.search(line) or _ONLY_AN_ORDER.search(line)
        is_abridged = _ELLIPSIS.search(line[:500]) and not may_abridge
        if is_marked or is_abridged:
            yield number, written


def _without_its_text(found: re.Match[str]) -> str:
    """A string is emptied, and keeps its lines. A comment is matched only so that a quote in it opens no string."""
    comment = found[1]
    return comment or '""' + "\n" * found[0].count("\n")
