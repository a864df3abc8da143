"""Our own writes stay in our own folders, and the scratch folder never stays behind."""

import signal
import subprocess
import sys
import tempfile

import pytest
from sample_files import state_of

from pytest_driftgate.storage.own_folder import OutsideFolder, OwnFolder
from pytest_driftgate.storage.scratch import scratch_folder

ACTIONS = {
    "write": lambda folder, name: folder.write(name, b"new"),
    "store": lambda folder, name: folder.store(name, "new"),
    "copy_in": lambda folder, name: folder.copy_in(folder.path / "own", name),
    "link": lambda folder, name: folder.link(name, "elsewhere"),
    "remove": OwnFolder.remove,
    "folder": OwnFolder.folder,
    "touch": OwnFolder.touch,
    "set_mode": lambda folder, name: folder.set_mode(name, 0),
}
HOLD_A_SCRATCH_FOLDER = """
from pytest_driftgate.storage.scratch import scratch_folder
with scratch_folder() as (folder, _):
    print(folder.write("copy/file", b"").parent.parent.name, flush=True)
    input()
"""


@pytest.fixture
def theirs(tmp_path):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/file").write_text("precious")
    return tmp_path / "theirs"


@pytest.fixture
def ours(tmp_path, theirs):
    folder = OwnFolder(tmp_path).folder("ours")
    folder.write("own", b"")
    folder.link("to_folder", theirs)
    folder.link("to_file", theirs / "file")
    return folder


@pytest.fixture
def temp(tmp_path, monkeypatch):
    (tmp_path / "temp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "temp"))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path / "temp"


@pytest.mark.parametrize("action", ACTIONS)
def test_a_name_that_leads_outside_is_refused(ours, theirs, action):
    before = state_of(theirs)
    for name in ("../theirs/file", theirs / "file", "to_folder/file", "to_folder/new/deeper", "", "."):
        with pytest.raises(OutsideFolder):
            ACTIONS[action](ours, name)
    with pytest.raises(OutsideFolder):
        ACTIONS[action](OwnFolder(ours.path / "to_folder"), "file")
    assert state_of(theirs) == before


@pytest.mark.parametrize("action", ["write", "store", "copy_in", "link", "remove"])
def test_a_link_is_replaced_and_not_followed(ours, theirs, action):
    before = state_of(theirs)
    for name in ("to_file", "to_folder"):
        ACTIONS[action](ours, name)
        assert not (ours.path / name).resolve().is_relative_to(theirs)
    assert state_of(theirs) == before


def test_a_folder_without_permissions_is_removed(ours):
    ours.write("locked/deep/file", b"")
    ours.set_mode("locked/deep", 0)
    ours.set_mode("locked", 0)
    ours.remove("locked")
    assert not (ours.path / "locked").exists()


def test_a_signal_during_clean_up_waits_for_its_end(temp):
    with pytest.raises(KeyboardInterrupt), scratch_folder() as (folder, clean_up):  # noqa: PT012
        folder.write("copy/file", b"")
        clean_up.callback(signal.raise_signal, signal.SIGTERM)
    assert not list(temp.iterdir())


def test_the_next_run_sweeps_only_what_a_killed_run_left(temp):
    (temp / "driftgate-notes").mkdir()
    command = [sys.executable, "-c", HOLD_A_SCRATCH_FOLDER]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as killed, subprocess.Popen(command, **pipes) as living:
        names = [process.stdout.readline().strip() for process in (killed, living)]
        killed.kill()
        killed.wait()
        assert (temp / names[0] / "copy/file").exists()
        with scratch_folder():
            pass
        assert {path.name for path in temp.iterdir()} == {"driftgate-notes", names[1]}
        living.communicate("\n")


@pytest.mark.parametrize("name", [".driftgate", "logs"])
def test_a_gate_stores_nothing_through_a_link_and_says_so(shop, theirs, name):
    (shop.root / name).symlink_to(theirs)
    before = state_of(theirs)
    run = shop.check("plans/sound.md")
    assert (run.code, len(run.report["notes"])) == (0, 1)
    assert f"Nothing was stored in {shop.root / name}" in run.output
    assert state_of(theirs) == before
