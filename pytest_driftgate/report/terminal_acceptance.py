"""Acceptance and the QA record in the terminal report."""

from collections.abc import Iterator

from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.results.acceptance import AcceptanceResult, QaResult

_MOST_REASONS = 8


def acceptance_lines(result: AcceptanceResult) -> Iterator[Line]:
    yield Line(f"Acceptance of {result.phase}: {result.state}", Tone.BAD if result.blocked else Tone.GOOD)
    yield from (Line(f"  {reason}") for reason in result.reasons)
    if result.skipped and not result.blocked:
        yield Line(f"  The tester skipped {result.skipped} of the checkpoints.", Tone.WARN)


def qa_lines(qa: QaResult) -> Iterator[Line]:
    yield Line(f"QA of {qa.phase}: {qa.result}, recorded in {qa.path}", Tone.GOOD if qa.result == "PASS" else Tone.BAD)
    yield from (Line(f"  {reason}") for reason in qa.reasons[:_MOST_REASONS])
    if qa.known_issues:
        yield Line(f"  Known issues: {qa.known_issues}", Tone.WARN)
    is_sound = qa.result == "PASS"
    yield Line(
        f"  Next: driftgate verify {qa.phase}"
        if is_sound
        else "  Only a PASS, from the whole suite on a committed product, counts."
    )
