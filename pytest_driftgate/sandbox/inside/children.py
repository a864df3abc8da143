"""Keep hold of the processes that tests start: they must import the copy, and must not outlive the run."""

import functools
import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from .startup import MODULES, VARIABLE

if sys.platform == "linux":
    from . import kernel


def redirect_subprocesses() -> None:
    """A Python that is given an environment of its own, or told to ignore it, would miss our sitecustomize."""
    # Not DRIFTGATE_INNER: a test that starts pytest in a clean environment may be testing a gate.
    ours = {VARIABLE: os.environ[VARIABLE]}
    start = subprocess.Popen.__init__

    @functools.wraps(start)
    def redirected(self: Any, args: Any, *more: Any, **options: Any) -> None:
        env = dict(os.environ if options.get("env") is None else options["env"])
        words = list(args) if isinstance(args, list | tuple) else [args]
        program = Path(str(words[0]) if words else "")
        is_python = program.name.startswith("python")
        flags = next((i for i, word in enumerate(words[1:], 1) if word not in ("-I", "-E", "-u", "-B", "-s")), 0)
        if is_python and {"-I", "-E"}.intersection(words[1:flags]):
            same = {"-I": ["-s", "-P"], "-E": []}
            args = [words[0], *(new for word in words[1:flags] for new in same.get(word, [word])), *words[flags:]]
            env = {name: value for name, value in env.items() if not str(name).startswith("PYTHON")}
        is_script = bool(program.name) and os.path.lexists(Path(sys.executable).parent / program.name)
        if is_python or is_script or options.get("shell") or "PYTHONPATH" in env:
            path = str(env.get("PYTHONPATH", ""))
            if len(more) < 10 and (MODULES not in path or not ours.keys() <= env.keys()):  # env is not positional
                options["env"] = env | ours | {"PYTHONPATH": os.pathsep.join(filter(None, [MODULES, path]))}
        start(self, args, *more, **options)

    subprocess.Popen.__init__ = redirected  # type: ignore[method-assign]


class Orphans:
    """On Linux, a daemon that left its process group becomes our child when its parent ends."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            kernel.adopt_orphans()
        self._spared = _children()

    def reap(self, but: int) -> None:
        """As init would, so that a test which waits for a daemon to vanish sees it go."""
        for pid in _children() - self._spared - {but}:
            with suppress(OSError):
                os.waitpid(pid, os.WNOHANG)

    def end(self) -> None:
        while found := _children() - self._spared:
            for pid in found:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except OSError:
                    self._spared.add(pid)


def _children() -> set[int]:
    return kernel.children(os.getpid()) if sys.platform == "linux" else set()


def confine_signals() -> None:
    """In a fork: keep a mutant from ending the collected process, which serves the others too."""
    if sys.platform == "linux":
        kernel.restrict_signals()
