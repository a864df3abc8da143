"""Chooses the base: the commit that holds the code before the change."""

from collections.abc import Callable
from typing import NamedTuple

from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.repo import ci
from pytest_driftgate.repo.git import Git

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_NAME_ONE = "Name the code before the change with --drift-base=REF."


class Base(NamedTuple):
    commit: str
    reason: str


def choose_base(git: Git, ref: str | None, has_uncommitted_changes: Callable[[], bool]) -> Base:
    if git.missing:
        raise MeasureError(f"This gate compares the work tree with a commit, and needs git. {git.missing}")
    if git.head is None:
        raise MeasureError("This gate compares the work tree with a commit, and the repository has none yet.")
    request = ci.request()
    # An agent that works on a pull request asks for its uncommitted changes alone.
    if ref == "HEAD" and (request is None or has_uncommitted_changes()):
        return Base(git.head, "asked for as HEAD")
    if request is None:
        return _of_branch(git, git.head, has_uncommitted_changes) if ref is None else _as_asked(git, git.head, ref)
    _require_checkout_of(git, request)
    base = _of_request(git, git.head, request) if ref is None else _as_asked(git, git.head, ref)
    if base.commit == git.head:
        raise MeasureError(
            f"This run is for a {request.kind}, but HEAD is its own base ({git.head[:10]}, {base.reason}), so "
            f"nothing would be checked. Check out the {request.kind}, not its target. One that is empty or "
            "already merged has nothing to check."
        )
    return base


def named_commit(git: Git, ref: str, option: str) -> str:
    commit = git.commit(ref)
    if commit is None:
        hint = " This clone is shallow; run: git fetch --unshallow" if git.is_shallow else ""
        raise InputError(f"{option}: '{ref}' is not a commit in this repository.{hint}")
    return commit


def default_branch(git: Git) -> str:
    return _Branches(git).default()


