"""A Python that has imported pytest and driftgate once, and forks for each command. Imports are most of a short run.

Run as a script, it reads one JSON request from each line and answers with the command's process id, then its exit code.
"""

import atexit
import builtins
import faulthandler
import gc
import importlib
import json
import logging
import os
import runpy
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import traceback
import warnings
from functools import partial
from pathlib import Path

import warm_up

# Python and the C library read these only as they start.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "COVERAGE_PROCESS_")
_STREAMS = ("stdin", "stdout", "stderr")
_MUTANT_MAKER = "mutmut_adapter.py"
_FENCE_LAUNCHER = "launch.launch("
_XDIST_WORKER = "exec(eval(sys.stdin.readline()))"
_POPEN_INIT = subprocess.Popen.__init__
_kept_alive = []


class WarmPython:
    def __init__(self, env):
        self._env = env
        self._server = None
        self._lock = threading.Lock()
        atexit.register(self._finish)

    def can_run(self, env):
        """Under our own floor, each command must read the mutant that is on disk by then."""
        if "DRIFTGATE_INNER" in os.environ or not hasattr(os, "fork"):
            return False
        return _read_at_start(env) == _read_at_start(self._env)

    def run(self, arguments, cwd, env, stdin, meanwhile):
        """As `python ARGUMENTS` would, for a script or `-m MODULE`. `meanwhile` gets the id of the process."""
        with self._lock, tempfile.TemporaryDirectory() as folder:
            streams = [Path(folder, name) for name in _STREAMS]
            for stream, text in zip(streams, (stdin, "", ""), strict=True):
                stream.write_text(text)
            code = self._ask({"arguments": arguments, "cwd": cwd, "env": env, "streams": streams}, meanwhile)
            return subprocess.CompletedProcess(arguments, code, streams[1].read_text(), streams[2].read_text())

    def _ask(self, request, meanwhile):
        if self._server is None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            command = [sys.executable, __file__]
            self._server = subprocess.Popen(command, env=self._env, start_new_session=True, **pipes)
        try:
            print(json.dumps(request, default=os.fspath), file=self._server.stdin, flush=True)
            meanwhile(int(self._server.stdout.readline()))
            return int(self._server.stdout.readline())
        except BaseException:  # a late answer must not be taken for that of the next command
            self._stop()
            raise

    def _finish(self):
        if self._server:
            self._server.communicate()

    def _stop(self):
        server, self._server = self._server, None
        if server:
            with server:
                os.killpg(server.pid, signal.SIGKILL)


class _Pristine:
    """The state of this Python before any command has run in it."""

    def __init__(self):
        self.modules = set(sys.modules)
        self.names = {module: dict(vars(module)) for module in (builtins, os, sys, tempfile, warnings)}
        self.path = list(sys.path)
        self.meta_path = list(sys.meta_path)
        changed = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGPIPE, signal.SIGXFSZ)
        self.handlers = {number: signal.getsignal(number) for number in changed}


def _read_at_start(env):
    return {name: value for name, value in env.items() if name.startswith(_READ_AT_START) and name != "PYTHONPATH"}


def _serve():
    with os.fdopen(os.dup(0)) as requests:
        for line in requests:
            pid = os.fork()
            if pid == 0:
                requests.close()
                _run_command(**json.loads(line))
            print(pid, flush=True)
            _, status = os.waitpid(pid, 0)
            print(os.waitstatus_to_exitcode(status), flush=True)


def _run_command(arguments, cwd, env, streams):
    for number, path in enumerate(streams):
        with Path(path).open("ab" if number else "rb") as stream:
            os.dup2(stream.fileno(), number)
    os.chdir(cwd)
    subprocess.Popen.__init__ = _start_process
    _extend_import_path(env)
    sys.path.insert(0, str(Path.cwd() if arguments[0] == "-m" else Path(arguments[0]).parent))
    _set_environment(env)
    _run_and_exit(arguments)


def _start_process(popen, args, *rest, **options):
    """The Pythons that a command starts are forks too: for mutmut, behind the fence, for xdist and for the demo."""
    last = str(args[-1]) if isinstance(args, list) else ""
    if last.endswith(_MUTANT_MAKER):
        options["preexec_fn"] = partial(_hand_over_to_mutant_server, last)
    elif _FENCE_LAUNCHER in last:
        options["preexec_fn"] = partial(_run_launcher, last, dict(options["env"]))
    elif last.endswith(_XDIST_WORKER):
        options["preexec_fn"] = partial(_run_xdist_worker, last, dict(os.environ))
    elif last and args[:3] == [sys.executable, "-m", "pytest"]:
        options["preexec_fn"] = partial(_run_pytest, args[1:], dict(options.get("env") or os.environ))
    _POPEN_INIT(popen, args, *rest, **options)


