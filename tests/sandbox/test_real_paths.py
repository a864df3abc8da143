"""Resolving many paths at once gives what resolving each does."""

import os

from pytest_driftgate.sandbox.inside.real_paths import real_paths


def test_linked_files_and_folders_are_resolved(tmp_path, monkeypatch):
    (tmp_path / "real/deep").mkdir(parents=True)
    (tmp_path / "real/a.py").touch()
    (tmp_path / "folder").symlink_to("real/deep")
    (tmp_path / "real/deep/b.py").symlink_to("../a.py")
    monkeypatch.chdir(tmp_path)
    files = ["folder/b.py", "folder/../a.py", "folder/absent.py", "top.py", str(tmp_path / "real/a.py")]
    assert real_paths({file: file for file in files}) == {file: os.path.realpath(file) for file in files}
