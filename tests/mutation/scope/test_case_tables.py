"""A table of cases that only gains rows weakens no test."""

import pytest

from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests

TESTS = """
import pytest
SMALL = [1, 2]
LARGE: list[int] = [100]

@pytest.mark.parametrize("n", SMALL + LARGE)
def test_fee(n):
    assert fee(n) > n
"""


def is_weakened(sides_of, edit, more="", others=None):
    files = {"tests/test_fee.py": TESTS + more} | (others or {})
    return bool(find_weakened_tests(sides_of(files, {"tests/test_fee.py": edit})))


@pytest.mark.parametrize(
    ("edit", "weakens"),
    [
        (("[1, 2]", "[1, 3, 2]"), False),
        (("[100]", "[100] + more()"), False),
        (("SMALL + LARGE", "SMALL + [50] + LARGE"), False),
        (("SMALL + LARGE", "[*LARGE, 50, *SMALL]"), False),
        (("[1, 2]", "[1, 3]"), True),
        (("[1, 2]", "[[1, 2]]"), True),
        (("[1, 2]", "[1, 2][:1]"), True),
        (("[1, 2]", "[1, 2, 3]\nSMALL = []"), True),
        (("[1, 2]", "[1, 2, 3]\nSMALL.clear()"), True),
        (("SMALL + LARGE", "SMALL"), True),
        (("SMALL + LARGE", "[SMALL, LARGE]"), True),
        (("SMALL + LARGE", "SMALL + LARGE + 1"), True),
    ],
)
def test_only_a_table_that_keeps_its_rows_leaves_the_test_as_strong(sides_of, edit, weakens):
    assert is_weakened(sides_of, edit) is weakens


@pytest.mark.parametrize(
    ("more", "others"),
    [
        ("def test_allowed():\n    assert fee(0) in SMALL\n", None),
        ("@pytest.mark.parametrize('allowed', [SMALL])\ndef test_all(allowed):\n    assert fee(0) in allowed\n", None),
        ("", {"tests/test_tax.py": "from test_fee import SMALL\ndef test_tax():\n    assert tax(0) in SMALL\n"}),
    ],
)
def test_a_longer_table_that_is_also_used_in_another_way_may_allow_more(sides_of, more, others):
    assert is_weakened(sides_of, ("[1, 2]", "[1, 2, 3]"), more, others)


@pytest.mark.parametrize(
    ("before", "after", "weakens"),
    [('"a, b"', '("a", "b")', False), ('"a,b"', '["b", "a"]', True), ('"a"', '("a",)', True)],
)
def test_the_names_of_parameters_may_be_respelled(sides_of, before, after, weakens):
    test = f"@pytest.mark.parametrize({before}, [(1, 2)])\ndef test_sum(a, b): ...\n"
    assert is_weakened(sides_of, (before, after), test) is weakens
