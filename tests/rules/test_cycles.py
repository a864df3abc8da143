"""The count of revisions that drifted."""

from sample_fix import PLAN, PLAN_PATH, STATE_PATH

from pytest_driftgate.api import Rule, Settings, Unchecked
from pytest_driftgate.plan.library import PlanLibrary
from pytest_driftgate.project import Project
from pytest_driftgate.results.mutation import MutationResult, MutationVerdict
from pytest_driftgate.rules.gate import RulesGate
from pytest_driftgate.rules.locate import find_case


def cannot_look(case):
    raise Unchecked("It runs under pytest.")


def cycle(fix, revision, check=lambda case: None, floor=None):
    """Rule 15 is unchecked in each of these runs, and never drifts."""
    fix.write({PLAN_PATH: PLAN + "\nAgain." * revision})
    project = Project(fix.root, Settings(skip_rules=[14]))
    gate = RulesGate(find_case(project, PlanLibrary(project), STATE_PATH), [Rule(18, "Own", check)])
    return gate.result(floor and MutationResult(MutationVerdict(floor), blocked=floor == "BLOCK")).cycle


def test_only_a_run_that_looked_at_the_drifting_rule_resets_it(fix, outside_ci):
    assert [cycle(fix, revision, lambda case: "wrong") for revision in (1, 2)] == [1, 2]
    assert [cycle(fix, revision, cannot_look) for revision in (2, 3)] == [2, 2]
    assert cycle(fix, 3, lambda case: "wrong") == 3
    assert cycle(fix, 3) == 0


def test_a_block_by_the_floor_stands_until_the_floor_has_a_verdict(fix, outside_ci):
    assert [cycle(fix, 1, floor=floor) for floor in ("BLOCK", None, "SHARD", "ERROR", "PASS")] == [1, 1, 1, 1, 0]
