"""Which layers of the fence this system offers, and the command that raises them around a process."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.project import Project

MOUNTS, SIGNALS, SANDBOX_EXEC, AUDIT_HOOK = "read-only mounts", "signal scope", "sandbox-exec", "audit hook"
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "fd", "dri", "nvidia*")
WINDOWS_DEVICES = (r"\\.\nul", r"\\.\pipe")  # pytest opens the first at every start, for its log
_SHARED_MEMORY = Path("/dev/shm")
_SANDBOX_EXEC = "/usr/bin/sandbox-exec"


@dataclass(frozen=True)
class Fence:
    kernel_layers: tuple[str, ...] = ()
    opened: tuple[Path, ...] = ()
    """What the setting `mutation.writable` names."""
    shared_memory: bool = False
    """Whether /dev/shm may be written."""

    @property
    def layers(self) -> tuple[str, ...]:
        return (*self.kernel_layers, AUDIT_HOOK)

    def writable(self, own: Sequence[Path]) -> list[str]:
        """All that a process may write to, given the folders of its sandbox."""
        shared_memory = [_SHARED_MEMORY.resolve()] if self.shared_memory else []
        return [*map(str, (*own, *self.opened, *shared_memory)), *_devices()]

    def around(self, command: Sequence[str], cwd: Path, own: Sequence[Path], private_memory: Path) -> list[str]:
        """`own` are folders side by side. `private_memory` takes the place of /dev/shm where mounts allow it."""
        if SANDBOX_EXEC in self.kernel_layers:
            return [*_sandbox_exec(self.writable(own)), *command]
        if sys.platform != "linux":
            return list(command)
        # One mount for all our folders, as a file cannot be renamed from one mount to another.
        mounts = [own[0].parent, *self.opened]
        replaced = {}
        if self.shared_memory:
            shared = _SHARED_MEMORY.resolve()
            if any(path.is_relative_to(shared) for path in mounts):  # a private one would hide these
                mounts.insert(0, shared)
            else:
                replaced[str(shared)] = str(private_memory)
        layers, writable = list(self.kernel_layers), self.writable(own)
        return _launcher("launch", list(command), str(cwd), layers, writable, list(map(str, mounts)), replaced)


def fence_of(project: Project) -> Fence:
    """Raises `MeasureError` where the settings require a fence that the kernel does not offer."""
    settings = project.settings.mutation
    layers = _offered()[0] if settings.fence != "fallback" else ()
    if settings.fence == "required" and not layers:
        raise MeasureError(
            f'The setting mutation.fence is "required", but the kernel offers no fence ({obstacles()}). '
            'Run where it does, or accept the audit hook alone with "auto".'
        )
    # Opening /dev/shm would open all that lies in it.
    guarded = (project.git.top, Path.home(), Path(sys.prefix))
    holds_users_files = any(path.resolve().is_relative_to(_SHARED_MEMORY.resolve()) for path in guarded)
    opened = tuple(_existing(project, name) for name in settings.writable)
    return Fence(layers, opened, _SHARED_MEMORY.is_dir() and not holds_users_files)


def obstacles() -> str:
    """What stands in the way of the kernel's layers that are not up. Empty if nothing does."""
    return _offered()[1]


def _existing(project: Project, name: str) -> Path:
    path = Path(os.path.realpath(project.locate(name)))
    if not path.exists():
        raise MeasureError(f"The setting mutation.writable names {path}, which does not exist. Name its folder.")
    return path


@cache
def _offered() -> tuple[tuple[str, ...], str]:
    """The kernel's layers, found by trying them, and what stood in the way of the others."""
    if sys.platform == "linux":
        done = subprocess.run(_launcher("probe", tempfile.gettempdir()), capture_output=True, encoding="locale")
        return tuple(done.stdout.splitlines()), "; ".join(done.stderr.splitlines())
    if Path(_SANDBOX_EXEC).exists():
        # It must let a program run, and must refuse a write that no rule allows.
        trial = [*_sandbox_exec([]), "/bin/sh", "-c", "! (echo > /dev/null)"]
        if subprocess.run(trial, capture_output=True).returncode == 0:
            return (SANDBOX_EXEC,), ""
    return (), f"none works on {sys.platform}"


def _launcher(function: str, *arguments: object) -> list[str]:
    """Isolated and without `site`, so that no code of the project runs before the fence is up."""
    folder = str(Path(__file__).parent)
    code = f"import sys; sys.path.append({folder!a}); from inside import launch; launch.{function}(*{arguments!a})"
    return [sys.executable, "-I", "-S", "-c", code]


def _sandbox_exec(writable: Sequence[str]) -> list[str]:
    """Paths go in as parameters, so that none is read as part of the profile."""
    rules = ["(version 1)", "(allow default)", "(deny file-write*)"]
    parameters = []
    for number, path in enumerate(writable):
        rules.append(f'(allow file-write* (subpath (param "P{number}")))')
        parameters += ["-D", f"P{number}={path}"]
    return [_SANDBOX_EXEC, *parameters, "-p", "".join(rules)]


@cache
def _devices() -> list[str]:
    if sys.platform == "win32":
        return list(WINDOWS_DEVICES)
    # On Linux /dev/fd is a link to files that are judged where they lie.
    return [str(path) for name in _DEVICES for path in Path("/dev").glob(name) if not path.is_symlink()]
