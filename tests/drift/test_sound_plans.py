"""Sound plans that look wrong, each beside a wrong one that is worded almost the same."""

import pytest

SKETCH = "```python\nform = post_form(cart)\n```\n\n"
PORTUGUESE = "O carrinho deve aceitar um cupom por pedido, e mostrar o desconto no total.\n\n" * 3
ENGLISH = "One coupon per order. Discount shown in the total. Codes expire daily.\n\n" * 3
PAIRS = [
    (f"{PORTUGUESE}Criar `shop.coupon`.", f"{PORTUGUESE}```python\nfrom shop.cart import cart_sum\n```"),
    (f"{PORTUGUESE}Veja `shop/tax.py`.", f"{PORTUGUESE}Veja `shop/tax.py:12`."),
    (
        "- Modify: `/home/me/fork/a.py`\n\nFix the existing `insert_cell`.",
        "- Create: `/home/me/shop/a.py`\n\nFix the existing `insert_cell`.",
    ),
    (
        "```ts\ninterface PaneProps {}\n```\n\n`PaneProps` takes the existing summary.",
        "```ts\nrender(PaneProps)\n```\n\n`PaneProps` takes the existing summary.",
    ),
    ("A repeat returns existing `order_id`.", "A repeat uses the existing `order_id`."),
    ("The old sum, replaced by `cart_total_cents()`", "The old sum, computed by `cart_total_cents()`"),
    ("- Create or modify: `shop/fees.py`", "- Modify: `shop/fees.py`"),
    ("- Modify: `shop/fees.py` (create if absent)", "- Modify: `shop/fees.py` (round up)"),
    ("It builds on the existing upstream `gift_cards`.", "It builds on the existing `gift_cards`."),
    ("Extend the existing up.ts/down.ts", "Extend the existing shop/down.ts"),
    ("Fields: `line_total`, `cart_total`, `gift_total`", "Sums: `line_total`, `cart_total`, `gift_total`"),
    ("```text\ngift_rows\n```\n\n`gift_rows` stores the codes.", "`gift_rows` stores the codes."),
    (
        "- Rename: `tests/` → `checks/`\n- Modify: `checks/test_sum.py:2`",
        "- Create: `checks/`\n- Modify: `checks/test_sum.py:2`",
    ),
    ("Follow the existing `SHOP_MAIL_` group.", "Follow the existing `SHOP_MAIL` group."),
    ("Current branch: `gift_cards`", "Current helper: `gift_cards`"),
    ("After each round, update all_messages.", "Update the all_messages function."),
    ("Only existing devDeps are used.", "Extend the existing cart_totals."),
    ('Change "cart_totals" to "sum" in the fixture.', "Change cart_totals to round."),
    ("Track `self._last_code` within the loop.", "Track `self._last_code()` within the loop."),
    ("Cart.py line 3 will then round.", "Basket.py line 3 will then round."),
    (
        "- Delete: `shop/cart.py`\n- Create: `shop/cart/__init__.py`",
        "- Delete: `shop/cart.py`\n- Create: `shop/basket/__init__.py`",
    ),
    (
        "Delete `cart_total` from `shop/cart.py`. That module then re-exports the new one.",
        "Delete `cart_total` from `shop/cart.py`.\n\nThe docs list each alias.",
    ),
    (
        "Two modules: `shop/fee.py` for fees, and `shop/tax.py` for tax.",
        "Two modules: `shop/cart.py` for fees, and `shop/tax.py` for tax.",
    ),
    (
        "`GiftCard` applies the balance.\n\n## Files\n\n```\nshop/\n└── gift_card.py\n```",
        "`GiftCard` applies the balance.\n\n## Files\n\n```\nshop/\n└── cart.py\n```",
    ),
    ("It offers:\n\n    cart_totals(lines) -> int\n    line_totals(a) -> int", "Sum it through `cart_totals(lines)`."),
    ("The new route's handler is `cart_totals()`.", "The route currently goes through `cart_totals()`."),
    (
        "```\nshop/\n└── fees.py  # FEE_TABLE\n```\n\nThe rate is looked up in `FEE_TABLE`.",
        "```\nshop/\n└── fees.py  # the existing FEE_TABLE\n```\n\nThe rate is looked up in `FEE_TABLE`.",
    ),
    (
        "1. Implement the rates in `shop/fees.py`.\n2. Extend `shop/fees.py` with a cap.",
        "1. Extend `shop/fees.py` with a cap.\n2. Implement the rates in `shop/fees.py`.",
    ),
    (
        "Set up the rates in `shop/fees.py`.\n\n- Modify: `shop/fees.py`",
        "```\nshop/\n└── fees.py\n```\n\n- Modify: `shop/fees.py`",
    ),
    (
        "Delete `cart_total` from `shop/cart.py`, and put `from sums import cart_total` there.",
        "Delete `cart_total` from `shop/cart.py`, and put `from sums import cart_sum` there.",
    ),
    (
        "Rename `cart_total` to `cart_sum`, then add:\n\n```python\ndef cart_total(lines): ...\n```",
        "Rename `cart_total` to `cart_sum`. Before:\n\n```python\ndef cart_total(lines):\n```",
    ),
    ("On a retry, look for an existing `payment_id`.", "On a retry, extend the existing `payment_id`."),
    ("In the `on_paid` callback, clear the cart.", "In the `on_paid` function, clear the cart."),
    ("Keep the current `not_yet_paid` status.", "Keep the current `not_yet_paid` helper."),
    ("Silence the existing `PytestCollectionWarning`.", "Silence the existing `CartSizeWarning`."),
    ("Is the bug in `_round_cents()`?", "The bug is in `_round_cents()`."),
    (
        "```text\ncheck_batch(wall: Group) -> None\n```\n\nThe bug is in `check_batch()`.",
        "```text\ncheck_batch(wall)\n```\n\nThe bug is in `check_batch()`.",
    ),
    (
        "- Modify: `D:/fork/src/sheet.rs`\n\nFix the existing `insert_cell`.",
        "- Modify: `D:/checkout/shop/cart.py`\n\nFix the existing `insert_cell`.",
    ),
    ("创建 `shop/coupon.py`，并在其中实现优惠券。", "- Modify: `shop/coupon.py`，在其中实现优惠券。"),
    ("- Создать `shop/coupon.py` для купонов", "- See `shop/coupon.py` for the α factor"),
    (f"{PORTUGUESE}Criar `shop/coupon.py` com os cupons.", f"{ENGLISH}See `shop/coupon.py` for the coupons."),
    ("Push, and update `OPEN_WORK` with the number.", "Push, and update `OPEN_JOBS` with the number."),
    (
        "Existing `gift_card` orders without a code keep their price.",
        "The existing `gift_card` fails for carts that are empty.",
    ),
    (f"{SKETCH}Adapt `post_form` to the real harness.", "Adapt `post_form` to the real harness."),
    ("```\nSHOP_GIFT_LIMIT=5\n```\n\n`GIFT_LIMIT` is already low.", "`GIFT_LIMIT` is already low."),
    ("- Create: `web/app.tsx`\n- Modify: `shop/main.tsx`", "- Create: `web/app.py`\n- Modify: `shop/main.tsx`"),
    (
        "In `shop/cart.py`, update the `key` signature inside `cart_total(...)`.",
        "In `shop/cart.py`, update the signature of `cart_total(...)`.",
    ),
    ("Add a test (in the existing style) named `test_tax`.", "Add a case to the existing test named `test_tax`."),
    ("Link it to the existing cart, default `is_paid`.", "Link it to the existing helper, `is_paid`."),
    (
        "```js\n  async _draw(cart) {\n  }\n```\n\nCall `_draw()` last.",
        "```js\n  _draw(cart);\n```\n\nThe bug is in `_draw()`.",
    ),
    (
        "Create `fee.py`.\n\nFill in `fee.py`: `_cap()` limits it.\n\nFix the existing `_cap()`.",
        "See `cart.py`.\n\nFill in `cart.py`: `_cap()` limits it.\n\nFix the existing `_cap()`.",
    ),
    (
        "Keep `shop/cart.py` as a compatibility shell.\n\nMove `cart_total` to `shop/sums.py`.",
        "Keep `shop/__init__.py` as a compatibility shell.\n\nMove `cart_total` to `shop/sums.py`.",
    ),
    (
        "Change the signature of `cart_total()`.\n\nAdd a `rate: int | None = None` parameter.",
        "Change the signature of `cart_total()`.\n\nAdd a `rate: int | None` parameter.",
    ),
    (
        "At the call site: change `cart_total(lines)` to `cart_total(lines, rate)`.",
        "In the end: change `cart_total(lines)` to `cart_total(lines, rate)`.",
    ),
    (
        "Add these to `shop/cart.py`:\n\n- `clear_cart(lines)`\n\nModify `clear_cart()` to log.",
        "These are in `shop/cart.py`:\n\n- `clear_cart(lines)`\n\nModify `clear_cart()` to log.",
    ),
    (f"{SKETCH}`_sum_up` is the existing body, made a helper.", f"{SKETCH}`_sum_up` is the existing private helper."),
    (f"{SKETCH}`_sum_up` follows the existing pattern.", f"{SKETCH}`_sum_up` currently follows the pattern."),
    ("- Modify: `shop/coupon.py`（如存在）", "- Modify: `shop/coupon.py` (the rounding)"),
    (
        "| 文件 | 操作 |\n|-|-|\n| `shop/coupon.py` | 新建 |\n\n- Modify: `shop/coupon.py`",
        "| File | Why |\n|-|-|\n| `shop/coupon.py` | Rounds |\n\n- Modify: `shop/coupon.py`",
    ),
    (
        "## Task 1\n\n- Modify: `/tmp/fork/a.py`, `/tmp/fork/b.py`\n\n## Notes\n\nSee the existing `_get_conn`.",
        "## Task 1\n\n- Modify: `/tmp/repro.py`\n\n## Notes\n\nSee the existing `_get_conn`.",
    ),
    (
        "In `shop/cart.lark`, change `line_total` to take a rate.",
        "In `shop/cart.lark`, change `cart_total` to take a rate.",
    ),
    (
        "It gets:\n\n- `cart_total(a) -> int` and `cart_totals(a) -> list`",
        "Consumes: `cart_total(a) -> int` and `cart_totals(a) -> list`",
    ),
    (
        "Create `shop/fee.py`.\n\nThe rate; plus `cart_fee_total()`.",
        "Create `shop/fee.py`.\n\nThe rate, via `cart_fee_total()`.",
    ),
    ("Edit cart.py/invoice.py first.", "Edit shop/invoices.py first."),
    ("Call `mcp__shop__get_cart()`.", "Call `get_cart()`."),
    ("Call `_drain(a)`.\n\n`_drain(a)`: stop each idle cart.", "Call `_drain(a)`.\n\nIt stops each idle cart."),
    (
        "Create `shop/pane.py`.\n\n- `last_query`: the text\n\nUpdate `last_query`.",
        "Edit `shop/cart.py`.\n\n- `last_query`: the text\n\nUpdate `last_query`.",
    ),
    ("The reason is at `design.md:1`.", "The reason is at `sign.md:1`."),
    ("Extend the existing `devDependencies`.", "Extend the existing `peerDependencies`."),
    (
        "- `shop/cart.py` — MODIFY: ajouter `GiftRule`.\n\n```python\nclass GiftRule: ...\n```",
        "- `shop/cart.py` — MODIFY: `GiftRule`.",
    ),
]
FILES = {
    "style-guide.md": "",
    "web/package.json": '{"devDependencies": {}}',
    "OPEN_WORK.md": "",
    "2026-01-02-design.md": "Why.\n",
    "shop/cart.lark": "line_total: NUMBER\n",
}
SOUND, WRONG = zip(*PAIRS, strict=True)
WRONG += (
    "Fix the existing `_get_conn`.\n\nDelete `/tmp/repro.py`.",
    "Create `fee.py`.\n\nIn `fee.py`: `cart_totl()` sums.\n\nFix the existing `cart_totl()`.",
    "- Create: `fee.py`\n- Modify: `shop/cart.py`\n\n`_cap()` limits it.\n\nFix the existing `_cap()`.",
    "So that callers can pick, change `cart_total(lines)` to `cart_total(lines, rate)`.",
    "Change the signature of `cart_total()`.\n\nAdd a `strict=False` parameter to `line_total()`.",
    "Add a deprecation warning to `shop/cart.py`.\n\nMove `cart_total` to `shop/sums.py`.",
    "Remove `cart_total()`.\n\nAdd a note on `cart_total()` to the compatibility table.",
    "- Modify: `shop/carts.py`（修复取整）",
    "The reason is at `guide.md:1`.",
    "Existing helpers:\n\n- `cart_totals(a) -> int`\n\nUpdate `cart_totals()` in `shop/cart.py`.",
    "Create `shop/refund.py`. It multiplies `cart_totals()` by the rate.",
)


