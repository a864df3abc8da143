"""A child process in a group of its own, so that all it started can be ended with it."""

import mmap
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from types import FrameType


def family(pid: int) -> list[int]:
    """The process and, on Linux, all below it, whatever group they have moved to."""
    found = [pid]
    for member in found:
        with suppress(OSError):
            for thread in Path(f"/proc/{member}/task").iterdir():
                found += map(int, (thread / "children").read_bytes().split())
    return found


def resident_bytes(pid: int) -> int:
    """Of the largest process in the family; 0 where the system has no /proc."""
    pages = 0
    for member in family(pid):
        with suppress(OSError, IndexError):
            pages = max(pages, int(Path(f"/proc/{member}/statm").read_bytes().split()[1]))
    return pages * mmap.PAGESIZE


def kill_group(pid: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        below = family(pid)[1:]
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
        for member in below:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(member, signal.SIGKILL)


class Process:
    """Its stdin and stdout carry lines; its stderr goes to `log`."""

    def __init__(self, command: Sequence[str], *, cwd: Path, env: Mapping[str, str], log: Path) -> None:
        self._log = log
        self._lines: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._closed = False
        pipe = subprocess.PIPE
        with log.open("wb") as errors:
            self._child = subprocess.Popen(
                command, cwd=cwd, env=env, stdin=pipe, stdout=pipe, stderr=errors, start_new_session=True
            )
        self.pid = self._child.pid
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
            return None  # something that it started still holds the pipe
        if line is None:
            self._lines.put(None)
        return line

    def close(self, grace: float = 0) -> int:
        """Close its input, allow it `grace` seconds to leave, and kill the group. Returns the exit code."""
        assert self._child.stdin
        if not self._closed:
            try:
                if grace:
                    with suppress(OSError, subprocess.TimeoutExpired):
                        self._child.stdin.close()
                        self._child.wait(grace)
            finally:
                kill_group(self._child.pid)
                self._closed = True
                with suppress(OSError):
                    self._child.stdin.close()
        return self._child.wait()

    def last_words(self, lines: int = 6) -> str:
        text = self._log.read_text("utf-8", errors="replace")
        return "\n".join([line for line in text.splitlines() if line.strip()][-lines:])

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as output:
            for line in output:
                self._lines.put(line)
        self._lines.put(None)


@contextmanager
def termination_as_interrupt() -> Iterator[None]:
    """Let SIGTERM and SIGHUP unwind like Ctrl-C. Children in other groups would otherwise outlive us."""

    def interrupt(number: int, frame: FrameType | None) -> None:
        raise KeyboardInterrupt

    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if on_main_thread and hasattr(signal, name)]
    before = {n: signal.signal(n, interrupt) for n in numbers if signal.getsignal(n) != signal.SIG_IGN}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler or signal.SIG_DFL)
