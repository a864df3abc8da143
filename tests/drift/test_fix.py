"""`driftgate check --fix` and `--diff`."""

import json

import pytest
from sample_shop import CART, SHOP

from pytest_driftgate import cli

MOVE = {"shop/cart.py": None, "shop/basket.py": "# A\n" + CART}
FIXED = {
    "See `shop/cart.py:7`.": "See `shop/basket.py:8`.",
    "See `shop/cart.py:6-7,10`.": "See `shop/basket.py:7-8,11`.",
    "Modify `cart.py`.": "Modify `basket.py`.",
    "See [shop/cart.py](../shop/cart.py#L7).": "See [shop/basket.py](../shop/basket.py#L8).",
    "Modify `shop\\cart.py`.": "Modify `shop\\basket.py`.",
    "Use `shop.cart.line_total()`.": "Use `shop.basket.line_total()`.",
    "Modify `shop/cart.py`, as https://example.com/shop/cart.py does.": (
        "Modify `shop/basket.py`, as https://example.com/shop/cart.py does."
    ),
}
PLAN = "\ufeff# Caf\u00e9\r\n\r\nSee\u00a0`shop/cart.py:7`.  \r\n\n\tNo newline\x0c at the end".encode()
MENDED = PLAN.replace(b"cart.py:7", b"basket.py:8")


@pytest.mark.parametrize("text", FIXED)
def test_a_fix_keeps_the_lines_own_spelling(row, text):
    assert [fix.new for fix in row(later=MOVE).result.fixes] == [FIXED[text]]


PUSHED_DOWN = {"shop/cart.py": "# A\n" + CART}
TRIMMED = CART[: CART.index("    if len")] + "    pass\n"
REWORDED = CART[: CART.index("    if len")] + "    assert lines\n"
MOVED_ALONE = "- Modify: `shop/basket.py`, `shop/invoice.py`"


@pytest.mark.parametrize(
    ("plan", "later", "fixed"),
    [
        ("The sum calls `line_total()` at line 12.", PUSHED_DOWN, "The sum calls `line_total()` at line 13."),
        ("It uses `cart_total()` at line 5.", PUSHED_DOWN, None),  # in invoice.py, which has not changed
        ("It uses `cart_total()` at line 99.", PUSHED_DOWN, None),
        ("It calls `line_total()` at `shop/cart.py:99`.", PUSHED_DOWN, None),
        ("See `shop/cart.py:4`.", PUSHED_DOWN, None),  # a blank line
        ("See `check_size()` at `shop/cart.py:17`.", {"shop/cart.py": "# A\n" + CART.replace("check_", "try_")}, None),
        ("Fix `check_size()` (lines 16-17).", MOVE, "Fix `check_size()` (lines 17-18)."),
        ("- Modify: `shop/cart.py`, `shop/invoice.py`\n\nFix `check_size()` (lines 16-17).", MOVE, MOVED_ALONE),
        ("The `MAX_ITEMS` check (`shop/cart.py:7`).", PUSHED_DOWN, None),  # it was never there
        ("See `shop/cart.py:10-17`, the calls at 11 and 12.", PUSHED_DOWN, None),
        ("See `shop/cart.py` at lines 7 and 12.", PUSHED_DOWN, None),
        ("See `shop/cart.py:10-11` (the check) and 15-17 (its code).", PUSHED_DOWN, None),
        ("The `gift_wrap` block (`shop/cart.py:7`).", PUSHED_DOWN, None),  # of code that this commit never had
        ("Add `gift_wrap` at `shop/cart.py:7`.", PUSHED_DOWN, "Add `gift_wrap` at `shop/cart.py:8`."),
        ("The end of `check_size()` (`shop/cart.py:17`).", {"shop/cart.py": "# A\n" * 30 + REWORDED}, None),
        ("In `shop/cart.py`, `check_size()` (line 15): delete line 17.", {"shop/cart.py": "# A\n" + TRIMMED}, None),
    ],
)
def test_a_number_is_rewritten_only_to_the_code_that_the_plan_means(drift, plan, later, fixed):
    drift(plan, later=later)
    assert [fix.new for fix in drift.result.fixes] == ([fixed] if fixed else [])


