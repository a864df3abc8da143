"""A Python that has imported pytest and driftgate once, and forks for each command. Imports are most of a short run.

Run as a script, it reads one JSON request from each line and answers with the command's exit code.
"""

import atexit
import gc
import importlib.util
import json
import os
import pkgutil
import runpy
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

# Python and the C library read these only as they start.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "COVERAGE_PROCESS_")
_STREAMS = ("stdin", "stdout", "stderr")
# These are run or imported only by processes of their own.
_NOT_PRELOADED = ("__main__", "mutmut_adapter")
_IMPORTED_LATE_BY_PYTEST = ("_pytest._argcomplete", "pdb", "faulthandler", "readline", "tomllib", "unittest")


class WarmPython:
    def __init__(self, env):
        self._env = env
        self._server = None
        self._lock = threading.Lock()
        atexit.register(self._stop)

    def can_run(self, env):
        """Under our own floor, each command must read the mutant that is on disk by then."""
        if "DRIFTGATE_INNER" in os.environ or not hasattr(os, "fork"):
            return False
        return _read_at_start(env) == _read_at_start(self._env)

    def run(self, arguments, cwd, env, stdin):
        """As `python ARGUMENTS` would, for a script or `-m MODULE`."""
        with self._lock, tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in _STREAMS]
            for stream, text in zip(streams, (stdin, "", ""), strict=True):
                stream.write_text(text)
            code = self._ask({"arguments": arguments, "cwd": cwd, "env": env, "streams": streams})
            return subprocess.CompletedProcess(arguments, code, streams[1].read_text(), streams[2].read_text())

    def _ask(self, request):
        if self._server is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            command = [sys.executable, "-P", __file__]
            self._server = subprocess.Popen(command, env=self._env, start_new_session=True, **pipes)
        try:
            print(json.dumps(request, default=os.fspath), file=self._server.stdin, flush=True)
            return int(self._server.stdout.readline())
        except BaseException:  # a late answer must not be taken for that of the next command
            self._stop()
            raise

    def _stop(self):
        server, self._server = self._server, None
        if server:
            with server:
                os.killpg(server.pid, signal.SIGKILL)


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}


def _preload():
    import pytest_driftgate

    ours = [module.name for module in pkgutil.walk_packages(pytest_driftgate.__path__, "pytest_driftgate.")]
    for name in ("pytest", *ours, *_IMPORTED_LATE_BY_PYTEST):
        if not name.endswith(_NOT_PRELOADED) and importlib.util.find_spec(name):
            importlib.import_module(name)
    gc.freeze()  # or each fork's collector would copy every page


def _serve():
    """Returns only in a fork, with its request."""
    with os.fdopen(os.dup(0)) as requests:
        for line in requests:
            pid = os.fork()
            if pid == 0:
                return json.loads(line)
            _, status = os.waitpid(pid, 0)
            print(os.waitstatus_to_exitcode(status), flush=True)
    sys.exit()


def _become(arguments, cwd, env, streams):
    for number, path in enumerate(streams):
        with Path(path).open("ab" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    if arguments[0] == "-m":
        sys.argv = arguments[1:]
        sys.path.insert(0, str(Path.cwd()))
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        sys.argv = arguments
        sys.path.insert(0, str(Path(arguments[0]).parent))
        runpy.run_path(arguments[0], run_name="__main__")


if __name__ == "__main__":
    _preload()
    _become(**_serve())
