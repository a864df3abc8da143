"""Checks a claim by the check for its type."""

from collections.abc import Callable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.drift.checks.commits import check_commit
from pytest_driftgate.drift.checks.dependencies import check_dependency
from pytest_driftgate.drift.checks.documents import check_in_document
from pytest_driftgate.drift.checks.imports import check_import
from pytest_driftgate.drift.checks.names import check_name
from pytest_driftgate.drift.checks.outcome import Outcome, unverified
from pytest_driftgate.drift.checks.paths import check_path
from pytest_driftgate.drift.checks.prose_lines import check_prose_lines
from pytest_driftgate.drift.checks.quotes import check_quote
from pytest_driftgate.drift.checks.sketches import check_definition, check_sketch, check_use
from pytest_driftgate.drift.checks.topics import check_topic
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.resolve import normal
from pytest_driftgate.plan.claims.claim import (
    Claim,
    CommitClaim,
    DependencyClaim,
    ImportClaim,
    LinesClaim,
    NameClaim,
    PathClaim,
    QuoteClaim,
    SketchedBlock,
    SketchedDefinition,
    SketchedUse,
    TopicClaim,
)

_CHECKS: dict[type[Claim], Callable[[CheckContext, Any], Outcome | None]] = {
    PathClaim: check_path,
    NameClaim: check_name,
    LinesClaim: check_prose_lines,
    QuoteClaim: check_quote,
    SketchedBlock: check_sketch,
    SketchedDefinition: check_definition,
    SketchedUse: check_use,
    DependencyClaim: check_dependency,
    CommitClaim: check_commit,
    ImportClaim: check_import,
    TopicClaim: check_topic,
}
_IGNORED = unverified("the settings ignore it")


@dataclass(frozen=True)
class Checked:
    claim: Claim | None  # None for a changed file that the plan does not name
    subject: str
    outcome: Outcome
    context: CheckContext | None = None  # what the claim was checked against
    is_older: bool = False  # drift that the base had too

    @property
    def line(self) -> int:
        if self.claim is None:
            return 1
        if self.outcome.excerpt is None or self.context is None:
            return self.claim.line
        return self.context.claims.plan.line_holding(self.outcome.excerpt, self.claim.line)


def check_claim(context: CheckContext, claim: Claim) -> Outcome | None:
    """None for what turns out to be no claim."""
    settings = context.project.settings
    if is_ignored(settings, claim):
        return _IGNORED
    check = check_in_document if context.is_document else _CHECKS[type(claim)]
    outcome = check(context, claim)
    if outcome is None:
        return None
    # Only the check can tell which file a short name or a bare line number means.
    if isinstance(claim, PathClaim | LinesClaim) and is_ignored_path(settings, outcome.about or outcome.path):
        return _IGNORED
    return outcome


def is_ignored(settings: Settings, claim: Claim) -> bool:
    if isinstance(claim, PathClaim):
        return is_ignored_path(settings, normal(claim.target))
    return any(fnmatchcase(claim.target, glob) or fnmatchcase(claim.name, glob) for glob in settings.ignore_names)


def is_ignored_path(settings: Settings, path: str | None) -> bool:
    if path is None:
        return False
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in map(normal, settings.ignore_paths))
