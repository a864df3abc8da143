"""A test that moves to another file, or follows a rename, is as strong as before if all that it needs goes along."""

import pytest

from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests
from pytest_driftgate.mutation.suite import CollectedTest

OLD, NEW = "tests/test_a.py", "tests/test_b.py"
HEAD = "from shop import fee\nLIMIT = 2\ndef check(n):\n    assert fee(n) == LIMIT\n"
FIXTURE = "@pytest.fixture\ndef amount():\n    return 1\n"
STAYS = "def test_stays():\n    check(0)\n"
MOVES = "def test_moves(amount):\n    check(amount)\n"


def collected(name, *fixtures):
    return CollectedTest(f"{OLD}::{name}#0", f"{OLD}::{name}", name, [OLD], [], fixtures, is_function=True)


@pytest.mark.parametrize(
    ("text", "is_kept"),
    [
        (HEAD + FIXTURE + MOVES, True),
        (HEAD + "import json\n" + FIXTURE + MOVES + "def test_more():\n    json.loads('1')\n", True),
        (HEAD + FIXTURE + MOVES.replace("check", "fee"), False),
        (HEAD.replace("== LIMIT", "") + FIXTURE + MOVES, False),
        (HEAD.replace("= 2", "= ANY") + FIXTURE + MOVES, False),
        (HEAD.replace("shop", "fake") + FIXTURE + MOVES, False),
        (HEAD + FIXTURE.replace("1", "0") + MOVES, False),
        (HEAD + MOVES, False),
        (HEAD + "pytestmark = pytest.mark.xfail\n" + FIXTURE + MOVES, False),
        (HEAD + "@pytest.fixture(autouse=True)\ndef fake(): patch()\n" + FIXTURE + MOVES, False),
        (HEAD + FIXTURE + MOVES + "def test_moves(): pass\n", False),
    ],
)
def test_a_moved_test_must_take_along_what_it_depends_on(sides_of, text, is_kept):
    weakened = find_weakened_tests(sides_of({OLD: HEAD + FIXTURE + STAYS + MOVES}, {OLD: HEAD + STAYS, NEW: text}))
    moves, stays = collected("test_moves", "amount"), collected("test_stays")
    assert (weakened.covers(moves), weakened.new_home(moves)) == ((False, NEW) if is_kept else (True, None))
    assert (weakened.covers(stays), weakened.new_home(stays)) == (False, None)


@pytest.mark.parametrize(
    ("more", "edits", "is_kept"),
    [
        ("", {}, True),
        ("from .data import ROWS\n", {}, False),
        ("HERE = __file__\n", {}, False),
        ("", {"tests/unit/conftest.py": "import fake_everything\n"}, False),
    ],
)
def test_another_folder_must_serve_it_alike(sides_of, more, edits, is_kept):
    head = more + HEAD + FIXTURE
    edits = {OLD: head + STAYS, "tests/unit/test_b.py": head + MOVES, **edits}
    weakened = find_weakened_tests(sides_of({OLD: head + STAYS + MOVES}, edits))
    assert weakened.covers(collected("test_moves", "amount")) != is_kept


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("test_fees.py", "NOTHING_TO_MEASURE"),
        ("test_legacy.py", "BLOCK"),
        ("test_slow.py", "BLOCK"),
        ("test_flaky.py", "BLOCK"),
    ],
)
def test_a_moved_test_must_still_run(shop, name, verdict):
    shop.simplify()
    chooses_by_file = """
        import pytest
        collect_ignore = ["tests/test_legacy.py"]
        def pytest_itemcollected(item):
            if "flaky" in item.nodeid:
                item.add_marker(pytest.mark.xfail)
        def pytest_runtest_setup(item):
            if "slow" in item.nodeid:
                pytest.skip()
    """
    test = shop.repo.read("tests/test_core.py")
    other = "def test_other():\n    assert len('ab') == 2\n"
    shop.start({"conftest.py": chooses_by_file, "tests/test_core.py": test + other})
    shop.repo.write({"tests/test_core.py": other, f"tests/{name}": test})
    assert shop.floor()["verdict"] == verdict


def test_a_test_that_moves_behind_a_wide_fixture_is_measured(shop):
    shop.simplify()
    fake = """
        import pytest
        from unittest.mock import patch
        @pytest.fixture(scope="module")
        def flat_fee():
            with patch("shop.core.fee", return_value=11):
                yield
    """
    test = "import shop.core\ndef test_fee():\n    assert shop.core.fee(10) == 11\n"
    other, home = "def test_other(): pass\n", "def test_more(flat_fee): pass\n"
    shop.start({"tests/conftest.py": fake, "tests/test_core.py": test + other, "tests/test_fees.py": home})
    shop.repo.write({"tests/test_core.py": other, "tests/test_fees.py": home + test})
    assert shop.floor()["verdict"] == "BLOCK"
    assert "has moved among other fixtures" in shop.outcome.output


def test_a_moved_test_is_not_missed_beside_an_edit(shop):
    shop.simplify()
    test, other = shop.repo.read("tests/test_core.py"), "def test_other():\n    assert len('ab') == 2\n"
    shop.start({"tests/test_core.py": test + other})
    shop.repo.write({"tests/test_core.py": other, "tests/test_fees.py": test})
    shop.touch()
    assert shop.floor()["verdict"] == "PASS"


CART = """\
class Cart:
    def __init__(self, size):
        self.count = size
    def total(self):
        return self.count * 2
    def tax(self):
        return self.count / 5
"""
TEST_CART = """\
from shop.cart import Cart
class Big(Cart): ...
def test_total():
    cart = Big(size=1)
    assert (cart.count, cart.total()) == (1, 2)
"""


@pytest.mark.parametrize("rename", [("Cart", "Basket"), ("total", "price"), ("size", "items"), ("count", "number")])
def test_a_test_may_follow_a_rename(sides_of, rename):
    sides = sides_of({"shop/cart.py": CART, OLD: TEST_CART}, {"shop/cart.py": rename, OLD: rename})
    assert not find_weakened_tests(sides).by_file


def test_a_test_that_follows_a_rename_with_its_own_name_must_be_seen_to_run(sides_of):
    rename = ("total", "price")
    sides = sides_of({"shop/cart.py": CART, OLD: TEST_CART}, {"shop/cart.py": rename, OLD: rename})
    assert find_weakened_tests(sides).renamed == {"test_total": "test_price"}


@pytest.mark.parametrize("edit", [(".total()", ".levy()"), (".total()) == (1, 2)", ".price())")])
def test_but_not_to_another_function_or_with_a_weaker_check(sides_of, edit):
    renamed = CART.replace("total", "price").replace("tax", "levy")
    sides = sides_of({"shop/cart.py": CART, OLD: TEST_CART}, {"shop/cart.py": renamed, OLD: edit})
    assert find_weakened_tests(sides).covers(collected("test_total"))


def test_a_test_that_follows_a_rename_only_in_part_is_edited(sides_of):
    test = TEST_CART.replace("    assert", "    cart.count = 1\n    assert")
    edits = {"shop/cart.py": ("count", "number"), OLD: ("(cart.count", "(cart.number")}
    assert find_weakened_tests(sides_of({"shop/cart.py": CART, OLD: test}, edits)).covers(collected("test_total"))


def test_a_new_name_may_be_a_soft_keyword(sides_of):
    test = TEST_CART.replace("cart.total", "cart.match") + "    match cart:\n        case _: pass\n"
    sides = sides_of({"shop/cart.py": CART, OLD: TEST_CART}, {"shop/cart.py": ("total", "match"), OLD: test})
    assert find_weakened_tests(sides).covers(collected("test_total"))
