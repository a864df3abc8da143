"""A process that ends at an awkward moment must not turn a sound run into an error."""

import os
import shutil
import sys
import threading
import time

import psutil
import pytest

from pytest_driftgate.sandbox import limits
from pytest_driftgate.sandbox.limits import Usage, UsageWatch
from pytest_driftgate.sandbox.process import Process


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_process_that_is_half_gone_is_passed_over(tmp_path, monkeypatch):
    pid = os.getpid()
    (tmp_path / str(pid)).mkdir()
    for name in ("stat", f"{pid}/stat"):  # but no statm
        shutil.copyfile(f"/proc/{name}", tmp_path / name)
    monkeypatch.setattr(psutil, "PROCFS_PATH", str(tmp_path))
    monkeypatch.setattr(limits, "_SECONDS_BETWEEN_LOOKS", 0)
    watch = UsageWatch(lambda: [pid], None)
    watch.check()
    assert watch.peak == Usage(processes=1)


def test_a_line_that_is_read_only_after_the_end_is_not_lost(tmp_path, monkeypatch):
    may_read = threading.Event()

    class ReadLate(Process):
        def _read(self):
            may_read.wait()
            time.sleep(0.05)
            super()._read()

    monkeypatch.setattr("pytest_driftgate.sandbox.process._SECONDS_TO_DRAIN", 60)
    command = [sys.executable, "-c", "print('last')"]
    with ReadLate(command, cwd=tmp_path, env=os.environ, log=tmp_path / "log") as process:
        process._child.wait()
        may_read.set()
        assert process.receive(0).strip() == b"last"
        assert process.receive(0) is None
