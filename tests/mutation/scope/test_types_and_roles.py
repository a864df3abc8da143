"""What is code and what is only a type; what is a test, a helper or source."""

import pytest

from pytest_driftgate.mutation.scope.targets import find_scope
from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests

FEE = "def fee(n):\n    return n + 1\n"
TYPED = """
from typing import TYPE_CHECKING, Dict, cast
if TYPE_CHECKING:
    from decimal import Decimal
Row = Dict[str, int]
Info = TypedDict("Info", {"mx-list": List[int]}, total=False)
class Box:
    def size(self):
        return self.n
class Pair(Tuple[str, Optional[int]]):
    pass
def test_size(row: Row) -> Decimal:
    out: Row = cast(Row, row)
    class Inner:
        def first(self):
            return cast(Box, out)
    assert out
"""
TESTPATHS = {"pytest.ini": "[pytest]\ntestpaths = tests\n", "app/__init__.py": ""}


def names(sides):
    return {function.name for function in find_scope(sides, "changed").targets}


@pytest.mark.parametrize("path", ["shop.py", "tests/test_shop.py"])
@pytest.mark.parametrize(
    "edit",
    [
        ("Dict[", "dict["),
        ("cast(Row, row)", "cast('Row | None', row)"),
        ("cast(Row, row)", "row"),
        ("List[int]", "list[int]"),
        ("from decimal", "from fractions"),
        ("if TYPE_CHECKING:\n    from", "from"),
        ("class Box", "if TYPE_CHECKING:\n    import os\nclass Box"),
        ("TYPE_CHECKING, Dict, cast", "Dict, cast\nTYPE_CHECKING = False"),
        ("    out: Row =", "    out: Row\n    out ="),
        ("class Box:\n", "class Box:\n    n: int\n"),
        ("cast(Box, out)", "cast('Box', out)"),
        ("class Box:", "class Box(object):"),
        ("class Box:", "class Box(t.Generic[T]):"),
        ("Tuple[str, Optional[int]]", "tuple[str, int | None]"),
    ],
)
def test_change_of_types_alone_is_no_change(sides_of, path, edit):
    sides = sides_of({path: TYPED}, {path: edit})
    scope = find_scope(sides, "changed")
    assert (scope.targets, scope.unmeasured, bool(find_weakened_tests(sides))) == ({}, [], False)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("class Row(TypedDict):\n    size: int\n", "class Row(TypedDict):\n    width: int\n"),
        ("class Row(t.Protocol[T]):\n    size: T\n", "class Row(t.Protocol[T]):\n    width: T\n"),
        ("class Row(Base):\n    size: int\n", "if TYPE_CHECKING:\n    class Row(Base):\n        size: int\n"),
    ],
)
def test_fields_that_only_a_type_checker_reads_have_no_readers(sides_of, before, after):
    reader = "def area(box):\n    return box.size * box.width\n"
    scope = find_scope(sides_of({"a.py": before + reader}, {"a.py": after + reader}), "changed")
    assert (scope.targets, scope.unmeasured) == ({}, [])


@pytest.mark.parametrize(
    ("base", "unmeasured"),
    [
        ("class Box(t.Generic[T]): ...", 0),
        ("class Root(Generic[T]): ...\nclass Box(Root[T], abc.ABC): ...", 0),
        ("from models import Box", 1),
        ("class Box(BaseModel, Generic[T]): ...", 1),
        ("class Box(Generic[T], metaclass=Registry): ...", 1),
        ("class Box:\n    def __class_getitem__(cls, kind):\n        return BOXES[kind]", 1),
        ("class Box(Generic[T]):\n    def kind(self):\n        return get_args(self.__orig_bases__[0])", 1),
    ],
)
def test_type_argument_of_a_base_class_is_code_only_where_something_may_read_it(sides_of, base, unmeasured):
    sides = sides_of({"a.py": base + "\nclass Crate(Box): ...\n"}, {"a.py": ("Crate(Box)", "Crate(Box[str])")})
    assert len(find_scope(sides, "changed").unmeasured) == unmeasured


@pytest.mark.parametrize(("use", "unmeasured"), [("t.cast(Ref, node)", 0), ("node", 1)])
def test_alias_that_only_a_cast_names_is_a_type(sides_of, use, unmeasured):
    source = f"Ref = t.Union[Link, Page]\ndef follow(node):\n    return {use}\n"
    scope = find_scope(sides_of({"a.py": source}, {"a.py": ("t.Union[Link, Page]", "Link | Page")}), "changed")
    assert (scope.targets, len(scope.unmeasured)) == ({}, unmeasured)


@pytest.mark.parametrize(
    ("source", "edit"),
    [
        ("Kind = int | str\ndef f(a: Kind):\n    return isinstance(a, Kind)\n", (" | str", "")),
        ("def f(a):\n    return cast(a, Integer)\n", ("Integer", "Text")),
        ("def f(a):\n    return cast(User.id, Integer)\n", ("User.id", "User.age")),
        ("@dataclass\nclass A:\n    m: int\ndef f(a):\n    return a.n\n", ("m: int", "m: int\n    n: int")),
    ],
)
def test_type_that_is_read_at_run_time_is_code(sides_of, source, edit):
    assert names(sides_of({"a.py": source}, {"a.py": edit})) == {"f"}


