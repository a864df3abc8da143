"""Checks every claim of a plan, each by the check for its kind."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.drift.checks.after import Delivery
from pytest_driftgate.drift.checks.commits import check_commit
from pytest_driftgate.drift.checks.dependencies import check_requirement
from pytest_driftgate.drift.checks.names import check_name
from pytest_driftgate.drift.checks.outcome import Outcome, unverified
from pytest_driftgate.drift.checks.paths import check_path
from pytest_driftgate.drift.checks.prose_lines import check_prose_lines
from pytest_driftgate.drift.checks.quotes import check_quote
from pytest_driftgate.drift.checks.scope import check_scope
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.resolve import normal
from pytest_driftgate.plan.claims.mention import Kind, Mention

_CHECKS: dict[Kind, Callable[[CheckContext, Mention], Outcome | None]] = {
    Kind.PATH: check_path,
    Kind.NAME: check_name,
    Kind.LINES: check_prose_lines,
    Kind.CODE: check_quote,
    Kind.QUOTE: check_quote,
    Kind.REQUIREMENT: check_requirement,
    Kind.COMMIT: check_commit,
}


@dataclass(frozen=True)
class Checked:
    mention: Mention | None  # None for a changed file that the plan does not name
    subject: str
    outcome: Outcome


def verify(context: CheckContext, others: Sequence[CheckContext]) -> list[Checked]:
    """`others` are the plans checked in the same run, any of which may account for a changed file."""
    settings = context.project.settings
    context.trace_missing_files()
    delivery = Delivery(context) if context.is_after else None
    checked = list(_claims(context, delivery))
    if delivery is None:
        beyond = [Checked(m, m.subject, outcome) for m, outcome in check_scope(context) if not _is_ignored(settings, m)]
    else:
        strays = delivery.strays([Delivery(other) for other in others])
        beyond = [Checked(None, path, outcome) for path, outcome in strays]
    return checked + [entry for entry in beyond if not _is_ignored_path(settings, entry.outcome.path)]


def _claims(context: CheckContext, delivery: Delivery | None) -> Iterator[Checked]:
    settings = context.project.settings
    for mention in context.claims.mentions:
        if _is_ignored(settings, mention):
            yield Checked(mention, mention.subject, unverified("the settings ignore it"))
        elif outcome := _CHECKS[mention.kind](context, mention):
            if mention.kind in (Kind.PATH, Kind.LINES) and _is_ignored_path(settings, outcome.about or outcome.path):
                outcome = unverified("the settings ignore it")
            yield Checked(mention, mention.subject, delivery.judge(mention, outcome) if delivery else outcome)


def _is_ignored(settings: Settings, mention: Mention) -> bool:
    if mention.kind is Kind.PATH:
        return _is_ignored_path(settings, normal(mention.target))
    spellings = (mention.target, mention.name)
    return any(fnmatchcase(name, pattern) for name in spellings for pattern in settings.ignore_names)


def _is_ignored_path(settings: Settings, path: str | None) -> bool:
    patterns = map(normal, settings.ignore_paths)
    if path is None:
        return False
    return any(fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*") for pattern in patterns)
