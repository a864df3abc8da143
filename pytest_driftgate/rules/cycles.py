"""Counts the revisions of a plan and its state that ended in DRIFT since the last CLEAN."""

import hashlib
from collections.abc import Sequence

from pytest_driftgate.results.rules import RuleResult, Status
from pytest_driftgate.rules.rule import Case

MOST_CYCLES = 3
_RULE_PREFIX = "rule-"


def count_cycle(case: Case, results: Sequence[RuleResult]) -> int:
    """The same revision counts once, however often it is run.

    The file has a line for each revision's digest, and one for each rule that drifted and has not held since.
    """
    drifting = _rules_with(Status.DRIFT, results)
    with case.project.store.noting_failure():
        folder = case.project.store.cache().folder("cycles")
        path = folder.path / _digest(case.project.relative(case.state.path))
        earlier = path.read_text("ascii", "replace").split() if path.is_file() else []

        # A run that could not look at a rule does not show that it is mended.
        not_retried = [rule for rule in _rules_with(Status.UNCHECKED, results) if rule in earlier]
        revisions = []
        if drifting or not_retried:
            revisions = [line for line in earlier if not line.startswith(_RULE_PREFIX)]
        revision = _digest(case.plan.text.split(), case.state.content)
        if drifting and revision not in revisions:
            revisions.append(revision)

        lines = [*revisions, *drifting, *not_retried]
        if lines != earlier:
            folder.store(path.name, "\n".join(lines))
        return len(revisions)
    return 1 if drifting else 0  # nothing can be written, so each run is the first


def _rules_with(status: Status, results: Sequence[RuleResult]) -> list[str]:
    return [f"{_RULE_PREFIX}{result.rule}" for result in results if result.status is status]


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
