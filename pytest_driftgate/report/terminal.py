"""The short report for a terminal or a CI log."""

import re
from collections.abc import Iterable, Iterator

from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.report.terminal_acceptance import acceptance_lines, qa_lines
from pytest_driftgate.report.terminal_mutation import mutation_lines
from pytest_driftgate.report.terminal_rules import rules_lines
from pytest_driftgate.report.terminal_spec import skipped_lines, spec_lines
from pytest_driftgate.results.report import Report

_COLOURS = {Tone.GOOD: "32", Tone.WARN: "33", Tone.BAD: "1;31", Tone.HEAD: "1", Tone.DIM: "2"}
# Escape sequences, and the marks by which CI runners read a line of output as a command.
_ACTIVE_TEXT = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|(?<=^):(?=:)|#(?=#(?:vso)?\[)"
)


def render(report: Report, *, colour: bool) -> str:
    return paint(_report_lines(report), colour=colour)


def paint(lines: Iterable[Line], *, colour: bool) -> str:
    painted = []
    for line in lines:
        for text in map(inert, line.text.split("\n")):
            painted.append(f"\x1b[{_COLOURS[line.tone]}m{text}\x1b[0m" if colour and line.tone in _COLOURS else text)
    return "".join(f"{text}\n" for text in painted)


def inert(text: str) -> str:
    """One line of users' text, with anything that a terminal or a CI runner would act on spelled out."""
    body = text.lstrip(" \t")
    return text[: len(text) - len(body)] + _ACTIVE_TEXT.sub(lambda match: f"\\x{ord(match[0]):02x}", body)


def _report_lines(report: Report) -> Iterator[Line]:
    parts = [list(spec_lines(spec)) for spec in report.specs]
    parts.append(list(skipped_lines(report.skipped_plans)))
    parts.append(list(rules_lines(report.rules)) if report.rules else [])
    parts.append(list(mutation_lines(report.mutation)) if report.mutation else [])
    parts.append(list(acceptance_lines(report.acceptance)) if report.acceptance else [])
    parts.append(list(qa_lines(report.qa)) if report.qa else [])
    parts.append([Line(f"ERROR: {error}", Tone.BAD) for error in report.errors])
    for part in filter(None, parts):
        yield from part
        yield Line("")
    if not report.passed:
        yield Line("driftgate: BLOCKED", Tone.BAD)
    elif report.specs or report.rules or report.mutation or report.acceptance:
        yield Line("driftgate: OK", Tone.GOOD)
    elif not report.qa:
        yield Line("driftgate: nothing was checked" + ("" if report.skipped_plans else ", as no gate is on"), Tone.WARN)
