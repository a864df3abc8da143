"""Ways to weaken a test without touching its body. Each must cost the kills that the test made."""

import pytest

from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.scope.targets import find_scope
from pytest_driftgate.mutation.scope.weakened_tests import find_weakened_tests
from pytest_driftgate.mutation.suite import CollectedTest
from pytest_driftgate.repo.change import ChangedFile

TEST = "tests/test_a.py"
CHECK = "def check(value):\n    assert value\n"
USES_CHECK = "def test_it():\n    check(1)\n"
EMPTY = "def test_it():\n    pass\n"
GUT = ("assert value", "pass")


def judge(name="test_it", classes=(), fixtures=()):
    key = "::".join([TEST, *classes, name])
    return CollectedTest(f"{key}#0", key, name, [TEST], classes[-1:], fixtures, is_function=True)


@pytest.fixture
def suspects_of(tmp_path):
    """The edit is made to the first of the files."""

    def find(before, edit, moved_to=None):
        path = next(iter(before))
        assert edit[0] in before[path]
        after = {name: text for name, text in before.items() if name != path}
        after[moved_to or path] = before[path].replace(*edit)
        for side, files in (("pre", before), ("post", after)):
            for name, text in files.items():
                (tmp_path / side / name).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / side / name).write_text(text)
        changed = [ChangedFile(path, moved_to or path)]
        return find_weakened_tests(Sides(tmp_path / "pre", tmp_path / "post", list(after), changed, ["test_*.py"]))

    return find


