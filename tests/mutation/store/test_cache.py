"""What a later run may reuse, and what it must measure again."""

import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from sample_repo import signal_when

COUNTS_RUNS = """
import os
import shop.core

if "DRIFTGATE_INNER" in os.environ:
    with open(os.environ["RUNS"], "a") as runs:
        runs.write("pre " if "n + 1" in open(shop.core.__file__).read() else "post ")
"""


@pytest.fixture
def measured(shop, tmp_path, monkeypatch):
    """Runs the floor, and says on which sides pytest was started."""
    runs = tmp_path / "runs"
    monkeypatch.setenv("RUNS", str(runs))
    shop.repo.set_mutation(writable=[str(runs)])
    shop.simplify()
    shop.start({"conftest.py": COUNTS_RUNS, ".gitignore": "*.txt\n"})
    shop.touch()

    def sides(*args, **options):
        runs.write_text("")
        sides.result = shop.floor(*args, **options)
        return set(runs.read_text().split())

    assert sides() == {"pre", "post"}
    return sides


def test_a_fresh_checkout_reuses_everything_and_a_second_push_the_base(shop, measured, tmp_path):
    first, repo = measured.result, shop.repo
    repo.commit()
    repo.git("clone", "-q", ".", str(tmp_path / "checkout"))
    shutil.copytree(repo.root / ".driftgate", tmp_path / "checkout/.driftgate")
    repo.root = tmp_path / "checkout"
    assert measured("-q", "--junitxml", "junit.xml", env={"GITHUB_RUN_NUMBER": "2"}) == set()
    assert measured.result == first | {"reused": 4}
    repo.edit("shop/core.py", "1 + n", "2 + n - 1")
    assert measured() == {"post"}
    assert (measured.result["pre"], measured.result["reused"]) == (first["pre"], 2)


def test_ignored_data_and_named_variables_are_part_of_the_key(shop, measured, tmp_path):
    shop.repo.write({"rates.txt": "1"})
    assert measured() == {"pre", "post"}
    shop.repo.write({"tests/test_env.py": "import os\n\ndef test_env():\n    assert os.environ.get('SHOP_MODE', 1)\n"})
    assert measured() == {"post"}
    assert measured(env={"SHOP_MODE": "fast"}) == {"post"}


def test_a_damaged_or_committed_cache_is_only_a_miss(shop, measured):
    for file in (shop.repo.root / ".driftgate/mutation").iterdir():
        file.write_text(file.read_text().replace('"killed"', '"survived"'))
    assert (measured(), measured.result["verdict"]) == ({"pre", "post"}, "PASS")
    shop.repo.git("add", "--force", ".driftgate")
    assert measured() == {"pre", "post"}


def test_an_approval_changes_the_verdict_but_not_the_measurements(shop):
    shop.start()
    shop.add_untested_branch()
    survivors = [mutant["fingerprint"] for mutant in shop.floor()["mutants"] if mutant["new"]]
    shop.repo.driftgate("approve", *survivors, "--reason=never negative")
    result = shop.floor()
    assert (result["verdict"], result["reused"]) == ("PASS", len(result["mutants"]))


def test_an_interrupted_run_is_resumed(shop, tmp_path):
    interrupt = """
        import os, time
        from shop.core import fee

        def test_fee():
            if fee(11) == 33 and not os.path.exists(os.environ["ONCE"]):
                open(os.environ["ONCE"], "w").close()
                time.sleep(600)
            assert (fee(10), fee(11)) == (11, 22)
    """
    (tmp_path / "outside").mkdir()
    shop.repo.set_mutation(writable=[str(tmp_path / "outside")])
    shop.start({"tests/test_core.py": interrupt})
    shop.touch()
    once = tmp_path / "outside/once"
    command = "-m", "pytest", "--mutation-floor", "--mutation-jobs=1", f"--drift-base={shop.base}"
    env = {"ONCE": str(once)}
    run = shop.repo.python(*command, env=env, meanwhile=signal_when(once.exists, signal.SIGTERM))
    assert run.code == pytest.ExitCode.INTERRUPTED
    resumed = shop.repo.python(*command, env=env)
    assert (resumed.code, "Reused" in resumed.output, "Reused 12" in resumed.output) == (0, True, False)


def test_two_runs_at_once_agree(shop):
    shop.simplify()
    shop.start()
    shop.touch()
    with ThreadPoolExecutor() as threads:
        runs = list(threads.map(lambda _: shop.repo.run(sys.executable, "-m", "pytest", "--mutation-floor"), "ab"))
    assert [run.code for run in runs] == [0, 0]
    assert (shop.floor()["post"], shop.outcome.report["mutation"]["reused"]) == ({"killed": 2, "total": 2}, 4)