@pytest.mark.parametrize("text", [*SOUND, *WRONG])
def test_only_the_wrong_plan_stops(row, text):
    assert row(files=FILES).result.blocked == (text in WRONG)


def test_in_another_language_history_still_shows_drift_and_a_note_says_what_is_not_read(drift):
    found = drift("修改 `shop/tax.py`，创建 `shop/coupon.py`。", {"shop/tax.py": "RATE = 2\n"}, {"shop/tax.py": None})
    assert found == {"shop/tax.py": "gap", "shop/coupon.py": "unverified"}
    assert any("Only English is read" in note for note in drift.result.notes)


@pytest.mark.parametrize(("pointer", "category"), [("Tasks: `parts/one.md`", "unverified"), ("", "gap")])
def test_a_plan_may_keep_its_tasks_in_a_folder_below(drift, pointer, category):
    part = {"plans/parts/one.md": "- Create: `shop/coupon.py`\n"}
    assert drift(f"- Modify: `shop/coupon.py`\n\n{pointer}", part)["shop/coupon.py"] == category


@pytest.mark.parametrize(
    ("other", "box", "pointer", "category"),
    [
        ("specs/coupons/tasks.md", " ", "", "unverified"),
        ("specs/coupons/tasks.md", "x", "", "gap"),
        ("specs/coupons/notes.md", " ", "", "gap"),
        ("specs/coupons/notes.md", " ", "This follows `specs/coupons/notes.md`.", "unverified"),
        ("docs/coupons/tasks.md", " ", "", "gap"),
    ],
)
def test_an_open_plan_in_the_next_folder_may_create_a_file(drift, other, box, pointer, category):
    plans = {other: f"- [{box}] Create `shop/coupon.py`", "specs/tax/tasks.md": f"Edit `shop/coupon.py`. {pointer}"}
    assert drift("", plans, specs=["specs/tax/tasks.md"])["shop/coupon.py"] == category