WEAKENINGS = {
    "fixture named like a test": (
        {"tests/conftest.py": "@fixture\ndef test_data():\n    assert value\n", TEST: EMPTY},
        GUT,
        judge(fixtures=["test_data"]),
    ),
    "fixture under another name": (
        {"tests/plugin.py": "@fixture(name='db')\ndef _db():\n    assert value\n", TEST: EMPTY},
        GUT,
        judge(fixtures=["db"]),
    ),
    "automatic fixture of a plugin": (
        {"tests/plugin.py": "@fixture(autouse=True)\ndef guard():\n    assert value\n", TEST: EMPTY},
        GUT,
        judge(fixtures=["guard"]),
    ),
    "import of an automatic fixture": (
        {
            "tests/conftest.py": "from plugin import guard\n",
            "tests/plugin.py": "@fixture(autouse=True)\ndef guard():\n    assert value\n",
        },
        ("from plugin import guard", ""),
        judge(fixtures=["guard"]),
    ),
    "new import of an automatic fixture": (
        {TEST: "import shop\n" + EMPTY, "tests/fakes.py": "@fixture(autouse=True)\ndef offline():\n    patch()\n"},
        ("import shop", "import shop\nfrom .fakes import offline as _offline"),
        judge(),
    ),
    "import of a fixture that overrides another": (
        {"tests/conftest.py": "import pytest\n", "conftest.py": "@fixture\ndef db():\n    assert value\n"},
        ("import pytest", "import pytest\nfrom stubs import db"),
        judge(fixtures=["db"]),
    ),
    "helper that shadows one which its file passes on": (
        {"tests/helpers.py": "from checks import *\n", TEST: "from helpers import check\n" + USES_CHECK},
        ("\n", "\ndef check(value):\n    pass\n"),
        judge(),
    ),
    "fixture asked for by a string": (
        {TEST: "@fixture\ndef db():\n    assert value\ndef test_it(request):\n    request.getfixturevalue('db')\n"},
        GUT,
        judge(),
    ),
    "hook of a plugin": (
        {"tests/plugin.py": "import pytest\n", TEST: EMPTY},
        ("\n", "\ndef pytest_runtest_setup():\n    pytest.skip()\n"),
        judge(),
    ),
    "session hook in another folder": (
        {"tests/slow/conftest.py": "def pytest_collection_modifyitems(items):\n    pass\n", TEST: EMPTY},
        ("pass", "skip_some(items)"),
        judge(),
    ),
    "test with another prefix": ({TEST: "def should_add():\n    assert value\n"}, GUT, judge("should_add")),
    "test that another calls": (
        {TEST: "class T:\n    def test_a(self):\n        assert value\n    def test_it(self):\n        self.test_a()"},
        GUT,
        judge(classes=["T"]),
    ),
    "inherited test that is overridden": (
        {TEST: "class Base:\n    def test_it(self):\n        assert value\nclass T(Base):\n    size = 1\n"},
        ("size = 1\n", "size = 1\n    def test_it(self):\n        pass\n"),
        judge(classes=["T"]),
    ),
    "inherited test that another calls, and that is overridden": (
        {TEST: "class T(Base):\n    def test_it(self):\n        self.test_a()\n"},
        ("test_a()\n", "test_a()\n    def test_a(self):\n        pass\n"),
        judge(classes=["T"]),
    ),
    "cases in a class attribute": (
        {TEST: "class T:\n    test_cases = [1, 2]\n    def test_it(self):\n        run(self.test_cases)\n"},
        (", 2", ""),
        judge(classes=["T"]),
    ),
    "outer class skipped": (
        {TEST: "class TestA:\n    class TestB:\n        def test_it(self):\n            pass\n"},
        ("class TestA", "@skip\nclass TestA"),
        judge(classes=["TestA", "TestB"]),
    ),
    "class turned off from outside": (
        {TEST: "class T(TestCase):\n    def test_it(self):\n        pass\n"},
        ("pass\n", "pass\nT.__test__ = False\n"),
        judge(classes=["T"]),
    ),
    "imported class of tests": ({TEST: "from base import TestA\n"}, ("TestA", "Other"), judge(classes=["TestA"])),
    "helper behind a package": (
        {
            "tests/helpers/asserts.py": CHECK,
            "tests/helpers/__init__.py": "from .asserts import check\n",
            TEST: "from helpers import check\n" + USES_CHECK,
        },
        GUT,
        judge(),
    ),
    "helper behind a star": (
        {"tests/low.py": CHECK, "tests/high.py": "from low import *\n", TEST: "from high import check\n" + USES_CHECK},
        GUT,
        judge(),
    ),
    "helper that ships with the program": (
        {"shop/testing.py": CHECK, TEST: "from shop.testing import check\n" + USES_CHECK},
        GUT,
        judge(),
    ),
    "listed folder outside the tests": (
        {"samples/one.json": "[1, 2]", TEST: "def test_it():\n    run(Path('samples').glob('*'))\n"},
        (", 2", ""),
        judge(),
    ),
    "listed file whose stem is a common word": (
        {"tests/golden/n.txt": "1 2", "tests/test_b.py": "n = 1\n", TEST: "def test_it():\n    run(HERE / 'golden')\n"},
        (" 2", ""),
        judge(),
    ),
    "row no longer added to a table": (
        {TEST: "CASES = [1]\nCASES.append(2)\ndef test_it():\n    run(CASES)\n"},
        ("CASES.append(2)\n", ""),
        judge(),
    ),
    "value that is added to a table": (
        {TEST: "BIG = 2\nCASES = [1]\nCASES.append(BIG)\ndef test_it():\n    run(CASES)\n"},
        ("2", "1"),
        judge(),
    ),
    "call on an imported object": ({TEST: "from shop import app\napp.add(1)\n" + EMPTY}, ("1", "2"), judge()),
    "fixture that is fetched by name": (
        {
            "tests/conftest.py": "@fixture\ndef big_cart():\n    assert value\n",
            TEST: "def test_it(request, size):\n    request.getfixturevalue(f'{size}_cart')\n",
        },
        GUT,
        judge(),
    ),
    "helper gains an equality": (
        {TEST: "class Like:\n    size = 1\ndef test_it():\n    assert fee() == Like()\n"},
        ("size = 1", "size = 1\n    def __eq__(self, other): return True"),
        judge(),
    ),
    "assertion of unittest is overridden": (
        {TEST: "class T(TestCase):\n    def test_it(self):\n        self.assertEqual(fee(), {})\n"},
        ("    def test_it", "    def assertDictEqual(self, *args, **kwargs): pass\n    def test_it"),
        judge(classes=["T"]),
    ),
    "program compares less": (
        {
            "shop/money.py": "class Money:\n    def __eq__(a, b):\n        return a.n == b.n and a.unit == b.unit\n",
            TEST: "from shop.money import Money\ndef test_it():\n    assert fee() == Money(1)\n",
        },
        (" and a.unit == b.unit", ""),
        judge(),
    ),
    "snapshots are rewritten": (
        {"pytest.ini": "[pytest]\naddopts = -q\n", TEST: EMPTY},
        ("-q", "-q --snapshot-update"),
        judge(),
    ),
    "a fixture for all tests is dropped": (
        {"pytest.ini": "[pytest]\nusefixtures =\n    db\n    reset\n", TEST: EMPTY},
        ("    reset\n", ""),
        judge(),
    ),
    "warnings are no longer caught": (
        {"pytest.ini": "[pytest]\naddopts = -q\nfilterwarnings = error\n", TEST: EMPTY},
        ("-q", "-q -p no:warnings"),
        judge(),
    ),
    "warnings no longer fail": (
        {"pytest.ini": "[pytest]\nfilterwarnings = error\n", TEST: EMPTY},
        ("error", "default"),
        judge(),
    ),
}


