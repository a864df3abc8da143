"""Under a weakened test, code of which mutmut makes no mutant can lose a kill too."""

import pytest

from pytest_driftgate.mutation.generate import own_edits
from pytest_driftgate.mutation.source import SourceFile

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


SIGN_UP = """
def sign_up(names, name, mailer):
    if name not in names:
        names.append(name)
    try:
        mailer.welcome(name)
    except (OSError, KeyError):
        return False
    mailer.count(name)
    return True
"""
TEST_SIGN_UP = """
from unittest.mock import Mock

from shop.users import sign_up


def test_sign_up():
    names, mailer = [], Mock()
    assert sign_up(names, "a", mailer)
    mailer.count.assert_called_once()
    sign_up(names, "a", mailer)
    assert names == ["a"]
    for error in (OSError, KeyError):
        assert not sign_up([], "a", Mock(**{"welcome.side_effect": error}))
"""


def test_the_only_check_of_a_skipped_branch_a_call_or_a_caught_type_is_a_lost_kill(shop):
    shop.start({"shop/users.py": SIGN_UP, "tests/test_users.py": TEST_SIGN_UP})
    checks = '    mailer.count.assert_called_once()\n    sign_up(names, "a", mailer)\n'
    shop.repo.write({"tests/test_users.py": TEST_SIGN_UP.replace(checks, "").replace("OSError, KeyError", "OSError,")})
    lost = [mutant["diff"].split("\n")[1].strip("+ ") for mutant in shop.floor()["mutants"] if mutant["blocks"]]
    assert lost == ["if True:", "except (OSError,):", "pass"]


TAGS = """
def tags(file, mark):
    try:
        made = [f"{mark}:{line.strip()}" for line in sorted(file)]
    finally:
        file.clear()
    return made
"""
TEST_TAGS = """
from contextlib import suppress

from shop.tags import tags


def test_tags():
    file = ["a"]
    assert tags(file, "x")[0].startswith("x:")
    assert not file


def test_the_rest():
    assert tags(["b ", "a"], "x") == ["x:a", "x:b"]
    file = [1]
    with suppress(AttributeError):
        tags(file, "x")
    assert not file
"""


def test_the_only_check_of_an_order_a_text_or_a_cleanup_is_a_lost_kill(shop):
    shop.start({"shop/tags.py": TAGS, "tests/test_tags.py": TEST_TAGS})
    shop.repo.write({"tests/test_tags.py": TEST_TAGS.partition("def test_the_rest")[0]})
    lost = {mutant["diff"].split("\n")[1].strip("+ ") for mutant in shop.floor()["mutants"] if mutant["blocks"]}
    assert lost == {
        "made = [f'{mark}:XX' for line in sorted(file)]",
        'made = [f"{mark}:{line.strip()}" for line in list(file)]',
        "except (): pass",
    }


@pytest.mark.parametrize("edits_the_function", [False, True])
def test_a_check_that_takes_any_error_loses_a_kill(shop, edits_the_function):
    test = "import pytest\nfrom shop.find import find\n\ndef test_find():\n    pytest.raises(LookupError, find)\n"
    shop.start({"shop/find.py": "def find():\n    raise LookupError('none')\n", "tests/test_find.py": test})
    shop.repo.edit("tests/test_find.py", "LookupError", "Exception")
    if edits_the_function:
        shop.repo.edit("shop/find.py", "none", "there is none")
    lost = [mutant["diff"].split("\n")[1] for mutant in shop.floor()["mutants"] if mutant["blocks"]]
    assert lost == ["+    raise Exception()"]


def test_a_check_that_takes_the_base_class_loses_a_kill(shop):
    errors = "class ShopError(Exception): pass\nclass SoldOut(ShopError): pass\n"
    test = "import pytest\nfrom shop.find import *\n\ndef test_find():\n    pytest.raises(SoldOut, find)\n"
    shop.start({"shop/find.py": errors + "def find():\n    raise SoldOut('none')\n", "tests/test_find.py": test})
    shop.repo.edit("tests/test_find.py", "SoldOut", "ShopError")
    lost = [mutant["diff"].split("\n")[1] for mutant in shop.floor()["mutants"] if mutant["blocks"]]
    assert lost == ["+    raise SoldOut.__base__('none')"]


def test_a_skipped_branch_loses_its_kill_beside_an_edit_that_its_tests_never_meet(shop):
    shop.start({"shop/users.py": SIGN_UP, "tests/test_users.py": TEST_SIGN_UP})
    shop.repo.edit("tests/test_users.py", '    sign_up(names, "a", mailer)\n', "")
    shop.touch()
    assert [one["diff"].split("\n")[1] for one in shop.floor()["mutants"] if one["blocks"]] == ["+    if True:"]


DECLARED = """
from dataclasses import dataclass, field
from shop.web import route

RATES = {
    "EUR": 1,
    "GBP": 2,
}

@dataclass(frozen=True)
class Order:
    note: str = field(default="", compare=False)

@route("/admin", guarded=True, summary="For the staff")
@route("/cash", guarded=True)
def admin():
    pass
"""
WEB = "ROUTES = {}\ndef route(path, guarded=False, summary=''):\n    ROUTES[path] = guarded\n    return id\n"
CHECKS = {
    'assert ROUTES["/admin"]': '@route("/admin", summary="For the staff")',
    'assert RATES["GBP"] == 2': "",
    'assert Order(note="a") == Order(note="b")': 'note: str = field(default="")',
    'assert hash(Order(note="")) is not None': "@dataclass()",
}


