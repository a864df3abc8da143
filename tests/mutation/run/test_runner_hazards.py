"""Mutants and tests that misbehave, and systems that lack `fork`."""

import sys
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_driftgate.mutation.source import SourceFile
from pytest_driftgate.mutation.unreached import reportable_lines

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def add(shop, code, test):
    shop.start()
    shop.repo.write({"shop/new.py": code, "tests/test_new.py": test})


def assert_nothing_left(pids, temp):
    assert not list(temp.iterdir())
    assert list(pids.iterdir())
    for file in pids.iterdir():
        with suppress(FileNotFoundError):
            assert Path("/proc", file.name, "stat").read_text().rpartition(") ")[2][0] in "ZX"


@pytest.fixture
def traces(tmp_path, shop):
    folders = {"PIDS": tmp_path / "pids", "TMPDIR": tmp_path / "temp"}
    for folder in folders.values():
        folder.mkdir()
    shop.repo.set_mutation(writable=[str(folders["PIDS"])])
    return {name: str(folder) for name, folder in folders.items()}, *folders.values()


def test_without_fork_new_processes_give_the_same_verdicts(shop):
    shop.start({"conftest.py": "import os\ndel os.fork\n", "shop/core.py": "def fee(n):\n    return n + 1\n"})
    shop.repo.write({"tests/test_core.py": "from shop.core import fee\ndef test_fee():\n    assert fee(0) > 0\n"})
    shop.start()
    shop.touch()
    shop.floor()
    assert sorted(shop.statuses("pre")) == ["killed", "survived"]
    assert sorted(shop.statuses("post")) == ["survived", "survived"]


@linux_only
@pytest.mark.parametrize("ending", ["os._exit(0)", "os.kill(os.getppid(), 9); time.sleep(600)"], ids=["self", "worker"])
def test_mutant_that_ends_a_process_is_killed_and_leaves_nothing(shop, traces, ending):
    test = f"""
        import os, pathlib, subprocess, time
        from shop.new import done

        def test_done():
            if not done(False):
                daemon = subprocess.Popen(["sleep", "600"], start_new_session=True)
                for pid in (os.getpid(), os.getppid(), daemon.pid):
                    pathlib.Path(os.environ["PIDS"], str(pid)).touch()
                {ending}
    """
    env, *folders = traces
    add(shop, "def done(busy):\n    return not busy\n", test)
    assert shop.floor(env=env)["post"] == {"killed": 1, "total": 1}
    assert_nothing_left(*folders)


@linux_only
def test_budget_that_runs_out_during_a_test_leaves_nothing(shop, traces):
    test = """
        import os, pathlib, time
        from shop.new import done

        def test_done():
            if done(False) and "DRIFTGATE_INNER" in os.environ:
                for pid in (os.getpid(), os.getppid()):
                    pathlib.Path(os.environ["PIDS"], str(pid)).touch()
                time.sleep(600)
    """
    env, pids, temp = traces
    add(shop, "def done(busy):\n    return not busy\n", test)
    for seconds in (3, 9, 27, 81):  # on a busy machine, a short budget ends before the test begins
        assert shop.floor(f"--mutation-budget={seconds}", env=env)["verdict"] == "ERROR"
        if any(pids.iterdir()):
            break
    assert_nothing_left(pids, temp)


def test_hand_written_cache_hides_no_killer(shop):
    code = """
        MEMO = {}

        def price(n):
            if n not in MEMO:
                MEMO[n] = 3 * n
            return MEMO[n]
    """
    test = "from shop.new import price\ndef test_warm(): price(2)\ndef test_price(): assert price(2) == 6\n"
    add(shop, code, test)
    shop.repo.edit("pyproject.toml", "[tool.", "[tool.driftgate.mutation]\nthresholds = [0, 0, 0]\n[tool.")
    assert shop.floor()["post"] == {"killed": 5, "total": 5}


def test_test_that_reads_the_message_of_an_assert_still_judges(shop):
    test = """
        import pytest
        from shop.new import triple

        def test_message():
            with pytest.raises(AssertionError, match="assert 6 == 0"):
                assert triple(2) == 0
    """
    add(shop, "def triple(n):\n    return 3 * n\n", test)
    result = shop.floor()
    assert (result["post"], result["left_out"]) == ({"killed": 2, "total": 2}, [])


def test_lines_that_coverage_excludes_are_not_reported(tmp_path):
    code = b"""def f(a):
    global g
    if a:  # pragma: no cover
        return 1
    debug(a)
    return (
        2)
"""
    file = SourceFile("f.py", code)
    assert reportable_lines(tmp_path, file, [2, 3, 4, 5, 6]) == [5, 6]
    (tmp_path / "pyproject.toml").write_text('[tool.coverage.report]\nexclude_also = ["debug"]\n')
    assert reportable_lines(tmp_path, file, [2, 3, 4, 5, 6]) == [6]
    (tmp_path / "pyproject.toml").write_text('[tool.coverage.report]\nexclude_also = ["("]\n')
    assert reportable_lines(tmp_path, file, [5, 6]) == [5, 6]


def test_a_case_that_is_named_by_its_path_has_the_id_that_the_user_knows(shop):
    shop.simplify()
    test = """
        import pytest
        from shop.core import fee
        @pytest.mark.parametrize("path", [__file__])
        def test_fee(path):
            assert fee(10) == 11
    """
    shop.start({"tests/test_core.py": test})
    shop.touch()
    killers = {mutant["killed_by"] for mutant in shop.floor()["mutants"]}
    assert killers == {f"tests/test_core.py::test_fee[{shop.repo.root / 'tests/test_core.py'}]"}


def test_cases_from_a_set_have_one_order_in_every_process(shop):
    """Each set here stands for one whose members are hashed by their address."""
    test = """
        import os, random, pytest
        from shop.new import done

        class Shuffled(frozenset):
            def __iter__(self):
                return iter(random.SystemRandom().sample(list(super().__iter__()), len(self)))

        @pytest.mark.parametrize(("n", "note"), Shuffled((n, None) for n in range(30)))
        def test_done(n, note, request):
            if "DRIFTGATE_INNER" in os.environ:
                assert request.node.callspec.indices["n"] == sorted(map(str, range(30))).index(str(n))
            assert done(n) is (n == 0)
    """
    add(shop, "def done(busy):\n    return not busy\n", test)
    result = shop.floor()
    assert (result["post"], result["left_out"]) == ({"killed": 1, "total": 1}, [])


def test_the_id_of_a_case_from_a_set_does_not_choose_the_tests(shop):
    test = """
        import pytest
        from shop import core

        CASES = {(n, n + 1) for n in range(20)}
        FIRST = next(iter(CASES))

        @pytest.mark.parametrize("case", CASES)
        def test_fee(case):
            assert case != FIRST or core.fee(1) == 2
    """
    shop.simplify()
    shop.start({"tests/test_core.py": test})
    shop.touch()
    assert shop.floor()["post"] == {"killed": 2, "total": 2}
