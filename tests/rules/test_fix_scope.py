"""Rule 14."""

import pytest

DECLARED = "- Files modified: `shop/shipping.py`"
NEXT_TASK = "### T0b"
CHAR_TEST = "### T1 — char-test-tax\nPin the tax.\n\n"
REFACTOR = "### T2 — refactor-tax\n- Files modified: shop/tax.py\n- Mutation check: post ≥ pre\n\n"
CONSTRAINT = "Recommend a contract test"


@pytest.mark.parametrize(
    "spelling",
    [
        "**Files Modified:** ./shop/shipping.py",
        "- **Files modified**:\n  - `shop\\shipping.py:2` (not `shop/tax.py`)\n  - tests/test_limit.py",
        "FILES MODIFIED: [shipping](shop/shipping.py) — leave shop/tax.py alone",
        "- Files modified: `shipping.py`",
        "- Files modified: `shop/shipping.py`, `CHANGELOG.md`",
    ],
)
def test_the_declaration_may_be_spelled_in_any_usual_way(rules, spelling):
    assert rules((DECLARED, spelling), ("T-fix — fix-limit", "T‑fix‑limit"))[14].status == "CLEAN"


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        ((DECLARED, f"{DECLARED}, `shop/tax.py`"), "limit.md:29: T-fix modifies shop/tax.py"),
        ((DECLARED, f"{DECLARED}\n- Files modified:\n  - shop/tax.py"), "T-fix modifies shop/tax.py"),
        ((DECLARED, "- Files modified: none yet"), "names no file"),
        (("### T-fix", "### T1"), "no '### T-fix' task"),
    ],
)
def test_the_plan_must_keep_the_fix_within_the_cause(rules, edit, reason):
    result = rules(edit)[14]
    assert result.status == "DRIFT"
    assert reason in result.reasons[0]


def test_a_cause_must_be_confirmed(rules):
    result = rules(state={"root_cause_hypotheses": [{"status": "open", "file_paths": ["shop/shipping.py"]}]})[14]
    assert (result.status, "'confirmed'" in result.reasons[0]) == ("DRIFT", True)


@pytest.mark.parametrize("files", [{"shop/tax.py": "RATE = 21\n"}, {"shop/tax.py": None}, {"shop/new.py": "X = 1\n"}])
def test_a_real_change_outside_the_cause_is_drift(fix, rules, files):
    fix.write(files)
    (reason,) = rules()[14].reasons
    assert reason.startswith(f"{next(iter(files))} changed since")


def test_tests_and_documents_are_free_to_change(fix, rules):
    base = fix.git("rev-parse", "HEAD")
    fix.commit({"CHANGES.md": "Fixed.\n", "tests/helpers.py": "X = 1\n", "conftest.py": ""})
    assert rules(base=base)[14].status == "CLEAN"


@pytest.mark.parametrize(
    ("edit", "status"),
    [
        ((NEXT_TASK, CHAR_TEST + REFACTOR + NEXT_TASK), "CLEAN"),
        ((NEXT_TASK, REFACTOR + CHAR_TEST + NEXT_TASK), "DRIFT"),
        ((NEXT_TASK, CHAR_TEST + REFACTOR.replace("Mutation check", "Note") + NEXT_TASK), "DRIFT"),
        ((CONSTRAINT, f"Type constraint, accepted.\n- Files modified: shop/tax.py\n\n{CONSTRAINT}"), "CLEAN"),
        ((CONSTRAINT, f"Type constraint, to be accepted.\n- Files modified: shop/tax.py\n\n{CONSTRAINT}"), "DRIFT"),
    ],
)
def test_another_file_needs_a_guarded_task_of_its_own(fix, rules, edit, status):
    fix.write({"shop/tax.py": "RATE = 21\n"})
    assert rules(edit)[14].status == status


def test_with_no_base_the_rule_is_unchecked_and_not_clean(fix, rules):
    fix.git("update-ref", "-d", "HEAD")
    assert rules()[14].status == "UNCHECKED"


def test_product_code_with_the_name_of_a_test_is_not_free_to_change(fix, rules):
    fix.write({"shop/ab_test.py": "SHARE = 0.5\n"})
    (reason,) = rules()[14].reasons
    assert reason.startswith("shop/ab_test.py changed since")
    assert "T-fix modifies shop/ab_test.py" in rules((DECLARED, f"{DECLARED}, `shop/ab_test.py`"))[14].reasons[0]
