"""Spec drift in the terminal report: the findings that block come first."""

from collections import Counter
from collections.abc import Iterator, Sequence

from pytest_driftgate.report.lines import Line, Tone
from pytest_driftgate.results.spec import UNCHANGED, Finding, Severity, SkippedPlan, SpecResult, SpecVerdict

_MOST_BLOCKING, _MOST_OTHERS, _MOST_SKIPPED = 15, 6, 10


def spec_lines(spec: SpecResult) -> Iterator[Line]:
    tone = Tone.BAD if spec.blocked else Tone.GOOD if spec.verdict is SpecVerdict.PROCEED else Tone.WARN
    decided = " (every HIGH finding has a decision)" if spec.verdict is SpecVerdict.STOP and not spec.blocked else ""
    yield Line(f"Spec drift: {spec.path}: {spec.verdict}{decided}", tone)
    yield Line(f"  {tally(spec)}")
    groups = by_fingerprint(spec.findings)
    blocking = [group for group in groups if group[0].blocks]
    others = [group for group in groups if not group[0].blocks]
    for group in blocking[:_MOST_BLOCKING]:
        yield Line("")
        yield from finding_lines(spec.path, group)
        yield Line(f"    or accept: {group[0].approve_command}")
    if others:
        yield Line("")
    for first, *_ in others[:_MOST_OTHERS]:
        remark = f"{first.decision}: {first.decision_reason}" if first.decision else first.resolution
        yield Line(f"  {first.severity} {first.category} {spec.path}:{first.line} {first.subject}", Tone.WARN)
        yield Line(f"    code:      {first.actual_state}")
        yield Line(f"    next:      {remark}")
    if unlisted := len(blocking[_MOST_BLOCKING:]) + len(others[_MOST_OTHERS:]):
        yield Line(f"  ... and {unlisted} more in the log.")
    if groups:
        yield Line("")
    yield from (Line(f"  Note: {note}", Tone.WARN) for note in spec.notes)
    if spec.stale_approvals:
        yield Line(f"  Approvals that no longer match a finding: {', '.join(spec.stale_approvals)}", Tone.WARN)
    yield Line(f"  Log: {spec.log}", Tone.DIM)
    if spec.adjusted_plan:
        yield Line(f"  Adjusted plan: {spec.adjusted_plan}", Tone.DIM)
    if len(blocking) > 1:
        yield Line("  To decide on these one at a time, run: driftgate review")


def finding_lines(plan: str, group: Sequence[Finding]) -> Iterator[Line]:
    """One finding, which the plan may repeat on several lines."""
    first, repeats = group[0], sorted({finding.line for finding in group} - {group[0].line})
    also = f" (also line{'s' * (len(repeats) > 1)} {', '.join(map(str, repeats[:8]))}{', ...' * (len(repeats) > 8)})"
    yield Line(
        f"  {first.severity} {first.category} {plan}:{first.line}{also * bool(repeats)} {first.subject}", Tone.BAD
    )
    yield Line(f"    plan:      {first.spec_claim}")
    yield Line(f"    code:      {first.actual_state}")
    yield Line(f"    next:      {first.resolution}")


def skipped_lines(skipped: Sequence[SkippedPlan]) -> Iterator[Line]:
    unchanged = [plan for plan in skipped if plan.reason == UNCHANGED]
    if len(unchanged) > 1:  # on every run, in a repository with many old plans
        yield Line(f"Passed over {len(unchanged)} plans: {UNCHANGED}", Tone.DIM)
        skipped = [plan for plan in skipped if plan.reason != UNCHANGED]
    yield from (Line(f"Passed over {plan.path}: {plan.reason}", Tone.DIM) for plan in skipped[:_MOST_SKIPPED])
    if len(skipped) > _MOST_SKIPPED:
        yield Line(f"... and {len(skipped) - _MOST_SKIPPED} more, which the JSON report lists.", Tone.DIM)


def tally(spec: SpecResult) -> str:
    counts = Counter(group[0].severity for group in by_fingerprint(spec.findings))
    counts[Severity.NONE] = sum(finding.severity is Severity.NONE for finding in spec.findings)
    drift = [f"{counts[level]} {level}" for level in (Severity.HIGH, Severity.MEDIUM, Severity.LOW) if counts[level]]
    return ", ".join([*drift, f"{counts[Severity.NONE]} confirmed", f"{len(spec.unverified)} unverified"])


def by_fingerprint(findings: Sequence[Finding]) -> list[list[Finding]]:
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.severity is not Severity.NONE:
            groups.setdefault(finding.fingerprint, []).append(finding)
    return sorted(groups.values(), key=lambda group: -list(Severity).index(group[0].severity))
