"""A copy of the whole repository: the work tree as it stands, or put back to an earlier commit."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pytest_driftgate.repo.git import Git, split_paths

_TOOL_OUTPUT = frozenset(
    [".git", ".driftgate", "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox"]
)
_LINK_OVER_BYTES = 50_000_000
_LINK_OVER_FILES = 2_000


@dataclass(frozen=True)
class Tree:
    origin: Path
    """The top of the real repository."""
    top: Path
    prefix: str
    """The project root's path within the repository."""

    @property
    def root(self) -> Path:
        return self.top / self.prefix


def copy_tree(git: Git, target: Path, commit: str | None = None) -> Tree:
    """Copy the work tree to `target`; with `commit`, undo every change made since.

    An earlier commit starts from the work tree, not from a checkout, so that both kinds of copy
    hold the same generated files, built extensions and submodules.
    """
    origin = Path(git.text("rev-parse", "--show-toplevel")).resolve()
    whole = Git(origin)
    tree = Tree(origin, target, git.prefix)
    target.mkdir(parents=True)
    for name in whole.tracked_files():
        _copy(tree, name)
    untracked = split_paths(whole.run("ls-files", "-z", "--others", "--exclude-standard", "--directory"))
    ignored = split_paths(whole.run("ls-files", "-z", "--others", "--exclude-standard", "--directory", "--ignored"))
    for name in sorted({*untracked, *ignored}):
        _copy(tree, name.rstrip("/"), link_if_bulky=True)
    index = _start_repository(whole, target, commit or whole.head)
    if commit:
        _undo_changes(whole, tree, commit, index)
    tree.root.mkdir(parents=True, exist_ok=True)
    return tree


def _copy(tree: Tree, name: str, *, link_if_bulky: bool = False) -> None:
    source, target = tree.origin / name, tree.top / name
    if _TOOL_OUTPUT.intersection(name.split("/")) or target.is_symlink() or target.is_file():
        return
    if not os.path.lexists(source) or tree.top.is_relative_to(source) or _through_link(tree, target):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        destination = Path(os.path.normpath(source.parent / source.readlink()))
        inside = destination.is_relative_to(tree.origin)
        target.symlink_to(os.path.relpath(destination, source.parent) if inside else destination)
    elif link_if_bulky and not target.exists() and _is_bulky(source):
        target.symlink_to(source)
    elif source.is_dir():
        target.mkdir(exist_ok=True)
        if os.access(source, os.R_OK | os.X_OK):
            for child in source.iterdir():
                _copy(tree, f"{name}/{child.name}")
    elif source.is_file() and os.access(source, os.R_OK):
        shutil.copy2(source, target)


def _through_link(tree: Tree, path: Path) -> bool:
    """Whether writing here would follow a link, perhaps back into the work tree."""
    return any((tree.top / parent).is_symlink() for parent in path.relative_to(tree.top).parents)


def _is_bulky(path: Path) -> bool:
    """An environment, or more data than is worth copying for each worker."""
    if (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists():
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


def _undo_changes(whole: Git, tree: Tree, commit: str, index: dict[str, str]) -> None:
    fields = split_paths(whole.run("diff-index", "-z", "--name-status", "--ignore-submodules", commit))
    changed = dict(zip(fields[1::2], fields[::2], strict=True))
    new_code = [name for name in whole.untracked_files() if name.endswith(".py")]
    for name in (*changed, *new_code):
        _remove(tree, tree.top / name)
    if restore := [name for name, status in changed.items() if status != "A"]:
        names = os.fsencode("".join(f"{name}\0" for name in restore))
        whole.run("checkout-index", "-fz", "--stdin", f"--prefix={tree.top.as_posix()}/", stdin=names, env=index)


def _remove(tree: Tree, path: Path) -> None:
    """Empty folders go too: Python would import one as a namespace package."""
    if _through_link(tree, path) or not (path.is_symlink() or path.is_file()):
        return
    path.unlink()
    while not any(path.parent.iterdir()):
        path = path.parent
        path.rmdir()
