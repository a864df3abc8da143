from pathlib import Path

import pytest

from pytest_driftgate.acceptance.records.document import Document
from pytest_driftgate.acceptance.uat.criteria import criteria_of, is_for_a_person, must_haves_of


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
