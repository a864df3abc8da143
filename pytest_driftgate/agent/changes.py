"""Tells what the agent did in a turn from what was there before it, and from what it merely fetched."""

import posixpath
import time
from dataclasses import dataclass
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.repo.base import default_branch
from pytest_driftgate.repo.git import Git, split_paths
from pytest_driftgate.repo.paths import AGENT_SETTINGS

_WATCHED = (".", f":/{AGENT_SETTINGS}")  # the hooks of a project in a subfolder lie outside it


@dataclass(frozen=True)
class TreeState:
    head: str
    uncommitted: dict[str, str]  # each file with its size and times
    time: int

    def is_same_as(self, other: "TreeState") -> bool:
        return self.head == other.head and self.uncommitted == other.uncommitted


@dataclass(frozen=True)
class Work:
    base: str  # the commit before the agent's first
    paths: frozenset[str]  # those that the agent wrote or removed


def tree_state(git: Git) -> TreeState:
    head = git.head
    if head is None:
        raise MeasureError("The repository has no commit yet, so there is nothing to compare the agent's work with.")
    status = git.run("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--", *_WATCHED)
    edited = [from_project(git, entry[3:]) for entry in split_paths(status)]
    stamps = {path: _stamp(git.root / path) for path in (*edited, *git.untracked_files())}
    return TreeState(head, stamps, int(time.time()))


def work_since(git: Git, start: TreeState | None, now: TreeState) -> Work:
    """With no known start, all that is not yet on the default branch, or not yet pushed, is the agent's."""
    if start is None:
        base = _fork_point(git) or now.head
        before = {}
    else:
        base = _before_own_commits(git, start, now.head)
        before = start.uncommitted
    paths = {*before, *now.uncommitted}  # an uncommitted file may since have been removed or restored
    if base != now.head:
        listing = git.run("diff-tree", "-r", "-z", "--name-only", base, now.head, "--", *_WATCHED)
        paths.update(from_project(git, path) for path in split_paths(listing))
    # A file that the person had edited is still theirs once the agent has committed it.
    written = {path for path in paths if before.get(path) != _stamp(git.root / path)}
    return Work(base, frozenset(written))


def from_project(git: Git, path: str) -> str:
    """A path from the top of the repository, as seen from the project's folder."""
    return posixpath.relpath(f"/{path}", f"/{git.prefix}")


def _before_own_commits(git: Git, start: TreeState, head: str) -> str:
    """A commit that is older than the turn came by a pull or a checkout."""
    if head == start.head:
        return head
    history = git.text(
        "rev-list", "--first-parent", "--timestamp", "--parents", "--ignore-missing", head, f"^{start.head}"
    )
    base = head
    has_merged = False
    for line in history.splitlines():
        committed_at, _, *parents = line.split()
        if int(committed_at) < start.time or not parents:
            break
        base = parents[0]
        has_merged = has_merged or len(parents) > 1
    # What a merge of the default branch brought in is not the agent's either.
    fork = _fork_point(git) if has_merged else None
    if fork and fork != head and not git.is_ancestor(fork, base):
        return fork
    return base


def _fork_point(git: Git) -> str | None:
    """Where the work left the default branch. On that branch itself, it is the last commit that was pushed."""
    try:
        default = default_branch(git)
    except MeasureError:
        return None
    refs = [f"refs/remotes/origin/{default}", f"refs/remotes/upstream/{default}"]
    if git.branch() != default:
        refs.append(f"refs/heads/{default}")
    tips = git.text("for-each-ref", "--format=%(objectname)", *refs).split()
    return git.merge_base("HEAD", *tips)


def _stamp(path: Path) -> str:
    try:
        status = path.lstat()
    except OSError:
        return "absent"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
