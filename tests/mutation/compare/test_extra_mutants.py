"""Under a weakened test, code of which mutmut makes no mutant can lose a kill too."""

import pytest

CODE = """
FEE = 5
LIMIT = 9
RATE = 2


def settle(till, total):
    if till.closed or till.jammed:
        raise LookupError
    till.open_drawer()
    till.print_receipt()
    return total * RATE + FEE if total < LIMIT else total
"""
TEST = """
from unittest.mock import Mock

import pytest

import shop.till
from shop.till import settle


def test_settle():
    till = Mock(closed=False, jammed=False)
    assert settle(till, 0) == 5
    assert settle(till, 9) == 9
    till.open_drawer.assert_called()
    till.print_receipt.assert_called()


def test_closed():
    with pytest.raises(LookupError):
        settle(Mock(closed=True, jammed=False), 0)
    with pytest.raises(LookupError):
        settle(Mock(closed=False, jammed=True), 0)
"""


@pytest.fixture
def floor(shop):
    def run(*edits):
        shop.start({"shop/till.py": CODE, "tests/test_till.py": TEST})
        for old, new in edits:
            shop.repo.edit("tests/test_till.py", old, new)
        return shop.floor()

    return run


def test_a_dropped_check_of_a_call_a_raise_or_a_constant_is_a_lost_kill(floor):
    result = floor(
        ("    till.open_drawer.assert_called()\n", ""),
        ("pytest.raises(LookupError)", "__import__('contextlib').suppress(LookupError)"),
        ("settle(till, 0) == 5", "settle(till, 0) > 0"),
    )
    lost = {mutant["diff"].split("\n")[0].strip("- ") for mutant in result["mutants"] if mutant["finding"]}
    assert result["verdict"] == "BLOCK"
    assert lost == {"till.open_drawer()", "if till.closed or till.jammed:", "raise LookupError", "FEE = 5"}


def test_the_only_case_of_an_operand_is_a_lost_kill(floor):
    result = floor(("closed=False, jammed=True", "closed=True, jammed=True"))
    assert [mutant["diff"].split("\n")[1] for mutant in result["mutants"] if mutant["finding"]] == [
        "+    if till.closed:"
    ]


def test_they_leave_no_trace_where_nothing_is_lost(floor):
    result = floor(("settle(till, 0) == 5", "settle(till, 0) == shop.till.FEE"))
    assert {mutant["origin"] for mutant in result["mutants"]} == {"mutmut"}
    assert (result["verdict"], result["pre"], result["passed_over"]) == ("PASS", result["post"], 0)
