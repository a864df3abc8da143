"""A private copy of a tree, with its own temp folder and home, in which fenced processes run."""

import itertools
import os
import re
import site
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import PathFinder
from pathlib import Path

from pytest_driftgate.repo.git_setup import steers_git
from pytest_driftgate.sandbox.fence import Fence
from pytest_driftgate.sandbox.inside import startup
from pytest_driftgate.sandbox.inside.redirect import Redirect
from pytest_driftgate.sandbox.process import Process
from pytest_driftgate.sandbox.restore import Restorer
from pytest_driftgate.sandbox.tree import TreeCopy
from pytest_driftgate.storage.own_folder import OwnFolder

PACKAGE = "_driftgate_inner"
"""The name under which the processes of a sandbox import `inside/`."""
# What the surrounding pytest or coverage set for itself would misdirect the inner run.
_NOT_INHERITED = (
    *("PYTEST_CURRENT_TEST", "PYTEST_XDIST_", "PYTEST_DEBUG_TEMPROOT", "PYTHONPYCACHEPREFIX"),
    *("COV_CORE_", "COVERAGE_PROCESS_", "COVERAGE_FILE"),
)
# `file:///abs` and `sqlite:////abs`. After two slashes comes a host, which may have the name of the work tree: /app.
_URL_OF_A_FILE = re.compile(r"(?P<scheme>file://|[\w+.-]+:///)(?P<path>[^?]*)(?P<query>.*)")
_PLACES_IN_HOME = (
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"),
    *("USERPROFILE", "APPDATA", "LOCALAPPDATA"),
)


@dataclass(frozen=True)
class Shared:
    """What the sandboxes of a workspace have in common. None of them can write to it."""

    fence: Fence
    environment: Mapping[str, str]
    modules: Path
    """On the import path of every process."""
    real_home: Path
    pristine_home: Path
    running: set[Process]
    short_names: OwnFolder | None
    """For a link to each temp folder, where its own path is too long for a socket in it."""


def shadowed_roots(root: Path, paths: Sequence[str]) -> list[str]:
    """Import roots of those files of which the import path holds another copy, as after a plain install."""
    packages = set()
    for path in paths:
        package = root / path
        while package.parent != root and (package.parent / "__init__.py").exists():
            package = package.parent
        if package.is_dir() or package.parent in (root, root / "src"):
            packages.add(package)
    # Two projects of one repository may each have a package of one name.
    ours = {os.path.realpath(package.parent) for package in packages}
    elsewhere = [entry for entry in sys.path if os.path.realpath(entry) not in ours]
    roots = set()
    for package in packages:
        name = package.name.removesuffix(".py")
        spec = None if name in sys.stdlib_module_names else PathFinder.find_spec(name, elsewhere)
        if spec and spec.origin:
            roots.add(package.parent.relative_to(root).as_posix())
    return sorted(roots)


