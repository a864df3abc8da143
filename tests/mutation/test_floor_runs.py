"""The floor as a user meets it: what passes, what blocks, and what the report says."""

import re
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from sample_repo import signal_when


def test_untested_branch_blocks_until_its_survivors_are_approved(shop):
    shop.start()
    shop.add_untested_branch()
    result = shop.floor()
    assert (result["verdict"], result["pre"], result["post"]) == (
        "BLOCK",
        {"killed": 6, "total": 6},
        {"killed": 6, "total": 9},
    )
    new = [mutant for mutant in result["mutants"] if mutant["new"]]
    assert sorted(mutant["status"] for mutant in new) == ["no_tests", "survived", "survived"]
    assert "+ if n <= 0:" in shop.outcome.output
    assert "Reached by tests/test_core.py::test_fee" in shop.outcome.output

    assert all(mutant["fingerprint"] in shop.outcome.output for mutant in new)
    assert "Or accept: driftgate approve " in shop.outcome.output
    assert shop.repo.driftgate("approve", "shop/core.py::fee", "--reason", "never negative").code == 0
    renamed = re.sub(r"\bn\b", "count", shop.repo.read("shop/core.py"))
    shop.repo.write({"shop/core.py": f"\ufeff# Fees.\n{renamed}".replace("\n", "\r\n").encode()})
    result = shop.floor()
    assert (result["verdict"], result["post"]) == ("PASS", {"killed": 6, "total": 6})
    assert shop.statuses().count("approved") == 3


def test_of_two_like_lines_the_added_one_is_named_as_unrun(shop):
    shop.start()
    shop.repo.edit("shop/core.py", "def fee(n):\n", "def fee(n):\n    if n < 0:\n        return n * 2\n")
    assert shop.floor()["untested"] == [{"path": "shop/core.py", "lines": [3]}]


def test_an_extraction_leaves_nothing_unmeasured(shop):
    shop.start({"shop/clock.py": "import time\n\n\ndef now():\n    return time.time()\n"})
    shop.repo.edit("shop/clock.py", "def now():\n", "def now():\n    return _read()\n\n\ndef _read():\n")
    assert shop.floor()["unmeasured"] == []


def test_weakened_test_blocks_though_no_source_changed(shop):
    shop.start()
    shop.repo.edit("tests/test_core.py", "assert fee(11) == 22", "fee(11)")
    assert shop.floor()["verdict"] == "BLOCK"
    assert "lost kill" in shop.outcome.output


def test_test_deselected_in_the_config_blocks(shop):
    shop.simplify()
    shop.start({"tests/test_other.py": "def test_other():\n    assert True\n"})
    shop.repo.edit("pyproject.toml", "pythonpath", 'addopts = "-k other"\npythonpath')
    assert shop.floor()["verdict"] == "BLOCK"
    assert set(shop.statuses()) == {"no_tests"}


def test_picking_one_test_does_not_shrink_the_judges(shop):
    shop.simplify()
    shop.start({"tests/test_other.py": "def test_other():\n    assert True\n"})
    shop.touch()
    assert shop.floor("tests/test_other.py", "-k", "other", "--cov=shop")["post"] == {"killed": 2, "total": 2}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("test.py", "from shop.core import fee\n\n\ndef test_fee():\n    assert fee(1) == 2\n"),
        ("selftest.py", "from shop.core import fee\n\n\ndef test_fee():\n    assert fee(1) == 2\n"),
        ("README.rst", ">>> from shop.core import fee\n>>> fee(1)\n2\n"),
    ],
)
def test_a_file_that_pytest_takes_only_by_name_is_among_the_judges(shop, name, text):
    shop.simplify()
    shop.start(
        {
            "tests/test_core.py": "def test_other():\n    assert sum([1]) == 1\n",
            name: text,
            f"scripts/{name}": ">>> 1 / 0\n",
        }
    )
    shop.touch()
    shop.repo.write({name: text.replace("fee(1)", "fee(3 - 2)")})
    result = shop.floor(name)
    assert (result["verdict"], result["post"]) == ("PASS", {"killed": 2, "total": 2})


def test_a_module_that_is_named_for_its_doctests_is_still_source(shop):
    shop.start({"shop/test.py": 'def double(n):\n    """\n    >>> double(2)\n    4\n    """\n    return n * 2\n'})
    shop.repo.edit("shop/test.py", "    return", "    if n < 0:\n        return 0\n    return")
    assert shop.floor("--doctest-modules", "shop/test.py")["verdict"] == "BLOCK"


def test_log_line_is_cosmetic_and_a_red_test_at_the_base_is_listed(shop):
    shop.simplify()
    shop.start({"tests/test_log.py": "from shop import core\ndef test_has_log():\n    assert core.log\n"})
    logged = 'import logging\nlog = logging.getLogger()\ndef fee(n):\n    log.info("fee %s", n)'
    shop.repo.edit("shop/core.py", "def fee(n):", logged)
    result = shop.floor()
    assert (result["verdict"], result["post"]) == ("PASS", {"killed": 2, "total": 2})
    assert "survived" in shop.statuses()
    assert [(test["side"], test["test"]) for test in result["left_out"]] == [("pre", "tests/test_log.py::test_has_log")]


