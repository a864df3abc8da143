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
import traceback
import warnings
from functools import partial
from pathlib import Path

# Python and the C library read these only as they start.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "COVERAGE_PROCESS_")
_STREAMS = ("stdin", "stdout", "stderr")
_MUTANT_MAKER = "mutmut_adapter.py"
_NOT_PRELOADED = ("__main__", "pytest_driftgate.plugin")
_IMPORTED_LATE = (
    *("_pytest._argcomplete", "faulthandler", "pdb", "readline", "tomllib", "unittest"),
    *("coverage", "libcst.matchers", "libcst.metadata"),
)
_IMPORT_PATH = list(sys.path)
_POPEN_INIT = subprocess.Popen.__init__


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
    from _pytest.config import default_plugins

    import pytest_driftgate

    pytest_driftgate.__doc__ = "PYTEST_DONT_REWRITE"  # or pytest warns that it came too late to rewrite the plugin
    ours = [module.name for module in pkgutil.walk_packages(pytest_driftgate.__path__, "pytest_driftgate.")]
    built_in = [f"_pytest.{name}" for name in default_plugins]
    for name in ("pytest", *built_in, *ours, *_IMPORTED_LATE):
        if not name.endswith(_NOT_PRELOADED) and importlib.util.find_spec(name):
            importlib.import_module(name)
    gc.freeze()  # or each fork's collector would copy every page


def _serve():
    with os.fdopen(os.dup(0)) as requests:
        for line in requests:
            pid = os.fork()
            if pid == 0:
                requests.close()
                _run_command(**json.loads(line))
            _, status = os.waitpid(pid, 0)
            print(os.waitstatus_to_exitcode(status), flush=True)


def _run_command(arguments, cwd, env, streams):
    for number, path in enumerate(streams):
        with Path(path).open("ab" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.chdir(cwd)
    subprocess.Popen.__init__ = _start_process
    sys.path.insert(0, str(Path.cwd() if arguments[0] == "-m" else Path(arguments[0]).parent))
    _run_and_exit(arguments, env)


def _start_process(popen, args, *rest, **options):
    """The script that makes mutants is forked too, as importing libcst costs more than either side's tests."""
    if isinstance(args, list) and str(args[-1]).endswith(_MUTANT_MAKER):
        options["preexec_fn"] = partial(_run_mutant_maker, args[-1], dict(options["env"]))
    _POPEN_INIT(popen, args, *rest, **options)


def _run_mutant_maker(script, env):
    """Drops what an exec would have dropped of the pytest that this is a fork of."""
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))
    gc.freeze()  # a collected file object would close a number that is another file's by then
    atexit._clear()
    sys.settrace(None)
    warnings.simplefilter("ignore")
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    sys.path[:] = _IMPORT_PATH
    sys.stdin, sys.stdout, sys.stderr = os.fdopen(0), os.fdopen(1, "w"), os.fdopen(2, "w")
    _run_and_exit([script], env)


def _run_and_exit(arguments, env):
    """Ends as Python does, but for freeing every object, which would take as long as a short command."""
    os.environ.clear()
    os.environ.update(env)
    try:
        code = _exit_code(arguments)
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
    except BaseException:
        traceback.print_exc()
        sys.stderr.flush()
    finally:
        os._exit(1)


def _exit_code(arguments):
    try:
        if arguments[0] == "-m":
            sys.argv = arguments[1:]
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = arguments
            runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as stop:
        if isinstance(stop.code, int | None):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    _preload()
    _serve()
