"""The files of the work tree or of a commit, searchable by path, word and definition."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pytest_driftgate.repo.contents import UNREADABLE, Contents
from pytest_driftgate.repo.git import Git, split_paths
from pytest_driftgate.repo.paths import is_code_path, is_test_path
from pytest_driftgate.repo.python import Module

_CONFIG_SUFFIXES = (".toml", ".yaml", ".yml", ".cfg", ".ini")
_REGULAR_FILE = "100"  # how the modes of regular files start


@dataclass(frozen=True)
class Place:
    path: str
    line: int


class Tree:
    def __init__(self, contents: Contents, ids: dict[str, str], commit: str | None = None) -> None:
        self.contents = contents
        self.ids = ids
        self.commit = commit
        self._holders: dict[str, list[str]] = {}
        self._definers: dict[str, list[str]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self.ids or path in self.folders

    def lines(self, path: str) -> list[str]:
        return self.contents.lines(self.ids[path]) if path in self.ids else []

    def module(self, path: str) -> Module | None:
        """None for a file that is absent, not Python, or not valid for this interpreter."""
        return self.contents.module(self.ids[path]) if path in self.ids and path.endswith((".py", ".pyi")) else None

    def quote(self, place: Place) -> str:
        text = "".join(self.lines(place.path)[place.line - 1 : place.line]).strip()
        return f"{place.path}:{place.line}: `{text[:160]}`" if text else f"{place.path}:{place.line} (a blank line)"

    def ending_in(self, tail: str) -> list[str]:
        """The files and folders whose path ends with these whole components."""
        same_name = self._by_name.get(posixpath.basename(tail), [])
        return [path for path in same_name if path == tail or path.endswith(f"/{tail}")]

    def holders(self, word: str) -> list[str]:
        """The code and config files in which a word occurs, sources before tests."""
        if word not in self._holders:
            searchable = self._searchable
            paths = (path for content_id in self.contents.holding(word) for path in searchable.get(content_id, ()))
            self._holders[word] = sorted(paths, key=self._rank.__getitem__)
        return self._holders[word]

    def definers(self, name: str) -> list[str]:
        """The Python files that seem to define a name. Only a parse can tell for sure, and that costs far more."""
        if name in self._definers:
            return self._definers[name]
        word = re.escape(name).encode()
        pattern = re.compile(rb"def %b\b|class %b\b|\n%b *(?::[^=\n]+)?=(?!=)" % (word, word, word))
        marks = [mark + name.encode() for mark in (b"def ", b"class ", b"\n")]
        found = []
        for path in self.holders(name):
            if not path.endswith(".py"):
                continue
            text = b"\n" + self.contents.data(self.ids[path])
            # Looking for plain text first spares most files the slower pattern.
            if any(mark in text for mark in marks) and pattern.search(text):
                found.append(path)
        self._definers[name] = found
        return found

    def definitions(self, name: str, paths: Iterable[str] | None = None, owner: str | None = None) -> Iterator[Place]:
        for path in self.definers(name) if paths is None else paths:
            if module := self.module(path):
                yield from (Place(path, found.line) for found in module.find(name, owner)[:1])
            elif path in self.definers(name) and (place := self.occurrence(name, path, r"(?:def |class |^)")):
                yield place

    def occurrence(self, word: str, path: str, after: str = r"\b") -> Place | None:
        pattern = re.compile(rf"{after}{re.escape(word)}\b")
        for number, line in enumerate(self.lines(path), 1):
            if word in line and pattern.search(line):
                return Place(path, number)
        return None

    @cached_property
    def folders(self) -> set[str]:
        folders: set[str] = set()
        for path in self.ids:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        return folders

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        index: dict[str, list[str]] = {}
        for path in sorted([*self.ids, *self.folders]):
            index.setdefault(path.rpartition("/")[2], []).append(path)
        return index

    @cached_property
    def _searchable(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path, content_id in self.ids.items():
            if path.endswith(_CONFIG_SUFFIXES) or is_code_path(path):
                paths.setdefault(content_id, []).append(path)
        self.contents.index(paths)
        return paths

    @cached_property
    def _rank(self) -> dict[str, tuple[bool, bool, str]]:
        return {p: (not p.endswith(".py"), is_test_path(p), p) for paths in self._searchable.values() for p in paths}


def work_tree(git: Git, contents: Contents, is_ours: Callable[[str], bool]) -> Tree:
    if git.missing:
        ids, loose = {}, list(_walk(git.root))
    else:
        ids = _ids(git.run("ls-files", "-z", "--stage"), field=1)
        loose = split_paths(git.run("diff-files", "-z", "--name-only", "--relative")) + git.untracked_files()
    for path in loose:
        file = git.root / path
        if file.is_file() and file.resolve().is_relative_to(git.root):
            ids[path] = f"work:{path}"
        elif os.path.lexists(file):
            ids[path.rstrip("/")] = UNREADABLE
        else:
            ids.pop(path, None)
    ids = {path: content_id for path, content_id in ids.items() if not is_ours(path)}
    contents.on_disk.update((content_id, path) for path, content_id in ids.items())
    return Tree(contents, ids)


def commit_tree(git: Git, contents: Contents, commit: str, is_ours: Callable[[str], bool]) -> Tree:
    ids = _ids(git.run("ls-tree", "-rz", commit), field=2)
    return Tree(contents, {path: content_id for path, content_id in ids.items() if not is_ours(path)}, commit)


def _ids(listing: bytes, field: int) -> dict[str, str]:
    """`field` says which word of an entry's header is the id."""
    ids = {}
    for entry in split_paths(listing):
        header, path = entry.split("\t", 1)
        ids[path] = header.split()[field] if header.startswith(_REGULAR_FILE) else UNREADABLE
    return ids


def _is_made_by_a_tool(folder: str) -> bool:
    return folder in (".git", ".hg", ".tox") or folder.endswith(("_cache", "cache__", "node_modules"))


def _walk(root: Path) -> Iterator[str]:
    for folder, children, names in os.walk(root):
        is_environment = "pyvenv.cfg" in names
        children[:] = [] if is_environment else [child for child in children if not _is_made_by_a_tool(child)]
        yield from (Path(folder, name).relative_to(root).as_posix() for name in names)
