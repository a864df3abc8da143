"""A large scope, a second push and a short budget: less is run, and the verdict is the same."""

import re

import pytest

SMALL_SCOPE = 24
LOWERS_THE_BAR = f"from pytest_driftgate.mutation.compare import schedule\nschedule.SMALL_SCOPE = {SMALL_SCOPE}\n"
ALL_ARE_SLOW = "from pytest_driftgate.mutation.compare import old_survivors\nold_survivors.SLOW_SECONDS = 1e-9\n"
ROWS = range(SMALL_SCOPE // 3 + 2)
# Each row has three mutants. `test_last` alone checks the last row.
TABLE = "def rate(n):\n" + "".join(f"    if n == {n}:\n        return {2 * n}\n" for n in ROWS) + "    return n + 1\n"
TEST_TABLE = f"""
from shop.core import rate

def test_most():
    assert [rate(n) for n in range({ROWS[-1]})] == [2 * n for n in range({ROWS[-1]})]
    assert rate(1000) == 1001

def test_last():
    assert rate({ROWS[-1]}) == {2 * ROWS[-1]}

def test_first():
    assert rate(0) == 0
"""


def findings(result):
    return {(mutant["line"], mutant["finding"]) for mutant in result["mutants"] if mutant["finding"]}


@pytest.fixture
def table(shop):
    shop.start({"conftest.py": LOWERS_THE_BAR, "shop/core.py": TABLE, "tests/test_core.py": TEST_TABLE})
    return shop


def test_shortcuts_find_the_same_lost_kill_as_the_plain_way(table):
    table.repo.edit("tests/test_core.py", f"rate({ROWS[-1]}) == {2 * ROWS[-1]}", f"rate({ROWS[-1]}) > 1")
    short = table.floor()
    assert len(set(re.findall(r"^driftgate: .* \d+/(\d+)", table.outcome.output, re.MULTILINE))) == 1
    table.repo.set_mutation(shortcuts=False)
    plain = table.floor()
    assert (short["verdict"], findings(short)) == (plain["verdict"], findings(plain))
    assert (short["verdict"], {finding for _, finding in findings(short)}) == ("BLOCK", {"lost_kill"})
    assert (short["pre"], plain["pre"]["killed"]) == (None, plain["pre"]["total"])
    assert len(short["mutants"]) < 0.5 * len(plain["mutants"])
    assert sum(mutant["side"] == "pre" for mutant in short["mutants"]) == len(findings(short))


def test_old_survivors_of_slow_tests_face_them_at_the_base_alone(shop):
    weak = TABLE.replace(":\n", ":\n    rate.last = n + 1\n", 1)
    shop.start({"conftest.py": LOWERS_THE_BAR + ALL_ARE_SLOW, "shop/core.py": weak, "tests/test_core.py": TEST_TABLE})
    shop.repo.edit("shop/core.py", "return n + 1", "return 1 + n")
    shop.repo.edit("tests/test_core.py", f"rate({ROWS[-1]}) == {2 * ROWS[-1]}", f"rate({ROWS[-1]}) > 1")
    result = shop.floor()
    assert (2 * len(ROWS) + 1, "lost_kill") in findings(result)
    assert (result["alive_at_base"], result["band"]) == (1, None)
    assert "(1 survived at the base)" in shop.outcome.output
    assert 2 not in {mutant["line"] for mutant in result["mutants"] if mutant["side"] == "post"}


def test_under_the_same_tests_only_old_mutants_that_could_block_are_run(table):
    table.repo.edit("shop/core.py", "return n + 1", "return 1 + n")
    result = table.floor()
    of_a_row = [one["diff"].split("\n")[1] for one in result["mutants"] if one["line"] in (2, 3)]
    assert (result["verdict"], of_a_row) == ("PASS", ["+    if n != 0:"])
    assert (result["passed_over"], result["band"]) == (2 * len(ROWS), None)


@pytest.mark.parametrize(("check", "passed_over"), [("tip(10) == 5", 7), ("tip(10)", 0)], ids=["well", "weakly"])
def test_log_lines_under_slow_tests_are_run_only_if_their_kills_could_lift_the_score(shop, check, passed_over):
    shop.start({"conftest.py": ALL_ARE_SLOW})
    code = "import logging\ndef tip(n):\n    logging.info('Tip for %s', n)\n    return n - 5\n"
    shop.repo.write({"shop/new.py": code, "tests/test_new.py": f"from shop.new import tip\ndef test(): assert {check}"})
    result = shop.floor()
    assert (result["passed_over"], result["verdict"]) == (passed_over, "PASS" if passed_over else "BLOCK")


def test_a_few_mutants_under_slow_tests_are_a_large_scope(shop):
    shop.start({"conftest.py": LOWERS_THE_BAR + "schedule.SLOW_SCOPE_SECONDS = 1e-9\n"})
    shop.touch()
    result = shop.floor()
    assert (result["verdict"], result["pre"], set(shop.statuses())) == ("PASS", None, {"killed"})


def test_kills_that_a_flaky_test_made_in_earlier_batches_are_judged_again(shop, tmp_path):
    mark = tmp_path / "mark"
    mark.touch()
    flaky = f"""
        from shop.core import rate

        def test_flaky():
            assert [rate(n) for n in range({ROWS[-1]})] == [2 * n for n in range({ROWS[-1]})]
            # It fails just once, on a mutant of the last row.
            if rate({ROWS[-1]}) != {2 * ROWS[-1]}:
                with open({str(mark)!r}, "a") as mark:
                    assert mark.write("x") < mark.tell()
    """
    shop.repo.set_mutation(writable=[str(mark)])
    shop.start(
        {
            "conftest.py": LOWERS_THE_BAR + "schedule._BATCH = 3\n",
            "shop/core.py": TABLE,
            "tests/test_core.py": flaky,
            "tests/test_rest.py": "from shop.core import rate\ndef test_rest(): assert rate(1000) == 1001",
        }
    )
    shop.repo.edit("tests/test_core.py", "def test_flaky():", "def test_flaky():\n    rate(0)")
    result = shop.floor("--mutation-jobs=1")
    assert [test["flaky"] for test in result["left_out"]] == [True]
    assert "budget" not in [place["cause"] for place in result["unmeasured"]]
    assert "inconclusive" in {mutant["status"] for mutant in result["mutants"] if mutant["line"] == 3}


@pytest.mark.parametrize(("old_check", "verdict"), [("bonus(1) == 8", "BLOCK"), ("bonus(1)", "WARN")])
def test_a_verdict_that_turns_on_the_changed_functions_needs_no_other_on_both_sides(table, old_check, verdict):
    bonus = "def bonus(n):\n    extra = n + 7\n    return extra\n"
    test_bonus = f"from shop.bonus import bonus\ndef test_bonus():\n    assert {old_check}\n"
    reader = "STEPS = [1]\ndef step(n):\n    return n + STEPS[0]\n"
    test_reader = "from shop.steps import *\ndef test_step(): assert step(2) == 3\n"
    table.repo.write({"shop/steps.py": reader, "tests/test_steps.py": test_reader})
    table.start({"shop/bonus.py": bonus, "tests/test_bonus.py": test_bonus})
    table.repo.edit("shop/steps.py", "[1]", "[1, 2]")
    table.repo.edit("shop/bonus.py", "    extra =", "    if n > 100 or n < -5:\n        return None\n    extra =")
    table.repo.write(
        {"tests/test_new.py": "from shop.bonus import bonus\ndef test_new(): assert bonus(100) and not bonus(101)"}
    )
    table.repo.edit("tests/test_core.py", "rate(1000) == 1001", "1001 == rate(1000)")
    result = table.floor()
    assert result["verdict"] == verdict
    assert {mutant["function"] for mutant in result["mutants"] if mutant["side"] == "pre"} == {"bonus"}


@pytest.mark.parametrize(("check", "verdict"), [("TIERS == [2, 4]", "BLOCK"), ("TIERS", "PASS")])
def test_logic_in_a_value_faces_only_the_weakened_tests_until_they_kill_it(table, check, verdict):
    tests = TEST_TABLE.replace("import rate", "import TIERS, rate").replace("== 0\n", f"== 0 and {check}\n")
    table.start({"shop/core.py": TABLE + "TIERS = [2 * n for n in (1, 2)]\n", "tests/test_core.py": tests})
    table.repo.edit("tests/test_core.py", f"and {check}", "and len(TIERS)")
    result = table.floor()
    assert result["verdict"] == verdict
    assert "TIERS" in {entry["function"] for entry in result["scope"]}
    survivors = [one for one in result["mutants"] if one["function"] == "TIERS" and one["status"] == "survived"]
    assert {one["finding"] for one in survivors} <= {"lost_kill"}


def test_statements_that_no_weakened_test_ran_are_not_mutated(table):
    table.repo.edit("tests/test_core.py", "rate(0) == 0", "rate(0) < 1")
    result = table.floor()
    assert (result["verdict"], {mutant["line"] for mutant in result["mutants"]}) == ("PASS", {2, 3})
    assert result["passed_over"] == result["scope"][0]["mutants"] - result["post"]["total"] > 0
    assert f"Not scored: {result['passed_over']} mutants" in table.outcome.output


def test_mutants_that_could_not_count_are_not_run(table):
    table.start(
        {"shop/core.py": "import logging\n" + TABLE.replace(":\n", ":\n    logging.info('rate of %s', n)\n", 1)}
    )
    table.repo.edit("tests/test_core.py", "rate(0) == 0", "rate(0) < 1")
    result = table.floor()
    assert (result["verdict"], {mutant["line"] for mutant in result["mutants"]}) == ("PASS", {4, 5})


@pytest.fixture
def late(shop, tmp_path):
    """A file that ends the budget as soon as a test makes it."""
    file = tmp_path / "outside/late"
    file.parent.mkdir()
    clock = f"""
        import os, time
        from pytest_driftgate.mutation import budget

        budget.monotonic = lambda: time.monotonic() + 10_000 * os.path.exists({str(file)!r})
    """
    shop.repo.set_mutation(writable=[str(file.parent)])
    shop.repo.write({"conftest.py": clock})
    return file


@pytest.mark.parametrize(("is_tested", "verdict"), [(False, "ERROR"), (True, "WARN")])
def test_the_old_parts_of_a_well_tested_statement_may_outlast_the_budget(shop, late, is_tested, verdict):
    meets_an_old_mutant = f"""
        from shop.core import rates

        def test_rates():
            if rates()["old"] == 2:
                open({str(late)!r}, "w").close()
            assert rates()["old"] == 1
    """
    shop.start({"shop/core.py": "def rates():\n    return {'old': 1}\n", "tests/test_core.py": meets_an_old_mutant})
    shop.repo.edit("shop/core.py", "1}", "1, 'new': 5}")
    if is_tested:
        shop.repo.write(
            {"tests/test_new.py": "from shop.core import rates\ndef test_new(): assert rates()['new'] == 5"}
        )
    result = shop.floor("--mutation-jobs=1")
    assert (result["verdict"], [place["cause"] for place in result["unmeasured"]]) == (verdict, ["budget"])
    assert ("run again to go on" in shop.outcome.output) == (verdict == "ERROR")


@pytest.mark.parametrize(("is_tested", "verdict"), [(False, "BLOCK"), (True, "WARN")])
def test_when_the_budget_ends_what_was_found_stands(shop, late, is_tested, verdict):
    meets_an_old_mutant = f"""
        from shop.core import fee

        def test_fee():
            if fee(11) == 33:
                open({str(late)!r}, "w").close()
            assert (fee(10), fee(11)) == (11, 22)
    """
    shop.start({"tests/test_core.py": meets_an_old_mutant})
    shop.add_untested_branch()
    if is_tested:
        shop.repo.write(
            {"tests/test_new.py": "from shop.core import fee\ndef test_new(): assert fee(-1) == fee(0) - 1 == 0"}
        )
    result = shop.floor("--mutation-jobs=1")
    assert (result["verdict"], (3, "never_run") in findings(result)) == (verdict, not is_tested)
    assert {mutant["line"] for mutant in result["mutants"]} >= {2, 3}
    assert [place["cause"] for place in result["unmeasured"]] == ["budget"]


def test_a_second_push_measures_only_the_function_that_it_edits(shop):
    shop.start()
    tests = "from shop.tax import *\ndef test_tax(): assert tax(5) == 15\ndef test_tip(): assert tip(5) == 7\n"
    shop.repo.write(
        {"shop/tax.py": "def tax(n):\n    return n * 3\ndef tip(n):\n    return n + 2\n", "tests/test_tax.py": tests}
    )
    assert shop.floor()["reused"] == 0
    shop.repo.edit("shop/tax.py", "    return n * 3", "    # The rate comes first.\n    return 3 * n")
    result = shop.floor()
    assert (result["post"], result["reused"]) == ({"killed": 4, "total": 4}, 2)
    shop.repo.edit("tests/test_tax.py", "tip(5) == 7", "tip(5)")
    result = shop.floor()
    assert (result["post"], result["reused"]) == ({"killed": 2, "total": 4}, 0)