def test_a_declaration_loses_a_kill_with_the_check_that_names_it(shop):
    head = "from shop.api import *\nfrom shop.web import ROUTES\n\ndef test_api():\n"
    head += "    assert RATES['EUR'] and ROUTES['/cash']\n"
    tests = head + "".join(f"    {check}\n" for check in CHECKS)
    shop.start({"shop/api.py": DECLARED, "shop/web.py": WEB, "tests/test_api.py": tests})
    shop.repo.write({"tests/test_api.py": head})
    shop.repo.edit("shop/api.py", "RATES = {", "RATES = {  # pragma: no mutate")
    lost = [one for one in shop.floor()["mutants"] if one["blocks"]]
    assert {one["diff"].partition("\n")[2].strip("+ ") for one in lost} == set(CHECKS.values())


def test_a_declaration_loses_no_kill_where_its_test_follows_the_program(shop):
    code = "CODES = {'missing': 404, 'gone': 410}\n\ndef refuse():\n    return CODES['missing']\n"
    test = "from shop.api import refuse\n\ndef test_refuse():\n    assert refuse() == 404, 'missing'\n"
    other = "from shop.api import *\n\ndef test_codes():\n    assert len(CODES) > 0\n"
    shop.start({"shop/api.py": code, "tests/test_api.py": test, "tests/test_codes.py": other})
    shop.repo.edit("shop/api.py", "CODES['missing']", "CODES['gone']")
    shop.repo.edit("tests/test_api.py", "404, 'missing'", "410")
    shop.repo.edit("tests/test_codes.py", "> 0", ">= 1")
    result = shop.floor()
    assert ("CODES" in {entry["function"] for entry in result["scope"]}, result["verdict"]) == (True, "PASS")


def test_an_error_loses_no_kill_to_a_wider_handler(shop):
    code = "def find():\n    raise KeyError('none')\n\ndef ask():\n    try:\n        find()\n"
    test = "import pytest\nfrom shop.find import ask\n\ndef test_ask():\n    pytest.raises(KeyError, ask)\n"
    shop.start({"shop/find.py": code + "    except OSError:\n        return 1\n", "tests/test_find.py": test})
    shop.repo.edit("shop/find.py", "OSError", "Exception")
    shop.repo.edit("tests/test_find.py", "pytest.raises(KeyError, ask)", "assert ask() == 1")
    assert shop.floor()["verdict"] == "PASS"


def test_a_precaution_that_mended_data_makes_needless_loses_no_kill(shop):
    code = "import json\n\ndef label(n):\n    name = json.load(open('shop/names.json'))[n]\n    if name is not None:\n"
    code += "        name = name.strip()\n    return name\n"
    test = "from shop.label import label\n\ndef test_label():\n    assert (label(0), label(1)) == ('a', None)\n"
    shop.start({"shop/label.py": code, "shop/names.json": '[" a", null]', "tests/test_label.py": test})
    shop.repo.edit("shop/names.json", "null", '"b"')
    shop.repo.edit("tests/test_label.py", "None", "'b'")
    assert shop.floor()["verdict"] == "PASS"


def test_a_precaution_that_a_fix_makes_needless_loses_no_kill(shop):
    code = "def label(row):\n    return clean(row.get('name'))\n\ndef clean(name):\n    if name is not None:\n"
    test = "from shop.label import label\n\ndef test_label():\n    assert label({}) is None\n"
    test += "    assert label({'name': ' a'}) == 'a'\n"
    shop.start({"shop/label.py": code + "        name = name.strip()\n    return name\n", "tests/test_label.py": test})
    shop.repo.edit("shop/label.py", "'name')", "'name', '')")
    shop.repo.edit("tests/test_label.py", "is None", "== ''")
    assert shop.floor()["verdict"] == "PASS"


def test_they_leave_no_trace_where_nothing_is_lost(floor):
    result = floor(("settle(till, 0) == 5", "settle(till, 0) == shop.till.FEE"))
    assert {mutant["origin"] for mutant in result["mutants"]} == {"mutmut"}
    assert (result["verdict"], result["pre"], result["passed_over"]) == ("PASS", result["post"], 0)


@pytest.mark.parametrize(
    ("code", "plain"),
    [
        ("(a or b).strip().lower()", {"(a or b).strip()", "(a or b).lower()"}),
        ("round(a, 2), round(b, 10)", {"a, round(b, 10)"}),
        ("copy.deepcopy(a), shutil.copy(a)", {"a, shutil.copy(a)"}),
        ("dict(*a), a.strip('x')", set()),
        ("f\"{a.replace(',', '\u202f')}{b}\"", {"f'XX{b}'"}),
    ],
)
def test_each_refinement_is_dropped(code, plain):
    [function] = SourceFile("a.py", f"def f(a, b):\n return {code}\n".encode()).functions
    edits = own_edits.without_each_refinement(function, function.node.body[0])
    assert {line.removeprefix(" return ") for *_, [line] in edits if line.isascii() and "202f" not in line} == plain
