"""A change that lets tests share state can disarm one of them, though it still fails when it runs alone."""

import pytest

from pytest_driftgate.mutation.scope.isolation import isolates_less

TEST = "tests/test_cart.py"
FIXTURE = "@pytest.fixture\ndef cart():\n    return Cart()\n"
RESET = "@pytest.fixture(autouse=True)\ndef reset():\n    yield\n    CACHE.clear()\n    shop.user = None\n"
SET_UP = "class TestCart:\n    def setUp(self):\n        self.items = []\n"
OWN_RESET = "@pytest.mark.usefixtures('reset')\ndef test_a(db):\n    CACHE.clear()\n    m.assert_called()\n"


@pytest.mark.parametrize(
    ("text", "edit", "shares_more"),
    [
        (FIXTURE, ("fixture", "fixture(scope='module')"), True),
        (FIXTURE, ("fixture", "fixture(scope=pick_scope)"), True),
        (FIXTURE, ("Cart()", "CART"), True),
        (FIXTURE, ("fixture", "fixture(scope='function')"), False),
        (FIXTURE, ("Cart()", "make_cart(limit=3)"), False),
        (FIXTURE, ("Cart()", "{}"), False),
        (RESET, ("clear", "reset"), False),
        (FIXTURE, ("def cart", "def basket"), False),
        (RESET, ("(autouse=True)", ""), True),
        (RESET, ("    CACHE.clear()\n", ""), True),
        (RESET, ("    shop.user = None\n", ""), True),
        (RESET, None, True),
        (SET_UP, ("setUp", "setUpClass"), True),
        (SET_UP, ("setUp", "setup_method"), False),
        (OWN_RESET, ("    CACHE.clear()\n", ""), True),
        (OWN_RESET, ("'reset'", ""), True),
        (OWN_RESET, ("(db)", "()"), True),
        (OWN_RESET, ("assert_called", "assert_called_once"), False),
        (OWN_RESET, None, False),
    ],
)
def test_which_edits_share_more_state(sides_of, text, edit, shares_more):
    assert isolates_less(sides_of({TEST: text}, {TEST: edit})) is shares_more


def test_a_fixture_that_moves_to_a_conftest_shares_no_more(sides_of):
    assert not isolates_less(sides_of({TEST: FIXTURE}, {TEST: "", "tests/conftest.py": FIXTURE}))


CART = "def add(cart, name):\n    cart['last'] = name\n"
TESTS = """
import pytest
from shop.cart import add

@pytest.fixture
def cart():
    return {}

def test_lookup(cart):
    cart["last"] = "LEFT"
    assert "last" in cart

def test_add(cart):
    add(cart, "tea")
    assert cart["last"] == "tea"
"""


@pytest.mark.parametrize(("left_behind", "verdict"), [("tea", "BLOCK"), ("milk", "PASS")])
def test_a_wider_fixture_loses_the_kills_that_an_earlier_test_makes_impossible(shop, left_behind, verdict):
    shop.start({"shop/cart.py": CART, TEST: TESTS.replace("LEFT", left_behind)})
    shop.repo.edit(TEST, "pytest.fixture", "pytest.fixture(scope='module')")
    result = shop.floor()
    lost = [mutant["diff"] for mutant in result["mutants"] if mutant["blocks"]]
    assert result["verdict"] == verdict
    assert any("XXlastXX" in diff for diff in lost) is (verdict == "BLOCK")
