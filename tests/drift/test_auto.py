"""The stage `auto`: one branch does some work, and each plan tells its own story of it."""

import pytest
from sample_shop import CART, SHOP

from pytest_driftgate.approvals import Approval, Approvals

BASE = SHOP | {"shop/tax.py": "RATE = 1\n", "shop/old.py": "def legacy_fee():\n    return 1\n"}
BASE |= {"docs/tax.rst": "Tax\n", "docs/cart.md": "Cart\n"}
WORK = {
    "shop/cart.py": "import math\n" + CART.replace("price * quantity", "math.ceil(price * quantity)"),
    "shop/tax.py": "# later\nRATE = 1\n",
    "shop/coupon.py": "def parse_coupon(text):\n    return text.upper()\n",
    "shop/gift.py": "def redeem_gift(code):\n    raise NotImplementedError\n",
    "shop/old.py": None,
    "docs/cart.md": "Cart totals round up.\n",
}
# The plan as the branch adds it, and the subjects of its HIGH findings.
ADDED = {
    "open_tasks_need_no_work": ("- [ ] Create `shop/refund.py`\n- [ ] Modify `shop/invoice.py`", []),
    "open_tasks_may_be_under_way": ("- [ ] Create `shop/coupon.py`\n- [ ] Modify `shop/cart.py:6` (`line_total`)", []),
    "an_open_task_is_judged_as_before": ("- [ ] Extend the existing `parse_voucher()`", ["parse_voucher()"]),
    "ticked_and_done": ("- [x] Create `shop/coupon.py`\n- [X] Modify `shop/cart.py`\n- [x] Delete `shop/old.py`", []),
    "ticked_and_not_made": ("- [x] Create `shop/refund.py`", ["shop/refund.py"]),
    "ticked_and_not_edited": ("- [x] Modify `shop/invoice.py`", ["shop/invoice.py"]),
    "ticked_and_not_removed": ("- [x] Delete `shop/invoice.py`", ["shop/invoice.py"]),
    "a_page_that_is_written": ("- [x] Document the rounding in `docs/cart.md`", []),
    "a_page_that_is_not_edited": ("- [x] Document the rate in `docs/tax.rst`", ["docs/tax.rst"]),
    "a_page_that_is_not_made": ("- [x] Write a guide in `docs/refunds.md`", ["docs/refunds.md"]),
    "a_page_made_at_run_time": ("- [x] Write the totals to `out/totals.md`", []),
    "a_comment_is_no_work": ("- [x] Modify `shop/tax.py`", ["shop/tax.py"]),
    "a_comment_is_work_where_it_is_the_task": ("- [x] Update the comments in `shop/tax.py`", []),
    "a_stub_is_no_work": ("- [x] Add `redeem_gift()` to `shop/gift.py`", ["redeem_gift()"]),
    "a_box_takes_in_its_details": (
        "- [x] Refunds\n  - Create `shop/refund.py`\n- [ ] Create `shop/a.py`",
        ["shop/refund.py"],
    ),
    "a_task_waits_for_all_its_steps": ("## Task 1: A\n\n- Create: `shop/refund.py`\n\n- [x] Test\n- [ ] Code", []),
    "a_task_with_all_steps_ticked": (
        "## Task 1: A\n\n- Create: `shop/refund.py`\n\n- [x] Test\n- [x] Code",
        ["shop/refund.py"],
    ),
    "a_task_that_is_called_off": ("- [x] Modify `shop/invoice.py` (skipped: it rounds already)", []),
    "a_word_in_place_of_the_tick": ("## Phase 1\n\n- [x] Rest\n- [skipped] Create `shop/refund.py`", []),
    "a_branch_is_no_folder": ("- [x] Create `feature/refunds`\n- [x] Create `app/refunds/`", ["app/refunds/"]),
    "a_task_about_skipping": ("- [x] Modify `shop/invoice.py`: skipped lines get a row", ["shop/invoice.py"]),
    "done_means_all_of_it": ("Status: done\n\n- [ ] Create `shop/refund.py`", ["shop/refund.py"]),
    "done_spares_an_optional_task": (
        "Status: done\n\n- [x] Create `shop/coupon.py`\n- [ ]* Create `shop/refund.py`",
        [],
    ),
}
# The plan at the base, the branch's edit of it, and the same.
EDITED = {
    "a_new_tick_binds": ("- [ ] Modify `shop/invoice.py`", ("[ ]", "[x]"), ["shop/invoice.py"]),
    "an_old_tick_needs_no_new_work": (
        "- [x] Modify `shop/invoice.py`\n- [ ] Create `shop/coupon.py`",
        ("[ ]", "[x]"),
        [],
    ),
    "a_reworded_tick_is_still_old": ("- [x] Modify `shop/invoice.py`\n- [ ] Rest", ("py`", "py` (by hand)"), []),
    "earlier_work_must_stay": ("- [x] Create `shop/old.py`\n- [ ] Rest", ("Rest", "Rest well"), ["shop/old.py"]),
    "a_plan_that_was_done_is_left": ("Status: done\n\n- [x] Create `shop/old.py`", ("# X", "# Y"), []),
}


