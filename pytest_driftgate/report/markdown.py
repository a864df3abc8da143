"""Markdown for a pull request comment. Users' text stands only in code, where it mentions nobody and links nowhere."""

import re
from collections.abc import Iterator

from pytest_driftgate.config.report_formats import REPORT_MARK
from pytest_driftgate.report.lines import paint, visible
from pytest_driftgate.report.parts import Part, Standing, headline, worst_first
from pytest_driftgate.results.report import Report

_MOST_CHARACTERS = 60_000  # GitHub refuses a comment of over 65,536
_MOST_ROWS, _MOST_PER_PART, _MOST_PER_LINE = 40, 12_000, 400
_ICONS = dict(zip(Standing, ("❌", "❌", "⚠️", "➖", "✅"), strict=True))
_CUT = "The rest is in the JSON and HTML reports."


def as_markdown(report: Report) -> str:
    text = ""
    for block in _blocks(report):
        if len(text) + len(block) > _MOST_CHARACTERS:
            return f"{text}{_CUT}\n"
        text += f"{block}\n\n"
    return text.removesuffix("\n")


def _blocks(report: Report) -> Iterator[str]:
    parts = worst_first(report)
    yield f"{REPORT_MARK}\n## {headline(report).text}"
    if parts:
        rows = (f"| {_ICONS[p.standing]} {p.gate} | {_cell(p.subject)} | {p.verdict} |" for p in parts[:_MOST_ROWS])
        more = [f"| and {len(parts) - _MOST_ROWS} more | | |"] * (len(parts) > _MOST_ROWS)
        yield "\n".join(["| Gate | Of | Verdict |", "|---|---|---|", *rows, *more])
    yield from map(_details, parts)


def _details(part: Part) -> str:
    text = re.sub(rf"(?m)^(.{{{_MOST_PER_LINE}}}).+", r"\1...", paint(part.lines))
    if len(text) > _MOST_PER_PART:
        text = f"{text[:_MOST_PER_PART].rpartition(chr(10))[0]}\n{_CUT}\n"
    fence = _ticks(text, least=3)
    is_open = part.standing not in (Standing.PASSED, Standing.SKIPPED)
    summary = f"<summary>{part.gate}: {part.verdict}</summary>"
    return f"<details{' open' * is_open}>{summary}\n\n{fence}text\n{text}{fence}\n\n</details>"


def _cell(text: str) -> str:
    code = " ".join(visible(text).split())[:_MOST_PER_LINE].replace("|", "\\|")
    return code and f"{_ticks(code, least=1)} {code} {_ticks(code, least=1)}"


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
