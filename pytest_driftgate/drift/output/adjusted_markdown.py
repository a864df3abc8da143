"""The adjusted plan for people and agents to read: the corrections, then the plan with each in its place."""

import re
from collections.abc import Iterator

from pytest_driftgate.drift.output.log import binding_status, instruction
from pytest_driftgate.plan.front_matter import front_matter_length
from pytest_driftgate.plan.model import BlockKind, Plan
from pytest_driftgate.results.spec import Finding, Severity, SpecResult

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~]")


def adjusted_markdown(plan: Plan, result: SpecResult) -> str:
    drift = [finding for finding in result.findings if finding.severity is not Severity.NONE]
    head = [
        f"# Adjusted plan for {_text(plan.path)}",
        "",
        f"Verdict: **{result.verdict}**. Status: {binding_status(result)}. The evidence is in {_text(result.log)}.",
        "",
        "| Finding | Line | Severity | Claim | What to do |",
        "|---|---|---|---|---|",
        *(
            f"| {f.id} | {f.line} | {f.severity} {f.category} | {_text(f.subject)} | {_text(instruction(f))} |"
            for f in drift
        ),
        "",
        "---",
        "",
    ]
    return "\n".join([*head, *_annotated(plan, drift)]).rstrip("\n") + "\n"


def _annotated(plan: Plan, drift: list[Finding]) -> Iterator[str]:
    """A note goes at the end of its line, so that lists and tables keep their shape. Code blocks stay as they are."""
    in_code = {b.line + n for b in plan.blocks if b.kind is BlockKind.FENCE for n in range(b.text.count("\n"))}
    notes: dict[int, dict[str, None]] = {}
    for finding in drift:
        notes.setdefault(finding.line, {})[f" **[{finding.id}: {_text(instruction(finding))}]**"] = None
    body_start = front_matter_length(plan.lines)
    if body_start:
        yield from ("````yaml", *plan.lines[1 : body_start - 1], "````")
    for number, line in enumerate(plan.lines[body_start:], body_start + 1):
        note = "" if number in in_code else "".join(notes.get(number, ()))
        yield f"{line.rstrip()[:-1].rstrip()}{note} |" if note and line.rstrip().endswith("|") else line + note


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.replace("`", "").split()))
