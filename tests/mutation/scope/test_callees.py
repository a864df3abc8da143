"""A function that loses a caller may lose its tests."""

import pytest

from pytest_driftgate.mutation.scope.targets import find_scope

FEE = "def fee(n):\n    return n + 1\n"
TOTAL = "def total(n):\n    return fee(n) * 2\n"
CART = "class Cart:\n    def __init__(self):\n        self.n = 1\n    def get(self):\n        return 1\n"
PRICE = "    def price(self):\n        return 2\n"
INLINE = ("fee(n) *", "(n + 1) *")


def unedited(sides):
    return {f"{t.post.file.path}:{t.post.name}" for t in find_scope(sides, "changed").targets.values() if not t.changed}


@pytest.mark.parametrize(
    ("files", "edit", "callees"),
    [
        ({"a.py": FEE + TOTAL}, INLINE, {"a.py:fee"}),
        ({"a.py": FEE + TOTAL}, (TOTAL, ""), {"a.py:fee"}),
        ({"a.py": FEE + TOTAL}, ("* 2", "* 3"), set()),
        ({"a.py": FEE + "TABLE = [fee, abs]\n"}, ("fee, ", ""), {"a.py:fee"}),
        ({"a.py": "from b import fee\n" + TOTAL, "b.py": FEE, "c.py": FEE}, INLINE, {"b.py:fee"}),
        ({"a.py": "from b import rate as fee\n" + TOTAL, "b.py": FEE.replace("fee", "rate")}, INLINE, {"b.py:rate"}),
        ({"a.py": "from elsewhere import fee\n" + TOTAL, "b.py": FEE}, INLINE, set()),
        ({"a.py": "import b\ndef f(n):\n    return b.fee(n)\n", "b.py": FEE}, ("b.fee(n)", "n"), {"b.py:fee"}),
        ({"a.py": "def f(c):\n    return c.price()\n", "b.py": CART + PRICE}, (".price()", ""), {"b.py:Cart.price"}),
        ({"a.py": "def f(c):\n    return c.get()\n", "b.py": CART}, (".get()", ""), set()),
        ({"a.py": "def f(c):\n    return c.price\n", "b.py": CART + PRICE}, (".price", ""), {"b.py:Cart.price"}),
        (
            {"a.py": "def f(c):\n    return c.price\n", "b.py": CART + PRICE, "c.py": CART + PRICE},
            (".price", ""),
            set(),
        ),
        ({"a.py": CART + "def f():\n    return Cart()\n"}, ("Cart()", "1"), {"a.py:Cart.__init__"}),
    ],
)
def test_function_that_is_named_no_more_is_in_scope(sides_of, files, edit, callees):
    assert unedited(sides_of(files, {"a.py": edit})) == callees


@pytest.mark.parametrize("is_extracted", [True, False])
def test_call_that_is_only_extracted_or_inlined_is_not_lost(sides_of, is_extracted):
    versions = [FEE + TOTAL, FEE + "def step(n):\n    return fee(n)\ndef total(n):\n    return step(n) * 2\n"]
    before, after = versions if is_extracted else reversed(versions)
    assert unedited(sides_of({"a.py": before}, {"a.py": after})) == set()


def test_call_that_moves_into_a_function_with_an_alias_is_not_lost(sides_of):
    before = {"a.py": "from b import fee\n" + TOTAL, "b.py": FEE}
    edits = {
        "a.py": "from c import step as moved\ndef total(n):\n    return moved(n)\n",
        "c.py": "from b import fee as rate\ndef step(n):\n    return rate(n) * 2\n",
    }
    assert unedited(sides_of(before, edits)) == set()


def test_call_in_a_class_that_moves_into_a_function_is_not_lost(sides_of):
    before = FEE + "class Tax:\n def due(self):\n  return fee(1)\n"
    after = FEE + "def make():\n class _Tax:\n  def due(self):\n   return fee(1)\n return _Tax\n"
    assert unedited(sides_of({"a.py": before}, {"a.py": after})) == set()


def test_class_that_moves_whole_brings_no_reader_of_its_attributes(sides_of):
    cart = "class Cart:\n    rate = 2\n    def price(self):\n        return self.rate\n"
    assert unedited(sides_of({"a.py": FEE + cart}, {"a.py": FEE, "b.py": cart})) == set()


@pytest.mark.parametrize(
    ("other", "callees"),
    [
        ("", set()),
        ("# see _fee\n", set()),
        ("def quote(n):\n    return _fee(n)\n", {"a.py:_fee"}),
        ("def quote(o):\n    return getattr(o, '_fee')\n", {"a.py:_fee"}),
    ],
)
def test_private_function_that_nothing_names_is_dead(sides_of, other, callees):
    files = {"a.py": (FEE + TOTAL).replace("fee", "_fee") + other, "tests/test_a.py": "from a import _fee\n_fee(1)"}
    assert unedited(sides_of(files, {"a.py": ("_fee(n) *", "n *")})) == callees


def test_what_only_dead_code_calls_has_lost_its_caller(sides_of):
    source = FEE + "def _step(n):\n    return fee(n)\ndef total(n):\n    return _step(n) * 2\n"
    assert unedited(sides_of({"a.py": source}, {"a.py": ("_step(n) *", "n *")})) == {"a.py:fee"}