def test_a_module_that_the_plan_next_door_creates_is_no_gap(drift):
    files = {"plans/y.md": "- [ ] Create `shop/wire/_codec.py`", "shop/wire/__init__.py": ""}
    assert drift("Take the encoder from `shop.wire._codec`.", files) == {"shop.wire._codec": "unverified"}


@pytest.mark.parametrize(("text", "category"), [("ENTRYPOINT", "confirmed"), ("BASE_IMAGE", "gap")])
def test_a_name_may_be_one_of_a_build_file(row, text, category):
    assert (
        row("Change `{}` to start the worker.", {"Dockerfile.api": "ENTRYPOINT [shop]\n"}).categories[text] == category
    )


def test_of_many_plans_next_door_the_one_pointed_to_is_read_first(drift):
    plans = {f"specs/{number}/tasks.md": "- [ ] Edit `shop/coupon.py`" for number in range(9)}
    plans["specs/base/tasks.md"] = "- [ ] Create `shop/coupon.py`"
    plans["specs/tax/tasks.md"] = "Edit `shop/coupon.py`. This follows `../base/tasks.md`."
    assert drift("", plans, specs=["specs/tax/tasks.md"])["shop/coupon.py"] == "unverified"


@pytest.mark.parametrize(("required", "category"), [("attrs", "unverified"), ("click", "gap")])
def test_a_path_may_lie_in_a_dependency_that_a_folder_is_named_after(drift, required, category):
    files = {"requirements.txt": f"{required}\n", "shop/attrs/__init__.py": ""}
    assert drift("Read `attrs/core/make.py:9`.", files)["attrs/core/make.py:9"] == category
