"""The result of holding a plan and its state to the rules."""

from dataclasses import dataclass
from enum import StrEnum


class Status(StrEnum):
    CLEAN = "CLEAN"
    DRIFT = "DRIFT"
    SKIPPED = "SKIPPED"
    OVERRIDDEN = "OVERRIDDEN"
    UNCHECKED = "UNCHECKED"


@dataclass(frozen=True)
class RuleResult:
    rule: int
    title: str
    status: Status
    reasons: tuple[str, ...] = ()


@dataclass(frozen=True)
class RulesResult:
    state: str
    plan: str
    intensity: str
    verdict: Status  # CLEAN or DRIFT
    blocked: bool
    results: tuple[RuleResult, ...]
    cycle: int = 0  # revisions that ended in DRIFT since the last CLEAN
    structural: bool = False
