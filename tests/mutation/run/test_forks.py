"""Forks spare work, and must give the verdicts of a new process."""

import pytest

TRIPLE = "def triple(n):\n    return 3 * n\n"


@pytest.fixture
def library(tmp_path):
    """A folder on the import path, outside the project."""
    folder = tmp_path / "library"
    folder.mkdir()
    return folder


@pytest.fixture
def starts(shop, tmp_path):
    """Code that notes each time that it runs in a sandbox, and a function that gives the count."""
    file = tmp_path / "starts"
    file.touch()
    shop.repo.set_mutation(writable=[str(file)])
    code = f"import os\nif 'DRIFTGATE_INNER' in os.environ:\n    with open({str(file)!r}, 'a') as f: f.write('x')\n"
    return code, lambda: len(file.read_text())


def add(shop, code, test):
    shop.start()
    shop.repo.write({"shop/new.py": code, "tests/test_new.py": test})


def test_a_test_that_only_reads_the_source_kills_nothing(shop):
    test = """
        import inspect
        from shop import new

        def test_text():
            new.triple(1)
            assert "3 * n" in inspect.getsource(new)
    """
    add(shop, TRIPLE, test)
    shop.floor()
    assert shop.statuses() == ["survived", "survived"]


def test_a_cache_on_an_instance_hides_no_killer(shop):
    code = """
        class Prices:
            def __init__(self):
                self.known = {}

            def of(self, n):
                if n not in self.known:
                    self.known[n] = 3 * n
                return self.known[n]
    """
    test = """
        from shop.new import Prices
        PRICES = Prices()

        def test_warm(): PRICES.of(2)
        def test_price(): assert PRICES.of(2) == 6
    """
    add(shop, code, test)
    shop.floor()
    assert set(shop.statuses()) == {"killed"}


def test_pythonoptimize_hides_no_lost_kill(shop):
    shop.simplify()
    shop.start()
    shop.repo.edit("tests/test_core.py", "assert fee(10) == 11", "fee(10)")
    result = shop.floor(env={"PYTHONOPTIMIZE": "1"})
    assert result["verdict"] == "BLOCK"
    assert result["pre"]["killed"] > result["post"]["killed"]


def test_a_mutant_that_agrees_with_its_own_import_survives(shop):
    test = """
        from shop.new import triple
        SLOTS = {triple(2): "two"}

        def test_slot():
            assert SLOTS[triple(2)] == "two"
    """
    add(shop, TRIPLE, test)
    shop.floor()
    assert shop.statuses() == ["survived", "survived"]


def test_a_kill_by_what_the_import_computed_is_not_lost_unseen(shop):
    tests = """
        from shop.new import TABLE, triple

        def test_call(): triple(1)
        def test_table(): assert TABLE == [6]
    """
    shop.start({"shop/new.py": TRIPLE + "TABLE = [triple(2)]\n", "tests/test_new.py": tests})
    shop.repo.edit("shop/new.py", "    return", "    n = int(n)\n    return")
    shop.repo.edit("tests/test_new.py", "assert TABLE == [6]", "assert TABLE")
    assert shop.floor()["verdict"] == "BLOCK"
    assert shop.statuses("pre") == ["killed", "killed"]


@pytest.mark.parametrize("conftest", ["", "import os\nos.environ['RATE'] = '3'\n"], ids=["plain", "sets a variable"])
def test_a_library_is_imported_once_unless_it_may_read_what_the_project_sets(shop, library, starts, conftest):
    note_start, count = starts
    (library / "rates.py").write_text(note_start + "RATE = int(os.environ.get('RATE', 2))\n")
    test = f"""
        import rates
        from shop.new import triple
        PRICE = triple(rates.RATE)

        def test_price():
            assert PRICE == {9 if conftest else 6}
    """
    shop.repo.write({"conftest.py": conftest})
    add(shop, TRIPLE, test)
    shop.floor("--mutation-jobs=1", env={"PYTHONPATH": str(library)})
    assert shop.statuses() == ["killed", "killed"]
    to_collect_and_to_fork_early = 2
    assert (count() > to_collect_and_to_fork_early) is bool(conftest)


@pytest.fixture
def big_library(library, starts):
    """`rates`, with enough modules to be worth loading in advance. Importing it adds a rate to `table`."""
    note_start, _ = starts
    for number in range(10):
        (library / f"part_{number}.py").touch()
    parts = "".join(f"import part_{number}\n" for number in range(10))
    (library / "table.py").write_text("RATES = {}\n")
    (library / "rates.py").write_text(
        f"{note_start}{parts}import table\ntable.RATES['usual'] = int(os.environ.get('RATE', 3))\n"
    )
    return {"PYTHONPATH": str(library)}