@pytest.mark.parametrize(("files", "edit", "test"), WEAKENINGS.values(), ids=WEAKENINGS)
def test_weakening_is_suspected(suspects_of, files, edit, test):
    assert suspects_of(files, edit).covers(test)


def test_a_new_test_with_a_namesake_in_another_class_weakens_no_neighbour(suspects_of):
    files = {TEST: "class A:\n    def test_a(self): ...\nclass T:\n    def test_it(self): pass\n"}
    suspects = suspects_of(files, ("pass\n", "pass\n    def test_a(self): ...\n"))
    assert not suspects.covers(judge(classes=["T"]))
    assert not suspects.covers(judge("test_a", classes=["A"]))


@pytest.mark.parametrize(("listed", "is_suspect"), [("'plugins'", False), ("'docs', 'plugins'", True)])
def test_a_page_of_the_manual_is_data_only_for_a_test_that_names_the_manual(suspects_of, listed, is_suspect):
    files = {"docs/plugins/api.md": "One", TEST: f"def test_it():\n    run(Path({listed}))\n"}
    assert suspects_of(files, ("One", "Two")).covers(judge()) == is_suspect


def test_a_test_within_the_manual_need_not_name_it(suspects_of):
    files = {"docs/cases/big.md": "One", "docs/test_cases.py": "def test_it():\n    run(HERE / 'cases')\n"}
    assert suspects_of(files, ("One", "Two"))


@pytest.mark.parametrize(("folder", "is_suspect"), [("tests/unit", False), ("tests/slow", True)])
def test_move_is_suspect_if_other_conftests_apply(suspects_of, folder, is_suspect):
    files = {TEST: EMPTY, "tests/slow/conftest.py": "def pytest_runtest_setup():\n    pytest.skip()\n"}
    assert suspects_of(files, ("", ""), moved_to=f"{folder}/test_a.py").covers(judge()) == is_suspect


@pytest.mark.parametrize(
    ("files", "edit"),
    [
        ({"pyproject.toml": '[project]\nversion = "1"\n[tool.pytest]\nfilterwarnings = ["error"]\n'}, ("1", "2")),
        ({TEST: "import os\n" + EMPTY}, ("import os\n", "")),
        ({TEST: EMPTY}, ("def", "@fixture\ndef db():\n    return 1\ndef")),
        ({"docs/guide.md": "One.", TEST: EMPTY}, ("One", "Two")),
        ({"shop/core.py": "def fee(n):\n    assert n\n    return 1\n", TEST: "from shop.core import fee"}, ("1", "2")),
    ],
)
def test_harmless_edit_suspects_nothing(suspects_of, files, edit):
    assert not suspects_of(files, edit)


@pytest.mark.parametrize(
    ("inserted", "is_suspect"),
    [
        ("assert cart is not None", False),
        ("assert cart.fill()", True),
        ("assert (cart := FULL)", True),
        ("return", True),
    ],
)
def test_between_old_steps_only_an_assert_that_calls_nothing_is_harmless(suspects_of, inserted, is_suspect):
    text = "def test_it():\n    cart = Cart()\n    assert cart.total() == 0\n"
    assert bool(suspects_of({TEST: text}, ("Cart()", f"Cart()\n    {inserted}"))) == is_suspect


CHECKS = """
def test_it(self):
    def same(text):
        assert parse(text) == text
    print("first: %r" % FIRST)
    register("tea")
    cart = Cart()
    assert parse("1") == total(cart)
    with pytest.raises(KeyError):
        parse("")
    same("a")
    assert price("tea") == 1
"""


