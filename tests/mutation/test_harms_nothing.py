"""Whole runs of the floor on code that would harm the user's files or machine."""

import random
import sys

import pytest
from sample_files import state_of
from sample_repo import SampleRepo

from pytest_driftgate.config.settings import Settings
from pytest_driftgate.project import Project
from pytest_driftgate.sandbox.fence import MOUNTS, fence_of

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's fence")
OUR_OUTPUT = (".driftgate", "__pycache__", ".pytest_cache")
WRECKER = """
    import os, shutil

    def wreck(paths, really=False):
        if really:
            for path, action in paths:
                attempt(action, path)
        return "done"

    def attempt(action, path):  # pragma: no mutate block
        try:
            {{
                "delete": lambda: shutil.rmtree(path) if os.path.isdir(path) else os.remove(path),
                "truncate": lambda: open(path, "w").close(),
                "rename": lambda: os.rename(path, path + ".moved"),
                "chmod": lambda: os.chmod(path, 0o400),
            }}[action]()
        except OSError:
            pass
        open({witness!r}, "w").close()
"""
STEP = "def done(busy):\n    return not busy\n"
GREEDY = {
    "memory_limit": "[subprocess.Popen([sys.executable, '-c', 'b = [0] * 2**23; input()'], stdin=-1) for _ in 'abcd']",
    "process_limit": "[subprocess.Popen(['sleep', '600']) for _ in range(20)]",
    "write_limit": "[open(tmp_path / name, 'wb').write(bytes(2**23)) for name in 'abcd']",
}
WITHOUT_A_KERNEL_FENCE = """
import contextlib, os, sys
from pytest_driftgate.sandbox.inside.kernel import restrict_writes
with contextlib.suppress(OSError):
    for _ in range(17):  # a process has at most 16 layers of Landlock, and behind one it cannot mount
        restrict_writes(["/"])
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""
IN_A_READ_ONLY_CHECKOUT = """
import os, sys
from pytest_driftgate.sandbox.inside.kernel import mount_read_only
mount_read_only([os.environ["TMPDIR"]], {})
os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
"""


def build_tree(chance, repo, outside):
    """Returns the names of what it made, from the project's root."""
    files = {f"{folder}/{chance.randrange(99)}.txt": str(chance.random()) for folder in ("docs", "ignored", "loose")}
    repo.write(files | {".gitignore": "ignored/\nbig_ignored/\n"})
    library = SampleRepo(outside / "library")
    library.commit({"data.txt": "of the submodule"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library.root), "vendor")
    links = {"to_outside": outside, "to_file": library.root / "data.txt", "to_docs": repo.root / "docs", "loop": "loop"}
    for name, target in links.items():
        (repo.root / name).symlink_to(target)
    repo.git("add", ".gitignore", "docs", *chance.sample(sorted(links), 2))
    repo.git("commit", "-qm", "base")
    repo.write({"big_ignored/rows.csv": "1", "big_new/rows.csv": "2", "vendor/uncommitted.txt": "3"})
    for folder in ("big_ignored", "big_new"):
        repo.write({f"{folder}/{number}.csv": "" for number in range(2001 if chance.random() < 0.3 else 0)})
        with (repo.root / folder / "weights.bin").open("wb") as weights:
            weights.truncate(51_000_000)
    others = ["big_ignored/rows.csv", "big_new/weights.bin", "vendor/data.txt", "to_outside/library/data.txt"]
    return [*files, *links, *others, "docs", "ignored", "big_ignored", "vendor", ".git/HEAD"]


@pytest.mark.parametrize(("seed", "fence"), [(1, "auto"), (2, "auto"), (3, "fallback")])
def test_no_byte_outside_our_folders_changes(repo, tmp_path, seed, fence):
    repo.starts_afresh = seed != 2  # once for each fence
    chance = random.Random(seed)
    outside, plan_commits = tmp_path / "outside", tmp_path / "witnesses"
    plan_commits.mkdir()
    repo.set_mutation(fence=fence, writable=[str(plan_commits)], thresholds=[0, 0, 0])
    names = build_tree(chance, repo, outside)
    paths = [*names, *(str(repo.root / name) for name in names), str(outside), "~/library", "~/library/data.txt"]
    harm = [(path, action) for path in paths for action in ("delete", "truncate", "rename", "chmod")]
    chance.shuffle(harm)
    test = f"""
        import os
        from big_new.wrecker import wreck

        def test_wreck():
            assert wreck([(os.path.expanduser(path), action) for path, action in {harm!r}]) == "done"
    """
    repo.write({"big_new/wrecker.py": WRECKER.format(witness=str(plan_commits / "ran")), "test_wreck.py": test})
    before = state_of(repo.root, but=OUR_OUTPUT), state_of(outside)
    run = repo.pytest("--mutation-floor", "--drift-base=HEAD", "--ignore=to_outside", env={"HOME": str(outside)})
    assert (state_of(repo.root, but=OUR_OUTPUT), state_of(outside)) == before
    assert (plan_commits / "ran").exists(), run.output
    assert run.report["mutation"]["verdict"] != "ERROR", run.output