LATE_IMPORT = "import table\ndef price(n):\n    import rates\n    return table.RATES['usual'] * n + 1\n"


def test_a_library_that_a_function_imports_is_not_imported_for_each_mutant(shop, big_library, starts):
    add(shop, LATE_IMPORT, "from shop.new import price\ndef test_price(): assert price(2) == 7")
    shop.floor("--mutation-jobs=1", env=big_library)
    to_trace_and_for_all_forks = 2
    assert (set(shop.statuses()), starts[1]()) == ({"killed"}, to_trace_and_for_all_forks)


def test_a_library_that_a_test_sets_up_for_is_left_to_that_test(shop, big_library):
    test = """
        from shop.new import price

        def test_price(monkeypatch):
            monkeypatch.setenv("RATE", "5")
            assert price(2) == 11
    """
    add(shop, LATE_IMPORT, test)
    result = shop.floor("--mutation-jobs=1", env=big_library)
    assert (result["verdict"], set(shop.statuses()), result["left_out"]) == ("PASS", {"killed"}, [])


def test_a_mutant_that_only_skips_an_import_is_no_survivor(shop, big_library):
    code = LATE_IMPORT.replace("    import rates", "    if n is not None:\n        import rates")
    add(shop, code, "from shop.new import price\ndef test_price(): assert price(2) == 7")
    result = shop.floor("--mutation-jobs=1", env=big_library)
    assert (result["verdict"], set(shop.statuses())) == ("PASS", {"killed"})


def test_a_warning_filter_that_imports_the_project_does_not_cost_the_forks(shop, library, starts):
    note_start, count = starts
    (library / "rates.py").write_text(note_start)
    code = "import rates\nclass Notice(Warning): pass\n" + TRIPLE + "PRICE = triple(2)\n"
    add(shop, code, "from shop.new import PRICE\ndef test_price():\n    assert PRICE == 6\n")
    shop.floor("-Wignore::shop.new.Notice", "--mutation-jobs=1", env={"PYTHONPATH": str(library)})
    to_collect_and_to_fork_early = 2
    assert (set(shop.statuses()), count()) == ({"killed"}, to_collect_and_to_fork_early)


def test_an_idle_thread_of_a_plugin_does_not_cost_the_forks(shop, library, starts):
    plugin = "import threading\nthreading.Thread(target=threading.Event().wait, daemon=True).start()\n"
    (library / "idle_plugin.py").write_text(plugin)
    note_start, count = starts
    shop.repo.write({"conftest.py": note_start})
    add(shop, TRIPLE, "from shop.new import triple\ndef test_triple():\n    assert triple(2) == 6\n")
    shop.floor("-p", "idle_plugin", "--mutation-jobs=1", env={"PYTHONPATH": str(library)})
    assert (shop.statuses(), count()) == (["killed", "killed"], 1)


def test_a_fork_that_waits_for_a_thread_of_a_plugin_is_given_up(shop, library):
    plugin = "import concurrent.futures as f\nPOOL = f.ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n"
    (library / "pool_plugin.py").write_text(plugin)
    test = """
        from pool_plugin import POOL
        from shop.new import triple

        def test_triple():
            assert POOL.submit(triple, 0).result() == 0
    """
    add(shop, TRIPLE, test)
    shop.floor("-p", "pool_plugin", "--mutation-jobs=1", env={"PYTHONPATH": str(library)})
    assert sorted(shop.statuses()) == ["killed", "survived"]


def test_a_frozen_clock_makes_no_timeout(shop):
    """As freezegun does it: in every module that holds the real one."""
    test = """
        import sys, time
        import pytest
        from shop.new import triple

        @pytest.fixture(scope="module", autouse=True)
        def frozen():
            real = time.perf_counter
            with pytest.MonkeyPatch.context() as patch:
                for module in list(sys.modules.values()):
                    if getattr(module, "__dict__", {}).get("perf_counter") is real:
                        patch.setattr(module, "perf_counter", lambda: 1.6e9)
                yield

        def test_first(): assert triple(0) == 0
        def test_last(): assert triple(0) == 0
    """
    add(shop, TRIPLE, test)
    shop.floor()
    assert sorted(shop.statuses()) == ["killed", "survived"]
