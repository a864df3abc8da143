"""What shows a ticked task to be done. One branch does some work, and each plan tells its own story of it."""

import pytest

CLASSES = """
class Cart:
    def clear(self):
        return 0
{}

class GiftCart(Cart):
    label = "gift"

def shipping(total, express{}):
    return {}
"""
BASE = {
    "shop/__init__.py": "",
    "shop/cart.py": CLASSES.format("", "", 5),
    "shop/pay.py": "from shop.cart import shipping\n\ndef checkout(total):\n    return shipping(total, 1)\n",
    "shop/tax.py": "def vat(total):\n    return total // 5\n",
    "shop/fees.py": "def old_fee():\n    return 1\n\ndef late_fee():\n    return 2\n",
    "shop/dunning.py": "from shop.fees import late_fee\nfrom shop.gone import grace\n",
    "shop/gone.py": "def grace():\n    return 3\n",
    "shop/rebate.py": "REBATE = 7\n",
    "shop/extras.py": "try:\n    import shop.rebate\nexcept ImportError:\n    pass\n",
    "shop/mail.py": "def send_mail():\n    return 4\n",
    "shop/stock.py": "def in_stock():\n    return 5\n",
    "tests/test_cart.py": "def test_cart():\n    assert 1\n",
    "CHANGELOG": "1.0\n",
    "shop/settings.py": "class Settings:\n    debug = False\n",
    "orders.json": "[]\n",
    "shop/fares.py": "class Fare:\n    rate = 1\n\nclass Toll:\n    gate = 2\n",
    "compose.yml": "services:\n  mail:\n    retries: 3\n",
    "app.toml": "[mail]\nretries = 3\nport = 1\n[db]\nport = -2\n",
}
WORK = {
    "shop/cart.py": CLASSES.format("    def wrap(self):\n        return 1", ", country", 6),
    "shop/fees.py": "def fee():\n    return 1\n\nold_fee = fee\n",
    "shop/gone.py": None,
    "shop/rebate.py": None,
    "shop/mail.py": "from shop.post import send_mail\n",
    "shop/post.py": BASE["shop/mail.py"] + "\ndef parse_address():\n    return 1\n",
    "shop/bill.py": "def split_bill():\n    raise NotImplementedError\n",
    "shop/stock.py": None,
    "shop/stock/__init__.py": BASE["shop/stock.py"],
    "tests/test_tax.py": "def test_vat():\n    assert 1\n",
    "shop/settings.py": "class Settings:\n    debug = False\n    smtp_port = 25\n",
    ".env.example": "SLA_HOURS=24\n",
    "app.toml": "[mail]\nretries = 3\nport = 2\nversion = '3.10'\n[db]\nport = -2\n",
}
STEP = (
    "## Task 1: A\n\n- Test: `tests/test_cart.py`\n\n- [x] Write it{}\n\n  ```python\n  def {}(): ...\n  ```\n- [x] Run"
)
TWO_TASKS_IN_A_FILE = (
    "## Task 1: A\n\n- Modify: `shop/cart.py`\n\n- [x] Write it\n\n```python\n{}\n```\n\n"
    "## Task 2: B\n\n- Modify: `shop/cart.py`\n\n- [x] Write it\n\n```python\ndef cancel_order(): ...\n```"
)
# The ticked task, and the subjects of its findings.
TASKS = {
    "Add tests for `vat()` in `shop/tax.py`": [],
    "Update all callers of `vat()`": [],
    "Update the imports of `shop/tax.py`": [],
    "Update `shop/tax.py` (no change needed: it rounds already)": [],
    "Update `shop/tax.py` (already done on main)": [],
    "Update `CHANGELOG`": [],
    "Move `shop/mail.py` to `shop/post.py`": [],
    "Move `shop/tax.py` to `shop/post.py`, leaving a shim": ["shop/tax.py"],
    "Rename `old_fee()` to `fee()`\n- [x] Keep `old_fee` as an alias": [],
    "Rename `old_fee()` to `fee()`": ["old_fee()"],
    "Convert `shop/stock.py` into a package": [],
    "Create `scripts/repro.py`\n- [x] Delete `scripts/repro.py`": [],
    "Delete `scripts/repro.py`\n- [x] Create `scripts/repro.py`": ["scripts/repro.py"],
    "Add `fee_due()` to `shop/fees.py`\n- [x] Rename `fee_due()` to `fee()`": [],
    "Create `shop/post.py` with `parse_address()` and `parse_name()`": ["parse_name()"],
    "Add `parse_address()` to `shop/cart.py`": ["parse_address()"],
    "Remove `late_fee()` from `shop/fees.py`": ["late_fee()"],
    "Delete `shop/gone.py`": ["shop/gone.py"],
    "Call `vat()` from `checkout()` in `shop/pay.py`": ["shop/pay.py"],
    "Call `vat()` from `shipping()` in `shop/cart.py`": [],
    "Call `vat()` in `shop/tax.py`": [],
    "Handle an empty cart in `shop/pay.py`": ["shop/pay.py"],
    "Handle the error raised in `shop/pay.py`": [],
    "Wire the helper in `shop/pay.py` into the cart": [],
    "Export `vat` from `shop/__init__.py`": ["shop/__init__.py"],
    "In `shop/pay.py`, add the tax": ["shop/pay.py"],
    "`shop/pay.py`: add the tax": ["shop/pay.py"],
    "`shop/pay.py`: add the tax if needed": [],
    "Handle errors from `vat()` in `shop/tax.py`": [],
    "Pass all tests in `tests/test_cart.py`": [],
    "`shop/tax.py`: use as is": [],
    "Add a guard and tests for `vat()` in `shop/tax.py`": ["shop/tax.py"],
    "Delete `shop/tax.py` (no longer needed)": ["shop/tax.py"],
    "Update `shop/tax.py` (no longer needed)": [],
    "Delete `shop/fees.py`\n\n`shop/fees.py` has long been deprecated.": ["shop/fees.py"],
    "Create `shop/v2/rebate.py`\n- [x] Delete `shop/rebate.py`": ["shop/v2/rebate.py"],
    "Delete `shop/rebate.py`": [],
    "Refactor `shop/rebate.py` into smaller functions": ["shop/rebate.py"],
    "Add `split_bill()` to `shop/cart.py`": ["split_bill()"],
    "Delete the deprecated `shop/fees.py`": ["shop/fees.py"],
    "In `checkout()` in `shop/pay.py`, add the tax": ["shop/pay.py"],
    "Configure the gateway in shop/pay.py": ["shop/pay.py"],
    "Set up logging in shop/logs.py": ["shop/logs.py"],
    "Bump `__version__` to 2 in `shop/__init__.py`": ["shop/__init__.py"],
    "Remove `total` from `checkout` in `shop/pay.py`": ["shop/pay.py"],
    "Replace the sum with the helper in `shop/tax.py`": [],
    "Write the least code to pass the tests in `tests/test_cart.py`": [],
    "Configure the cart using the rates in `shop/tax.py`": [],
    "Configure the cart with the rates in `shop/tax.py`": [],
    "Configure the cart with the new rate in `shop/pay.py`": ["shop/pay.py"],
    "Set up the cart following the pattern in `shop/tax.py`": [],
    "Handle errors matching the ones in `checkout()`": [],
    "Handle timeouts with `shipping()` in `shop/tax.py`": [],
    "Wrap `shipping()` in `checkout()`": [],
    "Add test cases for an empty cart in `checkout()`": [],
    "Inspect tests for the cart in `tests/test_cart.py`": [],
    "`shop/pay.py`: setup helpers": [],
    "Configure it as in `shop/pay.py`": [],
    "Contract test for POST /pay in tests/test_pay.py": ["tests/test_pay.py"],
    "Unit test for an empty cart in tests/test_cart.py": ["tests/test_cart.py"],
    "Unit test for the tax in tests/test_tax.py": [],
    "Run tests for the cart in tests/test_cart.py": [],
    "Unit tests for the cart in tests/test_cart.py pass": [],
    "Call `vat()` from `checkout()`": ["checkout()"],
    "Call `vat()` from `shipping()`": [],
    "Raise `ValueError` for a negative total in `checkout()`": ["checkout()"],
    "Handle errors from `vat()`": [],
    "新增 `shop/refund.py`，处理退款": ["shop/refund.py"],
    "不要创建 `shop/refund.py`": [],
    "Не создавать `shop/refund.py`": [],
    "Handle a timeout in `checkout()` at its caller": [],
    "不要修改 `shop/pay.py`": [],
    "Check the total in `shop/pay.py`": [],
    "Add `GiftCart.clear()`": ["GiftCart.clear()"],
    "Add `clear()` to `GiftCart`": ["clear()"],
    "Add `GiftCart.wrap()`": [],
    "Add a `country` parameter to `shipping()`": [],
    "Add a `weight` parameter to `shipping()`": ["weight"],
    "Remove the `express` parameter from `shipping()`": ["express"],
    "Add `SLA_HOURS` to `.env.example`": [],
    "Add `SLA_DAYS` to `.env.example`": ["SLA_DAYS"],
    "Add `SMTP_PORT` to `Settings`": [],
    "Add a `COUNTRY` constant": ["COUNTRY"],
    "Remove `vats()` from `shop/tax.py`": ["shop/tax.py"],
    "Set `mail.version` to `3.10` in `app.toml`": [],
    "Set `db.port` to 2 in `app.toml`": ["db.port"],
    "Add a `rate` field to `Toll`": ["Toll"],
    "Add a `rate` field to `Fare`": [],
    "Add each order to `orders.json`": [],
    "Add `vat()` to `shop/tax.py`": [],
    "Add `vat()` to `shop/pay.py`": ["shop/pay.py", "vat()"],
    "Add `vat()` and `gst()` to `shop/tax.py`": ["gst()"],
    "Add a redis service to `compose.yml`": ["compose.yml"],
    "Add `retries` to `compose.yml`": [],
    "Add a flag to write to `compose.yml`": [],
    "Add saving of services to `compose.yml`": [],
    "Handle the services in `compose.yml`": [],
    "Set `mail.retries` to 5 in `app.toml`": ["mail.retries"],
    "Set `mail.port` to 2 in `app.toml`": [],
    "Render the total in `shop/pay.py`": ["shop/pay.py"],
    "Create `Coupon` model in shop/cart.py": ["Coupon"],
    "Implement `GiftCart` class with `wrap()` and `unwrap()` methods": ["unwrap()"],
}
PLANS = {f"- [x] {task}": subjects for task, subjects in TASKS.items()} | {
    STEP.format("", "test_free"): ["tests/test_cart.py"],
    STEP.format(" (skipped)", "test_free"): [],
    STEP.format("", "test_vat"): [],
    TWO_TASKS_IN_A_FILE.format("def wrap(self): ...\ndef shipping(): ..."): ["shop/cart.py"],
    TWO_TASKS_IN_A_FILE.format("def wrap(self): ..."): [],  # the edit of `shipping` may be the second task's
    "## Option A: a\n\n- [x] Modify `shop/tax.py`": ["shop/tax.py"],
}


@pytest.fixture(scope="module")
def results(new_drift):
    drift = new_drift()
    base = drift.repo.commit(BASE)
    paths = {f"p/{number}/x.md": text for number, text in enumerate(PLANS)}
    drift.repo.commit(WORK | {path: f"# X\n\n{text}\n" for path, text in paths.items()})
    return {paths[spec.path]: spec.findings for spec in drift.report(specs=["p"], stage="auto", base=base).specs}


@pytest.mark.parametrize("plan", PLANS)
def test_a_ticked_task_is_held_to_what_it_says(results, plan):
    drift = [found for found in results[plan] if found.category not in ("confirmed", "drift-undeclared-scope")]
    assert sorted(found.subject for found in drift) == PLANS[plan]


def test_work_in_another_file_blocks_only_if_it_is_a_stub(results):
    plans = {name: results[f"- [x] Add `{name}` to `shop/cart.py`"] for name in ("parse_address()", "split_bill()")}
    blocks = {name: [found.blocks for found in findings if found.subject == name] for name, findings in plans.items()}
    assert blocks == {"parse_address()": [False], "split_bill()": [True]}
