"""Projects on which a runner that takes short cuts scores too high or too low."""

import shutil
import subprocess
import sys

import pytest

UNCHECKED = """
    from shop.core import fee

    def test_fee():
        fee(10), fee(11)
"""
MIXED = """
import functools


def logged(function):
    @functools.wraps(function)
    def wrapper(n):
        return function(n + 0)

    return wrapper


class Base:
    def size(self):
        return 3


class Box(Base):
    __step = 2

    class Lid:
        @property
        def weight(self):
            return 2 * 2

    @logged
    def unused(n):
        return n

    def size(self, extra=1, *, more=0):
        inner = super().size()
        if inner > 2:
            return inner + self.__step + extra + more
        raise ValueError("too small")


@logged
def double(n, times=2):
    return n * times
"""


def test_each_verdict_is_that_of_editing_the_file_and_running_pytest(repo):
    base = repo.commit()
    tests = """
        from box import Box, double

        def test_all():
            assert (Box().size(), Box.Lid().weight, double(2)) == (6, 4, 4)
    """
    repo.write({"box.py": MIXED, "tests/test_box.py": tests})
    mutants = repo.pytest("--mutation-floor", f"--drift-base={base}").report["mutation"]["mutants"]
    assert {mutant["function"] for mutant in mutants} >= {"logged", "Base.size", "Box.size", "Box.Lid.weight", "double"}
    assert {"killed", "survived", "no_tests"} == {mutant["status"] for mutant in mutants}
    check = [sys.executable, "-SBc", "import runpy; runpy.run_path('tests/test_box.py')['test_all']()"]
    for mutant in mutants:
        lines = MIXED.lstrip("\n").split("\n")
        lines[mutant["line"] - 1] = mutant["diff"].split("\n")[1][1:]
        repo.write({"box.py": "\n".join(lines)})
        for stale in repo.root.glob("__pycache__/*"):
            stale.unlink()
        fails = subprocess.run(check, cwd=repo.root, capture_output=True).returncode != 0
        assert fails == (mutant["status"] == "killed"), mutant["diff"]


def test_tests_that_reach_the_code_indirectly_kill(shop):
    core = """
        import functools

        def by_cache(n): return n + 1
        def by_fixture(n): return n + 1
        def by_import(n): return n + 1
        def by_late_import(n): return n + 1
        def by_subprocess(n): return n + 1

        cached = functools.cache(lambda n: by_cache(n))
        TABLE = [by_import(1)]
    """
    tests = """
        import subprocess, sys
        import pytest
        from shop import core

        @pytest.fixture(scope="session")
        def value():
            return core.by_fixture(1)

        def test_first_to_come(value):
            core.cached(1)

        def test_cache(): assert core.cached(1) == 2
        def test_fixture(value): assert value == 2
        def test_import(): assert core.TABLE == [2]

        def test_subprocess():
            code = "from shop.core import by_subprocess; assert by_subprocess(1) == 2"
            subprocess.run([sys.executable, "-c", code], check=True)

        def test_first_to_import():
            import shop.late

        def test_late_import():
            from shop.late import VALUE
            assert VALUE == 2
    """
    shop.start({"shop/core.py": "", "tests/test_core.py": ""})
    late = "from shop.core import by_late_import\nVALUE = by_late_import(1)\n"
    shop.repo.write({"shop/core.py": core, "shop/late.py": late, "tests/test_core.py": tests})
    # With a break of 0 nothing blocks, so no run of the whole suite can make up for a test that was missed.
    shop.repo.edit("pyproject.toml", "[tool.", "[tool.driftgate.mutation]\nthresholds = [0, 0, 0]\n[tool.")
    assert shop.floor()["post"] == {"killed": 10, "total": 10}


def test_a_test_reaches_only_what_it_or_an_import_ran(shop):
    tests = """
        import pytest
        from shop import core

        @pytest.fixture(scope="class", autouse=True)
        def as_pytest_django_has(): ...

        def test_first():
            import shop.late
            core.fee(1)

        def test_second(): ...
        def test_third(): ...
    """
    shop.simplify()
    shop.start({"shop/late.py": "", "tests/test_core.py": tests})
    shop.touch()
    assert {mutant["test_count"] for mutant in shop.floor()["mutants"]} == {1}