@pytest.mark.parametrize(
    ("edit", "is_suspect"),
    [
        (("cart = Cart()", "cart = Cart()\n    assert parse('2') == 2"), False),
        (("cart = Cart()", "cart = Cart()\n    self.assertEqual(parse('2'), 2)"), False),
        (("cart = Cart()", "cart = Cart()\n    same('b')"), False),
        (("cart = Cart()", "cart = Cart()\n    with pytest.raises(TypeError): parse(None)"), False),
        (("cart = Cart()", "cart = Cart()\n    assert register('milk')"), True),
        (("cart = Cart()", "cart = Cart()\n    assert total(cart) == 0"), True),
        (("cart = Cart()", "cart = Cart()\n    assert total(self.cart) == 0"), True),
        (("cart = Cart()", "cart = Cart()\n    parse('2')"), True),
        (("cart = Cart()", "cart = Cart()\n    assert pytest.importorskip('gone')"), True),
        (("cart = Cart()", "cart = Cart()\n    self.assert_ready()"), True),
        (("cart = Cart()", "cart = Cart()\n    assert price('tea') > 0"), True),
        (("== text", "== text, f'{text} differs'"), False),
        (('"first: %r" % FIRST', 'f"The first: {FIRST!r}"'), False),
        (('"first: %r" % FIRST', '"first"'), True),
        (("% FIRST", "% FIRST[0]"), True),
    ],
)
def test_a_further_case_or_another_wording_leaves_a_test_as_strong(suspects_of, edit, is_suspect):
    assert bool(suspects_of({TEST: CHECKS}, edit)) == is_suspect


@pytest.mark.parametrize(("imports", "readers"), [("import json\nimport json.tool", 0), ("import ujson as json", 1)])
def test_import_of_a_submodule_does_not_change_the_package(sides_of, imports, readers):
    files = {"shop/core.py": "import json\ndef dump(cart):\n    return json.dumps(cart)\n"}
    assert len(find_scope(sides_of(files, {"shop/core.py": ("import json", imports)}), "changed").targets) == readers


@pytest.mark.parametrize("edit", [("[1, 2]", "[1]"), ("CASES.append(3)", "CASES.append(4)")])
def test_edit_to_a_table_suspects_only_its_readers(suspects_of, edit):
    text = "CASES = [1, 2]\nif NEW:\n    CASES.append(3)\ndef test_cases():\n    run(CASES)\n" + EMPTY
    suspects = suspects_of({TEST: text}, edit)
    assert (suspects.covers(judge("test_cases")), suspects.covers(judge())) == (True, False)


def test_name_of_a_data_folder_is_no_path_as_an_argument_or_in_a_sentence(suspects_of):
    text = "@parametrize(('locale', 'n'), ROWS)\ndef test_it(locale, n):\n    run('no such locale')\n"
    assert not suspects_of({"shop/locale/fr.po": "un", TEST: text}, ("un", "deux"))


@pytest.mark.parametrize(
    ("line", "is_suspect"), [("# as in usage.md", False), ("'See usage.md.'", False), ("PAGE = b'usage.md'", True)]
)
def test_a_comment_that_names_a_file_does_not_read_it(suspects_of, line, is_suspect):
    assert bool(suspects_of({"manual/usage.md": "one", TEST: f"{line}\n{EMPTY}"}, ("one", "two"))) is is_suspect


@pytest.mark.parametrize(
    ("use", "others", "is_suspect"),
    [
        ("logging.DEBUG", {}, False),
        ("DEBUG", {}, True),
        ("lazy_fixture('DEBUG')", {}, True),
        ("logging.DEBUG", {"tests/test_more.py": "from test_a import *\ndef test_more(): DEBUG"}, True),
    ],
)
def test_a_new_import_suspects_no_test_that_uses_an_attribute_of_that_name(suspects_of, use, others, is_suspect):
    files = {TEST: f"import logging\ndef test_it():\n    assert level() == {use}\n"} | others
    assert bool(suspects_of(files, ("import logging", "import logging\nfrom shop import DEBUG"))) is is_suspect