@pytest.mark.parametrize(
    ("path", "text", "is_source"),
    [
        ("app/ab_test.py", FEE, True),
        ("app/test_modes.py", FEE, True),
        ("tests/ab_test.py", FEE, False),
        ("bin/fee", "#!/usr/bin/env python3\n" + FEE, True),
        ("bin/fee", "#!/bin/sh\n" + FEE, False),
    ],
)
def test_name_alone_does_not_say_what_is_source(sides_of, path, text, is_source):
    assert names(sides_of(TESTPATHS, {path: text})) == ({"fee"} if is_source else set())


@pytest.mark.parametrize(("user", "is_source"), [("app/main.py", True), ("tests/test_main.py", False)])
def test_file_that_the_program_imports_is_source_in_any_folder(sides_of, user, is_source):
    files = TESTPATHS | {user: "from app.test.groups import fee\n", "app/test/groups.py": FEE}
    assert names(sides_of(files, {"app/test/groups.py": ("1", "2")})) == ({"fee"} if is_source else set())


@pytest.mark.parametrize(("collected", "is_source"), [({"checks/probe_fee.py"}, False), (set(), True)])
def test_file_that_the_command_line_makes_a_test_is_one(sides_of, collected, is_source):
    sides = sides_of(TESTPATHS, {"checks/probe_fee.py": FEE}, patterns=["probe_*.py"], collected=collected)
    assert names(sides) == ({"fee"} if is_source else set())


COMPARES = "def close(a, b):\n    return a == b\n"
ASSERTS = "def close(a, b):\n    assert a == b\n"
BESIDE = "from shop.core import fee\ndef test_it():\n    close(fee(1), 2)\n"
BY_FIXTURE = (
    "from shop.core import fee\n@fixture\ndef paid():\n    return fee(1)\ndef test_it(paid):\n    close(paid, 2)\n"
)
ALONE = "from shop.core import fee\ndef test_fee():\n    fee(1)\ndef test_it():\n    close(2, 2)\n"


@pytest.mark.parametrize(
    ("path", "text", "test", "core", "widens", "is_mutated"),
    [
        ("support/compare.py", COMPARES, BESIDE, FEE, True, True),
        ("support/compare.py", COMPARES, BY_FIXTURE, FEE, True, True),
        ("support/compare.py", ASSERTS, BESIDE, FEE, True, False),
        ("support/compare.py", "import pytest\n" + COMPARES, BESIDE, FEE, True, False),
        ("support/compare.py", "def close(a, b):\n    assert a\n    return a == b\n", BESIDE, FEE, True, True),
        ("support/compare.py", COMPARES, ALONE, FEE, False, True),
        ("support/compare.py", ASSERTS, BESIDE, "from support import compare\n" + FEE, False, True),
        ("shop/compare.py", ASSERTS, BESIDE, FEE, True, True),
        ("shop/compare.py", "from .core import fee\n" + COMPARES, BESIDE, FEE, False, True),
    ],
)
def test_helper_is_known_by_its_use(sides_of, path, text, test, core, widens, is_mutated):
    imports = f"from {path.removesuffix('.py').replace('/', '.')} import close\n"
    files = {"shop/__init__.py": "", "shop/core.py": core, path: text, "tests/test_a.py": imports + test}
    sides = sides_of(files, {path: ("a == b", "a")})
    assert (bool(find_weakened_tests(sides)), names(sides) == {"close"}) == (widens, is_mutated)


@pytest.mark.parametrize(("used", "widens"), [("fee", False), ("assert_paid", True), ("verify", True)])
def test_an_assertion_of_the_program_serves_only_tests_that_name_it(sides_of, used, widens):
    core = "def assert_paid(n):\n    assert n > 0\ndef fee(n):\n    assert_paid(n)\n    return n\n"
    core += "def verify(n):\n    assert_paid(n)\n"
    test = f"from shop.core import {used}\ndef test_it():\n    {used}(1)\n"
    files = {"shop/__init__.py": "from .core import fee\n", "shop/core.py": core, "tests/test_a.py": test}
    assert bool(find_weakened_tests(sides_of(files, {"shop/core.py": ("n > 0", "n")}))) == widens


def test_script_with_no_suffix_is_measured(shop):
    script = "#!/usr/bin/env python3\ndef half(n):\n    return n // 2\nprint(half(9))\n"
    test = (
        "import subprocess as s, sys\ndef test_it():\n    assert s.check_output([sys.executable, 'half']) == b'4\\n'\n"
    )
    shop.start()
    shop.repo.commit({"half": script, "tests/test_half.py": test})
    assert not shop.floor()["blocked"]
    assert set(shop.statuses()) == {"killed"}
