"""From checked claims to findings and a verdict. Pure functions."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

from pytest_driftgate.approvals import Approval
from pytest_driftgate.drift.checks.verify import Checked
from pytest_driftgate.plan.claims.claim import Claim
from pytest_driftgate.results.spec import Category, Finding, Severity, SpecVerdict, Unverified

# A finding, and the claim that it is about.
Sourced = tuple[Finding, Claim | None]


def findings_of(plan: str, checked: Sequence[Checked], approvals: Mapping[str, Approval]) -> list[Sourced]:
    claim_ids: dict[object, str] = {}
    findings: dict[tuple[int, str, str], Sourced] = {}
    for entry in sorted(checked, key=_line):
        claim, outcome = entry.claim, entry.outcome
        claim_id = claim_ids.setdefault(claim or entry.subject, f"C-{len(claim_ids) + 1:02}")
        if outcome.category is None:
            continue
        fingerprint = _fingerprint(plan, outcome.category, entry)
        finding = Finding(
            id=f"D-{len(findings) + 1:02}",
            claim_id=claim_id,
            fingerprint=fingerprint,
            category=outcome.category,
            severity=outcome.category.severity,
            line=_line(entry),
            subject=entry.subject,
            spec_claim=claim.sentence if claim else "(the plan does not name this file)",
            actual_state=outcome.state,
            actual_path=outcome.path,
            actual_line=outcome.line,
            resolution=outcome.resolution,
        )
        if finding.severity is Severity.HIGH and (approval := approvals.get(fingerprint)):
            finding = replace(finding, decision=approval.decision, decision_reason=approval.reason)
        findings.setdefault((finding.line, finding.subject, fingerprint), (finding, claim))
    return list(findings.values())


def unverified_of(checked: Sequence[Checked]) -> tuple[Unverified, ...]:
    entries = (entry for entry in sorted(checked, key=_line) if entry.outcome.category is None)
    return tuple(dict.fromkeys(Unverified(_line(entry), entry.subject, entry.outcome.state) for entry in entries))


def verdict_of(findings: Sequence[Finding]) -> SpecVerdict:
    severities = {finding.severity for finding in findings} - {Severity.NONE}
    if Severity.HIGH in severities:
        return SpecVerdict.STOP
    return SpecVerdict.PROCEED_ADJUSTED if severities else SpecVerdict.PROCEED


def stale_approvals(plan: str, findings: Sequence[Finding], approvals: Mapping[str, Approval]) -> tuple[str, ...]:
    live = {finding.fingerprint for finding in findings}
    ours = (entry for entry in approvals.values() if entry.kind == "finding" and entry.path == plan)
    return tuple(f"{entry.fingerprint} ({entry.subject})" for entry in ours if entry.fingerprint not in live)


def _fingerprint(plan: str, category: Category, entry: Checked) -> str:
    """Approvals store this. No line number goes in, so a decision outlives edits elsewhere in the plan and the code."""
    if entry.outcome.about:
        about = entry.outcome.about
    elif entry.claim and category.severity is Severity.HIGH:
        about = entry.claim.target
    else:
        about = entry.subject
    identity = repr((plan, category.value, about, entry.outcome.path))
    return hashlib.sha256(identity.encode()).hexdigest()[:8]


def _line(entry: Checked) -> int:
    return entry.claim.line if entry.claim else 1
