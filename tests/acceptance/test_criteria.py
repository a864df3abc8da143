from pathlib import Path

import pytest

from pytest_driftgate.acceptance.records.document import Document
from pytest_driftgate.acceptance.uat.checkpoints import for_lone_plan
from pytest_driftgate.acceptance.uat.criteria import criteria_of, is_for_a_person, must_haves_of
from pytest_driftgate.rules import templates


@pytest.mark.parametrize(
    ("text", "criteria"),
    [
        ("## 3. Acceptance Criteria\n1. [x] Shows a total\n\n## Notes\n- Later", ["Shows a total"]),
        ("**Acceptance criteria:**\n- Shows a total\n- Is blue\n\nOther prose.", ["Shows a total", "Is blue"]),
        ("## Task 1\nDone when:\n- Shows a total\n## Task 2\n- **Acceptance:** Is blue", ["Shows a total", "Is blue"]),
        ("## Definition of done\n\nShows a total.\nIs blue.", ["Shows a total. Is blue."]),
        ("## Acceptance\n| ID | What |\n|---|---|\n| AC1 | Is blue |", ["AC1: Is blue"]),
        ("## Acceptance\n```\nGiven a cart\nThen a total\n```\n```sh\nmake\n```", ["Given a cart Then a total"]),
        ("## Acceptance\n- Export:\n  - has a preview\n  - is fast", ["Export: has a preview", "Export: is fast"]),
        ("## Success criteria\n### Automated checks\n- It migrates\n### Manual\n- Is blue", ["Is blue"]),
        ("<acceptance_criteria>\n- Is blue\n</acceptance_criteria>", ["Is blue"]),
        ("Acceptance is for later.\n\n- Is blue", []),
    ],
)
def test_criteria_as_plans_write_them(text, criteria):
    assert criteria_of(Document(Path("x.md"), f"# Acceptance of carts\n\n{text}\n")) == criteria


@pytest.mark.parametrize(
    ("criterion", "asked"),
    [
        ("The history lists each commit with its author", True),
        ("A visitor exits the wizard with Escape", True),
        ("The user can check out after entering a password", True),
        ("Run the importer and see a progress bar", True),
        ("The page shows the coverage of each policy", True),
        ("All existing tests still pass", False),
        ("Run `make migrate`", False),
        ("The script exits 0", False),
        ("Coverage stays above 90%", False),
        ("`shop/tax.py` exists", False),
        ("The build is green", False),
    ],
)
def test_what_only_a_person_can_judge(criterion, asked):
    assert is_for_a_person(criterion) == asked


@pytest.mark.parametrize(("truths", "expected"), [("The total is shown", ["The total is shown"]), ("7", [])])
def test_truths_that_are_no_list(tmp_path, truths, expected):
    assert must_haves_of(Document(tmp_path, f"---\nmust_haves:\n  truths: {truths}\n---\n")) == expected


def checkpoints_of(tmp_path, text):
    (tmp_path / "x.md").write_text(text)
    return for_lone_plan(tmp_path / "x.md")


def test_criteria_that_share_a_checkpoint_are_sentences(tmp_path):
    checkpoints = checkpoints_of(tmp_path, "## Acceptance\n- A.\n- B.\n- C\n- D?\n- E\n- F\n")
    assert [checkpoint.get("Expected") for checkpoint in checkpoints] == ["A. B.", "C. D?", "E. F."]


@pytest.mark.parametrize(
    ("text", "bug", "criteria"),
    [
        ("# Fee\n\n## Bug statement\nIt is charged\ntwice.\n", "It is charged twice.", []),
        ("# Fee\n\n## Repro steps\nPay twice.\n", "Pay twice.", []),
        ("# Bugfix Requirements\n", "Bugfix Requirements.", []),
        ("# Bug: two fees\n\n## Done when\n- A\n- B\n- C\n", "Bug: two fees.", ["A.", "B. C."]),
        (templates.bug_plan("two-fees", templates.SIGNATURE, "t.py", lean=True), "two-fees.", []),
    ],
)
def test_a_bugs_plan_asks_first_whether_it_is_gone(tmp_path, text, bug, criteria):
    first, *rest = checkpoints_of(tmp_path, text)
    assert (first.get("Scenario"), first.get("Expected")) == (f"Repeat the steps of the bug: {bug}", "The bug is gone.")
    assert [checkpoint.get("Expected") for checkpoint in rest] == criteria


def test_a_plan_about_bugs_is_no_bug_fix(tmp_path):
    [checkpoint] = checkpoints_of(tmp_path, "# Bug tracker\n\n## Bug list page\n\n## Done when\n- It lists them\n")
    assert checkpoint.get("Expected") == "It lists them"


def test_a_new_plan_has_criteria_to_fill_in(tmp_path):
    plan = templates.feature_plan("fees")
    filled = plan.replace("<fill-in: what a person will see once it works>", "The cart shows no fee")
    assert [checkpoint.get("Expected") for checkpoint in checkpoints_of(tmp_path, filled)] == ["The cart shows no fee"]
    assert "fill-in" not in checkpoints_of(tmp_path, plan)[0].get("Expected")
