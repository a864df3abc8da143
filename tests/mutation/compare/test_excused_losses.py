"""Code that the base's tests ran, and that none runs now."""

import pytest

from pytest_driftgate.mutation.compare.candidates import Candidate
from pytest_driftgate.mutation.compare.describe import SurvivorExemptions
from pytest_driftgate.mutation.compare.pairs import Judged, Pair
from pytest_driftgate.mutation.exempt.table import Exemptions
from pytest_driftgate.mutation.generate.mutants import identify
from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.mutation.store.outcomes import Entry
from pytest_driftgate.results.mutation import Finding, MutantStatus

OLD_PYTHON = "if sys.version_info < (3, 8):"


def judged(guard, status):
    code = f"import sys\ndef fee(n):\n    {guard}\n        return 1\n"
    [function] = SourceFile("shop.py", code.encode()).functions
    [mutant] = identify(function, [(2, 1, ["        return 2"])])
    return Judged(mutant, Entry(status))


@pytest.mark.parametrize(
    ("was", "guard", "is_excused"),
    [
        ("if n:", OLD_PYTHON, True),
        (OLD_PYTHON, OLD_PYTHON, False),
        ("if n:", "if n:  # pragma: no cover", False),
        ("if n:", "if n:", False),
    ],
)
def test_only_leaving_this_environment_excuses_a_lost_kill(tmp_path, was, guard, is_excused):
    before, after = judged(was, MutantStatus.KILLED), judged(guard, MutantStatus.NO_TESTS)
    exemptions = SurvivorExemptions(lambda _: False, Exemptions(tmp_path), strict=False)
    assert exemptions.cover(Pair(before, after, in_changed_code=True, candidate=Candidate(after.mutant))) == is_excused


def test_code_that_becomes_the_fallback_for_an_import_has_lost_no_test(shop):
    test = "from shop.core import fee\n\ndef test_fee():\n    assert fee() == 1\n"
    shop.start({"shop/core.py": "def fee():\n    import cmath\n    return 1\n", "tests/test_core.py": test})
    guarded = "try:\n        import math\n    except ImportError:\n        import cmath"
    shop.repo.edit("shop/core.py", "import cmath", guarded)
    result = shop.floor()
    assert result["verdict"] == "PASS"
    assert "a fallback for a failed import" in [mutant["exempt"] for mutant in result["mutants"]]


@pytest.mark.parametrize(
    ("old", "new", "is_excused"),
    [("raise KeyError(n)", "raise KeyError(None)", False), ("sys.stderr.write(n)", "sys.stderr.write(None)", True)],
)
def test_a_new_guard_needs_a_test_whatever_its_error_quotes(tmp_path, old, new, is_excused):
    [function] = SourceFile("shop.py", f"import sys\ndef fee(n):\n    if n:\n        {old}\n".encode()).functions
    [mutant] = identify(function, [(2, 1, [f"        {new}"])])
    unrun = Judged(mutant, Entry(MutantStatus.NO_TESTS))
    pair = Pair(None, unrun, in_changed_code=True, candidate=Candidate(mutant, unrun=Finding.NEVER_RUN))
    assert SurvivorExemptions(lambda _: False, Exemptions(tmp_path), strict=False).cover(pair) == is_excused


CLEAN = "def _clean(text):\n    return (text or '').upper()\n\ndef label(text):\n{}    return _clean(text)\n"
TEST_CLEAN = """
from shop.core import _clean, label

def test_label():
    assert label("a") == "A"
    assert label(None) == ""

def test_edited():
    {}
"""


@pytest.mark.parametrize(
    ("dropped", "finding"),
    [("assert label('') == ''", "new_survivor"), ("assert _clean(label('')) == _clean(None) == ''", "lost_kill")],
)
def test_a_kill_is_lost_only_if_the_old_tests_would_still_make_it(shop, dropped, finding):
    shop.start({"shop/core.py": CLEAN.format(""), "tests/test_core.py": TEST_CLEAN.format(dropped)})
    guarded = CLEAN.format("    if not text:\n        return ''\n")
    shop.repo.write({"shop/core.py": guarded, "tests/test_core.py": TEST_CLEAN.format("pass")})
    found = {mutant["finding"] for mutant in shop.floor()["mutants"] if mutant["function"] == "_clean"}
    assert found == {None, finding}


def test_a_test_that_was_always_skipped_does_not_keep_the_old_tests_from_being_asked(shop):
    skipped = "import pytest\n@pytest.mark.skip\ndef test_later(): pass\n"
    code, test = "VERSION = 1\n" + CLEAN.format(""), TEST_CLEAN.format("assert label('b') == 'B'")
    shop.start({"shop/core.py": code, "tests/test_core.py": test, "tests/test_later.py": skipped})
    guarded = "VERSION = 2\n" + CLEAN.format("    if not text:\n        return ''\n")
    shop.repo.write({"shop/core.py": guarded, "tests/test_core.py": TEST_CLEAN.format("pass")})
    found = {mutant["finding"] for mutant in shop.floor()["mutants"] if mutant["function"] == "_clean"}
    assert found == {None, "new_survivor"}


def test_old_tests_that_import_a_renamed_file_excuse_nothing(shop):
    shop.start()
    core = shop.repo.read("shop/core.py").replace("n + 1", "1 + n")
    test = shop.repo.read("tests/test_core.py").replace("core", "fees").replace("fee(11) == 22", "fee(20) == 40")
    shop.repo.write({"shop/core.py": None, "shop/fees.py": core, "tests/test_core.py": test})
    assert "lost_kill" in {mutant["finding"] for mutant in shop.floor()["mutants"]}


def test_a_script_that_became_a_package_keeps_no_lost_kill_from_being_found(shop):
    shop.start({"manage": "#!/bin/sh\n"})
    shop.repo.write({"manage": None})
    shop.repo.write({"manage/__init__.py": "VERSION = 1\n"})
    shop.repo.edit("shop/core.py", "n + 1", "1 + n")
    shop.repo.edit("tests/test_core.py", "fee(11) == 22", "fee(20) == 40")
    assert "lost_kill" in {mutant["finding"] for mutant in shop.floor()["mutants"]}
