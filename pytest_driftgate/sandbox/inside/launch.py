"""Starts a command behind the kernel's fence on Linux, and stays outside to end all that the command leaves running.

The fence cannot be lowered again, and a failure to raise it means that the command does not run.
"""

import os
import signal
import sys

from . import kernel

MOUNTS, LANDLOCK, SIGNALS = "read-only mounts", "Landlock", "signal scope"
_SECONDS_BETWEEN_LOOKS = 0.25


def probe(folder: str) -> None:
    """Print the layers that this system lets us raise."""
    for layer in (MOUNTS, LANDLOCK, SIGNALS):
        try:
            _raise_layer(layer, [folder], [folder], {})
        except OSError as error:
            print(f"{layer}: {error}", file=sys.stderr)
        else:
            print(layer)


def launch(
    command: list[str], cwd: str, layers: list[str], writable: list[str], mounts: list[str], replaced: dict[str, str]
) -> None:
    controller = os.getppid()
    kernel.adopt_orphans()
    awaited = {signal.SIGCHLD, signal.SIGTERM}
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
    pid = os.fork()
    if pid == 0:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)
        os.setpgid(0, 0)
        _volunteer_for_the_oom_killer()
        for layer in layers:
            _raise_layer(layer, writable, mounts, replaced)
        os.chdir(cwd)  # only now, as the folder of before lies on a read-only mount
        os.execv(command[0], command)
    os.close(0)  # the controller must see the pipes close when the command ends
    os.close(1)
    status = None
    while status is None and os.getppid() == controller:
        received = signal.sigtimedwait(awaited, _SECONDS_BETWEEN_LOOKS)
        status = _reap().get(pid)
        if received and received.si_signo == signal.SIGTERM:
            break
    _end_all_children()
    os._exit(1 if status is None else abs(os.waitstatus_to_exitcode(status)))


def _raise_layer(layer: str, writable: list[str], mounts: list[str], replaced: dict[str, str]) -> None:
    if layer == MOUNTS:
        kernel.mount_read_only(mounts, replaced)
    elif layer == LANDLOCK:
        kernel.restrict_writes(writable)
    elif layer == SIGNALS:
        kernel.restrict_signals()


def _volunteer_for_the_oom_killer() -> None:
    """Should a mutant outrun its memory limit, the kernel then ends it and not the user's editor."""
    try:
        with open("/proc/self/oom_score_adj", "w", encoding="ascii") as file:
            file.write("1000")
    except OSError:
        pass


def _reap() -> dict[int, int]:
    """The status of each child that has ended."""
    ended = {}
    try:
        while (child := os.waitpid(-1, os.WNOHANG))[0]:
            ended[child[0]] = child[1]
    except ChildProcessError:
        pass
    return ended


def _end_all_children() -> None:
    """The children of each become ours as it ends, so this goes on down to the last."""
    while found := kernel.children(os.getpid()):
        for pid in found:
            os.kill(pid, signal.SIGKILL)
        for pid in found:
            os.waitpid(pid, 0)
