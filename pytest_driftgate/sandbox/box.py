"""A private copy of a tree, with its own temp folder, in which processes see no path of the work tree."""

import itertools
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.machinery import PathFinder
from pathlib import Path

from pytest_driftgate.sandbox.process import Process, termination_as_interrupt
from pytest_driftgate.sandbox.redirect import Redirect
from pytest_driftgate.sandbox.tree import TreeCopy, copy_folder
from pytest_driftgate.sandbox.writes import Writes

# What the surrounding pytest, coverage or git hook set for itself would misdirect the inner run.
_NOT_INHERITED = (
    *("PYTEST_CURRENT_TEST", "PYTEST_XDIST_", "PYTEST_DEBUG_TEMPROOT", "COV_CORE_", "COVERAGE_PROCESS_"),
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
)
_Stamp = tuple[int, int, int]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder for trees and sandboxes that is removed on every exit, termination included."""
    with termination_as_interrupt(), tempfile.TemporaryDirectory(prefix="driftgate-", ignore_cleanup_errors=True) as at:
        yield Path(at).resolve()


def shadowed_roots(root: Path, paths: Sequence[str]) -> list[str]:
    """Import roots of those files that a plain, not editable, install also holds. Tests would import that one."""
    installed = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    roots = set()
    for path in paths:
        package = root / path
        while package.parent != root and (package.parent / "__init__.py").exists():
            package = package.parent
        if package.is_dir() or package.parent in (root, root / "src"):
            spec = PathFinder.find_spec(package.name.removesuffix(".py"), installed)
            if spec and spec.origin:
                roots.add(package.parent.relative_to(root).as_posix())
    return sorted(roots)


class Sandbox:
    def __init__(self, tree: TreeCopy, folder: Path, import_roots: Sequence[str] = ()) -> None:
        self.folder = folder
        self.temp = folder / "tmp"
        self.modules = folder / "modules"
        """On the import path of every process."""
        self._tree = tree
        self._top = folder / "tree" / tree.origin.name
        self.root = self._top / tree.prefix
        self._import_roots = [str(self.root / name) for name in import_roots]
        self._redirect = Redirect(str(tree.origin), str(self._top))
        self._serial = itertools.count(1)
        self._known: dict[str, _Stamp] = {}
        self._writes = Writes()
        self._put_back: set[str] = set()
        copy_folder(tree.top, self._top)
        self.temp.mkdir()
        self.modules.mkdir()
        shutil.copy(Path(__file__).with_name("redirect.py"), self.modules / "sitecustomize.py")

    def moved(self, text: str) -> str:
        """An absolute path into the work tree, as the same path in the copy. Other text is left alone."""
        return self._redirect.moved(text) if os.path.isabs(text) else text  # noqa: PTH117

    def moved_argument(self, argument: str) -> str:
        """A path on a command line may follow `--option=`."""
        return "=".join(map(self.moved, argument.split("=")))

    def start(self, command: Sequence[str], cwd: Path) -> Process:
        """`cwd` names a folder of the work tree; the process starts in its twin."""
        folder = Path(self.moved(str(cwd)))
        folder.mkdir(parents=True, exist_ok=True)
        return Process(command, cwd=folder, env=self._environment(), log=self.folder / f"{next(self._serial)}.log")

    @contextmanager
    def replaced(self, path: str, content: bytes) -> Iterator[None]:
        """Give a file other content for a while."""
        file = self.root / path
        if not file.parent.resolve().is_relative_to(self._top.resolve()):
            raise OSError(f"{path} lies behind a link that leaves the copy")
        file.unlink(missing_ok=True)  # it may be a link to a file outside
        file.write_bytes(content)
        # Bytecode is keyed by size and whole seconds, so each version needs a time of its own.
        moment = 1_000_000_000 + 2 * next(self._serial)
        os.utime(file, (moment, moment))
        with suppress(OSError):
            shutil.copymode(self._tree.root / path, file)
        try:
            yield
        finally:
            self._restore(file, self._tree.root / path)
            self._put_back.add(str(file))

    def remember(self) -> None:
        """Take the files as they are now for the state that `reset` returns to."""
        self._known = dict(self._scan())
        self._put_back.clear()
        self._watch()

    def reset(self) -> None:
        """Undo what a run left in the copy and the temp folder, so that it cannot fail the next run."""
        expected, self._put_back = self._put_back, set()
        if not self._writes.happened(expected):
            return
        found = dict(self._scan())
        for name in found.keys() - self._known.keys():
            with suppress(OSError):
                if stat.S_ISDIR(found[name][0]):
                    shutil.rmtree(name)
                else:
                    Path(name).unlink()
        for name, stamp in self._known.items():
            if found.get(name) == stamp:
                continue
            file = Path(name)
            with suppress(OSError):
                if stat.S_ISDIR(stamp[0]):
                    file.mkdir(parents=True, exist_ok=True)
                elif file.is_relative_to(self._top):
                    pristine = self._tree.top / file.relative_to(self._top)
                    if _stamp(pristine.lstat()) == stamp:
                        self._restore(file, pristine)
        self._watch()

    def _watch(self) -> None:
        folders = (name for name, stamp in self._known.items() if stat.S_ISDIR(stamp[0]))
        self._writes.watch([str(self._top), str(self.temp), *folders])

    @staticmethod
    def _restore(file: Path, pristine: Path) -> None:
        file.unlink(missing_ok=True)
        if os.path.lexists(pristine):
            file.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(pristine, file, follow_symlinks=False)

    def _scan(self) -> Iterator[tuple[str, _Stamp]]:
        folders = [str(self._top), str(self.temp)]
        while folders:
            with suppress(OSError), os.scandir(folders.pop()) as entries:
                for entry in entries:
                    if entry.name not in ("__pycache__", ".git"):
                        yield entry.path, _stamp(entry.stat(follow_symlinks=False))
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)

    def _environment(self) -> dict[str, str]:
        env = {
            name: os.pathsep.join(map(self.moved, value.split(os.pathsep)))
            for name, value in os.environ.items()
            if not name.startswith(_NOT_INHERITED)
        }
        import_path = [str(self.modules), env.get("PYTHONPATH"), *self._import_roots]
        env["PYTHONPATH"] = os.pathsep.join(filter(None, import_path))
        env.setdefault("PYTHONHASHSEED", "0")  # tests made from a set must come in one order in every process
        env |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.temp))
        return env | {
            "DRIFTGATE_INNER": "1",
            "DRIFTGATE_ORIGIN": str(self._tree.origin),
            "DRIFTGATE_COPY": str(self._top),
        }


def _stamp(status: os.stat_result) -> _Stamp:
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode, 0, 0
    return status.st_mode, status.st_size, status.st_mtime_ns
