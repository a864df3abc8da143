"""Rule 15."""

import json

import pytest
from sample_fix import OPTION, PLAN_PATH, STATE, STATE_PATH

from pytest_driftgate.rules.regression.symptom import shows_symptom
from pytest_driftgate.sandbox.test_run import TestOutcome

HEAD = "import unittest\nimport pytest\nfrom shop.shipping import fee\n\n"
PLAIN = "def test_limit():\n    assert fee(100) == 0\n"
UNITTEST = "class T(unittest.TestCase):\n    def test_it(self):\n"
UNITTEST += "        with self.subTest():\n            self.assertEqual(fee(100), 0)\n"
PARAMETRISED = (
    "@pytest.mark.parametrize('n, cost', [(99, 5), (100, 0)])\ndef test_it(n, cost):\n    assert fee(n) == cost\n"
)


def live(fix, test, *args):
    fix.write({"tests/test_limit.py": HEAD + test, STATE_PATH: json.dumps(STATE | {"intensity": "minimal"})})
    result = next(r for r in fix.pytest(OPTION, *args).report["rules"]["results"] if r["rule"] == 15)
    return result["status"], "\n".join(result["reasons"])


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("def test_it():\n    assert fee(100) is not None or 0\n", "asserts nothing specific"),
        ("def test_it():\n    fee(100), 0\n", "asserts nothing specific"),
        ("def test_100():\n    'Is 100 free?'\n    assert fee(101) == 0\n", "does not use 100"),
        ("LIMIT = 100\n\ndef check(cost):\n    assert cost == 0\n\ndef test_it():\n    check(fee(LIMIT))\n", None),
        (UNITTEST, None),
        (PARAMETRISED, None),
    ],
)
def test_reading_the_test_finds_faults_but_never_makes_it_clean(fix, rules, test, words):
    fix.write({"tests/test_limit.py": HEAD + test})
    result = rules()[15]
    assert result.status == ("DRIFT" if words else "UNCHECKED")
    assert (words or "not run") in result.reasons[0]


@pytest.mark.parametrize(("symptom", "is_vague"), [("assert not True", False), ("assert not 5", True)])
def test_the_truth_of_a_predicate_is_specific(fix, rules, symptom, is_vague):
    fix.write({"tests/test_limit.py": f"{HEAD}def test_it():\n    assert not fee(100), 0\n"})
    signature = STATE["bug_signature"] | {"actual_output": symptom}
    result = rules(("`assert 5 == 0`", f"`{symptom}`"), state={"bug_signature": signature})[15]
    assert any("asserts nothing specific" in reason for reason in result.reasons) == is_vague


@pytest.mark.parametrize(
    ("edit", "state", "words"),
    [
        (("`assert 5 == 0`", "`assert 7 == 0`"), None, "limit.md:10: the plan gives actual_output"),
        (("## Bug signature", "## Notes"), None, "no '## Bug signature'"),
        (("# Ship", "# Ship"), {"red_test_path": ["tests/test_none.py::test_it"]}, "does not exist"),
    ],
)
def test_plan_and_state_must_agree_and_name_a_test(rules, edit, state, words):
    result = rules(edit, state=state)[15]
    assert (result.status, words in result.reasons[0]) == ("DRIFT", True)


@pytest.mark.parametrize(("test", "args"), [(UNITTEST, ["-k", "nothing"]), (PARAMETRISED, ["-n2", "--cov=shop"])])
def test_red_on_the_base_and_green_now_is_clean(fix, test, args):
    status, reasons = live(fix, test, *args)
    assert (status, "expected: assert 5 == 0" in reasons) == ("CLEAN", True)


@pytest.mark.parametrize(
    ("test", "words"),
    [
        ("@pytest.mark.skip\n" + PLAIN, "is skipped"),
        ("@pytest.mark.xfail\n" + PLAIN, "is marked xfail"),
        (PLAIN + "    assert fee(1) == 0\n", "On the work tree tests/test_limit.py::test_limit fails"),
        ("def test_it():\n    assert fee(100 + 1) == 0\n", "On the base the regression test passes"),
        (
            "def test_it():\n    cost = fee(100) * 3\n    assert cost == 0\n",
            "expected: assert 5 == 0\n  actual:   assert 15 == 0",
        ),
        ("from shop.shipping import LIMIT\n" + PLAIN, "cannot import what the fix adds"),
    ],
)
def test_any_other_run_is_drift(fix, test, words):
    fix.edit("shop/shipping.py", "def fee", "LIMIT = 100\n\n\ndef fee")
    status, reasons = live(fix, test)
    assert (status, words in reasons) == ("DRIFT", True), reasons


@pytest.mark.parametrize(
    ("signature", "exception", "message", "in_program", "matches"),
    [
        ("assert 5 == 0", "AssertionError", "AssertionError: 5 != 0", False, True),
        ("assert 5 == 0", "AssertionError", "assert 0 == 5", False, False),
        ("assert 5 == 0", "AssertionError", "assert 15 == 0", False, False),
        ("assert 5 == 0", "AssertionError", "assert 5 == 0.5", False, False),
        ("assert 5 == 0", "AssertionError", "assert 7 == 0\n +  where 7 = fee(5)", False, False),
        ("assert 5 == 0", "TypeError", "TypeError: takes 0 arguments but 5 were given", True, False),
        ("KeyError: 'sku'", "KeyError", "KeyError: 'name'", True, False),
        ("raises KeyError on 'sku'", "KeyError", "KeyError: 'sku'", True, True),
        ("assert <A at 0x7f01> is None", "AssertionError", "assert <A at 0x7f99> is None", False, True),
        ("it charges for shipping", "AssertionError", "assert 5 == 0", False, True),
        ("it crashes", "ZeroDivisionError", "ZeroDivisionError: division by zero", True, True),
        ("it crashes", "AttributeError", "AttributeError: no attribute 'new_name'", False, False),
    ],
)
def test_the_key_parts_of_a_symptom(signature, exception, message, in_program, matches):
    assert shows_symptom(TestOutcome("t", "failed", message, exception, in_program), signature) is matches


def test_a_state_and_plan_may_lie_outside_the_repository(fix, tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    (fix.root / PLAN_PATH).rename(home / "plan.md")
    (home / "s.json").write_text(json.dumps(STATE | {"intensity": "minimal", "plan_path": "~/plan.md"}))
    run = fix.pytest("--debug-state=~/s.json", env={"HOME": str(home)})
    assert (run.code, run.tests_ran) == (0, True), run.output


def test_a_write_that_only_the_fence_refuses_leaves_the_rule_unchecked(fix, tmp_path):
    outside = tmp_path / "outside.txt"
    status, reasons = live(fix, PLAIN + f"    open({str(outside)!r}, 'w').close()\n")
    assert (status, str(outside) in reasons, "mutation.writable" in reasons) == ("UNCHECKED", True, True), reasons


@pytest.mark.parametrize(("flags", "env"), [([], {}), (["-I"], None)])
def test_a_python_that_the_test_starts_imports_the_base_too(fix, flags, env):
    # The work tree is on the child's path, as an editable install puts it.
    child = (
        f"import sys; sys.path.append({str(fix.root)!r}); from shop.shipping import fee; print(fee(int(sys.argv[1])))"
    )
    test = (
        "import subprocess, sys\n\ndef test_it(tmp_path):\n"
        f"    command = [sys.executable, *{flags}, '-c', {child!r}, str(100)]\n"
        f"    cost = int(subprocess.check_output(command, env={env}, cwd=tmp_path))\n"
        "    assert cost == 0\n"
    )
    status, reasons = live(fix, test)
    assert status == "CLEAN", reasons