def test_survivor_that_would_block_is_tried_on_the_whole_suite(shop):
    tests = """
        from shop.core import fee
        SEEN = []

        def test_compute(): SEEN.extend([fee(10), fee(11)])
        def test_check(): assert SEEN == [11, 22]
    """
    core = shop.repo.read("shop/core.py")
    shop.start({"shop/core.py": "", "tests/test_core.py": ""})
    shop.repo.write({"shop/core.py": core, "tests/test_core.py": tests})
    assert shop.floor()["post"] == {"killed": 6, "total": 6}


def test_order_unstable_ids_and_leftover_files_kill_nothing(shop):
    tests = """
        import os, uuid
        import pytest
        from shop.core import fee
        STATE = {}

        def test_prepare():
            STATE["n"] = 11

        @pytest.mark.parametrize("token", [str(uuid.uuid4())])
        def test_fee(token):
            fee(10), fee(STATE["n"])
            if "DRIFTGATE_INNER" in os.environ:
                open("leftover", "x").close()
    """
    shop.simplify()
    shop.start({"tests/test_core.py": tests})
    shop.touch()
    assert shop.floor()["verdict"] == "BLOCK"
    assert set(shop.statuses()) == {"survived"}


def test_a_variable_that_the_users_own_run_set_is_not_inherited(shop):
    code = "import os\ndef enable(name):\n    os.environ.setdefault(name, 'on')\n"
    tests = """
        import os
        from shop.new import enable

        def test_off(): assert "SHOP_LATE" not in os.environ
        def test_on(): enable("SHOP_LATE")
        def test_early(): assert os.environ["SHOP_EARLY"] == "on"
    """
    shop.start()
    conftest = "from shop.new import enable\nenable('SHOP_EARLY')\n"
    shop.repo.write({"shop/new.py": code, "tests/conftest.py": conftest, "tests/test_new.py": tests})
    result = shop.floor()
    assert (result["verdict"], result["left_out"], set(shop.statuses())) == ("PASS", [], {"killed"})


def test_flaky_test_kills_nothing(shop, tmp_path):
    flaky = """
        with open(os.environ["COUNTER"], "a") as counter:
            counter.write("x")
            assert counter.tell() <= 3 or counter.tell() % 2
    """
    (tmp_path / "counter").touch()
    shop.repo.set_mutation(writable=[str(tmp_path / "counter")])
    shop.start({"tests/test_core.py": "\n    import os" + UNCHECKED.rstrip() + flaky})
    shop.touch()
    result = shop.floor("--mutation-jobs=1", env={"COUNTER": str(tmp_path / "counter")})
    assert result["verdict"] == "ERROR"
    assert set(shop.statuses()) == {"inconclusive"}
    assert "tests/test_core.py::test_fee is flaky" in shop.outcome.output


def test_thread_started_at_import_is_not_lost_to_a_fork(shop):
    tests = """
        from concurrent.futures import ThreadPoolExecutor
        from shop.tax import tax

        POOL = ThreadPoolExecutor(1)
        POOL.submit(int).result()

        def test_tax():
            assert POOL.submit(tax, 0).result() == 0
    """
    shop.start()
    shop.repo.write({"shop/tax.py": "def tax(n):\n    return 3 * n\n", "tests/test_tax.py": tests})
    shop.floor()
    assert sorted(shop.statuses()) == ["killed", "survived"]


def test_endless_loop_is_a_timeout(shop):
    shop.start()
    test = "from shop.loop import drain\ndef test_drain():\n    drain([1])\n"
    loop = "def drain(done):\n    while not done:\n        pass  # pragma: no cover\n"
    shop.repo.write({"shop/loop.py": loop, "tests/test_loop.py": test})
    assert shop.floor()["verdict"] == "PASS"
    assert shop.statuses() == ["timeout", "no_tests"]


