"""One gate's scratch folder: the copies of the tree, the sandboxes made from them, and the fence around those."""

import itertools
import os
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psutil

from pytest_driftgate.project import Project
from pytest_driftgate.sandbox.box import PACKAGE, Sandbox, Shared
from pytest_driftgate.sandbox.fence import fence_of
from pytest_driftgate.sandbox.home import mirror_home
from pytest_driftgate.sandbox.limits import headroom_of
from pytest_driftgate.sandbox.process import Process
from pytest_driftgate.sandbox.tree import TreeCopy, copy_tree
from pytest_driftgate.storage.own_folder import OwnFolder
from pytest_driftgate.storage.scratch import scratch_folder

_SITECUSTOMIZE = f"from {PACKAGE}.startup import start\n\nstart()\n"
_CLOCK_SLACK_SECONDS = 2
# On macOS a socket's path holds 104 bytes, and TMPDIR takes 56. We add about 30, and multiprocessing 32.
_LONGEST_TEMP = 40
_SHORT_TEMP = "/tmp"


class Workspace:
    def __init__(self, project: Project, folder: OwnFolder, short_names: OwnFolder | None = None) -> None:
        self.folder = folder
        self._short_names = short_names
        self.fence = fence_of(project)
        self.headroom = headroom_of(project.settings.mutation)
        self._git = project.git
        self._environment = project.environment
        self._numbers = itertools.count(1)
        self._running: set[Process] = set()

    def copy_tree(self, name: str, commit: str | None = None, to_edit: Iterable[str] = ()) -> TreeCopy:
        """The work tree, or with `commit` an earlier state. `to_edit` are files that the caller will replace."""
        return copy_tree(self._git, self.folder.folder(name), commit, to_edit)

    def sandbox(self, tree: TreeCopy, import_roots: Sequence[str] = ()) -> Sandbox:
        return Sandbox(tree, self.folder.folder(f"box{next(self._numbers)}"), self._shared, import_roots)

    def end_processes(self) -> None:
        for process in list(self._running):
            process.close()

    @cached_property
    def _shared(self) -> Shared:
        # A name of its own, since two threads may get here at once.
        folder = self.folder.folder(f"shared{next(self._numbers)}")
        modules, home = folder.folder("modules"), folder.folder("home")
        modules.copy_in(Path(__file__).with_name("inside"), PACKAGE)
        modules.write("sitecustomize.py", _SITECUSTOMIZE.encode())
        real_home = Path(os.path.realpath(Path.home()))
        mirror_home(real_home, home, psutil.Process().create_time() - _CLOCK_SLACK_SECONDS)
        return Shared(
            self.fence, self._environment, modules.path, real_home, home.path, self._running, self._short_names
        )


@contextmanager
def open_workspace(project: Project) -> Iterator[Workspace]:
    """On every exit its processes are ended and its folder is removed. Raises `MeasureError` as `fence_of` does."""
    with _folder_for_short_names() as short_names, scratch_folder() as (folder, clean_up):
        workspace = Workspace(project, folder, short_names)
        clean_up.callback(workspace.end_processes)
        yield workspace


@contextmanager
def _folder_for_short_names() -> Iterator[OwnFolder | None]:
    """The copies stay where the user wants temp files, which may be the only disk with room for them."""
    with ExitStack() as stack:
        folder = None
        if sys.platform != "win32" and len(os.path.realpath(tempfile.gettempdir())) > _LONGEST_TEMP:
            with suppress(OSError):
                folder, _ = stack.enter_context(scratch_folder(_SHORT_TEMP))
        yield folder
