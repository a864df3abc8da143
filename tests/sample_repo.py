"""A throwaway git project, and the outcome of running pytest or driftgate in it."""

import glob
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import psutil
from warm_python import WarmPython

PYPROJECT = '[tool.pytest.ini_options]\npythonpath = ["."]\n'
_OUTSIDE = ("GITHUB_", "GIT_", "CI", "PYTEST_", "COV_", "DRIFTGATE_", "PYTHONDONTWRITEBYTECODE")
_GIT_SETTINGS = ("-c", "user.name=tests", "-c", "user.email=tests@example.invalid", "-c", "maintenance.auto=false")
_ONLY_OUR_PLUGIN = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_PLUGINS": "pytest_driftgate.plugin"}
_ALL_PLUGINS = dict.fromkeys(_ONLY_OUR_PLUGIN, "")
_ABOUT_PLUGINS = re.compile(r"(?<![\w-])(-n|-p|--cov|--dist|--numprocesses|PYTHONPATH)")


def _inherited():
    return {name: value for name, value in os.environ.items() if not name.startswith(_OUTSIDE)}


_WARM_PYTHON = WarmPython(_inherited())
# Each gate would search the user's home, and each pytest would clear away the temp folders of other runs.
_HOME, _TEMP_ROOT = tempfile.TemporaryDirectory(), tempfile.TemporaryDirectory()
_ISOLATED = {
    "COLUMNS": "200",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_TEMPLATE_DIR": "",
    "HOME": _HOME.name,
    "PYTEST_DEBUG_TEMPROOT": _TEMP_ROOT.name,
}


def _just_wait(pid):
    pass


def signal_when(is_ready, number):
    """For `meanwhile`."""

    def send(pid):
        process = psutil.Process(pid)
        while not is_ready():
            assert process.status() != psutil.STATUS_ZOMBIE
            time.sleep(0.05)
        process.send_signal(number)

    return send


@dataclass
class Outcome:
    code: int
    output: str
    report: dict | None

    @property
    def tests_ran(self):
        return " passed" in self.output.splitlines()[-1]


class SampleRepo:
    def __init__(self, root):
        self.root = root
        self.starts_afresh = False
        """Set it where the way in which a Python starts is the subject of the test."""
        root.mkdir(parents=True)
        self.git("init", "-qb", "main")
        self.write({"pyproject.toml": PYPROJECT})

    def environment(self, extra=None):
        return _inherited() | _ISOLATED | _ONLY_OUR_PLUGIN | (extra or {})

    def set_mutation(self, **settings):
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in settings.items()]
        self.write({"pyproject.toml": self.read("pyproject.toml") + "[tool.driftgate.mutation]\n" + "".join(lines)})

    def git(self, *args):
        command = ["git", *_GIT_SETTINGS, *args]
        done = subprocess.run(command, cwd=self.root, env=self.environment(), check=True, capture_output=True)
        return done.stdout.decode().strip()

    def write(self, files):
        """Text is dedented, bytes are written as they are, and None deletes."""
        for name, content in files.items():
            path = self.root / name
            for stale in path.parent.glob(f"__pycache__/{glob.escape(path.stem)}.*"):
                stale.unlink()  # Python misses an edit of the same size within one second
            if content is None:
                path.unlink()
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        text = self.read(name)
        assert old in text
        self.write({name: text.replace(old, new).encode()})

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        summary = self.git("-c", "core.abbrev=40", "commit", "-m", "step", "--allow-empty")
        return re.search(r"(\w{40})\] step", summary)[1]

    def run(self, *command, cwd=".", env=None, stdin="", meanwhile=_just_wait):
        """Any program, started afresh. `meanwhile` gets the id of its process."""
        env = self._environment_for(command, env)
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        with subprocess.Popen(command, cwd=self.root / cwd, env=env, text=True, **pipes) as process:
            meanwhile(process.pid)
            streams = process.communicate(stdin)
        return _outcome(subprocess.CompletedProcess(command, process.returncode, *streams))

    def python(self, *args, cwd=".", env=None, stdin="", meanwhile=_just_wait):
        """A script or `-m MODULE`, in a process of its own that finds pytest and driftgate imported."""
        environment = self._environment_for(args, env)
        if self.starts_afresh or not _WARM_PYTHON.can_run(environment):
            return self.run(sys.executable, *args, cwd=cwd, env=env, stdin=stdin, meanwhile=meanwhile)
        return _outcome(_WARM_PYTHON.run(args, self.root / cwd, environment, stdin, meanwhile))

    def driftgate(self, *args, **options):
        return self.python(str(Path(sys.executable).with_name("driftgate")), *args, **options)

    def pytest(self, *args, **options):
        """Run pytest, and read the JSON report if a gate wrote one."""
        return self._with_report(self.python, "-m", "pytest", *args, **options)

    def check(self, *args, **options):
        return self._with_report(self.driftgate, "check", *args, **options)

    def _environment_for(self, command, extra):
        """Other plugins slow each start of pytest, so they load only where the command or its settings name one."""
        settings = [
            path.read_bytes()
            for path in self.root.glob("*")
            if path.suffix in (".toml", ".ini", ".cfg") and path.is_file()
        ]
        about_plugins = _ABOUT_PLUGINS.search(repr([command, extra, settings]))
        return self.environment((_ALL_PLUGINS if about_plugins else {}) | (extra or {}))

    def _with_report(self, run, *args, **options):
        path = self.root.parent / "report.json"
        path.unlink(missing_ok=True)
        outcome = run(*args, f"--drift-report={path}", **options)
        outcome.report = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
        return outcome


def _outcome(done):
    output = done.stdout + done.stderr
    print(output, file=sys.stderr)  # pytest shows it with any failure of the test
    assert "INTERNALERROR" not in output, output
    assert "Traceback (most recent" not in output, output
    return Outcome(done.returncode, output, None)