def test_tests_that_share_a_fixed_path_are_run_one_at_a_time(shop, tmp_path):
    tests = """
        import os, time
        from shop.core import fee

        def test_fee():
            os.mkdir(os.environ["LOCK"])
            try:
                time.sleep(0.05)
                assert fee(10) == 11
            finally:
                os.rmdir(os.environ["LOCK"])
    """
    (tmp_path / "outside").mkdir()
    shop.repo.set_mutation(writable=[str(tmp_path / "outside")])
    shop.start({"tests/test_core.py": tests})
    shop.touch()
    result = shop.floor("--mutation-jobs=2", env={"LOCK": str(tmp_path / "outside/lock")})
    assert (result["pre"], result["post"]) == ({"killed": 3, "total": 6}, {"killed": 3, "total": 6})
    assert not result["left_out"]


LINT = """
import subprocess


def test_lint():
    assert subprocess.run(["grep", "-rqE", "--include=*.py", "undefined_name|= None", "shop/"]).returncode == 1
"""


def test_a_linter_among_the_tests_kills_nothing(shop):
    """Here a program that forbids two spellings, one of which is that of a mutant."""
    shop.start({"tests/test_lint.py": LINT})
    shop.repo.write({"shop/tax.py": "def tax(total):\n    due = total\n    return due\n"})
    result = shop.floor()
    assert (result["verdict"], set(shop.statuses())) == ("BLOCK", {"no_tests"})


def test_a_linter_that_reaches_the_code_through_a_fixture_kills_nothing(shop):
    fixture = "import pytest, shop.tax\n\n@pytest.fixture(autouse=True)\ndef app():\n    shop.tax.tax(1)\n"
    shop.start({"tests/test_lint.py": fixture + LINT, "shop/tax.py": "def tax(total):\n    pass\n"})
    shop.repo.write({"shop/tax.py": "def tax(total):\n    due = total\n    return due\n"})
    shop.floor()
    assert set(shop.statuses()) == {"survived"}


@pytest.mark.parametrize("others", [{}, {"tests/test_other.py": "def test_other():\n    assert sum([1]) == 1\n"}])
def test_tests_that_need_a_file_of_the_installed_copy_are_an_error_and_no_missing_tests(shop, tmp_path, others):
    source = shop.repo.root / "src" / "shop"
    source.parent.mkdir()
    shutil.move(shop.repo.root / "shop", source)
    shop.start(
        {"src/shop/__init__.py": "import shop._built\n", "pyproject.toml": "[project]\nname = 'shop'\n"} | others
    )
    shop.touch("src/shop/core.py")
    installed = shutil.copytree(source, tmp_path / "site" / "shop")
    (installed / "_built.py").touch()
    run = shop.repo.pytest("--mutation-floor", f"--drift-base={shop.base}", env={"PYTHONPATH": str(installed.parent)})
    assert run.report["mutation"]["verdict"] == "ERROR"
    assert "cannot be collected" in run.output
    assert "pip install -e ." in run.output


READ_AT_IMPORT = """
from shop.core import field

NAME = field("a", "Old")


def test_help():
    assert NAME == ["a", "Old"]


def test_name():
    assert field("b")[0] == "b"
"""


def test_a_kill_that_is_said_to_be_lost_is_confirmed_beside_a_certain_block(shop):
    code = "def field(name, text=None):\n    row = str(name), str(text)\n    return list(row)\n"
    shop.start({"shop/core.py": code, "tests/test_core.py": READ_AT_IMPORT})
    shop.repo.edit("shop/core.py", "row = str(name), str(text)\n    return list(row)", "return [str(name), str(text)]")
    shop.repo.write({"tests/test_core.py": READ_AT_IMPORT.replace("Old", "New")})
    shop.repo.write({"shop/tax.py": "def tax(n):\n    return n + 1\n"})
    assert {mutant["finding"] for mutant in shop.floor()["mutants"]} == {None, "never_run"}