@pytest.fixture(scope="module")
def results(new_drift):
    drift = new_drift()
    repo = drift.repo
    base = repo.commit(BASE | {f"p/{name}/x.md": f"# X\n\n{row[0]}\n" for name, row in EDITED.items()})
    for name, (_, edit, _) in EDITED.items():
        repo.edit(f"p/{name}/x.md", *edit)
    repo.commit(WORK | {f"p/{name}/x.md": f"# X\n\n{row[0]}\n" for name, row in ADDED.items()})
    report = drift.report(specs=["p"], stage="auto", base=base)
    return {spec.path.split("/")[1]: spec.findings for spec in report.specs}


@pytest.mark.parametrize("name", ADDED | EDITED)
def test_a_task_is_judged_by_its_tick(results, name):
    drift = [finding for finding in results.get(name, ()) if finding.category != "confirmed"]
    assert sorted(finding.subject for finding in drift) == (ADDED | EDITED)[name][-1]


def test_a_stray_file_is_one_finding_for_all_the_plans_that_the_branch_takes_up(drift):
    base = drift.repo.commit(SHOP | {"plans/other.md": "- [ ] Modify `shop/invoice.py`\n"})
    drift.repo.write({"plans/plan.md": "Modify `shop/cart.py`.\n", "plans/tasks.md": "- [ ] Create `shop/coupon.py`\n"})
    drift.repo.commit({name: WORK[name] for name in ("shop/cart.py", "shop/coupon.py")} | {"shop/stray.py": "A = 1\n"})
    report = drift.report(specs=["plans"], stage="auto", base=base)
    blocking = [(spec.path, found.subject) for spec in report.specs for found in spec.findings if found.blocks]
    assert blocking == [("plans/tasks.md", "shop/stray.py")]


def test_upkeep_is_no_stray(drift):
    files = {"shop/__init__.py": '__version__ = "1"\n', "shop/tax.py": "RATE = 1\n", "web/app.js": "run();\n"}
    base = drift.repo.commit(SHOP | files | {"plans/other.md": "- [ ] Create `shop/gift.py`\n"})
    drift.repo.edit("shop/invoice.py", "import cart_total", "import cart_total, line_total")
    upkeep = {
        "shop/__init__.py": '__version__ = "2"\n',
        "shop/api_pb2.py": "# Generated by the protocol buffer compiler.  DO NOT EDIT!\nA = 1\n",
        "shop/gift.py": "A = 1\n",
        "web/app.js": "// Starts it.\nrun();\n",
        "web/vite.config.js": "export default {};\n",
        "specs/001/contracts/api.py": "A = 1\n",
    }
    plan = {"specs/001/tasks.md": "- [x] Round it\n", "specs/001/proposal.md": "It affects `shop/cart.py`.\n"}
    drift.repo.commit(upkeep | plan | {"shop/cart.py": WORK["shop/cart.py"], "shop/tax.py": "RATE = 2\n"})
    report = drift.report(specs=["specs/*/tasks.md", "plans"], affected=True, stage="auto", base=base)
    assert [found.subject for spec in report.specs for found in spec.findings if found.blocks] == ["shop/tax.py"]


@pytest.mark.parametrize(
    ("task", "strays"),
    [
        ("Wire the coupon into `line_total`", []),
        ("Wire the coupon into `cart_total`", ["shop/cart.py"]),  # not the function that was edited
        ("Do not touch `line_total`", ["shop/cart.py"]),
        ("`line_total()` stays as it is", ["shop/cart.py"]),
        ("`line_total()`: leave alone", ["shop/cart.py"]),
        ("Check `line_total()` by hand", ["shop/cart.py"]),
        ("In `line_total()`, check for a negative count", []),
    ],
)
def test_a_file_is_named_by_a_definition_that_the_change_edits(drift, task, strays):
    base = drift.repo.commit(SHOP)
    drift.repo.write({"plans/x.md": f"- [x] Create `shop/coupon.py`\n- [ ] {task}\n"})
    drift.repo.commit({name: WORK[name] for name in ("shop/cart.py", "shop/coupon.py")})
    drift.again(stage="auto", base=base)
    assert [found.subject for found in drift.result.findings if found.blocks] == strays