class Sandbox:
    def __init__(self, tree: TreeCopy, folder: OwnFolder, shared: Shared, import_roots: Sequence[str] = ()) -> None:
        self.fence = shared.fence
        self._tree = tree
        self._shared = shared
        self._folder = folder
        self._top = folder.path / "tree" / tree.origin.name
        self.root = self._top / tree.prefix
        self.pristine_root = tree.root
        self._home = folder.path / "home"
        folder.copy_in(tree.top, self._name(self._top))
        folder.copy_in(shared.pristine_home, "home")
        self.temp = folder.folder("tmp").path
        self._temp_as_named = self.temp
        if shared.short_names:
            self._temp_as_named = shared.short_names.link(folder.path.name, self.temp)
        self._memory = folder.folder("shm").path
        self.output = folder.folder("out")
        """For the files by which its processes answer us."""
        watched = [self._top.parent, self._home, self.temp, self._memory]
        self._writable = [*watched, self.output.path]
        self._restorer = Restorer(folder, watched, {self._top: tree.top, self._home: shared.pristine_home})
        self._import_roots = [str(self.root / name) for name in import_roots]
        self._redirect = Redirect(str(tree.origin), str(self._top))
        self._serial = itertools.count(1)

    def moved(self, text: str) -> str:
        """An absolute path into the work tree, as the same path in the copy. Other text is left alone."""
        if not os.path.isabs(text):  # noqa: PTH117
            return text
        moved = self._redirect.moved(text)
        keeps_a_last_slash = moved != text and text.endswith(("/", os.sep))
        return moved + text[-1] if keeps_a_last_slash else moved

    def as_in_the_work_tree(self, text: str) -> str:
        """With each path into the copy spelled as the user knows it."""
        return text.replace(str(self._top), str(self._tree.origin))

    def moved_argument(self, argument: str) -> str:
        """A path on a command line may follow `--option=`, or begin a node id."""
        place, colons, test = argument.partition("::")
        parts = [place] if os.path.isabs(place) else place.split("=")  # noqa: PTH117
        return "=".join(map(self._moved_path_or_url, parts)) + colons + test

    def twin_folder(self, path: Path) -> Path:
        """The copy's counterpart of a folder of the work tree. One that the base lacks is made."""
        twin = Path(self.moved(str(path)))
        if not twin.exists() and twin.is_relative_to(self._top):
            self._folder.folder(self._name(twin))
        return twin

    def start(self, command: Sequence[str], cwd: Path, variables: Mapping[str, str] | None = None) -> Process:
        """`cwd` names a folder of the work tree; the process starts in its twin."""
        folder = self.twin_folder(cwd)
        fenced = self.fence.around(command, folder, self._writable, self._memory)
        log = self.output.write(f"{next(self._serial)}.log", b"")
        env = {**self._environment(), **(variables or {})}
        return Process(fenced, cwd=folder, env=env, log=log, running=self._shared.running)

    @contextmanager
    def replaced(self, path: str, content: bytes) -> Iterator[None]:
        """Give a file other content for a while."""
        file, pristine = self.root / path, self._tree.root / path
        name = self._name(file)
        # Bytecode is keyed by size and whole seconds, so each version needs a time of its own.
        moment = 1_000_000_000 + 2 * next(self._serial)
        self._folder.write(name, content, mode=pristine.stat().st_mode if pristine.exists() else None, time=moment)
        try:
            yield
        finally:
            try:
                self._put_back(pristine, name)
            except OSError:  # the run has left a link or a locked folder on the way there
                self.reset()
                self._put_back(pristine, name)
            self._restorer.expect(file)

    def remember(self) -> None:
        """Take the files as they are now for the state that `reset` returns to."""
        self._restorer.remember()

    def is_altered(self) -> bool:
        return self._restorer.is_altered()

    def reset(self) -> None:
        self._restorer.reset()

    def _put_back(self, pristine: Path, name: Path) -> None:
        if os.path.lexists(pristine):
            self._folder.copy_in(pristine, name)
        else:
            self._folder.remove(name)

    def _name(self, path: Path) -> Path:
        return path.relative_to(self._folder.path)

    def _moved_path_or_url(self, text: str) -> str:
        if url := _URL_OF_A_FILE.fullmatch(text):
            return url["scheme"] + self.moved(url["path"]) + url["query"]
        return self.moved(text)

    def _moved_variable(self, value: str) -> str:
        """It may be a list of paths, but a URL and a folder's name can hold a colon too."""
        is_one_value = "://" in value or os.path.lexists(value)
        parts = [value] if is_one_value else value.split(os.pathsep)
        return os.pathsep.join(map(self._moved_path_or_url, parts))

    def _environment(self) -> dict[str, str]:
        env = {
            name: self._moved_variable(value)
            for name, value in self._shared.environment.items()
            if not name.startswith(_NOT_INHERITED) and not steers_git(name)
        }
        import_path = [str(self._shared.modules), *self._import_roots, env.get("PYTHONPATH")]
        env["PYTHONPATH"] = os.pathsep.join(filter(None, import_path))
        env.setdefault("PYTHONHASHSEED", "0")  # tests made from a set must come in one order in every process
        env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self._temp_as_named))
        env["HOME"] = str(self._home)
        for name in env.keys() & _PLACES_IN_HOME:
            place = Path(os.path.realpath(env[name]))
            if place.is_relative_to(self._shared.real_home):
                env[name] = str(self._home / place.relative_to(self._shared.real_home))
        if site.ENABLE_USER_SITE:  # a scratch home with no links would not lead there
            env.setdefault("PYTHONUSERBASE", site.getuserbase())
        env["DRIFTGATE_INNER"] = "1"
        env[startup.VARIABLE] = startup.describe(
            origin=str(self._tree.origin),
            copy=str(self._top),
            real_home=str(self._shared.real_home),
            home=str(self._home),
            refusals=str(self.output.path / "refusals"),
            layers=",".join(self.fence.kernel_layers),
            writable="\n".join(self.fence.writable(self._writable)),
        )
        return env