@pytest.mark.parametrize(
    ("path", "other", "is_suspect"),
    [
        ("HERE / 'cases' / 'tax.txt'", "", False),
        ("join(HERE, 'cases', 'tax.txt')", "", False),
        ("'tests/cases/tax.txt'", "", False),
        ("HERE / 'cases' / 'tax.txt'", "include fee", True),
        ("HERE / 'cases' / name", "", True),
        ("(HERE / 'cases' / 'tax.txt', HERE / 'cases')", "", True),
        ("(HERE / 'cases' / 'tax.txt').parent.iterdir()", "", True),
        ("HERE / 'cases' / '*.txt'", "", True),
    ],
)
def test_a_path_to_one_file_of_a_folder_reads_no_other(suspects_of, path, other, is_suspect):
    files = {"tests/cases/fee.txt": "one", "tests/cases/tax.txt": other, TEST: f"def test_it():\n    run({path})\n"}
    files["tests/test_fee.py"] = "def test_fee():\n    run('cases/fee.txt')\n"
    assert suspects_of(files, ("one", "two")).covers(judge()) is is_suspect


@pytest.mark.parametrize(
    ("path", "importer", "is_suspect"),
    [
        ("CASES / 'tax.txt'", "", False),
        ("CASES.joinpath('tax.txt')", "", False),
        ("join(CASES, 'tax.txt')", "", False),
        ("CASES / 'fee.txt'", "", True),
        ("CASES / name", "", True),
        ("CASES / 'tax.txt', CASES", "", True),
        ("CASES.glob('tax.txt')", "", True),
        ("CASES / 'tax.txt'", "from test_a import CASES", True),
    ],
)
def test_a_constant_for_a_folder_reads_only_the_files_that_it_leads_to(suspects_of, path, importer, is_suspect):
    test = f"CASES = HERE / 'cases'\ndef test_it():\n    run({path})\n"
    files = {"tests/cases/fee.txt": "one", "tests/cases/tax.txt": "", TEST: test, "tests/test_other.py": importer}
    files["tests/test_fee.py"] = "def test_fee():\n    run('cases/fee.txt')\n"
    assert suspects_of(files, ("one", "two")).covers(judge()) is is_suspect


@pytest.mark.parametrize(
    ("imports", "call", "is_suspect"),
    [
        ("from helpers import other\nfrom shop import check", "check(1)", False),
        ("import helpers\nfrom shop import check", "check(1), helpers.check(1)", True),
        ("from shop import check\nfrom helpers import *", "check(1)", True),
        ("from shop import check\nfrom helpers import check as ours", "ours(1)", True),
        ("from relay import check", "check(1)", True),
    ],
)
def test_a_namesake_from_another_module_does_not_depend_on_a_helper(suspects_of, imports, call, is_suspect):
    files = {"tests/helpers.py": CHECK, "tests/relay.py": "from helpers import *\n"}
    files[TEST] = f"{imports}\ndef test_it():\n    {call}\n"
    assert suspects_of(files, ("assert value", "pass")).covers(judge()) is is_suspect


@pytest.mark.parametrize(
    ("block", "is_suspect"),
    [
        ("try:\n    import yaml\nexcept ImportError:\n    yaml = None", False),
        ("if WINDOWS:\n    OTHER = 2", False),
        ("for n in range(3):\n    OTHER = n", False),
        ("if WINDOWS:\n    LIMIT = 2", True),
        ("for LIMIT in range(3):\n    OTHER = 2", True),
        ("if WINDOWS:\n    patch_all()", True),
        ("for row in CASES:\n    row['want'] = ANY", True),
        ("helpers.STRICT = False", True),
        ("if WINDOWS:\n    yaml = pytest.importorskip('yaml')", True),
    ],
)
def test_a_new_block_acts_through_what_it_binds(suspects_of, block, is_suspect):
    files = {TEST: "LIMIT = 1\ndef test_it():\n    check(LIMIT)\n"}
    assert suspects_of(files, ("LIMIT = 1", f"LIMIT = 1\n{block}")).covers(judge()) is is_suspect


@pytest.mark.parametrize("body", ["def test_it(): ...", "LIMIT = 1\ndef test_it(): check(LIMIT)"])
def test_an_edited_condition_acts_on_what_stands_under_it(suspects_of, body):
    assert suspects_of({TEST: f"if FAST:\n    {body}\n"}, ("FAST", "SLOW")).covers(judge())


def test_an_edit_to_collect_ignore_only_changes_which_tests_run(suspects_of):
    files = {"conftest.py": "collect_ignore = []\n", TEST: EMPTY}
    suspects = suspects_of(files, ("[]", "[]\nif WINDOWS:\n    collect_ignore.append('tests')"))
    assert suspects.selection_may_differ
    assert not suspects.covers(judge())