def test_what_a_tool_puts_beside_the_work_is_no_stray(drift):
    base = drift.repo.commit(SHOP)
    made = {
        "gifts/models.py": "A = 1\n",
        "gifts/apps.py": "A = 1\n",
        "alembic/versions/3f_gifts.py": "down_revision = None\n",
        "alembic/versions/helper.py": "A = 1\n",
        "gifts/vendor/other.py": "A = 1\n",
    }
    drift.repo.commit(made | {"plans/x.md": "- [x] Create `gifts/models.py`\n"})
    drift.again(stage="auto", base=base)
    strays = [found.subject for found in drift.result.findings if found.blocks]
    assert strays == ["alembic/versions/helper.py", "gifts/vendor/other.py"]


def test_an_edit_of_a_finished_plan_sets_no_scope(drift):
    base = drift.repo.commit(SHOP | {"plans/x.md": "# Tasks\n\n- [x] Modify `shop/invoice.py`\n"})
    drift.repo.edit("plans/x.md", "# Tasks", "# The tasks")
    drift.repo.write({"shop/cart.py": WORK["shop/cart.py"]})
    assert drift.report(stage="auto", base=base).passed


def test_a_file_that_moves_as_its_names_were_to_is_done_and_not_rewritten(drift):
    base = drift.repo.commit(SHOP | {"shop/old.py": BASE["shop/old.py"]})
    plan = "- [x] Move `legacy_fee` from `shop/old.py` to `shop/fees.py`\n"
    drift.repo.commit({"plans/x.md": plan, "shop/old.py": None, "shop/fees.py": BASE["shop/old.py"]})
    drift.again(stage="auto", base=base)
    assert (drift.result.blocked, drift.result.fixes) == (False, ())


def test_a_caller_of_what_the_plan_renames_is_no_stray(drift):
    base = drift.repo.commit(SHOP)
    drift.repo.write({"plans/x.md": "- [x] Rename `cart_total()` to `cart_sum()` in `shop/cart.py`\n"})
    for name in ("shop/cart.py", "shop/invoice.py"):
        drift.repo.edit(name, "cart_total", "cart_sum")
    assert drift.report(stage="auto", base=base).passed


def test_a_plan_that_names_no_code_sets_no_scope_and_says_so(drift):
    base = drift.repo.commit(SHOP)
    drift.repo.write({"plans/x.md": "- [x] Round the totals\n", "shop/cart.py": WORK["shop/cart.py"]})
    assert drift.again(stage="auto", base=base) == {}
    assert any("were not held to it" in note for note in drift.result.notes)


def test_a_design_is_not_outdated_by_its_own_tasks(drift):
    drift.repo.commit(BASE)
    design = "The existing `legacy_fee()` in `shop/old.py` is unused.\n"
    base = drift.repo.commit({"s/1/design.md": design, "s/1/tasks.md": "- [ ] Delete `shop/old.py`\n- [ ] Rest\n"})
    drift.repo.write({"shop/old.py": None})
    assert not drift.report(specs=["s"], affected=True, stage="auto", base=base).passed
    drift.repo.edit("s/1/tasks.md", "[ ] Delete", "[x] Delete")
    assert drift.report(specs=["s"], affected=True, stage="auto", base=base).passed


def test_a_plan_that_the_branch_archives_is_held_to_its_ticks_and_keeps_its_decisions(drift):
    base = drift.repo.commit(SHOP | {"changes/archive/2020-01-01-old/tasks.md": "- [x] Create `shop/gone.py`\n"})
    settings = {"specs": ["changes/*/tasks.md"], "affected": True, "stage": "auto", "base": base}
    drift.repo.commit({"changes/gifts/tasks.md": "- [x] Create `shop/gift.py`\n"})
    drift.again(**settings)
    approval = Approval(drift.only.fingerprint, "approved", "later")
    drift.repo.git("mv", "changes/gifts", "changes/archive/2020-02-02-gifts")
    assert drift.again(**settings) == {"shop/gift.py": "gap"}
    Approvals(drift.repo.root).record(approval)
    assert drift.report(**settings).passed


def test_a_plan_that_is_ticked_and_archived_after_its_work_was_merged_is_not_new(drift):
    drift.repo.commit(SHOP | {"changes/round/tasks.md": "- [ ] Modify `shop/cart.py`\n"})
    base = drift.repo.commit({"shop/cart.py": WORK["shop/cart.py"]})
    archived = {"changes/archive/2020-02-02-round/tasks.md": "- [x] Modify `shop/cart.py`\n"}
    drift.repo.commit({"changes/round/tasks.md": None} | archived)
    report = drift.report(specs=["changes/*/tasks.md"], affected=True, stage="auto", base=base)
    assert (report.passed, len(report.specs), report.loosened) == (True, 1, ())


