"""Work leaves a trace, whatever its verb: a changed file that the step names, or that spells a name from the step."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from pytest_driftgate.drift.checks.outcome import not_done
from pytest_driftgate.drift.checks.verify import Checked, is_ignored
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.edits import Edits
from pytest_driftgate.plan.claims.claim import Claim, ClaimedAction, NameClaim, PathClaim, Step
from pytest_driftgate.repo.paths import is_code_path, is_test_path
from pytest_driftgate.results.spec import Severity


def with_traceless_steps(context: CheckContext, checked: list[Checked]) -> list[Checked]:
    """Each such step gets one finding, on the first piece of the project's code that it names."""
    due = {entry.claim.step for entry in checked if entry.claim}
    due -= {entry.claim.step for entry in checked if entry.claim and entry.outcome.severity is Severity.HIGH}
    steps: defaultdict[Step, list[Claim]] = defaultdict(list)
    for claim in context.claims.all:
        if claim.step and claim.step in due:
            steps[claim.step].append(claim)
    edits = Edits(context, context.history.work)
    undone = set()
    for step, claims in steps.items():
        subject = _subject(context, claims)
        if subject and not _has_a_trace(context, edits, step, claims):
            undone.add(subject)
    return [_as_undone(entry) if entry.claim in undone else entry for entry in checked]


def _subject(context: CheckContext, claims: list[Claim]) -> Claim | None:
    """None where the step's own words say what shows it to be done."""
    if any(claim.action.is_work and claim.is_firm for claim in claims):
        return None
    if any(claim.is_where_work_lands or claim.action is ClaimedAction.TOUCH for claim in claims):
        return None
    return next((claim for claim in claims if _is_the_projects_code(context, claim)), None)


def _is_the_projects_code(context: CheckContext, claim: Claim) -> bool:
    if claim.action is ClaimedAction.DISOWNED or claim.is_afterwards or is_ignored(context.project.settings, claim):
        return False
    if isinstance(claim, PathClaim):
        return is_code_path(claim.target) and context.locate(claim).now is not None
    if not isinstance(claim, NameClaim) or not claim.is_written_as_code:
        return False
    is_specific = claim.is_distinctive or claim.signature is not None or claim.name.istitle()
    return is_specific and bool(context.now.definers(claim.name))


def _has_a_trace(context: CheckContext, edits: Edits, step: Step, claims: list[Claim]) -> bool:
    first = claims[0]
    named = {path for claim in claims if isinstance(claim, PathClaim) for path in _files(context, claim)}
    if any(edits.is_worked_on(first, path) for path in named):
        return True
    spelling = re.compile(rf"\b(?:{'|'.join(map(re.escape, _words(claims)))})\b")
    for path in edits.may_differ:
        if path.endswith(".md") and (not first.is_about_comments or path == context.claims.plan.path):
            continue  # plans and logs of progress spell every name
        is_its_test = step.is_about_tests and is_test_path(path)
        text = "\n".join([*context.now.lines(path), *context.history.work.lines(path)])
        if (is_its_test or spelling.search(text)) and edits.is_worked_on(first, path):
            return True
    return False


def _files(context: CheckContext, claim: PathClaim) -> list[str]:
    return [*context.candidates(claim, context.now), *context.candidates(claim, context.history.work)]


def _words(claims: list[Claim]) -> Iterator[str]:
    """A file is known to its users by its module's name."""
    for claim in claims:
        if isinstance(claim, NameClaim):
            yield claim.name
        elif isinstance(claim, PathClaim):
            module = posixpath.splitext(claim.target.rstrip("/"))[0].removesuffix("/__init__")
            yield posixpath.basename(module)


def _as_undone(entry: Checked) -> Checked:
    state = f"No file that holds or uses `{entry.subject}` has changed since the base."
    return replace(entry, outcome=not_done(state, entry.outcome.path))
