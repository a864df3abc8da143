"""Rule 16, as plan text and as an enforced floor."""

import pytest
from sample_fix import OPTION

POLICY = "HARD-BLOCK, and show the survivors"


def status_of_16(run):
    return next(result["status"] for result in run.report["rules"]["results"] if result["rule"] == 16)


@pytest.mark.parametrize(
    "policy",
    [
        "advisory only",
        "log a warning",
        "no",
        "N/A",
        "does not block",
        "if time allows",
        "BLOCK unless time is short",
        "",
    ],
)
def test_a_softened_line_is_drift(rules, policy):
    assert rules((POLICY, policy))[16].status == "DRIFT"


@pytest.mark.parametrize("policy", ["yes", "block, not just a warning", "HARD-BLOCK, never advisory; do not advance"])
def test_firm_words_wait_for_the_floor(rules, policy):
    assert rules((POLICY, policy), ("post < pre", "`post < pre`"))[16].status == "UNCHECKED"


def test_a_hardened_plan_states_its_thresholds(rules):
    assert "90" in rules(state={"intensity": "hardened"})[16].reasons[0]
    assert rules((POLICY, f"{POLICY} (90/70/60)"), state={"intensity": "hardened"})[16].status == "UNCHECKED"


def test_the_floor_decides_the_rule(fix):
    run = fix.pytest(OPTION)
    assert (run.code, status_of_16(run), run.report["mutation"]["strict_ratchet"]) == (0, "CLEAN", True)
    fix.edit("shop/shipping.py", "    return 5", "    if amount < 0:\n        return 9\n    return 5")
    run = fix.pytest(OPTION)
    assert (run.code, status_of_16(run), run.report["rules"]["verdict"]) == (1, "DRIFT", "DRIFT")
    assert fix.driftgate("review", stdin="a\nnever negative\n" * 9).code == 0
    assert fix.pytest(OPTION).code == 0


def test_red_tests_leave_the_rule_unchecked(fix):
    fix.edit("tests/test_fee.py", "== 5", "== 1")
    run = fix.pytest(OPTION)
    assert (run.code, status_of_16(run), run.report["mutation"]["verdict"]) == (1, "UNCHECKED", "NOT_RUN")
