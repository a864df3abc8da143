"""Checks a claim about a commit or a tag."""

from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, gap, reinterpreted, unverified
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims.claim import CommitClaim
from pytest_driftgate.repo.git import Git


def check_commit(context: CheckContext, claim: CommitClaim) -> Outcome:
    git = context.project.git
    commit = git.commit(claim.target) if git.head else None
    if commit is None:
        # Squashing erases commits, so absence counts only where the plan builds on it.
        if claim.is_needed and not claim.is_to_be_made and _would_hold(git, claim.target):
            return gap(f"This repository has no commit or tag {claim.target}.", claim.target)
        return unverified("this clone does not hold it")
    if claim.is_needed and not git.is_shallow and not git.is_ancestor(commit, "HEAD"):
        state = f"{commit[:10]} exists, but is not in the history of HEAD."
        return reinterpreted(state, "Merge it, unless it landed squashed.")
    return confirmed(f"It is commit {commit[:10]}.")


def _would_hold(git: Git, revision: str) -> bool:
    if not git.head or git.is_shallow:
        return False
    is_tag = "." in revision
    # CI often fetches no tags.
    return not is_tag or bool(git.ask("tag", "--list")) or not git.ask("remote")
