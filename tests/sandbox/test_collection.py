"""The keys by which the controller and a pytest in a sandbox name tests to each other."""

from collections import namedtuple
from pathlib import Path
from types import SimpleNamespace

from pytest_driftgate.sandbox.inside.collection import Collection, OnlyTheseTests

Item = namedtuple("Item", "nodeid")
LONG = "test_" + "x" * 100_000


def keys_of(*node_ids):
    collection, items = Collection("root"), list(map(Item, node_ids))
    for item in items:
        collection.pytest_itemcollected(item)
    return list(collection.by_key(SimpleNamespace(items=items)))


def test_parameters_are_numbered():
    assert keys_of("a.py::T::test_x[a::b]", "a.py::T::test_x[c]") == ["a.py::T::test_x#0", "a.py::T::test_x#1"]


def test_a_long_name_gets_a_short_key_by_which_it_is_still_collected():
    wanted, other = keys_of(f"a.py::{LONG}a", f"a.py::{LONG}b")
    assert wanted != other
    assert len(wanted) < 100
    only = OnlyTheseTests(Path("root"), [wanted])
    assert only.pytest_pycollect_makeitem(f"{LONG}a") is None
    assert only.pytest_pycollect_makeitem(f"{LONG}b") == []