def test_code_without_mutants_blocks_a_strict_run(shop):
    test = "from shop.same import same\ndef test_same(): same([])\n"
    shop.start()
    shop.repo.write({"shop/same.py": "def same(a):\n    assert [a]\n", "tests/test_same.py": test})
    result = shop.floor("--drift-strict")
    assert result["verdict"] == "BLOCK"
    place = {"path": "shop/same.py", "line": 1, "reason": "same yields no mutant", "cause": "code"}
    assert result["unmeasured"] == [place]


def test_base_that_cannot_run_leaves_only_the_thresholds(shop):
    shop.simplify()
    shop.start({"conftest.py": "import a_package_that_is_gone\n"})
    shop.repo.write({"conftest.py": ""})
    shop.touch()
    result = shop.floor()
    assert (result["verdict"], result["pre"]) == ("WARN", None)
    assert "a_package_that_is_gone" in result["unmeasured"][0]["reason"]


def test_exhausted_budget_is_an_error(shop):
    shop.start()
    shop.touch()
    assert shop.floor("--mutation-budget=0.01")["verdict"] == "ERROR"
    assert "finished no further mutant" in shop.outcome.output
    assert "--mutation-budget" in shop.outcome.output


def test_mutmut_that_makes_other_mutants_fails_the_self_test(shop, tmp_path):
    shop.repo.starts_afresh = True
    (tmp_path / "other/mutmut").mkdir(parents=True)
    (tmp_path / "other/mutmut/__init__.py").touch()
    shop.start()
    shop.touch()
    assert shop.floor(env={"PYTHONPATH": str(tmp_path / "other")})["verdict"] == "ERROR"
    assert "mutmut failed its self-test" in shop.outcome.output


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_leaves_no_process_and_no_copy(shop, tmp_path, number):
    hanging = """
        import os, pathlib, time
        from shop.core import fee

        def test_hangs_in_the_copy():
            if fee(1) and "DRIFTGATE_INNER" in os.environ:
                pathlib.Path(os.environ["PIDS"], f"{os.getpid()}-{os.getppid()}").touch()
                time.sleep(600)
    """
    pids, temp = tmp_path / "pids", tmp_path / "temp"
    shop.repo.set_mutation(writable=[str(pids)])
    shop.start({"tests/test_hang.py": hanging})
    shop.touch()
    pids.mkdir()
    temp.mkdir()
    env = {"PIDS": str(pids), "TMPDIR": str(temp)}
    run = shop.repo.pytest("--mutation-floor", env=env, meanwhile=signal_when(lambda: any(pids.iterdir()), number))
    assert run.code == pytest.ExitCode.INTERRUPTED
    assert not list(temp.iterdir())
    for pid in (pid for file in pids.iterdir() for pid in file.name.split("-")):
        with suppress(FileNotFoundError):
            assert Path("/proc", pid, "stat").read_text().rpartition(") ")[2][0] in "ZX"


@pytest.mark.parametrize(("second", "verdict"), [("seen.add(n)", "WARN"), ("seen.discard(n)", "BLOCK")])
def test_a_weak_statement_that_is_written_twice_is_one_weak_spot(shop, second, verdict):
    twins = "seen = set()\ndef half(n):\n    return n / 2\ndef third(n):\n    return n / 3\n"
    test = "from shop.twins import half, third\ndef test_twins(): assert (half(6), third(6)) == (3, 2)"
    shop.start({"shop/twins.py": twins, "tests/test_twins.py": test})
    shop.repo.edit("shop/twins.py", "    return n / 2", "    seen.add(n)\n    return n + 2")
    shop.repo.edit("shop/twins.py", "    return n / 3", f"    {second}\n    return n + 3")
    shop.repo.edit("tests/test_twins.py", "(3, 2)", "(8, 9)")
    assert shop.floor("--mutation-jobs=1")["verdict"] == verdict


@pytest.mark.parametrize(("condition", "verdict"), [("sys.version_info < (4,)", "WARN"), ("True", "BLOCK")])
def test_new_code_whose_tests_need_another_python_is_not_measured(shop, condition, verdict):
    test = f"""
        import sys, pytest
        from shop.new import twice

        @pytest.mark.skipif({condition}, reason="not here")
        def test_twice():
            assert twice(2) == 4
    """
    shop.start()
    shop.repo.write({"shop/new.py": "def twice(n):\n    return 2 * n\n", "tests/test_new.py": test})
    result = shop.floor()
    assert (result["verdict"], len(result["unmeasured"])) == (verdict, verdict == "WARN")