@pytest.mark.parametrize(("cited", "fixed"), [("Line 7", []), ("`MAX_ITEMS` at line 6", ["`MAX_ITEMS` at line 7"])])
def test_a_plan_that_lands_with_its_work_keeps_a_number_that_may_be_from_before(drift, cited, fixed):
    drift.repo.commit(SHOP)
    drift.repo.commit({"shop/cart.py": "# A\n" * 3 + CART, "plans/x.md": f"{cited} of `shop/cart.py`\n"})
    drift.repo.commit({"shop/cart.py": "# A\n" * 4 + CART})
    drift.again()
    assert [fix.new.removesuffix(" of `shop/cart.py`") for fix in drift.result.fixes] == fixed


@pytest.mark.parametrize(
    ("step", "fixed"),
    [
        ("Create `shop/fees.py`.", ["shop/cart.py:8", "shop/cart.py:16"]),
        ("Create `shop/invoice.py`.", ["shop/cart.py:16"]),
        ("Before:\n```python\nreturn round(price) * amount\n```", ["shop/cart.py:16"]),
    ],
)
def test_a_plan_that_was_committed_after_its_work_keeps_a_number_that_no_name_bears_out(drift, step, fixed):
    drift(f"Modify `shop/cart.py:7`\n\nModify `check_size()` at `shop/cart.py:15`\n\n{step}\n", later=PUSHED_DOWN)
    assert [fix.new.split("`")[-2] for fix in drift.result.fixes] == fixed


@pytest.mark.parametrize(
    ("other", "is_fixed"),
    [
        ("See `shop/cart.py:10-12`.", True),
        ("See `shop/cart.py:9-12`.", False),  # it starts on a blank line
        ("See `check_size()` at `shop/cart.py:3`.", False),
        ("See `render_invoice()` at `shop/invoice.py:1`.", True),
        ('Look at `shop/cart.py:11-12`:\n```python\nraise ValueError("too many items")\n```', False),
        ('Look at `shop/cart.py:16-17`:\n```python\nraise ValueError("too many items")\n```', True),
    ],
)
def test_one_number_that_was_never_right_speaks_against_the_others_of_its_file(drift, other, is_fixed):
    drift(f"Modify `shop/cart.py:7`\n\n{other}\n", later=PUSHED_DOWN)
    assert any(fix.line == 1 for fix in drift.result.fixes) is is_fixed


def test_a_number_in_one_of_two_files_of_that_name_is_left_to_a_person(drift):
    plan = "Modify `shop/cart.py`.\n\nThe command takes them in another order (`cart.py:7`).\n"
    drift(plan, {"cli/cart.py": "pass\n" * 9}, PUSHED_DOWN)
    assert (drift.only.category, drift.result.fixes) == ("drift-line-ref", ())


@pytest.mark.parametrize(("new_entry", "fixed"), [(0, ["Add one after `shop/fees.py:5`."]), (4, [])])
def test_a_closing_bracket_is_not_taken_for_that_of_a_newer_block(drift, new_entry, fixed):
    lines = ["FEES = [", "    {", "        'kind': 'postage',", "    },", "]", "LARGEST_FEE = 1", "SMALLEST_FEE = 0"]
    later = [*lines[:new_entry], *(["{", "'kind': 'wrapping',", "},"] if new_entry else ["# A"]), *lines[new_entry:]]
    drift("Add one after `shop/fees.py:4`.", {"shop/fees.py": "\n".join(lines)}, {"shop/fees.py": "\n".join(later)})
    assert [fix.new for fix in drift.result.fixes] == fixed


def test_a_new_number_is_not_put_under_the_old_path_of_a_file_that_was_split(drift):
    split = CART.index("def cart_total")
    later = {"shop/cart.py": None, "shop/sums.py": "# A\n" + CART[split:], "shop/lines.py": CART[:split]}
    drift("Change `shop/cart.py` line 12.", later=later)
    assert drift.result.fixes == ()