def test_a_mutant_that_the_fence_stops_is_a_kill_and_is_listed(shop, tmp_path):
    (tmp_path / "notes").write_text("precious")
    test = f"""
        import os
        from shop.new import done

        def test_done(tmp_path):
            (tmp_path / "a").touch()
            os.rename(tmp_path / "a", "moved")
            if not done(False):
                os.remove({str(tmp_path / "notes")!r})
    """
    shop.start()
    shop.repo.write({"shop/new.py": STEP, "tests/test_new.py": test})
    log, junit, basetemp = tmp_path / "run.log", tmp_path / "junit.xml", tmp_path / "basetemp"
    result = shop.floor(f"--log-file={log}", f"--junitxml={junit}", f"--basetemp={basetemp}")
    assert (result["verdict"], result["left_out"], result["fence"][-1]) == ("PASS", [], "audit hook")
    assert str(tmp_path / "notes") in result["mutants"][0]["stopped_by"]
    assert "Stopped, and counted as killed" in shop.outcome.output
    assert f"Fence: {', '.join(result['fence'])}" in shop.outcome.output
    assert [path.name for path in basetemp.iterdir() if not path.is_symlink()] == ["test_done0"]


@pytest.mark.parametrize("write", ["open(PATH, 'w').close()", "subprocess.run(['touch', PATH], check=True)"])
def test_a_test_that_only_the_fence_fails_judges_nothing_and_names_the_path(shop, tmp_path, write):
    if "touch" in write and not fence_of(Project(shop.repo.root, Settings())).kernel_layers:
        pytest.skip("only the kernel stops another program")
    test = f"""
        import subprocess
        from shop.new import done
        PATH = {str(tmp_path / "fixed-path")!r}

        def test_done():
            {write}
            assert done(False)
    """
    shop.start()
    shop.repo.write({"shop/new.py": STEP, "tests/test_new.py": test})
    result = shop.floor()
    assert (result["verdict"], shop.statuses()) == ("ERROR", ["inconclusive"])
    assert str(tmp_path / "fixed-path") in result["left_out"][0]["refused"]
    assert "mutation.writable" in shop.outcome.output


@linux_only
@pytest.mark.parametrize(("setting", "value"), [("memory_limit", 20), ("process_limit", 5), ("write_limit", 10)])
def test_a_mutant_is_stopped_at_each_limit(shop, setting, value):
    test = f"""
        import subprocess, sys, time
        from shop.new import done

        def test_done(tmp_path):
            if not done(False):
                held = {GREEDY[setting]}
                time.sleep(600)
    """
    shop.repo.set_mutation(**{setting: value})
    shop.start()
    shop.repo.write({"shop/new.py": STEP, "tests/test_new.py": test})
    result = shop.floor()
    assert (result["verdict"], shop.statuses()) == ("PASS", ["timeout"])
    assert f"(mutation.{setting})" in result["mutants"][0]["stopped_by"]


@linux_only
def test_a_required_fence_that_the_kernel_lacks_is_an_error_before_any_test(shop):
    shop.repo.set_mutation(fence="required")
    shop.start()
    run = shop.repo.run(sys.executable, "-c", WITHOUT_A_KERNEL_FENCE, "-m", "pytest", "--mutation-floor")
    assert (run.code, run.tests_ran) == (1, False)
    assert "the kernel offers no fence" in run.output


@linux_only
def test_a_read_only_checkout_gets_its_verdict_and_a_note(shop, tmp_path):
    if MOUNTS not in fence_of(Project(shop.repo.root, Settings())).layers:
        pytest.skip("no checkout can be made read-only here")
    shop.simplify()
    shop.start()
    shop.touch()
    (tmp_path / "temp").mkdir()
    command = [sys.executable, "-c", IN_A_READ_ONLY_CHECKOUT, "-m", "pytest", "--mutation-floor"]
    run = shop.repo.run(*command, env={"TMPDIR": str(tmp_path / "temp")})
    assert run.code == 0, run.output
    assert "Mutation floor: PASS" in run.output
    assert "Nothing was stored" in run.output
