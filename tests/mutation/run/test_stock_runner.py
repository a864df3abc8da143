"""`--mutation-runner=mutmut`."""

METHODS = """
class Cart:
    def total(self, n):
        return n * 3

    @property
    def limit(self):
        return 7
"""
TESTS = """
from shop.cart import Cart
from shop.core import fee


def test_cart():
    assert Cart().total(2) == Cart().limit - 1


def test_regression():
    assert fee(-5) == 0
"""


def test_stock_mutmut_gives_our_verdicts(shop):
    shop.simplify()
    shop.start({"shop/cart.py": METHODS, "tests/test_cart.py": TESTS})
    shop.repo.edit("shop/core.py", "    return", "    if n < 0:\n        return 0\n    return")
    shop.repo.write({"shop/cart.py": METHODS.replace("n * 3", "3 * n").replace("7", "6 + 1")})
    ours, stock = shop.floor(), shop.floor("--mutation-runner=mutmut")
    assert [m["status"] for m in stock["mutants"]] == [m["status"] for m in ours["mutants"]]
    assert {"killed", "survived"} <= set(shop.statuses())
    # Only our runner knows the killer, and it is left with what mutmut passes over.
    assert {m["function"] for m in stock["mutants"] if m["killed_by"]} == {"Cart.limit"}
