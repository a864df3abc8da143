"""One gate's scratch folder: the copies of the tree, the sandboxes made from them, and the fence around those."""

import itertools
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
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


class Workspace:
    def __init__(self, project: Project, folder: OwnFolder) -> None:
        self.folder = folder
        self.fence = fence_of(project)
        self.headroom = headroom_of(project.settings.mutation)
        self._git = project.git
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
        return Shared(self.fence, modules.path, real_home, home.path, self._running)


@contextmanager
def open_workspace(project: Project) -> Iterator[Workspace]:
    """On every exit its processes are ended and its folder is removed. Raises `MeasureError` as `fence_of` does."""
    with scratch_folder() as (folder, clean_up):
        workspace = Workspace(project, folder)
        clean_up.callback(workspace.end_processes)
        yield workspace
