"""Which functions and which tests a change puts in question."""

from textwrap import dedent

import pytest

from pytest_driftgate.mutation.scope.edits import is_kept
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.targets import find_scope
from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests
from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.mutation.suite import CollectedTest
from pytest_driftgate.repo.change import ChangedFile

FILES = {
    "shop/limits.py": "LIMIT = 10\nDOUBLE = LIMIT * 2\nUNREAD = 1\n",
    "shop/core.py": '''
        from shop.limits import DOUBLE

        def fee(n):
            """
            >>> fee(1)
            2
            """
            total = n + 1
            total *= 1
            return total

        def cap(n):
            return min(n, DOUBLE)

        class Cart:
            rate = 2

            def price(self):
                return self.rate
    ''',
    "tests/helpers.py": "def check(value):\n    assert value\n",
    "tests/conftest.py": "import pytest\n@pytest.fixture\ndef n():\n    return 1\n",
    "tests/cases.json": "[1, 2]",
    "tests/test_core.py": """
        from helpers import check
        CASES = open("tests/cases.json").read()

        def test_plain():
            assert 1

        @pytest.mark.parametrize("value", [5, 6])
        def test_helper(value):
            check(value)

        def test_fixture(n):
            assert n

        def test_data():
            assert CASES

        class TestCart:
            def test_method(self):
                assert 3
    """,
}
TESTS = {"plain", "helper", "fixture", "data", "method"}


@pytest.fixture
def change(tmp_path):
    def make(*edits):
        before = {path: dedent(text) for path, text in FILES.items()}
        after = dict(before)
        for path, old, new in edits:
            assert old in after.get(path, "")
            after[path] = after.get(path, "").replace(old, new, 1)
        for side, files in (("pre", before), ("post", after)):
            for path, text in files.items():
                (tmp_path / side / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / side / path).write_text(text)
        changed = [
            ChangedFile(path if path in before else None, path) for path in after if before.get(path) != after[path]
        ]
        return Sides(tmp_path / "pre", tmp_path / "post", list(after), changed, ["test_*.py"])

    return make


@pytest.mark.parametrize(
    ("edit", "functions", "unmeasured"),
    [
        (("shop/core.py", "def cap(n):", 'def cap(n: int) -> int:\n    """Cap."""  # why'), set(), 0),
        (("shop/core.py", "def cap", "@staticmethod\ndef cap"), {"cap"}, 0),
        (("shop/core.py", "def cap", "def limit"), set(), 0),
        (("shop/core.py", "return min(n, DOUBLE)", "pass"), {"cap"}, 0),
        (("shop/limits.py", "LIMIT = 10", "LIMIT = 11"), {"cap"}, 0),
        (("shop/core.py", "rate = 2", "rate = 3"), {"Cart.price"}, 0),
        (("shop/core.py", "from shop.limits", "from shop.other"), {"cap"}, 0),
        (("shop/limits.py", "UNREAD = 1", "UNREAD = 2"), set(), 0),  # a value gets mutants of its own
        (("shop/core.py", "class Cart:", "class Cart(dict):"), set(), 1),
        (("shop/core.py", "n + 1", "n + 1  # pragma: no mutate"), set(), 1),
        (("shop/new.py", "", "def broken(:"), set(), 1),
        (("setup.py", "", "def build():\n    return 1"), set(), 0),
    ],
)
def test_functions_in_scope(change, edit, functions, unmeasured):
    scope = find_scope(change(edit), "changed")
    assert {function.name for function in scope.targets} == functions
    assert len(scope.unmeasured) == unmeasured


def test_wider_scopes(change):
    sides = change(("shop/new.py", "", "def new():\n    return 1"))
    assert [function.name for function in find_scope(sides, "files").targets] == ["new"]
    assert len(find_scope(sides, "all").targets) == 4


def test_renamed_and_edited_function_is_paired_with_its_former_self(change):
    sides = change(("shop/core.py", "def fee", "def charge"), ("shop/core.py", "*= 1", "*= 2"))
    [target] = find_scope(sides, "changed").targets.values()
    assert (target.pre.name, target.post.name) == ("fee", "charge")


def test_exclusion_that_comes_with_the_change_is_reported(change):
    sides = change(
        ("shop/core.py", "*= 1", "*= 2"), ("pyproject.toml", "", '[tool.mutmut]\ndo_not_mutate = ["shop/*"]')
    )
    scope = find_scope(sides, "changed")
    assert (scope.targets, [place.path for place in scope.unmeasured]) == ({}, ["shop/core.py"])


