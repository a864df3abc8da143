import json

import pytest
from sample_fix import BASE, FIX, PLAN_PATH, STATE, STATE_PATH

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.gates import Gates
from pytest_driftgate.progress import Progress
from pytest_driftgate.project import Project


@pytest.fixture
def fix(repo):
    """The bug is committed, and its fix is in the work tree."""
    repo.commit(BASE)
    repo.write(FIX)
    return repo


@pytest.fixture
def rules(fix, outside_ci):
    """Edits the plan and the state, and gives each rule's result by number, as `driftgate check` finds it."""

    def check(*edits, state=None, **settings):
        for old, new in edits:
            fix.edit(PLAN_PATH, old, new)
        if state:
            fix.write({STATE_PATH: json.dumps(STATE | state)})
        gates = Gates(Project(fix.root, Settings(**({"debug_state": STATE_PATH} | settings))))
        gates.run_start_gates(Progress())
        return {result.rule: result for result in gates.report().rules.results}

    return check
