"""The user's own run shows which tests can reach the change. Only those run again, and no kill is lost."""

import pytest

from pytest_driftgate.mutation.preselect.call_tracking import track_calls

BYSTANDER = """
    import os

    def test_bystander():
        if "DRIFTGATE_INNER" in os.environ:
            open(os.environ["SEEN"], "w").close()
"""
NOTHING_BLOCKS = "[tool.driftgate.mutation]\nthresholds = [0, 0, 0]\n[tool."


@pytest.mark.parametrize("options", [[], ["--cov=shop"], ["-n2"]])
def test_test_that_enters_no_changed_function_is_not_run_again(shop, tmp_path, options):
    shop.repo.set_mutation(writable=[str(tmp_path)])
    shop.simplify()
    shop.start({"tests/test_other.py": BYSTANDER, "README.md": "old"})
    shop.touch()
    shop.repo.write({"README.md": "new", "tests/test_new.py": "def test_new():\n    assert True\n"})
    result = shop.floor(*options, env={"SEEN": str(tmp_path / "seen")})
    assert result["pre"] == result["post"] == {"killed": 2, "total": 2}
    assert not (tmp_path / "seen").exists()


def test_tests_that_enter_out_of_sight_still_kill(shop, tmp_path):
    core = """
        import functools

        def by_subprocess(n): return n + 1
        def by_own_path(n): return n + 1
        def by_isolated(n): return n + 1
        def by_cache(n): return n + 1
        def by_fixture(n): return n + 1
        def by_second_copy(n): return n + 1

        cached = functools.cache(lambda n: by_cache(n))
    """
    tests = """
        import os, runpy, subprocess, sys
        import pytest
        from shop import core
        WORK_TREE = ...

        @pytest.fixture(scope="session")
        def value():
            return core.by_fixture(1)

        def python(name, *flags, env=None):
            code = f"import sys; sys.path.append({WORK_TREE!r}); from shop import core; assert core.{name}(1) == 2"
            subprocess.run([sys.executable, *flags, "-c", code], check=True, env=env, cwd="/")

        def test_first_to_come(value):
            core.cached(1)

        def test_cache(): assert core.cached(1) == 2
        def test_fixture(value): assert value == 2
        def test_subprocess(): python("by_subprocess")
        def test_own_path(): python("by_own_path", env={"PYTHONPATH": os.devnull})
        def test_isolated(): python("by_isolated", "-I")
        def test_second_copy(): assert runpy.run_path("shop/core.py")["by_second_copy"](1) == 2
    """
    tests = tests.replace("...", repr(str(shop.repo.root)))
    shop.start({"shop/core.py": "", "tests/test_core.py": "", "tests/test_a.py": BYSTANDER})
    shop.repo.write({"shop/core.py": core, "tests/test_core.py": tests})
    shop.repo.edit("pyproject.toml", "[tool.", NOTHING_BLOCKS)
    assert shop.floor(env={"SEEN": str(tmp_path / "seen")})["post"] == {"killed": 12, "total": 12}
    assert not (tmp_path / "seen").exists()


@pytest.mark.parametrize(
    ("old", "new"),
    [("return fee(n)", "return {10: 11, 11: 22}[n]"), ("FAST = False", "FAST = True")],
    ids=["function", "constant"],
)
def test_test_that_reached_the_code_only_at_the_base_kills_there(shop, old, new):
    front = """
        from shop.core import fee
        FAST = False

        def quote(n):
            if FAST:
                return {10: 11, 11: 22}[n]
            return fee(n)
    """
    tests = "from shop.front import quote\ndef test_quote():\n    assert (quote(10), quote(11)) == (11, 22)\n"
    shop.start({"shop/front.py": front, "tests/test_core.py": tests, "tests/test_x.py": "def test_x(): assert 1\n"})
    shop.repo.edit("shop/front.py", old, new)
    shop.repo.edit("tests/test_core.py", "import quote", "import quote  # and so shop.core")
    shop.touch()
    result = shop.floor()
    assert result["verdict"] == "BLOCK"
    assert {(m["side"], m["status"]) for m in result["mutants"] if m["function"] == "fee"} == {
        ("pre", "killed"),
        ("post", "no_tests"),
    }


def test_wires_trip_for_each_test_and_leave_the_code_equal():
    def maker():
        return lambda: 1

    def idle():
        return 2

    def steps():
        yield from (1, 2)

    code = maker.__code__
    tracker = track_calls([maker, idle, steps])
    assert tracker.take() == set()
    closure = maker()
    assert tracker.take() == {0}
    assert closure() == 1
    assert tracker.take() == {0}
    del closure
    tracker.take()
    assert (idle(), tracker.take(), tracker.take()) == (2, {1}, set())
    begun = steps()
    assert (next(begun), tracker.take(), next(begun), tracker.take()) == (1, {2}, 2, {2})
    tracker.close()
    assert maker.__code__ == code
