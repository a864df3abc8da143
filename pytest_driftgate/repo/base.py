"""Chooses the base: the commit that holds the code before the change."""

import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from pytest_driftgate.errors import InputError, MeasureError
from pytest_driftgate.repo.git import Git

_USUAL_DEFAULT_BRANCHES = ("main", "master", "trunk", "develop")
_NAME_ONE = "Name the code before the change with --drift-base=REF."


def find_base(git: Git, ref: str | None, has_uncommitted_changes: Callable[[], bool]) -> str:
    if git.missing:
        raise MeasureError(f"This gate compares the work tree with a commit, and needs git. {git.missing}")
    if git.head is None:
        raise MeasureError("This gate compares the work tree with a commit, and the repository has none yet.")
    if ref is not None:
        named = named_commit(git, ref, "--drift-base")
        return git.ask("merge-base", git.head, named) or named
    target = os.environ.get("GITHUB_BASE_REF") or os.environ.get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
    if target:
        return _commit_in_variable(git, "CI_MERGE_REQUEST_DIFF_BASE_SHA") or _merge_base(git, target)
    default = default_branch(git)
    if not _is_on(git, default):
        return _merge_base(git, default)
    return git.head if has_uncommitted_changes() else _before_the_push(git)


def named_commit(git: Git, ref: str, option: str) -> str:
    commit = git.commit(ref)
    if commit is None:
        hint = " This clone is shallow; run: git fetch --unshallow" if git.is_shallow else ""
        raise InputError(f"{option}: '{ref}' is not a commit in this repository.{hint}")
    return commit


def _commit_in_variable(git: Git, name: str) -> str | None:
    return git.commit(os.environ[name]) if os.environ.get(name) else None


def _tips(git: Git, branch: str) -> list[str]:
    refs = (f"refs/remotes/origin/{branch}", f"refs/remotes/upstream/{branch}", f"refs/heads/{branch}")
    return git.text("for-each-ref", "--format=%(objectname)", *refs).split()


def _merge_base(git: Git, branch: str) -> str:
    tips = _tips(git, branch)
    base = git.ask("merge-base", "HEAD", *tips) if tips else None
    if base is None:
        deepen = " --unshallow" if git.is_shallow else ""
        raise MeasureError(
            f"This clone does not hold the commit where the change left '{branch}'. "
            f"Run: git fetch{deepen} origin +{branch}:refs/remotes/origin/{branch}"
        )
    return base


def default_branch(git: Git) -> str:
    stated = os.environ.get("CI_DEFAULT_BRANCH") or _github_event().get("repository", {}).get("default_branch")
    if stated:
        return str(stated)
    # A clone of a single branch calls that branch origin/HEAD, whatever the real default is.
    remote_head = git.ask("symbolic-ref", "--short", "refs/remotes/origin/HEAD")
    if remote_head and "*" in (git.ask("config", "--get-all", "remote.origin.fetch") or ""):
        return remote_head.removeprefix("origin/")
    for name in _USUAL_DEFAULT_BRANCHES:
        if _tips(git, name):
            return name
    branches = git.text("for-each-ref", "--format=%(refname:short)", "refs/heads").split()
    if len(branches) == 1 and not git.text("remote"):
        return branches[0]
    raise MeasureError(f"Cannot tell which branch is the default one. {_NAME_ONE}")


def _is_on(git: Git, branch: str) -> bool:
    current = git.ask("symbolic-ref", "--short", "HEAD") or os.environ.get("CI_COMMIT_BRANCH")
    if current:
        return current == branch
    return any(git.is_ancestor("HEAD", tip) for tip in _tips(git, branch))


def _before_the_push(git: Git) -> str:
    before = str(_github_event().get("before") or os.environ.get("CI_COMMIT_BEFORE_SHA") or "")
    if before.strip("0"):  # all zeros stands for a branch's first push
        commit = git.commit(before)
        if commit is None:
            raise MeasureError(f"This clone does not hold the commit before the push. Run: git fetch origin {before}")
        return commit
    parent = git.commit("HEAD~1")
    if parent is None and git.is_shallow:
        raise MeasureError("This clone does not hold the commit before HEAD. Run: git fetch --deepen=1")
    if parent is None:
        raise MeasureError(f"The repository has one commit and no change since, so there is no base. {_NAME_ONE}")
    return parent


def _github_event() -> dict[str, Any]:
    try:
        event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return {}
    return event if isinstance(event, dict) else {}
