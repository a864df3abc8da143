"""Overrides, the plan's own '## Drift check' section, and the cap on cycles."""

import pytest
from sample_fix import OPTION, PLAN_PATH

STRAY = {"shop/tax.py": "RATE = 21\n"}
END = "## Test plan"


@pytest.mark.parametrize(
    ("text", "state", "status"),
    [
        ("## Drift check\n- **Ignore drift rule 14:** the law changed", None, "OVERRIDDEN"),
        ("", {"drift_check_overrides": [{"category": "rule-14", "justification": "the law changed"}]}, "OVERRIDDEN"),
        ("ignore drift rule 14:", None, "DRIFT"),
        ("ignore drift rule 14: <justification>", None, "DRIFT"),
        ("Do not ignore drift rule 14: the law changed", None, "DRIFT"),
        ("```\nignore drift rule 14: the law changed\n```", None, "DRIFT"),
        ("", {"drift_check_overrides": [{"category": 14}]}, "DRIFT"),
    ],
)
def test_an_override_needs_a_justification(fix, rules, text, state, status):
    fix.write(STRAY)
    result = rules((END, f"{text}\n\n{END}"), state=state)[14]
    assert result.status == status
    assert (result.reasons == ("the law changed",)) == (status == "OVERRIDDEN")


def test_an_earlier_verdict_in_the_plan_is_no_evidence(rules):
    results = rules(
        (END, f"## Drift check\nThresholds are not 90/70/60.\n```\nTODO\n```\n{END}"), state={"intensity": "hardened"}
    )
    assert (results[5].status, results[16].status) == ("CLEAN", "DRIFT")


def test_overriding_rule_16_does_not_lift_the_floor(fix):
    fix.edit(PLAN_PATH, END, f"ignore drift rule 16: in a hurry\n\n{END}")
    fix.edit("shop/shipping.py", "    return 5", "    if amount < 0:\n        return 9\n    return 5")
    run = fix.pytest(OPTION)
    assert (run.code, run.report["mutation"]["verdict"], "in a hurry" in run.output) == (1, "BLOCK", True)


def test_the_fourth_drifting_revision_is_structural_and_a_clean_one_resets(fix):
    def cycle():
        rules = fix.check(OPTION).report["rules"]
        return rules["cycle"], rules["structural"]

    fix.write(STRAY)
    seen = [cycle(), cycle()]
    for _ in range(3):
        fix.edit(PLAN_PATH, "An order", "Again. An order")
        seen.append(cycle())
    assert seen == [(1, False), (1, False), (2, False), (3, False), (4, True)]
    fix.git("checkout", "shop/tax.py")
    assert cycle() == (0, False)