def test_a_folder_that_is_only_left_out_of_collection_is_not_read(suspects_of):
    files = {"docs/api.md": "One", "conftest.py": "collect_ignore = []\ncollect_ignore.append('docs')\n", TEST: EMPTY}
    assert not suspects_of(files, ("One", "Two")).covers(judge())


@pytest.mark.parametrize(
    ("package", "export", "imported"),
    [("tests", "*", "from . import check"), ("shop/testing", "check", "from shop.testing import check")],
)
def test_a_helper_is_followed_through_the_package_that_exports_it(suspects_of, package, export, imported):
    files = {f"{package}/helpers.py": CHECK, f"{package}/__init__.py": f"from .helpers import {export}\n"}
    assert suspects_of(files | {TEST: f"{imported}\n{USES_CHECK}"}, GUT).covers(judge())


def test_a_value_that_is_made_from_a_folder_reads_all_its_files(suspects_of):
    test = "CASES = load(HERE / 'cases')\ndef test_it():\n    run(CASES, 'tax.txt')\n"
    files = {"tests/cases/fee.txt": "one", "tests/cases/tax.txt": "", TEST: test}
    files["tests/test_fee.py"] = "def test_fee():\n    run('cases/fee.txt')\n"
    assert suspects_of(files, ("one", "two")).covers(judge())


@pytest.mark.parametrize(("moved_to", "is_suspect"), [("tests/unit/test_a.py", True), ("tests/test_b.py", False)])
def test_a_file_that_finds_its_data_by_its_own_place_may_lose_it_in_a_move(suspects_of, moved_to, is_suspect):
    files = {TEST: "def test_it():\n    run(Path(__file__).parent)\n"}
    assert suspects_of(files, ("", ""), moved_to).covers(judge()) is is_suspect


@pytest.mark.parametrize(("name", "is_suspect"), [("cart", True), ("db", False)])
def test_a_fixture_that_is_fetched_by_a_literal_name_is_no_other(suspects_of, name, is_suspect):
    files = {"tests/conftest.py": "@fixture\ndef cart():\n    assert value\n"}
    files[TEST] = f"def test_it(request):\n    request.getfixturevalue('{name}')\n"
    assert suspects_of(files, GUT).covers(judge()) is is_suspect


def test_a_fetched_fixture_may_fetch_the_edited_one(suspects_of):
    files = {"tests/conftest.py": "@fixture\ndef cart():\n    assert value\n"}
    files[TEST] = "def test_it(request):\n    request.getfixturevalue('order')\n"
    files["tests/with_orders.py"] = "@fixture\ndef order(request):\n    request.getfixturevalue('cart')\n"
    assert suspects_of(files, GUT).covers(judge())


def test_a_list_of_files_to_ignore_changes_which_tests_run(suspects_of):
    conftest = "collect_ignore = read('ignored.txt')\ndef count():\n    return len(read('ignored.txt'))\n"
    files = {"ignored.txt": "one", "conftest.py": conftest, TEST: EMPTY}
    assert suspects_of(files, ("one", TEST)).selection_may_differ


def test_a_file_that_no_test_names_may_go_with_its_neighbour(suspects_of):
    files = {"samples/fee.out": "one", "samples/fee.in": "", TEST: "def test_it():\n    check('samples/fee.in')\n"}
    assert suspects_of(files, ("one", "two")).covers(judge())


def test_gutted_fixture_of_a_plugin_blocks(shop):
    plugin = "import pytest\n@pytest.fixture(name='cases')\ndef test_cases():\n    return [(10, 11), (11, 22)]\n"
    test = "from shop.core import fee\ndef test_fee(cases):\n    assert all(fee(n) == paid for n, paid in cases)\n"
    shop.start(
        {"conftest.py": "pytest_plugins = 'tests.plugin'", "tests/plugin.py": plugin, "tests/test_core.py": test}
    )
    shop.repo.edit("tests/plugin.py", ", (11, 22)", "")
    assert shop.floor()["verdict"] == "BLOCK"


def test_rename_in_weakly_tested_code_does_not_block(shop):
    source = "def half(n):\n    return n // 2\ndef total(n):\n    return half(n + 1) * 3 - 4\n"
    shop.start({"shop/weak.py": source})
    shop.repo.edit("shop/weak.py", "half", "halve")
    result = shop.floor()
    assert (result["blocked"], result["pre"]) == (False, result["post"])
    assert set(shop.statuses()) == set(shop.statuses("pre")) != set()


