"""How a claim is judged `before` the work and `after` it."""

from collections.abc import Iterable
from dataclasses import replace

from pytest_driftgate.drift.checks.after import Delivery
from pytest_driftgate.drift.checks.fingerprint import decision_on
from pytest_driftgate.drift.checks.moved_files import one_finding_per_move
from pytest_driftgate.drift.checks.traces import with_traceless_edits
from pytest_driftgate.drift.checks.verify import Checked, check_claim, is_ignored
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.claim import Claim
from pytest_driftgate.results.spec import Category


def judge_before(context: CheckContext, claims: Iterable[Claim]) -> list[Checked]:
    checked = []
    for claim in claims:
        if outcome := check_claim(context, claim):
            checked.append(Checked(claim, outcome.excerpt or claim.subject, outcome, context))
    return checked


def judge_after(context: CheckContext, claims: Iterable[Claim]) -> list[Checked]:
    """Once the work is done, what the plan says of existing code is true only of the commit that `context` holds."""
    at_base = one_finding_per_move(judge_before(context, claims))
    delivery = Delivery(context, context.history.work, _retargets(context, at_base))
    checked = []
    for entry in at_base:
        if entry.claim is None or is_ignored(context.project.settings, entry.claim):
            checked.append(entry)
            continue
        checked += [replace(entry, outcome=outcome) for outcome in delivery.check(entry.claim, entry.outcome)]
    return with_traceless_edits(context, checked)


def _retargets(context: CheckContext, checked: list[Checked]) -> dict[Claim, str]:
    retargets = {}
    for entry in checked:
        claim, outcome = entry.claim, entry.outcome
        if claim is None or outcome.path is None or outcome.category is not Category.WRONG_FILE:
            continue
        if decision_on(context, claim, outcome) == "approved":
            retargets[claim] = outcome.path
    return retargets