@pytest.mark.parametrize(
    "step", ["Add `Rounding` to the bases (line 4).", "`render_invoice` (line 9) gets `Rounding`."]
)
def test_a_number_is_not_taken_from_the_file_of_a_name_that_the_step_only_uses(drift, step):
    mixin = "class Rounding:\n" + "".join(f"    places_{number} = {number}\n" for number in range(9))
    drift(f"**File**: `shop/invoice.py`\n\n{step}", {"shop/mixin.py": mixin}, {"shop/mixin.py": "# A\n" + mixin})
    assert drift.result.fixes == ()


def test_a_number_does_not_go_to_the_same_method_of_another_class(drift):
    body = "    def fetch(self):\n" + "".join(f"        self.read({number})\n" for number in range(9))
    code = "".join(f"class {name}:\n" + "    pass\n" * 7 + body for name in ("Post", "Mail"))
    drift("See `shop/send.py:27`.", {"shop/send.py": code}, {"shop/send.py": "# A\n" * 20 + code})
    assert drift.result.fixes == ()


def test_an_import_is_not_pointed_at_a_folder_that_python_cannot_name(drift):
    drift("```python\nfrom shop.cart import cart_total\n```", later={"shop/cart.py": None, "web-shop/cart.py": CART})
    assert (drift.result.blocked, drift.result.fixes) == (True, ())


def test_a_short_name_that_fits_two_files_keeps_its_spelling(drift):
    later = {"shop/cart.py": None, "shop/basket.py": CART, "cli/cart.py": None}
    drift("Modify `shop/cart.py`.\n\nIn the command, modify `cart.py`.\n", {"cli/cart.py": "pass\n"}, later)
    assert [fix.line for fix in drift.result.fixes] == [1]


COMMANDS = {
    "git add shop/cart.py shop/invoice.py": "git add shop/basket.py shop/invoice.py",
    "uv run pytest -q \\\n  ./shop/cart.py": "  ./shop/basket.py",
    "cd other\ngit add shop/cart.py": None,
    "git -C other add shop/cart.py": None,
    "cat > notes <<END\ngit add shop/cart.py\nEND": None,
    "echo 'from shop.basket import *' > shop/cart.py": None,
    "git add . && unlink shop/cart.py": None,
    "pytest > shop/cart.py": None,
    "test ! -f shop/cart.py": None,
    "git add old/shop/cart.py shop/cart.pyi": None,
    "git mv shop/cart.py shop/trolley.py": None,
    "git rm \\\n  shop/cart.py": None,
    "git show main:shop/cart.py": None,
    "diff shop/cart.py shop/basket.py": None,
    "sed -n 6,7p shop/cart.py": None,
}


@pytest.mark.parametrize("text", COMMANDS)
def test_a_command_follows_a_file_that_the_plan_is_pointed_away_from(row, text):
    fixes = row("Modify `shop/cart.py`.\n\n```bash\n{}\n```\n", later=MOVE).result.fixes
    assert [fix.new for fix in fixes[1:]] == ([COMMANDS[text]] if COMMANDS[text] else [])


def test_a_command_keeps_a_file_whose_move_is_not_certain(drift):
    plan = "Modify `shop/cart.py`.\n\n```bash\ngit add shop/cart.py\n```\n"
    drift(plan, later=MOVE | {"shop/trolley.py": "# A\n" + CART})
    assert drift.result.fixes == ()


def test_a_line_that_names_both_ends_of_a_move_is_not_rewritten(drift):
    drift("Take the sums from `shop/cart.py:7` over to `shop/basket.py`.\n", later=MOVE)
    assert drift.result.fixes == ()


def test_a_line_that_names_the_new_file_without_its_folder_is_not_rewritten(drift):
    drift("Take the sums from `shop/cart.py:7` over to `basket.py`.\n", later=MOVE)
    assert drift.result.fixes == ()


def test_a_short_spelling_of_the_old_file_is_not_the_other_end_of_its_move(drift):
    drift("Modify `shop/cart.py`, at the top of `cart.py`.\n", later={"shop/cart.py": None, "store/cart.py": CART})
    assert [fix.new for fix in drift.result.fixes] == ["Modify `store/cart.py`, at the top of `cart.py`."]


