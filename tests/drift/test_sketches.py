"""Code that a plan spells out, held to the code of the day when it was written."""

import pytest
from sample_shop import CART

TOTAL = "    return sum(line_total(price, quantity) for price, quantity in lines)"
FILES = {"shop/tax.py": "def tax_rate(land):\n    net_sum = land.rates.get(1)\n    return net_sum\n"}
LATER = {
    "shop/cart.py": CART.replace("in lines)", "in lines) + FEE").replace("check_size", "check_length")
    + "\n\nclass GiftCard:\n    def spend_all(self): ...\n",
    "shop/tax.py": "def tax_rate(land):\n    return 0\n",
}
IN_CART = "In `shop/cart.py`:"


def block(*lines):
    return "\n\n```python\n" + "\n".join(lines) + "\n```\n"


def drifted(result):
    return [(found.line, found.subject, found.category) for found in result.findings if found.category != "confirmed"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (IN_CART + block("def cart_total(lines):", TOTAL), (5, TOTAL.strip(), "ac-reinterpretation")),
        (f"{IN_CART}\n\nBefore:" + block("def cart_total(lines):", TOTAL), (7, TOTAL.strip(), "ac-reinterpretation")),
        (f"{IN_CART}\n\n- Round `{TOTAL.strip()}`.", (3, TOTAL.strip(), "ac-reinterpretation")),
        ("`shop/tax.py` has `land.rates.get(1)`, too.", (1, "land.rates.get(1)", "ac-reinterpretation")),
        ("- `shop/tax.py`: remove `net_sum`", (1, "net_sum", "drift-missing-scope")),
        ("Add:" + block("class GiftCard:", "    def spend_all(self): ..."), (4, "GiftCard", "drift-missing-scope")),
        ("Add:" + block("def pay(lines):", "    check_size(lines)"), (5, "check_size", "gap")),
        ("Add:" + block("def test_pay(check_size): ..."), (4, "check_size", "gap")),
        ("Add:" + block("with patch('shop.cart.check_size'): ..."), (4, "check_size", "gap")),
        ("Add:" + block("monkeypatch.setattr(", '    "shop.cart.check_size", None)'), (5, "check_size", "gap")),
        (IN_CART + block("x = check_size(items)"), (4, "check_size", "ac-reinterpretation")),
    ],
)
def test_what_has_changed_since_is_drift(row, text, expected):
    assert drifted(row(files=FILES, later=LATER).result) == [expected]


@pytest.mark.parametrize(
    "text",
    [
        IN_CART + block("def line_total(price, quantity):", "    return round(price * quantity)"),
        "Add:" + block("def pay(lines):", "    return never_there(lines)  # as check_size did", "x = 'check_size'"),
        "Add:" + block("def pay(lines):", "    check_size(lines)", "def check_size(lines): ..."),
        "## Out of scope" + block("check_size(lines)", "class GiftCard: ..."),
        "In `shop/invoice.py`:" + block(TOTAL),
        "Add:" + block("def pay(check_size, n):", "    return check_size * n"),
        "Add:" + block("from sizes import check_size") + "Then:" + block("check_size(lines)"),
        "```js\ncheck_size(lines)\n```",
    ],
)
def test_proposed_code_claims_nothing_else(row, text):
    result = row(files=FILES, later=LATER).result
    assert (drifted(result), result.unverified) == ([], ())


def test_a_call_of_a_library_is_held_to_its_arguments(drift):
    later = {"shop/tax.py": FILES["shop/tax.py"].replace("get(1)", "get(2)")}
    drift("`shop/tax.py` has `land.rates.get(1)`.", FILES, later)
    assert drifted(drift.result) == [(1, "land.rates.get(1)", "ac-reinterpretation")]


@pytest.mark.parametrize("rows", [("1, 2", "\n1,\n2,\n"), ("\n1,\n2,\n", "1, 2")])
@pytest.mark.parametrize("start", ["", "row = "])
def test_a_call_that_a_formatter_wrapped_or_joined_is_the_same(drift, rows, start):
    before, after = ({"shop/tax.py": f"def note(db):\n    {start}db.insert({row})\n"} for row in rows)
    drift("`shop/tax.py` has `db.insert(1, 2)`.", before, after)
    assert drifted(drift.result) == []


def test_a_name_that_the_tasks_beside_a_design_remove_is_no_gap(drift):
    tasks = {"plans/tasks.md": "- [x] Remove `check_size()`\n- [ ] Tidy up\n"}
    assert drift("It fails here:" + block("check_size(lines)"), FILES | tasks, LATER) == {
        "check_size": "ac-reinterpretation"
    }


def test_a_rename_breaks_an_open_plan_whose_code_uses_the_name(drift):
    drift("- [ ] Add:" + block("def pay(lines):", "    check_size(lines)"))
    base = drift.repo.commit({"README.md": "shop"})
    drift.repo.commit({"shop/cart.py": CART.replace("check_size", "check_length")})
    drift.again(specs=["plans"], affected=True, stage="auto", base=base)
    assert (drift.result.blocked, drift.only.subject) == (True, "check_size")
