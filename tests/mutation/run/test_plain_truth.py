"""On both sides, each verdict is that of editing the file and running the whole suite in a new process."""

import pytest

STOCK = """
import functools


def scaler(factor):
    def scale(n):
        return n * factor

    return scale


double = scaler(2)
_seen = {}


@functools.cache
def rate():
    return 3


def size(key):
    if key not in _seen:
        _seen[key] = len(key)
    return _seen[key]


def chunks(text, width=2):
    yield text[:width]


class Shelf:
    @property
    def is_full(self):
        return self.count >= 2 or self.count < 0


def label(n):
    return -n


def unused(n):
    return n + 1
"""
TESTS = """
import subprocess
import sys
import unittest

import pytest

import stock


@pytest.fixture(scope="session")
def rate():
    return stock.rate()


def test_calls_and_checks_nothing(rate):
    list(stock.chunks("abc"))


def test_cached_value(rate):
    assert rate == 3


def test_closure_made_at_import():
    assert stock.double(3) == 6


def test_size():
    assert stock.size("ab") == 2


class ShelfTests(unittest.TestCase):
    def test_full(self):
        shelf = stock.Shelf()
        shelf.count = 2
        with self.subTest():
            self.assertTrue(shelf.is_full)


def test_in_a_subprocess():
    assert subprocess.check_output([sys.executable, "-Sc", "import stock; print(stock.label(1))"]).strip() == b"-1"
"""
NEW_TEST = """
import stock


def test_chunks():
    assert list(stock.chunks("abc")) == ["ab"]
"""
EDITS = {
    "n * factor": "factor * n",
    "return 3": "return +3",
    "= len(key)": "= len([*key])",
    "text[:width]": "text[0:width]",
    "self.count >= 2": "2 <= self.count",
    "return -n": "return 0 - n",
    "n + 1": "1 + n",
}


@pytest.fixture
def suite_fails(repo):
    def run(source):
        repo.write({"stock.py": source.encode()})
        return repo.python("-m", "pytest", "-xq", "--tb=no", env={"PYTEST_PLUGINS": ""}).code != 0

    return run


def mutated(source, mutant):
    old, new = ([line[1:] for line in mutant["diff"].split("\n") if line[0] == sign] for sign in "-+")
    lines, place = source.split("\n"), slice(mutant["line"] - 1, mutant["line"] - 1 + len(old))
    assert lines[place] == old
    lines[place] = new
    return "\n".join(lines)


def test_both_sides_agree_with_the_plain_truth(repo, suite_fails):
    base = repo.commit({"stock.py": STOCK, "tests/test_stock.py": TESTS})
    for old, new in EDITS.items():
        repo.edit("stock.py", old, new)
    head = repo.commit({"tests/test_chunks.py": NEW_TEST})
    mutants = repo.pytest("--mutation-floor", f"--drift-base={base}").report["mutation"]["mutants"]

    for side, commit in (("pre", base), ("post", head)):
        repo.git("checkout", "-qf", commit)
        repo.git("clean", "-qfdx")
        source, ours = repo.read("stock.py"), [mutant for mutant in mutants if mutant["side"] == side]
        assert len({mutant["function"] for mutant in ours}) == len(EDITS)
        assert {mutant["status"] for mutant in ours} == {"killed", "survived", "no_tests"}
        assert not suite_fails(source)
        wrong = [m["diff"] for m in ours if suite_fails(mutated(source, m)) != (m["status"] == "killed")]
        assert wrong == [], side
