"""A ticked task whose verb changes what some code does. Its work may land beside that code, but must land somewhere."""

import pytest

BASE = {
    "shop/__init__.py": "",
    "shop/tax.py": "RATE = 1\n\ndef vat(total):\n    return total * RATE\n",
    "shop/pay.py": "from shop.tax import vat\n\ndef checkout(total):\n    return vat(total)\n",
    "shop/stock.py": "def in_stock():\n    return 5\n",
    "shop/till.py": "TILL = 1\n",
    "shop/style.py": "WIDTH = 80\n",
    "shop/returns.py": "class Refund: ...\n\ndef take_back():\n    return 6\n",
    "shop/migrations/0002_total.py": "STEPS = []\n",
    "tests/test_returns.py": "def test_refund():\n    assert 1\n",
}
WORK = {
    "shop/tax.py": BASE["shop/tax.py"].replace("1", "2"),
    "shop/till.py": "from shop.stock import in_stock\nTILL = in_stock()\n",
    "shop/style.py": "WIDTH = (\n    80\n)\n",
}
# The task, and the subject of its finding.
TASKS = {
    "Cap the total at 9 in shop/returns.py": "shop/returns.py",
    "**Step 1: Make `take_back()` stop at 9**": "take_back()",
    "Give `Refund` a `waive()` method": "Refund",
    "Teach `shop/returns.py` about gifts": "shop/returns.py",
    "`shop/returns.py` — pad the cents": "shop/returns.py",
    "Tax\n  - Round it up in `take_back()`": "take_back()",
    "Cover a zero total in `tests/test_returns.py`": "tests/test_returns.py",
    "Widen the window in `take_back()`": "take_back()",
    "Cap the total at 9 in shop/tax.py": None,
    "Stop `checkout()` overcharging": None,  # in what it calls
    "Guard `in_stock()` against zero": None,  # in its caller
    "Wrap long lines in `shop/style.py`": None,
    "Round the tax\n  - See `take_back()`": None,
    "Round the tax (as in `take_back()`)": None,
    "Pad the cents in `take_back()` output": None,
    "Add a changelog entry for `take_back()`": None,
    "Make `tests/test_returns.py` pass": None,
    "Make `test_refund` succeed": None,
    "Make the failing test in `tests/test_returns.py` pass": None,
    "Make no changes in `shop/returns.py`": None,
    "Make sure `take_back()` rounds": None,
    "Apply the migration in `shop/migrations/0002_total.py`": None,
    "Stop `shop/returns.py` before the deploy": None,
    "Measure the time of `take_back()`": None,
}


@pytest.fixture(scope="module")
def findings_with(new_drift):
    def find(work, tasks, category="gap"):
        drift = new_drift()
        base = drift.repo.commit(BASE)
        paths = {f"p/{number}/x.md": task for number, task in enumerate(tasks)}
        drift.repo.commit(work | {path: f"# X\n\n- [x] {task}\n" for path, task in paths.items()})
        specs = drift.report(specs=["p"], stage="auto", base=base).specs
        return {paths[spec.path]: [one.subject for one in spec.findings if one.category == category] for spec in specs}

    return find


@pytest.fixture(scope="module")
def findings(findings_with):
    return findings_with(WORK, TASKS)


@pytest.mark.parametrize("task", TASKS)
def test_an_edit_leaves_a_trace(findings, task):
    assert findings[task] == ([TASKS[task]] if TASKS[task] else [])


def test_settings_that_the_plan_does_not_name_may_do_the_work(findings_with):
    task = "Limit `take_back()` to five calls a minute"
    assert findings_with({"nginx.conf": "limit_req 5;\n"}, [task]) == {task: []}


def test_a_verb_that_may_ask_for_no_edit_is_pointed_out_and_does_not_block(findings_with):
    tasks = {
        "Quantise the cents in `take_back()`": ["take_back()"],
        "Catalogue the branches in `shop/returns.py`": ["shop/returns.py"],
        "Quantise the cents in `vat()`": [],
        "Verify the cents in `take_back()`": [],
        "The cents in `take_back()` are whole": [],
    }
    assert findings_with(WORK, tasks, "ac-reinterpretation") == tasks
