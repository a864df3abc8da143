"""Imports in a plan's code blocks."""

import pytest
from sample_shop import CART

FILES = {
    ".gitignore": "_version.py\n",
    "shop/api.py": "from shop.cart import line_total as total\n",
    "shop/lazy.py": "def __getattr__(name):\n    return name\n",
    "shop/tax.py": "# tax_table was dropped\n",
    "alembic/env.py": "",
    "tests/attrs/__init__.py": "",
}


def block(code):
    return f"\n\n```python\n{code}\n```\n"


def drifted(result):
    return [(found.subject, found.category) for found in result.findings if found.category != "confirmed"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from shop.cart import line_total, MAX_ITEMS", []),
        ("from shop import cart", []),
        ("from shop.api import total", []),
        ("from shop.cart import line_totals", [("line_totals", "gap")]),
        ("from shop.cart import render_invoice", [("render_invoice", "drift-wrong-file")]),
        ("from shop.coupon import parse, Coupon", [("shop.coupon", "gap")]),
        ("# shop/fee.py\nfrom .cart import line_total, line_totals", [("line_totals", "gap")]),
        ("# src/shop/api/fee.py\nfrom ..cart import line_total", []),
        ("import shop.coupon", [("shop.coupon", "gap")]),
        ("from shop.tax import tax_table", [("tax_table", "gap")]),
    ],
)
def test_an_import_from_the_project_is_checked(row, text, expected):
    result = row(block("{}"), FILES).result
    assert result.findings
    assert drifted(result) == expected


@pytest.mark.parametrize(
    "text", ["from alembic import op", "from attrs import define", "import json", "from .a import b"]
)
def test_an_import_from_another_package_is_no_claim(row, text):
    assert row(block("{}"), FILES).categories == {}


@pytest.mark.parametrize(
    "text",
    [
        "- Create: `shop/coupon.py`" + block("from shop.coupon import parse"),
        "- Create: `shop/rules/coupon.py`" + block("from shop.rules import parse"),
        "- Modify: `shop/cart.py`" + block("from shop.cart import discount"),
        "Add `discount()`." + block("from shop.cart import discount"),
        block("from shop.cart import discount") + block("def discount(): ..."),
        "## Out of scope" + block("import shop.coupon"),
        block("from shop.lazy import line_total"),
        block("from shop._version import version"),
    ],
)
def test_what_may_yet_come_is_no_gap(row, text):
    result = row(files=FILES).result
    assert result.verdict == "PROCEED"
    assert result.unverified


def test_a_project_that_requires_its_own_extras_is_still_checked(drift):
    manifest = '[project]\nname = "Shop"\n[project.optional-dependencies]\nall = ["shop[test]"]\n'
    assert drift(block("import shop.coupon"), {"pyproject.toml": manifest}) == {"shop.coupon": "gap"}


def test_a_moved_module_is_one_decision_with_its_path(drift):
    plan = "- Modify: `shop/cart.py`" + block("from shop.cart import line_total, cart_total")
    drift(plan, later={"shop/cart.py": None, "shop/basket.py": CART})
    assert drifted(drift.result) == [("shop/cart.py", "drift-wrong-file"), ("shop.cart", "drift-wrong-file")]
    assert len({found.fingerprint for found in drift.result.findings}) == 1


def test_a_name_that_was_removed_is_a_gap_though_the_plan_edits_its_file(drift):
    plan = "- Modify: `shop/cart.py`" + block("from shop.cart import MAX_ITEMS")
    assert drift(plan, later={"shop/cart.py": CART.replace("MAX_ITEMS", "LIMIT")})["MAX_ITEMS"] == "gap"


def test_after_the_work_a_name_that_the_change_made_is_confirmed(drift):
    drift(block("from shop.cart import discount"))
    (drift.repo.root / "shop/cart.py").write_text(CART + "\n\ndef discount():\n    return 1\n")
    assert drift.again(stage="after", base="HEAD")["discount"] == "confirmed"