@pytest.mark.parametrize(
    ("edit", "suspected"),
    [
        (("tests/test_core.py", "def test_plain", "import os\ndef test_new():\n    assert os\ndef test_plain"), set()),
        (("tests/test_core.py", "class TestCart:", "class TestCart:\n    def test_new(self): assert 4"), set()),
        (("tests/test_core.py", "assert 1", "assert 1\n    assert 4"), set()),
        (("tests/test_core.py", "assert 1", "return\n    assert 1"), {"plain"}),
        (("tests/test_core.py", "def test_plain", "@pytest.mark.skip\ndef test_plain"), {"plain"}),
        (("tests/test_core.py", "def test_plain", "def plain"), {"plain"}),
        (("tests/test_core.py", "class TestCart:", "def test_plain(): pass\nclass TestCart:"), {"plain"}),
        (("tests/test_core.py", "class TestCart", "@pytest.mark.skip\nclass TestCart"), {"method"}),
        (("tests/test_core.py", "CASES =", "pytestmark = pytest.mark.skip\nCASES ="), TESTS),
        (("tests/test_core.py", "[5, 6]", "[5, 7, 6]"), set()),
        (("tests/test_core.py", "[5, 6]", "[5, 7]"), {"helper"}),
        (("tests/helpers.py", "assert value", "pass"), {"helper"}),
        (("tests/conftest.py", "return 1", "return 2"), {"fixture"}),
        (("tests/conftest.py", "import pytest", "import pytest\ndef pytest_runtest_setup(): pytest.skip()"), TESTS),
        (("tests/cases.json", ", 2", ""), {"data"}),
        (("shop/core.py", ">>> fee(1)", "fee(1)"), {"doctest"}),
        (("shop/core.py", ">>> fee(1)", ">>> pytest.skip()\n    >>> fee(1)"), {"doctest"}),
    ],
)
def test_suspect_tests(change, edit, suspected):
    def judge(name):
        classes, fixtures = ["TestCart"] if name == "method" else [], ["n"] if name == "fixture" else []
        return CollectedTest("", "", f"test_{name}", ["tests/test_core.py"], classes, fixtures, is_function=True)

    suite_command = {name: judge(name) for name in TESTS}
    suite_command["doctest"] = CollectedTest("", "", "shop.core.fee", ["shop/core.py"], [], [], is_function=False)
    weakened = find_weakened_tests(change(edit))
    assert {name for name, test in suite_command.items() if weakened.covers(test)} == suspected
    assert bool(weakened) == bool(suspected)


@pytest.mark.parametrize(
    ("more", "is_measured"),
    [
        ([], False),
        ([("tests/test_speed.py", "", "from benchmarks.timing import twice\n")], True),
        ([("tests/test_speed.py", "", "def test_all(root): run(root / 'benchmarks')\n")], True),
        ([("benchmarks/__init__.py", "", "\n")], True),
        ([("main.py", "", "from benchmarks.timing import twice\n")], True),
        ([("examples/run.py", "", "from benchmarks.timing import twice\n")], False),
    ],
)
def test_a_script_outside_the_package_is_measured_only_if_something_uses_it(change, more, is_measured):
    script = ("benchmarks/timing.py", "", "def twice(n):\n    return 2 * n\nprint(twice(2))\n")
    scope = find_scope(change(script, *more), "changed")
    assert (bool(scope.targets), bool(scope.effects)) == (is_measured, is_measured)


@pytest.mark.parametrize(
    ("folder", "is_measured"), [("typing-tests", False), ("integration_tests", False), ("ab-tests", True)]
)
def test_samples_for_a_type_checker_are_no_part_of_the_program(change, folder, is_measured):
    sample = (f"{folder}/api.py", "", "def twice(n):\n    return 2 * n\n")
    package = (f"{folder}/__init__.py", "", "")
    assert bool(find_scope(change(sample, package), "changed").targets) == is_measured


@pytest.mark.parametrize(
    ("path", "text"),
    [(".devcontainer/create.sh", "make\n"), (".claude/hooks/guard.py", "def f(n):\n    return n + 1\n")],
)
@pytest.mark.parametrize("is_tested", [False, True])
def test_a_script_in_a_hidden_folder_is_no_part_of_the_program(change, path, text, is_tested):
    test = f"def test_it(): run({path!r})\n" if is_tested else "def test_it(): pass\n"
    scope = find_scope(change((path, "", text), ("tests/test_script.py", "", test)), "changed")
    assert bool(scope.targets or scope.unmeasured) is is_tested


@pytest.mark.parametrize(
    ("after", "kept"),
    [
        ("for _ in cart:\n  sum = fee(1)\n assert sum == 2", True),
        ("for _ in shelf:\n  total = fee(1)\n assert total == 2", False),
        ("for total in cart:\n  _ = fee(1)\n assert total == 2", False),
    ],
)
def test_renaming_a_tests_variables_weakens_nothing(after, kept):
    before = "for item in cart:\n  total = fee(1)\n assert total == 2"
    old, new = (SourceFile("t.py", f"def test(cart, shelf):\n {body}".encode()).functions for body in (before, after))
    assert is_kept(old, new) is kept
