"""What a plan takes to exist without saying so, in a project whose libraries could own any name."""

import pytest
from sample_shop import CART, SHOP

TAX = "TAX_RATES = []\nTAX_BANDS = []\nclass Till: ...\n\ndef round_tax_down(tax):\n    return tax\n"
FILES = {"requirements.txt": "httpx\n", ".gitignore": "shop/_version.py\n", "shop/tax.py": TAX}
OLD_ENTRIES = "- `line_total`: one line\n- `cart_total`: all\n- `check_size`: the limit\n"
SKETCH = "```python\ndef apply_fees(total): ...\n```"
GAPS = {
    "Write `export_cart()` using `cart_total_cents()`.": "cart_total_cents()",
    "Replace the loop with a call to `line_totals()`.": "line_totals()",
    "Cap it at `MAX_ITEMS_ALLOWED`.": "MAX_ITEMS_ALLOWED",
    "Speed up `find_items()` with a cache.": "find_items()",
    "Hook the fee into `Till.open_drawer()`.": "Till.open_drawer()",
    "Use `PAGE_SIZE` from `shop/cart.py`.": "PAGE_SIZE",
    "Time the sums (`line_total`, `apply_fees`).": "apply_fees",
    f"{OLD_ENTRIES}- `apply_fees`: the fees": "apply_fees",
    "Readers: `shop/cart.py` and `shop/fees.py`": "shop/fees.py",
    f"Add the tip to `apply_fees()`:\n\n{SKETCH}": "apply_fees()",
    "Remove the rounding from `apply_fees`.": "apply_fees",
    "Move `apply_fees()` from `shop/cart.py` to `shop/fees.py`.": "apply_fees()",
    "Update [the fees](../shop/fees.py).": "[the fees](../shop/fees.py)",
    "| File | Change |\n|---|---|\n| `shop/fees.py` | Fix the rounding |": "shop/fees.py",
    "Add `apply_fees()` to `shop/fees.py`.": "shop/fees.py",
}
SOUND = [
    "Write `export_cart()` using `raise_for_status()`.",
    "Add a call to `raise_for_status()`.",
    "Factor the check out of `check_size()` into `_ensure_small()`.\n\nCall `_ensure_small()` first.",
    "Wrap `raise_for_status()` in a retry loop.",
    "Read `MAX_ITEMS_ALLOWED` from the environment.",
    "Return `total_cents`, and log `cart_size`.",
    "Write `shop/sums.py` with `line_total` and `apply_fees`.",
    "Time `apply_fees` and `apply_tips`.",
    "Time `line_total` and `apply_fees`.\n\n- `apply_fees`: the fees",
    f"{OLD_ENTRIES}- `apply_fees`: adds the fees",
    "- `line_total`: one line\n- `apply_fees`: the fees",
    OLD_ENTRIES.replace("- ", "- [ ] ") + "- [ ] `apply_fees`: the fees",
    "Readers: `shop/cart.py` and `shop/_version.py`",
    f"{SKETCH}\n\nAdd the tip to `apply_fees()`.",
    f"The rounding happens in `apply_fees()`.\n\n{SKETCH}",
    "The rounding happens in `apply_fees()`.\n\n- `apply_fees()`: the fees",
    "Write `apply_fees()` in `shop/fees.py`.\n\nAdd a docstring to `shop/fees.py`.",
    "Move `line_total()` to `shop/fees.py`.\n\nAdd a check to `line_total()` in `shop/fees.py`.",
    "Update [their fees](../../billing/fees.py).",
    "Create [the fees](../shop/fees.py), then update `shop/fees.py`.",
    "Add a row to `TAX_RATES` and `_BANDS`.",
    "Time `round_tax`.",
    "Move `_round_tax_down` into `shop/cart.py`.",
    "| File | Purpose |\n|---|---|\n| `shop/fees.py` | Convert the fees |",
    "| File | Change |\n|---|---|\n| `shop/fees.py` | Convert the fees (new) |",
    "Add `export_cart()`. `cart_total_cents()` gives it the sum.",
    "The Stripe docs show `cart_total_cents`.",
    "Add a test to `tests/test_fees.py`.",
]


def high(result):
    return [finding.subject for finding in result.findings if finding.severity == "HIGH"]


@pytest.mark.parametrize("text", [*GAPS, *SOUND])
def test_an_absent_thing_is_a_gap_only_where_the_plan_leans_on_it(row, text):
    assert high(row(files=FILES).result) == ([GAPS[text]] if text in GAPS else [])


def test_a_real_function_in_an_invented_file_points_at_its_own(drift):
    drift("Add a check to `line_total()` in `shop/sums.py`.")
    assert (drift.only.category, drift.only.actual_path) == ("drift-wrong-file", "shop/cart.py")


def test_a_plan_beside_it_may_draw_the_file(drift):
    design = {"plans/design.md": "```\nshop/\n├── cart.py\n└── fees.py\n```"}
    assert drift("Add the rates to `shop/fees.py`.", design) == {"shop/fees.py": "unverified"}


def test_the_plan_s_own_work_does_not_make_the_rest_of_a_series_old(drift):
    work = {"shop/cart.py": CART + "\n\ndef apply_tips(total):\n    return total\n"}
    drift.repo.commit(SHOP)
    drift.repo.commit(work | {"plans/x.md": "Sums: `apply_tips`, `apply_fees`"})
    assert drift.again()["apply_fees"] == "unverified"
