"""A plugin that tells which write of a test the fence refused."""

import errno
import os
from collections.abc import Generator
from os import close, fsdecode, read, stat
from os import open as open_descriptor

import pytest

from .startup import description

_LONGEST = 4096
_KERNELS_WORDS = (os.strerror(errno.EROFS), os.strerror(errno.EACCES))


class Refusals:
    def __init__(self) -> None:
        sandbox = description()
        self._path = sandbox["refusals"]  # where the audit hook of every Python in the sandbox notes them
        self._words = _KERNELS_WORDS if sandbox["layers"] else ()
        self.begin()

    def begin(self) -> None:
        self._start = self._size()
        self._complaint: str | None = None

    def latest(self) -> str | None:
        """Since `begin`. The hook does not see another program, so its own complaint must name the path."""
        size = self._size()
        if size <= self._start:
            return self._complaint
        descriptor = open_descriptor(self._path, os.O_RDONLY)
        os.lseek(descriptor, max(self._start, size - _LONGEST), os.SEEK_SET)
        paths = read(descriptor, _LONGEST).rstrip(b"\0").split(b"\0")
        close(descriptor)
        return fsdecode(paths[-1])

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if report.failed and call.excinfo:
            lines = report.capstderr.splitlines()
            output = vars(call.excinfo.value).get("stderr")  # of a subprocess that was checked
            if isinstance(output, str | bytes):
                lines += fsdecode(output).splitlines()
            complaints = [line.strip()[:200] for line in lines if line.rstrip().endswith(self._words)]
            self._complaint = complaints[-1] if complaints else self._complaint
        return report

    def _size(self) -> int:
        try:
            return stat(self._path).st_size
        except OSError:
            return 0
