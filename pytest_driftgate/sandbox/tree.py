"""A copy of the whole repository: the work tree as it stands, or put back to an earlier commit."""

# pathlib would take most of the time of copying a large tree.
# ruff: noqa: PTH101, PTH103, PTH112, PTH114, PTH115, PTH118, PTH120, PTH123, PTH208, PTH211
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_driftgate.repo.git import Git, split_paths

_TOOL_OUTPUT = frozenset(
    [".git", ".driftgate", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"]
)
_LINK_OVER_BYTES = 50_000_000
_LINK_OVER_FILES = 2_000


@dataclass(frozen=True)
class TreeCopy:
    origin: Path
    """The top of the real repository."""
    top: Path
    prefix: str
    """The project root's path within the repository."""

    @property
    def root(self) -> Path:
        return self.top / self.prefix


def copy_tree(git: Git, target: Path, commit: str | None = None) -> TreeCopy:
    """Copy the work tree to `target`; with `commit`, undo every change made since.

    An earlier commit starts from the work tree, not from a checkout, so that both kinds of copy
    hold the same generated files, built extensions and submodules.
    """
    origin = git.top.resolve()
    whole = Git(origin)
    tree = TreeCopy(origin, target, git.prefix)
    target.mkdir(parents=True)
    changes = _changes_since(whole, commit) if commit else {}
    new_code = [name for name in whole.untracked_files() if name.endswith(".py")]
    copier = _Copier(tree, to_edit=[*changes, *new_code])
    for name in whole.tracked_files():
        copier.copy(name)
    for name in whole.untracked_or_ignored():
        copier.copy(name.rstrip("/"), link_if_bulky=True)
    index = _start_repository(whole, target, commit or whole.head)
    if commit:
        _undo_changes(whole, tree, dict.fromkeys(new_code, "A") | changes, index)
    tree.root.mkdir(parents=True, exist_ok=True)
    return tree


def copy_folder(source: str | Path, target: str | Path) -> None:
    """Like `shutil.copytree` with links kept, at a third of the system calls."""
    os.makedirs(target)
    for entry in list(os.scandir(source)):
        twin = os.path.join(target, entry.name)
        if entry.is_symlink():
            os.symlink(os.readlink(entry), twin, target_is_directory=entry.is_dir())
        elif entry.is_dir():
            copy_folder(entry.path, twin)
        else:
            _copy_file(entry.path, twin, entry.stat())


def _copy_file(source: str, target: str, status: os.stat_result) -> None:
    with open(source, "rb", buffering=0) as old, open(target, "wb") as new:
        shutil.copyfileobj(old, new)
    os.chmod(target, stat.S_IMODE(status.st_mode))
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


class _Copier:
    def __init__(self, tree: TreeCopy, to_edit: Iterable[str]) -> None:
        self._tree = tree
        # An edit through a link would land in the work tree.
        self._never_linked = {path.as_posix() for name in to_edit for path in (Path(name), *Path(name).parents)}
        self._origin, self._top = str(tree.origin), str(tree.top)
        self._folders = {"": True}

    def copy(self, name: str, *, link_if_bulky: bool = False) -> None:
        source, target = os.path.join(self._origin, name), os.path.join(self._top, name)
        if _TOOL_OUTPUT.intersection(name.split("/")):
            return
        try:
            status = os.lstat(source)
        except OSError:
            return
        is_there = os.path.lexists(target)
        if is_there and (os.path.islink(target) or not os.path.isdir(target)):
            return
        if not stat.S_ISREG(status.st_mode) and self._tree.top.is_relative_to(source):
            return
        if not self._make_folder(name.rpartition("/")[0]):
            return
        if stat.S_ISLNK(status.st_mode):
            folder = os.path.dirname(source)
            destination = Path(os.path.normpath(os.path.join(folder, os.readlink(source))))
            inside = destination.is_relative_to(self._origin)
            os.symlink(os.path.relpath(destination, folder) if inside else destination, target)
        elif link_if_bulky and not is_there and name not in self._never_linked and _is_bulky(Path(source)):
            os.symlink(source, target)
        elif stat.S_ISDIR(status.st_mode):
            self._make_folder(name)
            for child in os.listdir(source) if os.access(source, os.R_OK | os.X_OK) else ():
                self.copy(f"{name}/{child}", link_if_bulky=link_if_bulky and name in self._never_linked)
        elif stat.S_ISREG(status.st_mode) and os.access(source, os.R_OK):
            _copy_file(source, target, status)

    def _make_folder(self, name: str) -> bool:
        """False where writing in it would follow a link, perhaps back into the work tree."""
        if name not in self._folders:
            path = os.path.join(self._top, name)
            self._folders[name] = self._make_folder(name.rpartition("/")[0]) and not os.path.islink(path)
            if self._folders[name]:
                os.makedirs(path, exist_ok=True)
        return self._folders[name]


def _through_link(tree: TreeCopy, path: Path) -> bool:
    """Whether writing here would follow a link, perhaps back into the work tree."""
    return any((tree.top / parent).is_symlink() for parent in path.relative_to(tree.top).parents)


def is_environment(path: Path) -> bool:
    """Of venv or of conda."""
    return (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()


def _is_bulky(path: Path) -> bool:
    """An environment, or more data than is worth copying for each worker."""
    if is_environment(path):
        return True
    total = 0
    for count, size in enumerate(_sizes(path)):
        total += size
        if count > _LINK_OVER_FILES or total > _LINK_OVER_BYTES:
            return True
    return False


def _sizes(path: Path) -> Iterator[int]:
    yield path.lstat().st_size
    for folder, _, names in os.walk(path):
        yield from (Path(folder, name).lstat().st_size for name in names)


def _start_repository(whole: Git, top: Path, commit: str | None) -> dict[str, str]:
    """Give the copy a repository of its own that borrows the objects, for tests that ask git for a version."""
    folder = top / ".git"
    (folder / "refs").mkdir(parents=True)
    (folder / "objects/info").mkdir(parents=True)
    common = (whole.root / whole.text("rev-parse", "--git-common-dir")).resolve()
    (folder / "objects/info/alternates").write_bytes(os.fsencode(common / "objects") + b"\n")
    (folder / "HEAD").write_text(f"{commit or 'ref: refs/heads/main'}\n")
    (folder / "packed-refs").write_bytes(whole.run("for-each-ref", "--format=%(objectname) %(refname)"))
    if commit and len(commit) == 64:
        (folder / "config").write_text("[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n")
    if (common / "shallow").exists():
        shutil.copy2(common / "shallow", folder)
    index = {"GIT_INDEX_FILE": str(folder / "index")}
    if commit:
        whole.run("-c", "core.splitIndex=false", "read-tree", commit, env=index)
    return index


def _changes_since(whole: Git, commit: str) -> dict[str, str]:
    """git's status letter for each path."""
    fields = split_paths(whole.run("diff-index", "-z", "--name-status", "--ignore-submodules", commit))
    return dict(zip(fields[1::2], fields[::2], strict=True))


def _undo_changes(whole: Git, tree: TreeCopy, changed: dict[str, str], index: dict[str, str]) -> None:
    for name in changed:
        _remove(tree, tree.top / name)
    if restore := [name for name, status in changed.items() if status != "A"]:
        names = os.fsencode("".join(f"{name}\0" for name in restore))
        whole.run("checkout-index", "-fz", "--stdin", f"--prefix={tree.top.as_posix()}/", stdin=names, env=index)


def _remove(tree: TreeCopy, path: Path) -> None:
    """Empty folders go too: Python would import one as a namespace package."""
    if _through_link(tree, path) or not (path.is_symlink() or path.is_file()):
        return
    path.unlink()
    while not any(path.parent.iterdir()):
        path = path.parent
        path.rmdir()