class _Branches:
    """All of them, read in one call."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._tips: dict[str, str] = {}
        self._aliases: dict[str, str] = {}
        listing = git.text("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes")
        for line in filter(None, listing.split("\n")):
            ref, commit, *alias = line.rstrip(" ").split(" ")
            self._tips[ref] = commit
            if alias:
                self._aliases[ref] = alias[0]
        remotes = {ref.split("/")[2] for ref in self._tips if ref.startswith("refs/remotes/")}
        # Among several remotes, the others are colleagues' forks, whose branches may hold part of this change.
        self._remotes = sorted(remotes) if len(remotes) == 1 else ["origin", "upstream"]

    def tips(self, branch: str) -> list[str]:
        refs = [*(f"refs/remotes/{remote}/{branch}" for remote in self._remotes), f"refs/heads/{branch}"]
        return list(dict.fromkeys(self._tips[ref] for ref in refs if ref in self._tips))

    def default(self) -> str:
        if stated := ci.default_branch() or self._remote_head():
            return stated
        for name in _USUAL_DEFAULT_BRANCHES:
            if self.tips(name):
                return name
        if len(self._tips) == 1 and not self._git.text("remote"):
            return next(iter(self._tips)).removeprefix("refs/heads/")
        raise MeasureError(f"Cannot tell which branch is the default one. {self._advice()}")

    def _advice(self) -> str:
        remote = self._remotes[0]
        if not self._git.setting(f"remote.{remote}.url") or self._fetches_every_branch(remote):
            return _NAME_ONE
        deepen = " --unshallow" if self._git.is_shallow else ""
        fetch = f'git fetch{deepen} {remote} "+refs/heads/*:refs/remotes/{remote}/*"'
        return f"{_NAME_ONE} This clone was made of one branch. For the others, run: {fetch}"

    def _fetches_every_branch(self, remote: str) -> bool:
        return "*" in (self._git.ask("config", "--get-all", f"remote.{remote}.fetch") or "")

    def _remote_head(self) -> str | None:
        """git does not list one that names a branch which is gone, as it does after a rename."""
        remote = self._remotes[0]
        ref = self._aliases.get(f"refs/remotes/{remote}/HEAD")
        # A clone of a single branch calls that branch origin/HEAD, whatever the real default is.
        if ref and self._fetches_every_branch(remote):
            return ref.removeprefix(f"refs/remotes/{remote}/")
        return None


def _as_asked(git: Git, head: str, ref: str) -> Base:
    named = named_commit(git, ref, "--drift-base")
    fork = _fork(git, head, [named])
    if fork in (None, named):
        return Base(named, f"asked for as {ref}")
    return Base(str(fork), f"where HEAD left {ref}, which was asked for")


def _require_checkout_of(git: Git, request: ci.Request) -> None:
    if request.checks_out_target and request.head and not _holds(git, request.head):
        raise MeasureError(
            f"This checkout does not hold the pull request's last commit ({request.head[:10]}), so nothing of it "
            "would be checked. The event pull_request_target checks out the target. Run on pull_request instead: "
            "the gates run the request's code, which must not get the secrets of pull_request_target."
        )


def _of_request(git: Git, head: str, request: ci.Request) -> Base:
    if request.head:
        parents = git.text("rev-parse", f"{head}^@").split()
        if parents[1:] == [request.head]:
            return Base(parents[0], f"where the {request.kind} was merged into {request.target}")
    if request.base and (commit := git.commit(request.base)):
        return Base(commit, request.base_is)
    tips = _Branches(git).tips(request.target)
    if request.earlier_tip and (earlier := git.commit(request.earlier_tip)) and _holds(git, request.head):
        # A branch of the target's name may hold the request: in a fork, and once the request is merged.
        tips = [earlier, *(tip for tip in tips if not git.is_ancestor(head, tip))]
    return Base(_fork_point(git, head, request.target, tips), f"where the {request.kind} left {request.target}")


def _holds(git: Git, commit: str) -> bool:
    found = git.commit(commit)
    return found is not None and git.is_ancestor(found, "HEAD")


def _of_branch(git: Git, head: str, has_uncommitted_changes: Callable[[], bool]) -> Base:
    branches = _Branches(git)
    default = branches.default()
    tips = branches.tips(default)
    current = git.branch() or ci.branch()
    is_on_default = current == default if current else any(git.is_ancestor(head, tip) for tip in tips)
    if not is_on_default:
        return Base(_fork_point(git, head, default, tips), f"where this branch left {default}")
    push = ci.push()
    # In a run for a push, what is not committed is the work of an install step.
    if push is None and has_uncommitted_changes():
        return Base(head, f"HEAD, as the change on {default} is not committed")
    if push is not None and push.before:
        return _before_the_push(git, push.before, default)
    return Base(_parent(git), f"the commit before HEAD, as this is {default}")


def _fork_point(git: Git, head: str, branch: str, tips: list[str]) -> str:
    fork = _fork(git, head, tips)
    if fork is None:
        deepen = " --unshallow" if git.is_shallow else ""
        raise MeasureError(
            f"This clone does not hold the commit where the change left '{branch}'. "
            f"Run: git fetch{deepen} origin +{branch}:refs/remotes/origin/{branch}"
        )
    return fork


def _fork(git: Git, head: str, tips: list[str]) -> str | None:
    """During a merge of the target into the branch, the work tree holds the target's commits before HEAD does."""
    fork = git.merge_base(head, *tips)
    merging = git.commit("MERGE_HEAD") if fork else None
    merged = git.merge_base(merging, *tips) if merging else None
    return merged if fork and merged and git.is_ancestor(fork, merged) else fork


def _before_the_push(git: Git, before: str, branch: str) -> Base:
    commit = git.commit(before)
    if commit is None:
        raise MeasureError(f"This clone does not hold the commit before the push. Run: git fetch origin {before}")
    return Base(commit, f"{branch} before the push")


def _parent(git: Git) -> str:
    parent = git.commit("HEAD~1")
    if parent is None and git.is_shallow:
        raise MeasureError("This clone does not hold the commit before HEAD. Run: git fetch --deepen=1")
    if parent is None:
        raise MeasureError(f"The repository has one commit and no change since, so there is no base. {_NAME_ONE}")
    return parent