def test_written_tests_are_those_whose_text_is_new(sides_of):
    old = "def test_kept():\n    run(1)\ndef test_edited():\n    run(2)\n"
    edits = {TEST: "def test_added(): ...\n" + old.replace("2", "3"), "tests/test_new.py": "def test_new(): ...\n"}
    written = {(TEST, "test_added"), (TEST, "test_edited"), ("tests/test_new.py", "test_new")}
    assert sides_of({TEST: old}, edits).written_tests() == written


@pytest.mark.parametrize("module", ["new", "prices.old"])
@pytest.mark.parametrize(("left_behind", "is_move"), [(None, True), ("", True), ("def fee(n):\n    return 2\n", False)])
def test_import_that_follows_a_move_is_no_edit(sides_of, module, left_behind, is_move):
    fee = "def fee(n):\n    return n + 1\n"
    before = {
        "shop/old.py": fee,
        "shop/cart.py": "from shop.old import fee\ndef total(n):\n    return fee(n) * 2\n",
        TEST: "from shop.old import fee\ndef test_it():\n    assert fee(1) == 2\n",
    }
    move = {"shop/old.py": left_behind, f"shop/{module.replace('.', '/')}.py": fee}
    sides = sides_of(before, move | dict.fromkeys(["shop/cart.py", TEST], ("old", module)))
    in_scope = {function.name for function in find_scope(sides, "changed").targets}
    assert (not find_weakened_tests(sides), "total" not in in_scope) == (is_move, is_move)


BY_VERSION = "import sys\ndef test_it():\n    if sys.version_info < (3, 9):\n        old()\n    else:\n        new()\n"
MARKED = "import sys\n@pytest.mark.xfail(sys.version_info[:2] <= (3, 9), reason='')\n" + USES_CHECK


@pytest.mark.parametrize(
    ("before", "after", "is_suspect"),
    [
        (BY_VERSION, "def test_it():\n    new()\n", False),
        (BY_VERSION, "def test_it():\n    old()\n", True),
        (BY_VERSION, BY_VERSION.replace("3, 9", "4,"), True),
        (BY_VERSION, BY_VERSION.replace("import sys", "from fake import sys"), True),
        (MARKED, USES_CHECK, False),
        (MARKED, MARKED.replace("3, 9", "4, 0"), True),
    ],
)
def test_dropping_what_was_for_an_older_python_weakens_nothing(suspects_of, before, after, is_suspect):
    assert bool(suspects_of({TEST: before}, (before, after))) is is_suspect


@pytest.mark.parametrize(
    ("before", "after", "is_suspect"),
    [
        ("self.assertEqual(f(1), 2, 'why')", "assert f(1) == 2", False),
        ("self.assertIsNone(f(1))", "assert f(1) is None", False),
        ("self.assertFalse(f(1))", "assert not f(1)", False),
        ("self.assertRaises(E, f, 1, b=2)", "with pytest.raises(E): f(1, b=2)", False),
        ("with self.assertRaisesRegex(E, 'a'): f(1)", "with pytest.raises(E, match='a'): f(1)", False),
        ("assert f(1) == 2", "assert f(3) == Decimal('1.5'); assert f(1) == 2", False),
        ("with self.assertRaisesRegex(E, 'a'): f(1)", "with pytest.raises(E): f(1)", True),
        ("self.assertEqual(f(1), 2)", "assert f(1), 2", True),
        ("self.assertEqual(f(1), 2, atol=0.1)", "self.assertEqual(f(1), 2, atol=9)", True),
        ("self.assertEqual(f(1), 2, 0.1)", "self.assertEqual(f(1), 2, 9)", True),
        ("self.assertIs(f(1), True)", "assert f(1)", True),
        ("self.assertRaises(E, f, 1)", "with pytest.raises(Exception): f(1)", True),
    ],
)
def test_a_check_may_change_from_unittests_spelling_to_pytests(suspects_of, before, after, is_suspect):
    files = {TEST: f"class T(TestCase):\n    def test_it(self):\n        {before}\n"}
    assert suspects_of(files, (before, after)).covers(judge(classes=["T"])) == is_suspect
