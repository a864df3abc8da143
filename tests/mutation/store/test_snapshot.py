"""`--mutation-snapshot` and `--mutation-baseline`."""

import json

import pytest
from sample_fix import BASE, FIX, OPTION

BASELINE = "--mutation-baseline=before.json"


def test_uncommitted_work_is_the_base_of_the_fix(shop):
    shop.start()
    repo = shop.repo
    repo.write({"shop/tax.py": "def tax(n):\n    return n // 5\n"})  # untested, and not part of the fix
    repo.write(
        {"tests/test_bug.py": "from shop.core import fee\n\ndef test_bug():\n    assert (fee(-5), fee(0)) == (0, 1)\n"}
    )
    before = repo.pytest("--mutation-snapshot=before.json")
    assert (before.code, before.report["mutation"]["verdict"]) == (1, "RECORDED")
    assert [test["test"] for test in before.report["mutation"]["left_out"]] == ["tests/test_bug.py::test_bug"]

    shop.add_untested_branch()
    after = repo.pytest(BASELINE).report["mutation"]
    assert (after["verdict"], after["pre"], after["reused"]) == ("PASS", {"killed": 6, "total": 6}, 6)
    assert {mutant["function"] for mutant in after["mutants"]} == {"fee"}

    repo.write({"tests/test_core.py": None})
    assert repo.pytest(BASELINE).report["mutation"]["verdict"] == "BLOCK"


def test_with_a_state_only_the_cause_is_recorded_and_the_live_rules_wait(repo):
    repo.commit(BASE | {"shop/tax.py": "def tax(n):\n    return n // 5\n"})
    repo.write({"tests/test_limit.py": FIX["tests/test_limit.py"]})
    before = repo.pytest(OPTION, "--mutation-snapshot=before.json").report
    assert {mutant["path"] for mutant in before["mutation"]["mutants"]} == {"shop/shipping.py"}
    assert (before["passed"], before["rules"]["verdict"]) == (True, "CLEAN")
    repo.write(FIX)
    assert repo.pytest(OPTION, BASELINE).code == 0


@pytest.mark.parametrize(
    ("content", "option", "words"),
    [
        ('{"my": "data"}', "--mutation-snapshot=before.json", "is not a snapshot, so it is left alone"),
        ('{"my": "data"}', BASELINE, "was not made by --mutation-snapshot"),
        ('{"format": "driftgate-snapshot", "version": 2}', BASELINE, "it has version 2"),
        ('{"format": "driftgate-snapshot", "version": 1}', BASELINE, "cannot be read"),
    ],
)
def test_a_wrong_file_is_refused_before_the_tests_run(shop, content, option, words):
    shop.start({"before.json": content})
    run = shop.repo.pytest(option)
    assert (run.code, words in run.output, run.tests_ran) == (4, True, False)
    assert shop.repo.read("before.json") == content


def test_version_1_opens(shop):
    shop.start()
    entry = {"status": "killed", "killed_by": "a test", "tests": [], "test_count": 0, "confirmed": False}
    verdicts = {"entries": {"shop/core.py:2:00000000": entry}, "unreached": {}, "suite": None}
    stored = {"format": "driftgate-snapshot", "version": 1, "commit": shop.base, "files": {"tests/test_core.py": None}}
    shop.repo.write({"before.json": json.dumps(stored | {"verdicts": verdicts})})
    shop.touch()
    result = shop.repo.pytest(BASELINE).report["mutation"]
    assert result["post"] == {"killed": 6, "total": 6}
    assert "killed" not in {mutant["status"] for mutant in result["mutants"] if mutant["side"] == "pre"}
