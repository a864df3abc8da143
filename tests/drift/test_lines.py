"""Claims about lines, and the history that they are followed through."""

import shutil

import pytest
from sample_shop import CART

PUSHED_DOWN = {
    "shop/cart.py": CART.replace("MAX_ITEMS = 50\n", "MAX_ITEMS = 50\n" + "".join(f"C{n} = {n}\n" for n in range(10)))
}


@pytest.mark.parametrize(
    "text",
    [
        "The bug is at `shop/cart.py:7`.",
        "The bug is at cart.py:7–12.",
        "The bug is at `cart.py:1,7`.",
        "The bug is at [the sum](../shop/cart.py#L7-L8).",
        "The bug is in `shop/cart.py` (lines 7-8).",
        "- **File:** `shop/cart.py`\n- **Lines:** 7-8",
        "| File | Line |\n|-|-|\n| `shop/cart.py` | 7 |",
        "The bug is around line 7 of `shop/cart.py`.",
        "**File**: `shop/cart.py`\n\nRound at `:7`.",
        "<task>\n<files>shop/cart.py, shop/invoice.py</files>\n<action>Round `price * quantity` (line "
        "7).</action>\n</task>",
    ],
)
def test_a_line_is_followed_by_its_text(row, text):
    assert set(row().categories.values()) == {"confirmed"}
    finding = row(later=PUSHED_DOWN).only
    assert (finding.category, finding.severity, finding.actual_line) == ("drift-line-ref", "LOW", 17)
    assert "`return price * quantity`" in finding.actual_state


def test_a_line_is_followed_into_uncommitted_edits(drift):
    assert drift("The bug is at `shop/cart.py:7`.") == {"shop/cart.py:7": "confirmed"}
    drift.repo.write(PUSHED_DOWN)
    drift.again()
    assert (drift.only.category, drift.only.actual_line) == ("drift-line-ref", 17)


def test_every_range_of_a_list_is_corrected(drift):
    drift("See `shop/cart.py:1,7,15-17`.", later=PUSHED_DOWN)
    assert drift.only.resolution == "Use lines 1, 17, 25-27."


def test_a_range_inside_the_named_function_holds(drift):
    assert set(drift("- Modify: `shop/cart.py:11-12` (`cart_total`)").values()) == {"confirmed"}


def test_an_approximate_line_allows_a_small_shift(drift):
    assert drift("See `shop/cart.py` line ~7.", later={"shop/cart.py": "# A\n" + CART})["line ~7"] == "confirmed"


def test_a_named_function_corrects_a_line_that_was_never_right(drift):
    drift("`check_size()` is at `shop/cart.py:3`.")
    assert (drift.only.category, drift.only.actual_line) == ("drift-line-ref", 15)


def test_a_line_past_the_end_is_drift(drift):
    assert drift("See `shop/cart.py:99`.") == {"shop/cart.py:99": "drift-line-ref"}


def test_a_line_past_the_end_of_a_file_that_then_moved_and_grew(drift):
    drift("See `shop/cart.py:18`.", later={"shop/cart.py": None, "shop/basket.py": CART + "RATE = 1\n"})
    assert (drift.only.category, drift.only.actual_path) == ("drift-wrong-file", "shop/basket.py")


def test_a_rough_line_past_the_end_of_the_file_before_the_plans_commit(shop, drift):
    shop.commit({"plans/x.md": "See `check_size` at `shop/cart.py:~19`.", "shop/cart.py": "# A\n" * 30 + CART})
    assert drift.again()["shop/cart.py:~19"] == "drift-line-ref"


@pytest.mark.parametrize(
    ("elsewhere", "category"), [({}, "gap"), ({"shop/size.py": CART[CART.index("def check") :]}, "drift-wrong-file")]
)
def test_lines_whose_function_left_the_file(drift, elsewhere, category):
    assert drift("See `shop/cart.py:16`.", later={"shop/cart.py": CART[: CART.index("def check")]} | elsewhere) == {
        "shop/cart.py:16": category
    }


