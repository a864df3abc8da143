"""Following lines from one version of a file to another."""

from itertools import product

import pytest

from pytest_driftgate.repo.follow import Followed, follow_lines

OLD = ["import os", "total = price * 2", "return total"]


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (["# A", *OLD], Followed(3, intact=True)),
        (["import os", "total = price * 3", "return total"], Followed(2, intact=False)),
        (["import os", "return total"], None),
        ([], None),
    ],
)
def test_a_line_is_shifted_rewritten_or_deleted(new, expected):
    assert follow_lines(OLD, new, 2, 2) == expected


@pytest.mark.parametrize("first", [0, 2, 3, 99])
def test_a_line_that_the_file_never_had_went_nowhere(first):
    assert follow_lines(["import os"], ["import os", "x = 1", "y = 2"], first, first) is None


def test_any_range_ends_inside_the_new_file_or_nowhere():
    files = [list(lines) for size in range(4) for lines in product(["import os", ")"], repeat=size)]
    for old, new, first, last in product(files, files, range(5), range(5)):
        followed = follow_lines(old, new, first, last)
        assert followed is None or 1 <= followed.line <= len(new)
