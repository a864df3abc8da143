"""`affected`: the open plans that cite what a change touches, and what they may block for."""

from dataclasses import replace

import pytest
from sample_shop import CART, SHOP

from pytest_driftgate.errors import InputError
from pytest_driftgate.report.terminal import render
from pytest_driftgate.results.spec import UNAFFECTED

MOVED = "- [ ] Modify `shop/invoice.py`\n"
PLANS = {
    "moved": MOVED,
    "renamed": "- [ ] Extend the existing `check_size()`\n",
    "rotten": "- [ ] Modify `shop/cart.py`\n- [ ] Extend the existing `parse_coupon()`\n",
    "elsewhere": "- [ ] Modify `tests/test_sum.py`, for the invoice\n- [ ] Extend the existing `parse_coupon()`\n",
    "done": f"Status: done\n\n{MOVED}",
    "ticked": MOVED.replace("[ ]", "[x]"),
    "archive/old": MOVED,
    "feature/design": MOVED,
    "feature/tasks": "- [x] Do it\n",
    "unticked": f"- [ ] Create `shop/cart.py`\n{MOVED}",
}


@pytest.fixture(scope="module", params=["before", "auto"])
def report(request, new_drift):
    drift = new_drift()
    repo = drift.repo
    base = repo.commit(SHOP | {f"plans/{name}.md": text for name, text in PLANS.items()})
    repo.git("mv", "shop/invoice.py", "shop/bill.py")
    repo.commit({"shop/cart.py": CART.replace("check_size", "check_length")})
    return drift.report(specs=["plans", "specs/*/tasks.md"], affected=True, stage=request.param, base=base)


def test_only_drift_that_the_change_causes_blocks(report):
    blocking = {spec.path: [found.subject for found in spec.findings if found.blocks] for spec in report.specs}
    assert blocking == {
        "plans/moved.md": ["shop/invoice.py"],
        "plans/renamed.md": ["check_size()"],
        "plans/rotten.md": [],
    }


def test_older_drift_is_a_note(report):
    (rotten,) = (spec for spec in report.specs if spec.path == "plans/rotten.md")
    assert not rotten.blocked
    assert rotten.notes[0].startswith("Drift older than this change, at line 2, parse_coupon()")


def test_each_other_plan_is_passed_over_with_its_reason(report):
    assert {plan.path: plan.reason for plan in report.skipped_plans} == {
        "plans/elsewhere.md": UNAFFECTED,
        "plans/done.md": "its status is done",
        "plans/ticked.md": "all its tasks are ticked",
        "plans/archive/old.md": "it is archived",
        "plans/feature/design.md": "the tasks of plans/feature/tasks.md are done",
        "plans/feature/tasks.md": UNAFFECTED,
        "plans/unticked.md": "no task is ticked, but most files that it creates exist",
        "specs/*/tasks.md": "no plan matches it",
    }


def test_to_correct_a_path_does_not_make_the_plan_this_branchs_own(drift):
    base = drift.repo.commit(SHOP | {"plans/x.md": MOVED + PLANS["rotten"]})
    drift.repo.git("mv", "shop/invoice.py", "shop/bill.py")
    drift.repo.edit("plans/x.md", "invoice", "bill")
    drift.repo.commit({"shop/unplanned.py": "A = 1\n"})
    assert drift.report(affected=True, stage="auto", base=base).passed
    drift.repo.edit("plans/x.md", "Extend", "Carefully extend")
    found = drift.again(affected=True, stage="auto", base=base)
    assert (found["parse_coupon()"], found["shop/unplanned.py"]) == ("gap", "drift-undeclared-scope")


def test_of_long_plans_only_the_claims_about_the_change_are_checked(drift):
    rest = "## Other\n\n- [ ] Extend the existing `parse_coupon()`\n" + "\n" * 500
    plans = {
        "plans/moved.md": f"## One\n\n{MOVED}{rest}",
        "plans/shifted.md": f"## One\n\n- [ ] Modify `shop/cart.py`, at line 6 (`line_total`)\n{rest}",
    }
    base = drift.repo.commit(SHOP | plans)
    drift.repo.git("mv", "shop/invoice.py", "shop/bill.py")
    drift.repo.commit({"shop/cart.py": "# A\n" * 9 + CART})
    moved, shifted = drift.report(specs=["plans"], affected=True, stage="auto", base=base).specs
    assert [found.subject for found in moved.findings if found.blocks] == ["shop/invoice.py"]
    assert (shifted.verdict, [fix.line for fix in shifted.fixes]) == ("PROCEED_ADJUSTED", [3])
    assert moved.notes == shifted.notes == ("Only the claims about what this change touches were checked.",)


def test_many_unharmed_or_skipped_plans_are_a_count_unless_verbose(report):
    (unharmed,) = (spec for spec in report.specs if not spec.blocked)
    many = replace(report, specs=(*report.specs, replace(unharmed, path="a.md"), replace(unharmed, path="b.md")))
    short = render(many, colour=False)
    assert ("none in the 3 other plans" in short, "rotten.md" in short, "moved.md" in short) == (True, False, True)
    assert ("Passed over 8 plans" in short, "done.md" in short) == (True, False)
    verbose = render(many, colour=False, verbose=True)
    assert ("rotten.md" in verbose, "done.md" in verbose) == (True, True)
    assert "rotten.md" in render(report, colour=False)


def test_a_folder_that_is_missing_is_still_an_error(shop, drift):
    with pytest.raises(InputError, match="Did you mean"):
        drift.report(specs=["plan"], affected=True)


@pytest.mark.parametrize(
    ("name", "is_open"), [("cart_tax", False), ("line_total", True), ("cart_fee", True), ("Cart.cart_tax", True)]
)
def test_a_plan_with_no_tick_is_closed_by_the_names_that_the_project_has_gained(drift, name, is_open):
    drift.repo.commit(SHOP)
    drift.repo.commit({"plans/x.md": f"Today `check_size()` raises.\n\n1. Add `{name}()` to `shop/cart.py`\n"})
    base = drift.repo.commit({"shop/cart.py": f"{CART}\n\ndef cart_tax():\n    return 1\n"})
    drift.repo.edit("shop/cart.py", "check_size", "check_length")
    assert drift.report(specs=["plans"], affected=True, base=base).passed is not is_open
