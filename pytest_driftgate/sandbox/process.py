"""A child process in a group of its own, so that all it started can be ended with it."""

import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

_SECONDS_TO_END = 10
_SECONDS_TO_DRAIN = 0.5
_LAST_BYTES = 20_000
PROCESS_IS_GONE = (psutil.Error, OSError)
"""psutil lets the system's own error through for a process that ends while it is being read."""


def descendants(pid: int) -> list[int]:
    """All processes below one, whatever group they have moved to."""
    if sys.platform != "linux":
        with suppress(*PROCESS_IS_GONE):
            return [child.pid for child in psutil.Process(pid).children(recursive=True)]
        return []
    # psutil would read every process of the machine, and this runs ten times a second.
    found = [pid]
    for member in found:
        with suppress(OSError):
            for thread in Path(f"/proc/{member}/task").iterdir():
                found += map(int, (thread / "children").read_bytes().split())
    return found[1:]


def kill_group(pid: int) -> None:
    below = descendants(pid)
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
    for member in (pid, *below):
        with suppress(*PROCESS_IS_GONE):
            psutil.Process(member).kill()


class Process:
    """Its stdin and stdout carry lines; its stderr goes to `log`."""

    def __init__(
        self,
        command: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str],
        log: Path,
        running: "set[Process] | None" = None,
    ) -> None:
        """A sandbox passes `running`, which holds the process until it is closed."""
        self._log = log
        self._running = set() if running is None else running
        # On Linux, what a sandbox starts is `inside/launch.py`, with the command below it.
        self._is_supervised = running is not None and sys.platform == "linux"
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._closed = False
        pipe = subprocess.PIPE
        with log.open("wb") as errors:
            self._child = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True
            )
        self.pid = self._child.pid
        self._running.add(self)
        threading.Thread(target=self._read, daemon=True).start()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def send(self, line: str) -> None:
        """Sending to a process that has ended is no error: the next `receive` shows the end."""
        assert self._child.stdin
        with suppress(OSError, ValueError):
            self._child.stdin.write(line.encode() + b"\n")
            self._child.stdin.flush()

    def receive(self, timeout: float) -> bytes | None:
        """The next line, or None once the process has ended. Raises `TimeoutError`."""
        try:
            line = self._lines.get(timeout=max(timeout, 0))
        except queue.Empty:
            if self._child.poll() is None:
                raise TimeoutError from None
            line = self._line_after_the_end()
        if line is None:
            self._lines.put(None)
        return line

    def close(self, grace: float = 0) -> int:
        """Close its input, allow it `grace` seconds to leave, and end all that it started. Returns the exit code."""
        assert self._child.stdin
        if not self._closed:
            try:
                if grace:
                    with suppress(OSError, subprocess.TimeoutExpired):
                        self._child.stdin.close()
                        self._child.wait(grace)
            finally:
                self._end()
                self._closed = True
                self._running.discard(self)
                with suppress(OSError):
                    self._child.stdin.close()
        return self._child.wait()

    def members(self) -> list[int]:
        """The command's own process, and then those below it."""
        below = descendants(self.pid)
        return below if self._is_supervised else [self.pid, *below]

    def last_words(self, lines: int = 6) -> str:
        """A mutant may have written a huge log, or removed it."""
        with suppress(OSError), self._log.open("rb") as log:
            log.seek(max(0, self._log.stat().st_size - _LAST_BYTES))
            text = log.read().decode(errors="replace")
            return "\n".join([line for line in text.splitlines() if line.strip()][-lines:])
        return ""

    def _line_after_the_end(self) -> bytes | None:
        """Its last lines may still be on their way."""
        try:
            return self._lines.get(timeout=_SECONDS_TO_DRAIN)
        except queue.Empty:
            return None  # something that it started still holds the pipe

    def _end(self) -> None:
        if self._is_supervised:  # it also knows the daemons whose parents have ended
            self._child.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._child.wait(_SECONDS_TO_END)
                return
        kill_group(self.pid)

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(None)
