"""Undeclared scope before the work, and the check of the work after it."""

import pytest
from sample_shop import CART

EDITED = {"shop/cart.py": CART.replace("price * quantity", "round(price * quantity)")}


@pytest.mark.parametrize(
    "text",
    [
        "Rename `cart_total` to `basket_total`.",
        "Delete the `cart_total()` function.",
        "Add a required `currency` parameter to `cart_total`.",
        "Change `cart_total(lines)` to `cart_total(lines, currency)`.",
        "- Delete: `shop/cart.py`",
        "In `shop/cart.py`, `cart_total` is removed.",
        "- `cart_total` → `basket_total` (rename)",
        "Run `git mv shop/cart.py shop/basket.py`.",
    ],
)
def test_a_user_outside_the_plan_is_undeclared_scope(row, text):
    found = row("{}\n\n- Modify: `shop/cart.py`\n").only
    assert (found.category, found.actual_path, found.actual_line) == ("drift-undeclared-scope", "shop/invoice.py", 1)


@pytest.mark.parametrize(
    "text",
    [
        "Rename `cart_total` to `basket_total`.\n\n- Modify: `shop/invoice.py`",
        "Rename `cart_total` to `basket_total`, and update all callers.",
        "Rename `cart_total` to `basket_total`, keeping an alias.",
        "Rename `line_total` to `row_total`.",
        "Remove the `cart_total` import.",
        "Add a `currency` parameter to `cart_total`.",
        "Change `cart_total(lines)` to `cart_total(lines, currency=None)`.",
    ],
)
def test_a_change_that_breaks_no_unnamed_file_is_sound(row, text):
    assert row("{}\n\n- Modify: `shop/cart.py`\n").result.verdict == "PROCEED"


def test_a_move_that_is_done_breaks_nobody(drift):
    before = {"shop/fees.py": "def late_fee():\n    return 1\n"}
    moved = {
        "shop/fees.py": "",
        "shop/late.py": before["shop/fees.py"],
        "shop/due.py": "from shop.late import late_fee",
    }
    drift("Move `late_fee` to `shop/late.py`.", before, moved)
    assert drift.result.verdict == "PROCEED_ADJUSTED"


@pytest.mark.parametrize(
    ("user", "is_user"),
    [
        ("from . import cart\ncart.check_size([])\n", True),
        ("import shop.cart as c\nc.check_size([])\n", True),
        ("from .cart import *\ncheck_size([])\n", True),
        ("from other import check_size\n", False),
        ("import shop.cart  # check_size\n", False),
    ],
)
def test_users_are_found_by_their_imports(drift, user, is_user):
    drift("Delete `check_size` from `shop/cart.py`.", {"shop/user.py": user})
    assert drift.result.blocked is is_user


@pytest.mark.parametrize(
    ("plan", "work", "problem"),
    [
        ("- Create: `shop/tax.py`", {"shop/tax.py": "RATE = 1\n", "tests/test_tax.py": "", "NEWS.md": "Tax."}, None),
        ("- Create: `shop/tax.py`", {"NEWS.md": "Tax."}, ("shop/tax.py", "gap")),
        ("- Modify: `shop/cart.py:6` (`line_total`)", {"shop/cart.py": "import os\n" + EDITED["shop/cart.py"]}, None),
        ("- Modify: `shop/cart.py`", {"NEWS.md": "Tax."}, ("shop/cart.py", "gap")),
        ("Update `line_total()` to round.", EDITED, None),
        ("Raise `MAX_ITEMS` to 100 in `shop/cart.py`.", EDITED, ("MAX_ITEMS", "gap")),
        ("Add `round_price()` to `shop/cart.py`.", EDITED, ("round_price()", "gap")),
        ("Delete `check_size` from `shop/cart.py`.", EDITED, ("check_size", "gap")),
        ("- Delete: `shop/invoice.py`", {"shop/invoice.py": None}, None),
        ("- Delete: `shop/invoice.py`", {"NEWS.md": "Tax."}, ("shop/invoice.py", "gap")),
        ("- Create: `shop/tax.py`", {"shop/tax.py": "RATE = 1\n"} | EDITED, ("shop/cart.py", "drift-undeclared-scope")),
    ],
)
def test_after_the_work(drift, plan, work, problem):
    found = drift(plan, later=work, stage="after")
    assert [entry for entry in found.items() if entry[1] != "confirmed"] == [problem] * bool(problem)


def test_plans_in_one_run_share_the_change(drift):
    drift("- Create: `shop/tax.py`", {"plans/y.md": "- Modify: `shop/cart.py`"}, {"shop/tax.py": "RATE = 1\n"} | EDITED)
    assert drift.report(specs=["plans"], stage="after").passed


def test_a_re_export_survives_a_new_signature(drift):
    drift("Change the signature of `cart_total()`.", {"shop/api.py": "from shop.cart import cart_total\n"})
    users = {found.actual_path for found in drift.result.findings if found.category == "drift-undeclared-scope"}
    assert "shop/invoice.py" in users
    assert "shop/api.py" not in users


@pytest.mark.parametrize(("tasks", "blocks"), [("- [ ] Modify `shop/invoice.py`\n", False), ("- [ ] Rest\n", True)])
def test_a_user_may_be_named_by_another_file_of_the_same_plan(drift, tasks, blocks):
    drift("Nothing.\n", {"specs/1/plan.md": "- Delete: `shop/cart.py`\n", "specs/1/tasks.md": tasks})
    drift.again(specs=["specs/1/plan.md"])
    assert drift.result.blocked is blocks
