"""An edit that relaxes a plan or a state is pointed out."""

import json

import pytest
from sample_fix import BASE, STATE, STATE_PATH
from sample_repo import SampleRepo

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.loosening.edits import loosenings
from pytest_driftgate.project import Project

PLAN = """\
# Coupons

- [x] Modify `shop/tax.py`
- [ ] Create `shop/coupon.py`
- [ ] Apply it in the checkout

## Acceptance criteria

- An expired coupon is refused.
"""
TASK = "- [ ] Apply it in the checkout\n"
# The text to replace, what replaces it, and what is said.
EDITS = {
    "ignore": ("checkout", "checkout <!-- driftgate: ignore -->", "has the gate ignore: - [ ] Apply it"),
    "drop": (TASK, "", "drops the task: Apply it in the checkout"),
    "strike": ("Apply it in the checkout", "~~Apply it in the checkout~~", "drops the task"),
    "criterion": ("- An expired coupon is refused.\n", "", "drops the criterion: An expired coupon is refused."),
    "done": ("# Coupons\n", "# Coupons\n\nStatus: done\n", "marks the plan as done, with tasks still open"),
    "given_up": ("# Coupons\n", "# Coupons\n\nStatus: abandoned\n", "marks the plan as abandoned"),
    "override": ("# Coupons\n", "# Coupons\n\nIgnore drift rule 15: it is vendored\n", "overrides rule 15"),
    "skip": (TASK, "- [x] Apply it in the checkout (skipped)\n", "calls off the task"),
    "tick": ("[ ]", "[x]", None),
    "reword": ("in the checkout", "at the checkout page", None),
    "recast": ("Apply it in the checkout", "At checkout, see that the right coupon applies", None),
    "lengthen": ("Create `shop/coupon.py`", "With the rules that sales gave us, create `shop/coupon.py` anew", None),
    "swap": ("Apply it in the checkout", "Log each visit to the checkout page", "drops the task"),
    "excuse": (TASK, "\nAfter a long talk with sales, we chose not to apply it in the checkout.\n", "drops the task"),
    "add": (TASK, f"- [ ] Log it\n{TASK}", None),
    "tidy": ("- [x] Modify `shop/tax.py`\n", "", None),
    "crlf": ("\n", "\r\n", None),
}


@pytest.fixture(scope="module")
def said(tmp_path_factory):
    repo = SampleRepo(tmp_path_factory.mktemp("loosened") / "project")
    others = {"removed": "- [ ] Write it\n", "finished": "- [x] Test it\n", "moved": "- [ ] Ship it to everyone\n"}
    base = repo.commit({f"plans/{name}.md": text for name, text in (dict.fromkeys(EDITS, PLAN) | others).items()})
    for name, (old, new, _) in EDITS.items():
        repo.edit(f"plans/{name}.md", old, new)
    repo.git("mv", "plans/moved.md", "plans/later.md")
    repo.write({"plans/archive/x.md": "- [ ] Do it another day\n"})
    repo.commit({"plans/removed.md": None, "plans/finished.md": None})
    by_plan = {}
    for loosening in loosenings(Project(repo.root, Settings(specs=["plans"], base=base))):
        by_plan.setdefault(loosening.path.removeprefix("plans/").removesuffix(".md"), []).append(loosening.what)
    return by_plan


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_counts_only_if_it_asks_for_less(said, name):
    expected = EDITS[name][-1]
    assert [what.startswith(expected or "\0") for what in said.get(name, [])] == ([True] if expected else [])


def test_only_an_open_plan_counts_when_it_is_removed_or_archived(said):
    assert {name: what for name, what in said.items() if name not in EDITS} == {
        "removed": ["removes a plan that is not marked as done"],
        "archive/x": ["archives the plan, with tasks still open"],
    }


def test_a_relaxed_state(repo, outside_ci):
    cause = {"status": "confirmed", "file_paths": ["shop/shipping.py", "shop/tax.py"]}
    override = {"category": "rule 12", "justification": "it is vendored"}
    loose = {
        "intensity": "standard",
        "lean": True,
        "root_cause_hypotheses": [cause],
        "drift_check_overrides": [override],
    }
    base = repo.commit(BASE | {STATE_PATH: json.dumps(STATE | {"intensity": "hardened"})})
    repo.commit({STATE_PATH: json.dumps(STATE | loose)})
    found = loosenings(Project(repo.root, Settings(debug_state=STATE_PATH, base=base)))
    assert [loosening.what for loosening in found] == [
        "overrides rule 12, because: it is vendored",
        "adds shop/tax.py to the implicated files",
        "lowers the intensity from hardened to standard",
        "makes the plan lean, which skips rules 7 to 11",
    ]