def test_each_line_of_the_plan_has_its_own_commit(drift):
    drift("See `shop/cart.py:7`.\n", later=PUSHED_DOWN)
    drift.repo.commit({"plans/x.md": "See `shop/cart.py:7`.\n\nAlso `shop/cart.py:17`.\n"})
    assert drift.again() == {"shop/cart.py:7": "drift-line-ref", "shop/cart.py:17": "confirmed"}


def test_a_stamp_or_the_option_names_the_commit(shop, drift):
    planned = shop.git("rev-parse", "HEAD")
    shop.commit(PUSHED_DOWN | {"plans/x.md": "See `shop/cart.py:7`.\n"})
    assert drift.again() == {"shop/cart.py:7": "unverified"}
    assert drift.again(planned_at=planned) == {"shop/cart.py:7": "drift-line-ref"}
    shop.write({"plans/x.md": f"**Planned at**: commit `{planned[:8]}`\n\nSee `shop/cart.py:7`.\n"})
    assert drift.again()["shop/cart.py:7"] == "drift-line-ref"


@pytest.mark.parametrize(
    ("lack", "note"),
    [("git", "no git repository"), ("depth", "git fetch --unshallow"), ("commit", "not committed")],
)
def test_without_history_it_says_what_it_could_not_check(drift, tmp_path, lack, note):
    drift("See `shop/cart.py:7`.\n\n`check_size()` is at `cart.py:15`.\n", later=PUSHED_DOWN)
    repo = drift.repo
    if lack == "depth":
        repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), str(tmp_path / "clone"))
        repo.root = tmp_path / "clone"
    elif lack == "git":
        shutil.rmtree(repo.root / ".git")
    else:
        repo.git("rm", "-q", "--cached", "plans/x.md")
        repo.git("commit", "-qm", "untrack")
    found = drift.again()
    assert (found["shop/cart.py:7"], found["cart.py:15"]) == ("unverified", "drift-line-ref")
    assert note in drift.result.notes[0]


def test_a_plan_and_sources_saved_on_windows_give_the_same_result(drift):
    def windows(text):
        return text.replace("\n", "\r\n").encode("utf-8-sig")

    drift(
        windows("---\nphase: 1\n---\n\nSee `shop/cart.py:7`.\n"),
        later={"shop/cart.py": windows(PUSHED_DOWN["shop/cart.py"])},
    )
    assert (drift.only.line, drift.only.actual_line) == (5, 17)


def test_an_edited_line_gets_a_note_only_if_it_cites_lines(drift):
    plan = "# Sums\n\n- [{}] Modify `shop/invoice.py`\n- [{}] Modify `shop/cart.py:6`\n"
    drift(plan.format(" ", " "))
    notes = []
    for ticks in ("x ", " x"):
        (drift.repo.root / "plans/x.md").write_text(plan.format(*ticks))
        drift.again()
        notes.append(any("uncommitted lines" in note for note in drift.result.notes))
    assert notes == [False, True]


@pytest.mark.parametrize(("pushed", "category"), [(3, "confirmed"), (60, "drift-line-ref")])
def test_a_long_range_is_wrong_once_its_definition_has_moved_far_into_it(drift, pushed, category):
    code = "def add_fees(total):\n" + "".join(f"    total += {number}\n" for number in range(99))
    later = {"shop/fees.py": "# A remark.\n" * pushed + code}
    assert (
        drift("See `add_fees` at `shop/fees.py:1-100`.", {"shop/fees.py": code}, later)["shop/fees.py:1-100"]
        == category
    )


def test_a_name_that_has_come_near_a_rough_range_does_not_hide_that_its_code_moved(drift):
    old = "".join(f"RATE_{number} = {number}\n" for number in range(12))
    new = "state_dir = None\n" * 20 + old
    found = drift("Fix `shop/rates.py:~8-9` to use `state_dir`.", {"shop/rates.py": old}, {"shop/rates.py": new})
    assert found["shop/rates.py:~8-9"] == "drift-line-ref"