def test_a_file_that_the_branch_moves_is_mended_in_its_ticked_task(drift):
    base = drift.repo.commit(SHOP)
    drift.repo.commit({"plans/x.md": "- [x] Modify `shop/cart.py`\n", "shop/cart.py": WORK["shop/cart.py"]})
    drift.repo.git("mv", "shop/cart.py", "shop/basket.py")
    drift.again(stage="auto", base=base)
    assert [fix.new for fix in drift.result.fixes] == ["- [x] Modify `shop/basket.py`"]


def test_a_small_file_that_is_moved_and_edited_is_no_stray(drift):
    base = drift.repo.commit(BASE)
    moved = {"shop/old.py": None, "shop/fees.py": "def legacy_fee(rate=2):\n    return rate\n"}
    drift.repo.commit({"plans/x.md": "- [x] Update `legacy_fee()` in `shop/fees.py`\n"} | moved)
    assert drift.report(stage="auto", base=base).passed


def test_an_undone_step_is_one_finding_and_an_earlier_decision_on_its_file_still_matches(drift):
    settings = {"stage": "auto", "base": drift.repo.commit(BASE)}
    drift.repo.write({"plans/x.md": "- [x] Modify `shop/tax.py`\n"})
    drift.again(**settings)
    on_the_file = Approval(drift.only.fingerprint, "approved", "later", kind="finding", path="plans/x.md")

    drift.repo.write({"plans/x.md": "- [x] Add `tax_due()` to `shop/tax.py`\n"})
    drift.again(**settings)
    assert drift.only.subject == "tax_due()"
    Approvals(drift.repo.root).record(Approval(drift.only.fingerprint, "approved", "later"))
    assert drift.report(**settings).passed

    Approvals(drift.repo.root).record(on_the_file)
    assert drift.again(**settings) == {"tax_due()": "gap", "shop/tax.py": "gap"}
    assert (drift.result.blocked, drift.result.stale_approvals) == (False, ())


def test_a_plan_that_is_committed_after_its_work_blocks_only_for_what_is_absent(drift):
    base = drift.repo.commit(BASE)
    tasks = ["Create `shop/cart.py`", "Create `shop/tax.py`", "Modify `shop/invoice.py`", "Create `shop/refund.py`"]
    drift.repo.write({"plans/x.md": "".join(f"- [x] {task}\n" for task in tasks)})
    drift.again(stage="auto", base=base)
    assert drift.only.subject == "shop/refund.py"


def test_work_that_was_merged_before_its_tick_is_not_asked_for_again(drift):
    drift.repo.commit(SHOP)
    drift.repo.commit({"plans/x.md": "- [ ] Modify `shop/cart.py`\n- [ ] Modify `shop/invoice.py`\n"})
    base = drift.repo.commit({"shop/cart.py": WORK["shop/cart.py"]})
    drift.repo.edit("plans/x.md", "[ ]", "[x]")
    assert drift.again(stage="auto", base=base) == {"shop/cart.py": "unverified", "shop/invoice.py": "gap"}


def test_other_languages_have_their_callers_imports_and_companions_too(drift):
    web = {
        "web/api.ts": "export function fetchCarts() {}\n",
        "web/List.tsx": "api.fetchCarts();\n",
        "web/index.ts": 'import {\n  a,\n} from "./a";\nstart();\n',
        "web/other.ts": 'import { a } from "./a";\nstart();\n',
    }
    base = drift.repo.commit(SHOP | web | {"db/001_init.sql": "CREATE TABLE t (id int);\n"})
    tasks = ["Rename `fetchCarts` to `listCarts` in `web/api.ts`", "Create `web/Row.tsx`", "Create `db/NNN_tax.sql`"]
    work = {path: text.replace("fetchCarts", "listCarts") for path, text in web.items()} | {
        "web/index.ts": 'import {\n  a,\n  b,\n} from "./a";\nexport * from "./Row";\nstart();\n',
        "web/other.ts": 'import { a } from "./a";\nstop();\n',
        "web/Row.tsx": "export const Row = 1;\n",
        "web/Row.module.css": ".row {}\n",
        "web/Row.guard.ts": "allow();\n",
        "db/002_tax.sql": "ALTER TABLE t ADD tax int;\n",
        "db/003_fee.sql": "ALTER TABLE t ADD fee int;\n",
        "migrations/1.sql": "ALTER TABLE t ADD vat int;\n",
        "e2e/site/app.py": "A = 1\n",
    }
    drift.repo.commit(work | {"plans/x.md": "".join(f"- [x] {task}\n" for task in tasks)})
    found = drift.again(stage="auto", base=base)
    strays = {path for path, category in found.items() if category == "drift-undeclared-scope"}
    assert strays == {"web/other.ts", "web/Row.guard.ts", "db/003_fee.sql"}
