"""The `git` program, read-only. Paths are relative to the project root, which may be a subfolder."""

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from pytest_driftgate.errors import MeasureError

_SETTINGS = ("-c", "core.quotePath=false", "-c", "color.ui=false", "-c", "log.showSignature=false")


class GitError(MeasureError):
    pass


def split_paths(output: bytes) -> list[str]:
    """The fields of `-z` output."""
    return [os.fsdecode(name) for name in output.split(b"\0") if name]


def _inherited() -> dict[str, str]:
    """Less what git sets for a hook. With GIT_DIR alone, git would take the project's folder for the top."""
    for_hooks = {"GIT_INDEX_FILE", "GIT_PREFIX"}
    if "GIT_WORK_TREE" not in os.environ:
        for_hooks.add("GIT_DIR")
    return {name: value for name, value in os.environ.items() if name not in for_hooks}


class Git:
    def __init__(self, root: Path) -> None:
        self.root = root

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        command = ["git", *_SETTINGS, *args]
        environment = {**_inherited(), "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C", **(env or {})}
        try:
            done = subprocess.run(command, cwd=self.root, input=stdin, capture_output=True, env=environment)
        except OSError as error:
            raise GitError(f"Cannot run git: {error.strerror}. Install git, or add it to PATH.") from None
        if done.returncode:
            raise GitError(f"git {args[0]} failed in {self.root}: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def text(self, *args: str) -> str:
        return os.fsdecode(self.run(*args)).strip()

    def ask(self, *args: str) -> str | None:
        """The output of a query whose failure is an answer too."""
        try:
            return self.text(*args)
        except GitError:
            return None

    @cached_property
    def missing(self) -> str | None:
        """Why git cannot be used here, or None if it can."""
        try:
            self.run("rev-parse", "--show-toplevel")
        except GitError as error:
            return f"{self.root} is not in a git repository." if "not a git repository" in str(error) else str(error)
        return None

    @cached_property
    def head(self) -> str | None:
        return self.commit("HEAD")

    @cached_property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    @cached_property
    def prefix(self) -> str:
        """The project root's path within the repository, ending in a slash, or empty at the top."""
        return self.text("rev-parse", "--show-prefix")

    @cached_property
    def top(self) -> Path:
        return Path(self.text("rev-parse", "--show-toplevel"))

    def commit(self, ref: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")

    def is_ancestor(self, commit: str, of: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", commit, of) is not None

    def blob_ids(self, commit: str) -> dict[str, str]:
        """Each file of a commit, with the id of its content."""
        ids = {}
        for entry in split_paths(self.run("ls-tree", "-rz", commit)):
            header, path = entry.split("\t", 1)
            _mode, kind, object_id = header.split()
            if kind == "blob":  # not a submodule
                ids[path] = object_id
        return ids

    def read_blobs(self, ids: Iterable[str]) -> dict[str, bytes]:
        """The content of many objects in one call. One that the clone lacks is left out."""
        wanted = list(dict.fromkeys(ids))
        if not wanted:
            return {}
        output = self.run("cat-file", "--batch", stdin="\n".join([*wanted, ""]).encode())
        blobs, start = {}, 0
        for blob_id in wanted:
            end = output.index(b"\n", start)
            size, start = output[start:end].split()[-1], end + 1
            if size.isdigit():
                blobs[blob_id] = output[start : start + int(size)]
                start += int(size) + 1
        return blobs

    def tracked_files(self) -> list[str]:
        return list(dict.fromkeys(split_paths(self.run("ls-files", "-z"))))

    def untracked_files(self) -> list[str]:
        """Files that are neither tracked nor ignored, less virtual environments and build output."""
        paths = split_paths(self.run("ls-files", "-z", "--others", "--exclude-standard"))
        environments = tuple(path.removesuffix("pyvenv.cfg") for path in paths if path.endswith("/pyvenv.cfg"))
        made_by_tools = (*environments, "build/lib/", "mutants/", "node_modules/")
        return [path for path in paths if not path.startswith(made_by_tools) and "__pycache__/" not in path]

    def untracked_or_ignored(self) -> list[str]:
        """All that git does not track, sorted. A folder that holds nothing else is one entry, ending in a slash."""
        listing = ("ls-files", "-z", "--others", "--exclude-standard", "--directory")
        return sorted({*split_paths(self.run(*listing)), *split_paths(self.run(*listing, "--ignored"))})

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Those of the paths that a .gitignore rule covers, whether or not they exist."""
        if not paths or self.missing:
            return set()
        try:
            stdin = os.fsencode("".join(f"./{path}\0" for path in paths))
            output = self.run("check-ignore", "-z", "--stdin", stdin=stdin)
        except GitError:  # exit 1 means that none is ignored
            return set()
        return {path.removeprefix("./") for path in split_paths(output)}
