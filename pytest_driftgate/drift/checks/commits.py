"""Checks a claim about a commit or a tag."""

import re

from pytest_driftgate.drift.checks.outcome import Outcome, confirmed, gap, reinterpreted, unverified
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.plan.claims import vocabulary as words
from pytest_driftgate.plan.claims.mention import ClaimedAction, Mention

_BUILDS_ON = re.compile(r"\b(?:depends? on|requires?|builds? on|based on|after|landed|merged|prerequisite)\b")


def check_commit(context: CheckContext, mention: Mention) -> Outcome:
    git = context.project.git
    commit = git.commit(mention.target) if git.head else None
    is_needed = (
        _BUILDS_ON.search(mention.before) is not None
        and not mention.afterwards
        and mention.action is not ClaimedAction.DISOWNED
    )
    if commit is None:
        # Squashing erases commits, and CI often fetches no tags, so absence says little.
        has_others = "." not in mention.target or bool(git.ask("tag", "--list")) or not git.ask("remote")
        if is_needed and git.head and not git.is_shallow and has_others and not words.CREATING.search(mention.before):
            return gap(f"This repository has no commit or tag {mention.target}.", mention.target)
        return unverified("this clone does not hold it")
    if is_needed and not git.is_shallow and not git.is_ancestor(commit, "HEAD"):
        state = f"{commit[:10]} exists, but is not in the history of HEAD."
        return reinterpreted(state, "Merge it, unless it landed squashed.")
    return confirmed(f"It is commit {commit[:10]}.")
