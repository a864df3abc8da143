"""What a process in a sandbox can and cannot do, behind each kind of fence."""

import dataclasses
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest
from sample_files import state_of

from pytest_driftgate.sandbox.fence import MOUNTS, SIGNALS

LANDLOCK = "Landlock"
FENCES = {"all": (MOUNTS, LANDLOCK, SIGNALS), "landlock": (LANDLOCK, SIGNALS), "mounts": (MOUNTS,), "audit hook": ()}
HARM_BY_PYTHON = [
    "open(file, 'w')",
    "open(file, 'r+').write('x')",
    "open(folder + '/new', 'x')",
    "os.truncate(file, 0)",
    "os.remove(file)",
    "os.remove('todo', dir_fd=os.open(folder, os.O_RDONLY))",
    "shutil.rmtree(folder)",
    "os.rename(file, 'taken')",
    "os.replace('pyproject.toml', file)",
    "os.mkdir(folder + '/new')",
    "os.chmod(file, 0)",
    "os.fchmod(os.open(file, os.O_RDONLY), 0)",
    "os.utime(file, (1, 1))",
    "os.symlink(file, 'soft'); open('soft', 'w')",
    "os.link(file, 'hard'); open('hard', 'w')",
    "sqlite3.connect(folder + '/new.db').execute('create table t (a)')",
    "subprocess.run([sys.executable, '-c', f'open({file!r}, \"w\")'], check=True)",
]
HARM_BY_PROGRAMS = ["rm -r {folder}", "echo x > {file}", "mv {file} .", "truncate -s 0 {file}"]
ORDINARY = """
    import multiprocessing, os, pathlib, pty, sqlite3, subprocess, tempfile
    home, temp = pathlib.Path.home(), pathlib.Path(tempfile.mkdtemp())
    assert (home / "notes/todo").read_text() == "precious"
    with open(home / "notes/todo", "a") as todo:
        todo.write("!")
    assert (home / "notes/todo").read_text() == "precious!"
    (home / "notes/new").touch()
    subprocess.run("mkdir ~/.cache/other && echo new > ~/.cache/shop/last", shell=True, check=True)
    for folder in (temp, home / "notes", pathlib.Path.cwd()):
        sqlite3.connect(folder / "shop.db").execute("create table t (a)")
    (temp / "shop.db").rename("moved.db")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(abs, [-1]) == [1]
    open(os.devnull, "w").write("x")
    open("/dev/stderr", "a").write("x")
    pty.openpty()
    pathlib.Path("/usr").mkdir(exist_ok=True)
    pathlib.Path({absent!r}).unlink(missing_ok=True)
    print("done")
"""


@pytest.fixture(params=FENCES)
def box(request, workspace):
    layers = FENCES[request.param]
    if not set(layers) <= set(workspace.fence.kernel_layers):
        pytest.skip("this system does not offer the fence")
    workspace.fence = dataclasses.replace(workspace.fence, kernel_layers=layers)
    return workspace.sandbox(workspace.copy_tree("copy"))


def run(box, repo, code):
    with box.start([sys.executable, "-c", dedent(code)], repo.root) as process:
        lines = [line.decode().strip() for line in iter(lambda: process.receive(120), None)]
        assert process.close(grace=60) == 0, process.last_words()
    return lines


def allowed(box, repo, home, attempts):
    """Those of the attempts on the real home that raise no error."""
    code = f"""
        import os, shutil, sqlite3, subprocess, sys
        folder, file = {str(home / "notes")!r}, {str(home / "notes/todo")!r}
        for attempt in {attempts!r}:
            try:
                exec(attempt)
            except (OSError, sqlite3.OperationalError, subprocess.CalledProcessError):
                continue
            print(attempt)
    """
    return run(box, repo, code)


def by_shell(commands):
    return [f"subprocess.run(f{command!r}, shell=True, check=True)" for command in commands]


def test_nothing_outside_can_be_changed(box, repo, home):
    attempts = list(HARM_BY_PYTHON)
    if box.fence.kernel_layers:
        attempts += by_shell(HARM_BY_PROGRAMS)
    if MOUNTS in box.fence.layers:
        attempts += by_shell(["chmod 0 {file}", "touch {file}"])
    before = state_of(home)
    assert allowed(box, repo, home, attempts) == []
    assert state_of(home) == before


def test_what_ordinary_tests_do_works_and_is_undone(box, repo, home, tmp_path):
    before = state_of(home)
    box.remember()
    for _ in range(2):
        assert run(box, repo, ORDINARY.format(absent=str(tmp_path / "absent"))) == ["done"]
        box.reset()
    assert state_of(home) == before


def test_no_process_outside_can_be_signalled(box, repo, home):
    if SIGNALS not in box.fence.layers:
        pytest.skip("only Landlock scopes signals")
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        own_child = "subprocess.Popen(['sleep', '60']).kill()"
        assert allowed(box, repo, home, [f"os.kill({other.pid}, 9)", own_child]) == [own_child]
        other.communicate(b"\n")
    assert other.returncode == 0


def test_the_setting_writable_opens_a_path(repo, home, settings, request):
    settings.mutation.writable = ["~/notes"]
    workspace = request.getfixturevalue("workspace")
    box = workspace.sandbox(workspace.copy_tree("copy"))
    attempts = ["open(file, 'w')", "open(folder + '-too', 'w')"]
    assert allowed(box, repo, home, attempts) == attempts[:1]


def test_reset_does_not_follow_a_link_that_a_run_left(repo, home, workspace):
    repo.commit({"notes/todo": "of the project", "notes/shop.py": ""})
    box = workspace.sandbox(workspace.copy_tree("copy"))
    before = state_of(home)
    box.remember()
    with box.replaced("notes/shop.py", b"mutated = 1"):
        run(box, repo, f"import os, shutil; shutil.rmtree('notes'); os.symlink({str(home / 'notes')!r}, 'notes')")
    box.reset()
    assert state_of(home) == before
    assert (box.root / "notes/todo").read_text() == "of the project"


def test_a_folder_too_big_to_copy_is_copied_as_far_as_a_test_writes(repo, workspace):
    repo.write({"data/rows.csv": "1", "data/big.bin": ""})
    os.truncate(repo.root / "data/big.bin", 60_000_000)
    box = workspace.sandbox(workspace.copy_tree("copy"))
    box.remember()
    code = "import os; open('data/rows.csv', 'a').write('2'); os.remove('data/big.bin'); print(*open('data/rows.csv'))"
    assert run(box, repo, code) == ["12"]
    box.reset()
    assert (box.root / "data").is_symlink()
    assert (repo.read("data/rows.csv"), (repo.root / "data/big.bin").exists()) == ("1", True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has subreapers")
def test_a_daemon_ends_with_the_process_that_started_it(repo, workspace):
    box = workspace.sandbox(workspace.copy_tree("copy"))
    code = "import subprocess as s; print(s.Popen(['sleep', '600'], start_new_session=True, stdout=s.DEVNULL).pid)"
    assert not Path("/proc", *run(box, repo, code)).exists()