def test_cited_lines_follow_a_method_into_a_class_of_another_file(drift):
    method = "    def fetch_page(self):\n        return self.session.get(self.url).text\n"
    files = {"shop/client.py": f"class Client:\n    url = 1\n{method}"}
    later = {"shop/client.py": "class Client:\n    url = 1\n", "shop/pages.py": f"class Pages:\n{method}"}
    drift("Modify `shop/client.py:3-4`.", files, later)
    assert (drift.only.category, drift.only.actual_path) == ("drift-wrong-file", "shop/pages.py")


@pytest.mark.parametrize(("callers", "category"), [("z", "drift-line-ref"), ("az", "unverified")])
def test_a_bare_line_is_put_in_a_file_only_if_no_other_user_of_the_name_fits(drift, callers, category):
    call = "pass\n" * 39 + "add_fees(1)\n"
    files = {f"shop/m{number}.py": "add_fees(2)\n" for number in range(9)} | {f"shop/{one}.py": call for one in callers}
    later = {f"shop/{one}.py": "# A\n" + call for one in callers}
    assert drift("It calls `add_fees()` at line 40.", files, later)["line 40"] == category


@pytest.mark.parametrize(
    ("cited", "category"),
    [
        ("See `shop/cart.py:7`.", "unverified"),
        ("See `shop/cart.py:1`.", "confirmed"),  # the same before and after
        ("See `shop/cart.py:19`.", "confirmed"),  # only after
        ("`MAX_ITEMS` is at `shop/cart.py:6`.", "confirmed"),
    ],
)
def test_a_plan_that_lands_with_its_work_may_cite_the_lines_from_before(shop, drift, cited, category):
    shop.commit({"plans/x.md": cited, "shop/cart.py": CART.replace("MAX_ITEMS = 50", "# A\n" * 3 + "MAX_ITEMS = 50")})
    assert [found for subject, found in drift.again().items() if ":" in subject] == [category]


@pytest.mark.parametrize(
    ("returned", "category"),
    [
        ("# Sums\n\nSee `shop/cart.py:7`.\n", "drift-line-ref"),
        ("# Sums\n\nAnother plan.\n\nSee `shop/cart.py:7`.\n", "confirmed"),
    ],
)
def test_a_plan_that_was_deleted_and_restored_keeps_its_history(drift, returned, category):
    drift("# Sums\n\nSee `shop/cart.py:7`.\n", later=PUSHED_DOWN | {"plans/y.md": "Another"})
    drift.repo.commit({"plans/x.md": None})
    drift.repo.commit({"plans/x.md": returned})
    assert drift.again() == {"shop/cart.py:7": category}


@pytest.mark.parametrize(
    ("plan", "category"),
    [
        ("The sums are in `shop/cart.py`.\n\nRound at line 7.", "drift-line-ref"),
        ("The sums are in `shop/cart.py` and `shop/fees.py`.\n\nRound at line 7.", "unverified"),
        ("- Modify: `shop/cart.py`, `shop/invoice.py`\n\nAbove `check_size`, round at line 7.", "drift-line-ref"),
        ("- Modify: `shop/cart.py`, `shop/invoice.py`\n\nRound at line 7.", "unverified"),
    ],
)
def test_a_bare_line_is_in_the_only_file_that_can_be_meant(drift, plan, category):
    assert drift(plan, later=PUSHED_DOWN)["line 7"] == category


def test_a_rough_line_is_not_held_to_the_neighbour_of_the_function_that_it_names(drift):
    later = {"shop/cart.py": CART[: CART.index("def check")]}
    assert drift("Add it after `cart_total` (`shop/cart.py:~16`).", later=later)["shop/cart.py:~16"] == "drift-line-ref"
