"""The base branch moves on while a plan waits on a branch of its own."""

import pytest
from sample_shop import CART, SHOP

from pytest_driftgate.approvals import Approval, Approvals

LONG_AGO = {"GIT_AUTHOR_DATE": "2020-01-01T00:00:00Z", "GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
RENAMED = {"shop/cart.py": CART.replace("check_size", "check_length")}
MOVED = {"shop/cart.py": None, "shop/basket.py": CART}


@pytest.fixture
def branch(drift, monkeypatch):
    """Commits a plan, lets main move on, and takes main in. Returns the categories."""

    def live(plan, on_main, how="merge", work=None):
        repo, environment = drift.repo, drift.repo.environment
        with monkeypatch.context() as earlier:
            earlier.setattr(repo, "environment", lambda extra=None: environment(LONG_AGO))
            repo.commit(SHOP)
            repo.git("checkout", "-qb", "work")
            repo.commit({"plans/x.md": plan} | (work or {}))
        repo.git("checkout", "-q", "main")
        repo.commit(on_main)
        repo.git("checkout", "-q", "work")
        repo.git(how, "main")
        return drift.again(stage="auto", base="main")

    return live


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_file_that_main_moves_is_found(branch, how):
    assert branch("- [ ] Implement a tax in `shop/cart.py`\n", MOVED, how) == {"shop/cart.py": "drift-wrong-file"}


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_name_that_main_renames_is_a_gap_that_names_its_heir(branch, drift, how):
    branch("- [ ] Implement a tax, guarded by `check_size`\n", RENAMED, how)
    assert (drift.only.category, drift.only.resolution[:27]) == ("gap", "Did you mean `check_length`")


def test_a_name_that_stood_beside_a_removed_one_is_not_suggested(branch, drift):
    without = {"shop/cart.py": CART.replace("def line_total(price, quantity):\n    return price * quantity\n", "")}
    without["shop/cart.py"] = without["shop/cart.py"].replace("line_total(price, quantity)", "price * quantity")
    branch("- [ ] Extend the existing `line_total()`\n", without)
    assert drift.only.resolution.startswith("Correct the plan")


def test_a_rebase_does_not_date_the_lines_that_a_plan_cites(branch):
    """The line may have been amended after the rebase, and `--fix` would then spoil it."""
    shifted = {"shop/cart.py": "import math\n\n" + CART}
    assert branch("- [ ] Modify `shop/cart.py:8`\n", shifted, "rebase") == {"shop/cart.py:8": "confirmed"}


def test_an_edit_by_main_is_no_work_on_the_plan(branch):
    plan = "- [ ] Modify `shop/cart.py`: round in the existing `line_total(price, quantity)`\n"
    found = branch(plan, {"shop/cart.py": CART.replace("line_total(price, quantity):", "line_total(line):")})
    assert found["line_total(price, quantity)"] == "ac-reinterpretation"


@pytest.mark.parametrize("how", ["merge", "rebase"])
def test_a_ticked_task_follows_the_file_that_main_moves(branch, drift, how):
    work = {"shop/cart.py": f"{CART}\n\ndef cart_tax():\n    return 1\n"}
    branch("- [x] Implement `cart_tax()` in `shop/cart.py`\n", MOVED, how, work)
    assert drift.only.category == "drift-wrong-file"
    # After a rebase the line may be an amendment that orders a new file.
    fixes = ["- [x] Implement `cart_tax()` in `shop/basket.py`"] if how == "merge" else []
    assert [fix.new for fix in drift.result.fixes] == fixes


def test_a_ticked_task_that_keeps_its_moved_path_is_still_owed(branch, drift):
    branch("- [x] Implement a tax in `shop/cart.py`\n", MOVED)
    Approvals(drift.repo.root).record(Approval(drift.only.fingerprint, "keep-original", "it is made anew"))
    assert (drift.again(stage="auto", base="main"), drift.result.blocked) == ({"shop/cart.py": "gap"}, True)


def test_a_move_that_is_older_than_the_plan_does_not_excuse_a_task(drift):
    drift.repo.commit(SHOP)
    base = drift.repo.commit(MOVED)
    drift.repo.commit({"plans/x.md": "- [x] Implement the new cart in `shop/cart.py`\n"})
    assert drift.again(stage="auto", base=base) == {"shop/cart.py": "gap"}


def test_a_removal_that_main_has_made_is_not_asked_for_again(branch, drift):
    branch("- [x] Remove `check_size()` from `shop/cart.py`\n", RENAMED)
    assert not drift.result.blocked
