"""A long run is split among workers, unless its tests need each other."""

import pytest

from pytest_driftgate.mutation.run.split_run import parts_of
from pytest_driftgate.mutation.suite import CollectedTest

SEEMS_SLOW = """
import os
import pytest

@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.duration = 100
    return report

@pytest.fixture(autouse=True)
def note_the_copy(request):
    if "DRIFTGATE_INNER" in os.environ:
        with open({log!r}, "a") as file:
            print(request.node.name, os.getcwd(), file=file)
"""
CODE = """
import sys as state

READ = 7
UNREAD = 8

def double(n):
    return n * 2

def successor(n):
    return n + 1
"""
FIRST = "from shop.new import *\n\ndef test_first():\n    state.seen = True\n    assert double(3) == 6\n"
SECOND = "from shop.new import *\n\ndef test_second():\n    assert {}\n    assert (successor(3), READ) == (4, 7)\n"


@pytest.mark.parametrize(
    ("seconds", "most", "parts"),
    [
        ({"a1": 10, "a2": 10, "b1": 10, "c1": 10}, 2, "a1 a2|b1 c1"),
        ({"a1": 10, "a2": 10, "b1": 10, "c1": 10}, 8, "a1 a2|b1|c1"),
        ({"a1": 10, "a2": 10, "b1": 10, "c1": 10}, 1, "a1 a2 b1 c1"),
        ({"a1": 90, "b1": 5, "c1": 5, "d1": 0}, 2, "a1|b1 c1 d1"),
        ({"a1": 4, "b1": 4, "c1": 4, "d1": 3}, 8, "a1|b1|c1 d1"),
        ({"a1": 4, "b1": 3}, 8, "a1 b1"),
        ({"a1": 0, "b1": 0}, 8, "a1 b1"),
        ({}, 8, ""),
    ],
)
def test_each_part_has_whole_files_and_is_worth_four_starts(seconds, most, parts):
    tests = [CollectedTest(name, name, name, [name[0]], [], [], True) for name in seconds]
    assert "|".join(map(" ".join, parts_of(tests, seconds, 1.0, most))) == parts


@pytest.mark.parametrize("needs", ["True", "state.seen"], ids=["apart", "in order"])
def test_the_parts_give_the_verdicts_of_one_run(shop, tmp_path, needs):
    log = tmp_path / "log"
    log.touch()
    shop.repo.set_mutation(writable=[str(log)])
    shop.start({"tests/conftest.py": SEEMS_SLOW.format(log=str(log))})
    shop.repo.write({"shop/new.py": CODE, "tests/test_1.py": FIRST, "tests/test_2.py": SECOND.format(needs)})
    result = shop.floor("--mutation-jobs=2")
    survivors = {mutant["function"] for mutant in result["mutants"] if mutant["status"] != "killed"}
    assert (survivors, result["left_out"], result["unmeasured"]) == ({"UNREAD"}, [], [])
    assert {"double", "successor", "READ"} < {mutant["function"] for mutant in result["mutants"]}
    first_copies = dict(line.split(" ", 1) for line in reversed(log.read_text().splitlines()))
    assert first_copies["test_first"] != first_copies["test_second"]
