"""Which skips of a new test say that it runs elsewhere."""

import pytest

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.skipped_additions import Elsewhere, new_tests_for_elsewhere, share_for_elsewhere

GUARD = "try:\n    import yaml\nexcept ImportError:\n    yaml = None\n"


@pytest.mark.parametrize(
    ("above", "runs_elsewhere"),
    [
        ("yaml = pytest.importorskip('yaml')", True),
        (GUARD + "@pytest.mark.skipif(yaml is None, reason='')", True),
        (GUARD + "if not yaml:\n    pytest.skip(allow_module_level=True)", True),
        ("try:\n    import yaml\nexcept ModuleNotFoundError:\n    pytest.skip(allow_module_level=True)", True),
        ("if os.name != 'nt':\n    pytest.skip(allow_module_level=True)", True),
        ("pytestmark = pytest.mark.skipif(\n    not find_spec('yaml'), reason=''\n)", True),
        ("WIN = sys.platform == 'win32'\n@pytest.mark.skipif(not WIN, reason='')", True),
        ("needs_win = pytest.mark.skipif(os.name != 'nt', reason='')\n@needs_win", True),
        (GUARD + "@pytest.mark.skip", False),
        (GUARD + "SLOW = True\npytestmark = pytest.mark.skipif(SLOW, reason='')", False),
        ("@pytest.mark.skipif(os.name != 'nt', reason='')\ndef test_other(): pass\n@pytest.mark.skip", False),
    ],
)
def test_only_a_skip_for_other_surroundings_counts(sides_of, above, runs_elsewhere):
    text = f"{above}\ndef test_load():\n    assert load(yaml)\n"
    sides = sides_of({"shop.py": ""}, {"tests/test_load.py": text})
    observed = Observed(skipped={"tests/test_load.py::test_load"})
    assert bool(new_tests_for_elsewhere(sides, observed)) is runs_elsewhere


@pytest.mark.parametrize(
    ("was", "now", "checked", "runs_elsewhere"),
    [
        ("skipIf(not Item, '')", "skipIf(not Item, '')", 2, True),
        ("skipIf(not Item, '')", "skipIf(not Item, '')", 1, False),
        ("skipIf(not Item, '')", "skipIf(True, '')", 2, False),
        ("skipIf(True, '')", "skipIf(True, '')", 2, False),
        ("skip('')", "skip('')", 2, False),
    ],
)
def test_an_edited_test_counts_if_it_keeps_its_condition(sides_of, was, now, checked, runs_elsewhere):
    text = "@{}\ndef test_load():\n    assert load() == {}\n"
    sides = sides_of({"tests/test_load.py": text.format(was, 1)}, {"tests/test_load.py": text.format(now, checked)})
    observed = Observed(skipped={"tests/test_load.py::test_load"})
    assert bool(new_tests_for_elsewhere(sides, observed)) is runs_elsewhere


@pytest.mark.parametrize(
    ("mark", "added", "share"),
    [
        ("skipif(os.name != 'nt')", {"test_fee[2]"}, Elsewhere.ALL),
        ("skipif(os.name != 'nt')", {"test_fee[2]", "test_fee[3]"}, Elsewhere.SOME),
        ("skipif(os.name != 'nt')", {"test_win"}, Elsewhere.SOME),
        ("skip(reason='to do')", {"test_fee[2]"}, Elsewhere.NONE),
        ("xfail(run=False)", {"test_fee[2]"}, Elsewhere.NONE),
    ],
)
def test_how_much_of_what_is_added_runs_elsewhere(sides_of, mark, added, share):
    text = f"WIN = os.name == 'nt'\n@pytest.mark.{mark}\ndef test_win(): pass\n"
    sides = sides_of({"shop.py": ""}, {"tests/test_a.py": text})
    before, skipped = {"tests/test_a.py::test_fee[1]"}, {"test_fee[2]", "test_win"} & added
    now, skipped = ({f"tests/test_a.py::{name}" for name in some} for some in (added, skipped))
    assert share_for_elsewhere(sides, Observed(skipped=skipped), before, before | now) is share


KINDS = "def is_import(line):\n    return line.startswith(('import ', 'from '))\n"
CASES = """
import sys

import pytest

from shop.kinds import is_import

LATER = pytest.mark.skipif(sys.version_info < (4,), reason="later")


@pytest.mark.parametrize("line", ["import a", pytest.param("old", marks=LATER), "from a"])
def test_import(line):
    assert is_import(line)
"""


@pytest.mark.parametrize(("rows", "verdict"), [("", "WARN"), ('"import b", ', "BLOCK")])
def test_a_weak_edit_is_not_judged_if_all_its_new_cases_run_elsewhere(shop, rows, verdict):
    shop.start({"shop/kinds.py": KINDS, "tests/test_kinds.py": CASES})
    shop.repo.edit("shop/kinds.py", "'from '", "'from ', 'lazy import ', 'lazy from ', 'use '")
    shop.repo.edit("tests/test_kinds.py", '["import a"', f'[pytest.param("use a", marks=LATER), {rows}"import a"')
    result = shop.floor()
    assert result["verdict"] == verdict
    assert [place["path"] for place in result["unmeasured"]] == (["shop/kinds.py"] if verdict == "WARN" else [])
