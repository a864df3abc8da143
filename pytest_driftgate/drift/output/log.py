"""The verification log: YAML, in a file whose name ends in .md."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from pytest_driftgate.drift.decide import verdict_of
from pytest_driftgate.drift.output.adjust import Deliverable, thousands, token_delta
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.files import dump_yaml
from pytest_driftgate.plan.model import Plan
from pytest_driftgate.results.spec import Category, Finding, Severity, SpecResult, SpecVerdict

_VERSION = 1
_CRITERION = re.compile(r"\b(?:AC|SC|FR)-?\d+(?:\.\d+)*")


def log_text(plan: Plan, result: SpecResult, deliverables: Sequence[Deliverable], session: str) -> str:
    _validate(result)
    drift = _distinct_drift(result.findings)
    claims = {finding.claim_id for finding in result.findings}
    log = {
        "metadata": {
            "reviewer": "driftgate",
            "version": _VERSION,
            "subject": plan.path,
            "session": session,
            "timestamp": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "stage": result.stage,
            "spec_word_count": len(plan.text.split()),
            "claims_extracted": len(claims) + len(result.unverified),
            "claims_verified": len(claims),
            "notes": list(result.notes),
        },
        "findings": [_finding(finding) for finding in result.findings],
        "unverified": [asdict(entry) for entry in result.unverified],
        "ac_reinterpretations": [_reinterpretation(f) for f in drift if f.category is Category.REINTERPRETATION],
        "adjusted_plan": {
            "binding_status": binding_status(result),
            "deliverables": [_deliverable(number, entry) for number, entry in enumerate(deliverables, 1)],
            "estimated_token_delta": _signed_thousands(token_delta(deliverables)),
        },
        "verification_checklist": [f"{f.id}, line {f.line}, {f.subject}: {instruction(f)}" for f in drift],
        "proceed_decision": result.verdict.value,
        "decision_rationale": _rationale(result, drift),
        "roi": _roi(deliverables),
    }
    return f"# Verification log written by driftgate. This file is YAML.\n{dump_yaml(log)}"


def binding_status(result: SpecResult) -> str:
    if result.blocked:
        return "not binding until every HIGH finding has a decision"
    if result.verdict is SpecVerdict.PROCEED:
        return "the original spec stands"
    return "supersedes original spec for the rest of this work"


def instruction(finding: Finding) -> str:
    if finding.decision == "keep-original":
        return f"Follow the plan as written ({finding.decision_reason})."
    return finding.resolution + (f" Approved: {finding.decision_reason}" if finding.decision else "")


def _signed_thousands(tokens: int) -> str:
    if thousands(tokens) == 0:
        return "0"
    sign = "+" if tokens > 0 else "-"
    return f"{sign}{thousands(tokens)}K"


def _distinct_drift(findings: Sequence[Finding]) -> list[Finding]:
    """The first finding of each fingerprint, at the place of its last."""
    backwards = {f.fingerprint: f for f in reversed(findings) if f.severity is not Severity.NONE}
    return list(reversed(backwards.values()))


def _validate(result: SpecResult) -> None:
    faults = [finding.id for finding in result.findings if not _is_sound(finding)]
    if faults or result.verdict is not verdict_of(result.findings):
        where = ", ".join(faults) or "its verdict"
        raise MeasureError(f"The log of {result.path} is not consistent ({where}), and was not written.")


def _is_sound(finding: Finding) -> bool:
    return bool(finding.spec_claim and finding.actual_state) and finding.severity is finding.category.severity


def _finding(finding: Finding) -> dict[str, Any]:
    entry = vars(finding) | {"category": finding.category.value, "severity": finding.severity.value}
    return {key: value for key, value in entry.items() if value is not None}


def _reinterpretation(finding: Finding) -> dict[str, str]:
    criterion = _CRITERION.search(finding.spec_claim)
    return {
        "ac": criterion[0] if criterion else f"line {finding.line}",
        "ambiguity": finding.spec_claim,
        "chosen_interpretation": finding.resolution,
        "rationale": finding.actual_state,
    }


def _deliverable(number: int, entry: Deliverable) -> dict[str, object]:
    return {
        "id": f"AD-{number:02}",
        "description": entry.finding.resolution if entry.change == "added" else entry.finding.spec_claim,
        "original_spec_step": entry.step,
        "change_from_spec": entry.change,
        "target_path": entry.target,
        "token_estimate": f"~{thousands(entry.tokens)}K",
    }


def _rationale(result: SpecResult, drift: Sequence[Finding]) -> str:
    if not result.findings:
        return "The plan makes no claim that can be checked."
    if not drift:
        return f"All {len(result.findings)} verified claims hold."
    counts = Counter(finding.category for finding in drift)
    mix = ", ".join(f"{count} {category.severity} {category}" for category, count in counts.items())
    waiting = [finding.id for finding in drift if finding.blocks]
    decisions = [f"{f.id} {f.decision}: {f.decision_reason}." for f in drift if f.decision]
    ending = f"Waiting for a decision on {', '.join(waiting)}." if waiting else "The adjusted plan applies."
    return " ".join([f"Found {mix}.", *decisions, ending])


def _roi(deliverables: Sequence[Deliverable]) -> dict[str, str]:
    saved = sum(entry.tokens for entry in deliverables if entry.change in ("dropped", "re-targeted"))
    return {
        "spent_tokens_estimate": "~0K",
        "estimated_savings": f"~{thousands(saved)}K",
        "net": "positive" if thousands(saved) else "break-even",
        "rationale": "No language model ran. Savings are the estimates of dropped and re-targeted deliverables.",
    }
