"""A plan's section of the page: its findings, then its text with each claim marked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from pytest_driftgate.report.html.elements import Child, badge, listed, source_line, tag
from pytest_driftgate.report.terminal_spec import by_fingerprint, tally
from pytest_driftgate.results.spec import Finding, Severity, SpecResult

_Mark = tuple[str, str, str]  # the claim's text, its standing, and what was found
_LEGEND = {"passed": "confirmed", "warned": "adjusted", "blocked": "blocks", "skipped": "unverified"}


def plan_section(spec: SpecResult, text: str | None, anchor: str) -> Iterator[Child]:
    yield tag("p", tally(spec))
    yield from (_finding(group, anchor) for group in by_fingerprint(spec.findings))
    yield listed("Notes", spec.notes)
    yield listed("Approvals that match no finding", spec.stale_approvals)
    yield listed("Unverified", [f"Line {u.line}: {u.subject}: {u.reason}" for u in spec.unverified], folded=True)
    if text is None:
        return
    marks: dict[int, list[_Mark]] = defaultdict(list)
    for finding in sorted(spec.findings, key=lambda finding: -list(Severity).index(finding.severity)):
        marks[finding.line].append((finding.subject, _standing(finding), f"{finding.category}: {finding.actual_state}"))
    for token in spec.unverified:
        marks[token.line].append((token.subject, "skipped", f"unverified: {token.reason}"))
    lines = (
        source_line(number, *_marked(line, marks[number]), id=f"{anchor}-{number}")
        for number, line in enumerate(text.rstrip("\n").split("\n"), 1)
    )
    legend = (child for standing, word in _LEGEND.items() for child in (" ", tag(f"mark.{standing}", word)))
    yield tag("details", tag("summary", "The plan:", *legend), tag("div.source", *lines), open="")


def _standing(finding: Finding) -> str:
    return "blocked" if finding.blocks else "passed" if finding.severity is Severity.NONE else "warned"


def _finding(group: Sequence[Finding], anchor: str) -> Element:
    first = group[0]
    lines = sorted({finding.line for finding in group})
    links = (child for line in lines for child in (" ", tag("a", f"line {line}", href=f"#{anchor}-{line}")))
    facts: dict[str, Child] = {"Plan": first.spec_claim, "Code": first.actual_state, "Next": first.resolution}
    if first.decision:
        facts["Decision"] = f"{first.decision}: {first.decision_reason}"
    elif first.blocks:
        facts["Or accept"] = tag("code", first.approve_command)
    return tag(
        f"div.card.{_standing(first)}",
        tag(
            "p", badge(f"{first.severity} {first.category}", _standing(first)), " ", tag("code", first.subject), *links
        ),
        tag("dl", *(child for label, fact in facts.items() for child in (tag("dt", label), tag("dd", fact)))),
    )


def _marked(line: str, marks: Sequence[_Mark]) -> Iterator[Child]:
    """The worst claim has the first pick. One that the line does not spell out gets a dot at its end."""
    spans: list[tuple[int, int, Element]] = []
    dots: list[Child] = []
    for subject, standing, found in marks:
        start = line.find(subject) if subject else -1
        end = start + len(subject)
        if start < 0 or any(start < other_end and other_start < end for other_start, other_end, _ in spans):
            dots += [" ", tag(f"mark.{standing}", "•", title=f"{subject}: {found}")]
        else:
            spans.append((start, end, tag(f"mark.{standing}", subject, title=found)))
    done = 0
    for start, end, mark in sorted(spans, key=lambda span: span[0]):
        yield from (line[done:start], mark)
        done = end
    yield line[done:]
    yield from dots