def test_a_file_that_was_copied_to_two_places_is_left_to_a_person(drift):
    drift("Modify `shop/cart.py`.\n", later=MOVE | {"shop/trolley.py": "# A\n" + CART})
    assert (drift.result.blocked, drift.result.fixes) == (True, ())


def test_two_files_that_were_merged_do_not_get_one_name_in_a_line(drift):
    tax = "def vat(total):\n    return total // 5\n"
    merged = {"shop/cart.py": None, "shop/tax.py": None, "shop/sums.py": CART + tax}
    drift("Reuse `shop/cart.py` and `shop/tax.py`.\n\nModify `shop/tax.py`.\n", {"shop/tax.py": tax}, merged)
    assert [fix.new for fix in drift.result.fixes] == ["Modify `shop/sums.py`."]


OPTIONS = "def parse_args(text):\n    return [word.strip() for word in text.split(',') if word]\n"
SCRIPT = "def parse_args():\n    parser = ArgumentParser(prog='preview')\n    return parser.parse_known_args()\n"


@pytest.mark.parametrize(("others", "category"), [({}, "drift-wrong-file"), ({"bin/old.py": SCRIPT}, "gap")])
def test_a_file_does_not_follow_a_namesake_of_what_it_defined(drift, others, category):
    later = {"shop/options.py": None, "bin/preview.py": "import sys\n" * 30 + SCRIPT}
    drift("Modify `shop/options.py`.\n", {"shop/options.py": OPTIONS} | others, later)
    assert (drift.only.category, drift.result.fixes) == (category, ())


@pytest.fixture
def check(repo, outside_ci, monkeypatch, capfdbinary):
    """Runs the command in this process, on a plan whose file has moved."""
    repo.commit(SHOP | {"plans/x.md": PLAN})
    repo.commit(MOVE)
    monkeypatch.chdir(repo.root)
    monkeypatch.setattr("gc.disable", lambda: None)

    def run(*arguments):
        return cli.main(["check", *arguments]), *capfdbinary.readouterr()

    return run


def test_fix_changes_no_other_byte_and_keeps_the_mode_and_a_link(repo, check):
    plan, link = repo.root / "plans/x.md", repo.root / "plans/current.md"
    plan.chmod(0o750)
    link.symlink_to("x.md")
    code, output, _ = check("plans", "--fix")
    assert (code, output.splitlines()[0]) == (0, b"Fixed 1 line of plans/x.md.")
    assert (plan.read_bytes(), plan.stat().st_mode & 0o777, link.is_symlink()) == (MENDED, 0o750, True)
    assert set(plan.parent.iterdir()) == {plan, link}


def test_diff_changes_nothing_and_git_can_apply_it(repo, check, tmp_path):
    code, diff, _ = check("plans/x.md", "--diff", "--fix")
    assert (code, (repo.root / "plans/x.md").read_bytes()) == (1, PLAN)
    (tmp_path / "fix.diff").write_bytes(diff)
    repo.git("apply", str(tmp_path / "fix.diff"))
    assert (repo.root / "plans/x.md").read_bytes() == MENDED


def test_a_read_only_plan_is_left_alone(repo, check):
    (repo.root / "plans/x.md").chmod(0o444)
    code, _, errors = check("plans/x.md", "--fix")
    assert (code, b"read-only" in errors, (repo.root / "plans/x.md").read_bytes()) == (4, True, PLAN)


def test_a_refused_fix_leaves_no_earlier_report_standing(repo, check):
    repo.write({"report.json": '{"passed": true}'})
    (repo.root / "plans/x.md").chmod(0o444)
    check("plans/x.md", "--fix", "--drift-report=report.json")
    report = json.loads(repo.read("report.json"))
    assert (report["passed"], "read-only" in report["errors"][0]) == (False, True)


@pytest.mark.parametrize(("plan", "code"), [("plans/x.md", 1), ("plans/none.md", 4)])
def test_standard_output_holds_the_report_and_nothing_else(repo, check, monkeypatch, plan, code):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    actual_code, output, errors = check(plan, "--drift-report=-")
    assert (actual_code, json.loads(output)["passed"], plan.encode() in errors) == (code, False, True)
    assert not (repo.root / "-").exists()