def _hand_over_to_mutant_server(script):
    """Lends it the streams of this process, which lasts for as long as they are in use."""
    ended, held_by_maker = os.pipe()
    socket.send_fds(_to_mutant_server, [json.dumps([script, str(Path.cwd())]).encode()], [0, 1, 2, held_by_maker])
    os.dup2(ended, 0)
    os.closerange(1, os.sysconf("SC_OPEN_MAX"))
    os.read(0, 1)
    os._exit(0)


def _serve_mutants(requests):
    """A process apart, as libcst would make every other fork half as large again."""
    makers = set()
    while (request := socket.recv_fds(requests, 4096, 4))[0]:
        message, descriptors, *_ = request
        if "mutmut" not in sys.modules:
            warm_up.for_mutmut()
        pid = os.fork()
        if pid == 0:
            script, cwd = json.loads(message)
            for number in range(len(_STREAMS)):
                os.dup2(descriptors[number], number)
            os.chdir(cwd)
            _run_and_exit([script])
        for descriptor in descriptors:
            os.close(descriptor)
        makers = {maker for maker in makers if not os.waitpid(maker, os.WNOHANG)[0]} | {pid}
    for maker in makers:
        os.waitpid(maker, 0)
    os._exit(0)


def _run_pytest(arguments, env):
    _forget_the_run(env, kept=_to_mutant_server.fileno())
    subprocess.Popen.__init__ = _start_process
    sys.path.insert(0, str(Path.cwd()))
    _run_and_exit(arguments)


def _run_xdist_worker(code, env):
    _forget_the_run(env)
    _run_and_exit(["-c", code])


def _run_launcher(code, env):
    """The launcher raises the real fence. Only its exec of Python is spared."""
    _forget_the_run(env)
    os.execv = partial(_exec_behind_the_fence, env)
    exec(code, {})


def _exec_behind_the_fence(env, program, command):
    safe_path = command[1:2] == ["-P"]
    arguments = command[2:] if safe_path else command[1:]
    _forget_the_run(env)
    if program != sys.executable or arguments[0] not in ("-m", "-c"):
        os.execv(program, command)
    _extend_import_path(env)
    sys.modules.pop("sitecustomize", None)
    importlib.import_module("sitecustomize")
    if not safe_path:
        sys.path.insert(0, str(Path.cwd()))
    _run_and_exit(arguments)


def _forget_the_run(env, kept=2):
    """Drops what an exec would drop of the command that this process is a fork of, but for the descriptor `kept`."""
    sys.settrace(None)
    faulthandler.disable()
    os.closerange(3, kept)
    os.closerange(kept + 1, os.sysconf("SC_OPEN_MAX"))
    gc.freeze()  # a collected file object would close a number that is another file's by then
    _kept_alive.append((dict(sys.modules), dict(vars(sys)), logging.root.handlers))
    for name in sys.modules.keys() - _pristine.modules:
        del sys.modules[name]
    for module, names in _pristine.names.items():
        vars(module).update(names)
    sys.path, sys.meta_path = list(_pristine.path), list(_pristine.meta_path)
    sys.path_importer_cache.clear()
    sys.stdin = sys.__stdin__ = os.fdopen(0, closefd=False)
    sys.stdout = sys.__stdout__ = os.fdopen(1, "w", buffering=1, closefd=False)
    sys.stderr = sys.__stderr__ = os.fdopen(2, "w", buffering=1, closefd=False)
    logging.root.handlers = []
    atexit._clear()
    for number, handler in _pristine.handlers.items():
        signal.signal(number, handler)
    subprocess.Popen.__init__ = _POPEN_INIT
    _set_environment(env)


def _extend_import_path(env):
    sys.path[:0] = filter(None, env.get("PYTHONPATH", "").split(os.pathsep))


def _set_environment(env):
    os.environ.clear()
    os.environ.update(env)


def _run_and_exit(arguments):
    """Ends as Python does, but for freeing every object, which would take as long as a short command."""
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
        elif arguments[0] == "-c":
            sys.argv = ["-c", *arguments[2:]]
            exec(arguments[1], {"__name__": "__main__"})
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
    del sys.path[0]
    _to_mutant_server, _mutant_requests = socket.socketpair()
    if os.fork() == 0:
        _to_mutant_server.close()
        os.dup2(2, 1)  # or a reader of our answers would not see them end
        _serve_mutants(_mutant_requests)
    _mutant_requests.close()
    warm_up.for_pytest()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    _pristine = _Pristine()
    _serve()
    _to_mutant_server.shutdown(socket.SHUT_WR)
    os.wait()
    os._exit(0)
