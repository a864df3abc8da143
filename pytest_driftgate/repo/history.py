"""What git remembers: when each line of a plan was written, and where files went."""

import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cached_property, partial
from pathlib import PureWindowsPath
from typing import NamedTuple

from pytest_driftgate.repo.change import NAME_STATUS, ChangedFile, diff_work_tree, parse_name_status
from pytest_driftgate.repo.contents import Contents
from pytest_driftgate.repo.git import Git, GitError, MissingObject
from pytest_driftgate.repo.tree import Tree, commit_tree, work_tree

_BLAME_ENTRY = re.compile(r"^([0-9a-f]{40,64}) \d+ (\d+) (\d+)\n((?:(?!filename ).*\n)*)filename (.*)", re.MULTILINE)
_BLAME_TIMES = re.compile(r"^author-time (\d+)$.*^committer-time (\d+)$", re.MULTILINE | re.DOTALL)
_MOST_COMMITS_REBASED_OVER = 500
_MOST_RENAMES_IN_A_ROW = 12
_PATHS_IN_ONE_CALL = 200


class Rebase(NamedTuple):
    """The tip of the branch that a commit was rebased onto, when that commit was written and when it was rebased."""

    before: str
    after: str


class History:
    def __init__(self, git: Git, is_ours: Callable[[str], bool]) -> None:
        self.git = git
        self._is_ours = is_ours
        self._contents = Contents(git)
        self.work = work_tree(git, self._contents, is_ours)
        self._trees: dict[str, Tree] = {}
        self._parents: dict[str, str | None] = {}
        self._written_at: dict[str, int] = {}  # of the blamed commits that were rewritten later
        self._rebases: dict[str, Rebase | None] = {}
        self._steps: dict[str, dict[str, str | None]] = {}
        self._renames: dict[tuple[str, str | None], dict[str, str]] = {}

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._trees[commit] = commit_tree(self.git, self._contents, commit, self._is_ours)
        return self._trees[commit]

    def parent(self, commit: str) -> Tree | None:
        if commit not in self._parents:
            self._parents[commit] = self.git.commit(f"{commit}^")
        parent = self._parents[commit]
        return self.tree(parent) if parent else None

    def line_commits(self, path: str) -> dict[int, str]:
        """The commit that last changed each line, less lines that are uncommitted or older than a shallow clone."""
        if path not in self.work.ids or self.git.head is None:
            return {}
        return self._line_commits(path, None)

    def _line_commits(self, path: str, tip: str | None) -> dict[int, str]:
        commits = {}
        cut_off = set()
        additions = {}  # the name under which each commit added the file
        for commit, first, count, details, name in _BLAME_ENTRY.findall(self._blame(path, tip)):
            # git gives a commit's details only with its first entry.
            if "\nboundary\n" in details and self.git.is_shallow:
                cut_off.add(commit)
            if (times := _BLAME_TIMES.search(details)) and int(times[1]) < int(times[2]):
                self._written_at[commit] = int(times[1])
            is_committed = bool(commit.strip("0"))
            if is_committed and commit not in cut_off:
                for line in range(int(first), int(first) + int(count)):
                    commits[line] = commit
                if not re.search("^(?:previous |boundary$)", details, re.MULTILINE):
                    additions[commit] = name
        for commit, name in additions.items():
            with suppress(MissingObject):
                commits |= self._from_before_its_deletion(path, tip, commit, name, commits)
        return commits

    def _from_before_its_deletion(
        self, path: str, tip: str | None, addition: str, name: str, commits: dict[int, str]
    ) -> dict[int, str]:
        """Blame stops at the commit that added a file, though that may only have brought it back."""
        name = name.removeprefix(self.git.prefix)
        options = ("-1", "--format=%H", "--no-follow", "--no-renames", "--diff-filter=D")
        deletion = self.git.ask("log", *options, addition, "--", f":(literal){name}")
        last_held = self.git.commit(f"{deletion}^") if deletion else None
        if last_held is None:
            return {}
        old = self.tree(last_held).lines(name)
        if old != self.tree(addition).lines(name):
            return {}  # it may be another file of that name, made from the same template
        same = _same_lines(old, (self.tree(tip) if tip else self.work).lines(path))
        old_commits = self._line_commits(name, last_held)
        restored = {line: was for line, was in same.items() if commits.get(line) == addition}
        return {line: old_commits[was] for line, was in restored.items() if was in old_commits}

    def rebase_of(self, commit: str) -> Rebase | None:
        """For a commit of `line_commits`. A rebase keeps the author's date, so it shows as ancestors that are newer."""
        if commit in self._written_at and commit not in self._rebases:
            self._rebases[commit] = self._find_rebase(commit, self._written_at[commit])
        return self._rebases.get(commit)

    def _find_rebase(self, commit: str, written_at: int) -> Rebase | None:
        log = self.git.ask("log", "--first-parent", f"-{_MOST_COMMITS_REBASED_OVER}", "--format=%H %at %ct", commit)
        ancestors = [line.split() for line in (log or "").splitlines()[1:]]
        after = next((name for name, written, _ in ancestors if int(written) > written_at), None)
        before = next((name for name, _, committed in ancestors if int(committed) <= written_at), None)
        return Rebase(before, after) if before and after else None

    def ever_held(self, path: str, word: str, now: Tree) -> bool:
        tip = now.commit or self.git.head
        return bool(tip and self.git.ask("log", "-1", "--format=%H", f"-S{word}", tip, "--", f":(literal){path}"))

    def trace(self, paths: Iterable[str], now: Tree) -> None:
        """Learn, in a few calls for all of them, each rename or deletion that took these paths away."""
        tip = now.commit or self.git.head
        if tip is None:
            return
        steps = self._steps.setdefault(tip, {})
        waiting = set(paths)
        for _ in range(_MOST_RENAMES_IN_A_ROW):
            batch = sorted(path for path in waiting if path not in steps and path not in now.ids)
            steps.update(dict.fromkeys(batch))
            for start in range(0, len(batch), _PATHS_IN_ONE_CALL):
                steps.update(self._last_removals(tip, batch[start : start + _PATHS_IN_ONE_CALL]))
            waiting = {successor for path in batch if (successor := steps[path])}

    def successor(self, path: str, since: Tree | None, now: Tree) -> str | None:
        """The file of `now` that git's renames lead to."""
        if self.git.head is None:
            return None
        if since is not None and since.commit and (renamed := self._renames_between(since.commit, now).get(path)):
            return renamed
        self.trace([path], now)
        uncommitted = {} if now.commit else self._renames_between(self.git.head, now)
        for _ in range(_MOST_RENAMES_IN_A_ROW):
            following = uncommitted.get(path) or self._steps[now.commit or self.git.head].get(path)
            if following is None or following in now.ids:
                return following
            path = following
        return None

    def _blame(self, path: str, tip: str | None) -> str:
        # The commits to ignore are one user's setting, which CI lacks. git also fails where their file is missing.
        options = ("--incremental", "-w", "-M", "--no-textconv", "--no-ignore-revs-file")
        try:
            return os.fsdecode(self.git.run("blame", *options, *filter(None, [tip]), "--", path))
        except GitError as error:
            if "no such path" in str(error):  # not committed yet
                return ""
            raise

    def _last_removals(self, tip: str, paths: list[str]) -> dict[str, str | None]:
        options = ("--format=", "--full-diff", "--no-follow", "--diff-filter=RD", *NAME_STATUS)
        inside = [path for path in paths if _is_inside(path)]
        if not inside:
            return {}

        def removals(*renames: str) -> list[ChangedFile]:
            command = ("log", *options, *renames, tip, "--", *inside)
            return parse_name_status(self.git.run(*command, env={"GIT_LITERAL_PATHSPECS": "1"}))

        oldest_first = reversed(_with_the_renames_in_reach(removals))
        return {file.old_path: file.path for file in oldest_first if file.old_path in paths and file.old_path}

    def _renames_between(self, commit: str, now: Tree) -> dict[str, str]:
        if (commit, now.commit) not in self._renames:
            files = _with_the_renames_in_reach(partial(self._diff, commit, now))
            self._renames[commit, now.commit] = {
                f.old_path: f.path for f in files if f.old_path and f.path and f.old_path != f.path
            }
        return self._renames[commit, now.commit]

    def _diff(self, commit: str, now: Tree, *renames: str) -> list[ChangedFile]:
        if now.commit is None:
            return diff_work_tree(self.git, commit, self._untracked, *renames)
        return parse_name_status(self.git.run("diff", *NAME_STATUS, *renames, commit, now.commit, "--"))

    @cached_property
    def _untracked(self) -> list[str]:
        return [path for path in self.git.untracked_files() if path in self.work.ids]


def _same_lines(old: list[str], new: list[str]) -> dict[int, int]:
    """The old number of each line that both hold, by its new one."""
    runs = SequenceMatcher(None, old, new).get_matching_blocks()
    return {run.b + offset: run.a + offset for run in runs for offset in range(1, run.size + 1)}


def _with_the_renames_in_reach(changes: Callable[..., list[ChangedFile]]) -> list[ChangedFile]:
    """A partial clone may lack a file to compare. An edited file that moved is then gone, which is a finding too."""
    try:
        return changes()
    except MissingObject:
        return changes("--find-renames=100%")  # this reads no content


def _is_inside(path: str) -> bool:
    """A plan may cite any text, and git fails on what is no path of the project."""
    return bool(path) and "\0" not in path and not PureWindowsPath(path).anchor and ".." not in path.split("/")
