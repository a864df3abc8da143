"""The plans beside a plan, one of which may create what it builds on."""

import posixpath
from collections.abc import Iterable, Iterator
from itertools import islice

from pytest_driftgate.drift.lookup.intentions import Intentions
from pytest_driftgate.errors import InputError
from pytest_driftgate.plan.claims.claim import Claims
from pytest_driftgate.plan.claims.extract import extract_claims
from pytest_driftgate.plan.library import PlanLibrary
from pytest_driftgate.plan.status import has_ended
from pytest_driftgate.project import Project
from pytest_driftgate.repo.tree import Tree

_MOST_READ = 6  # of the plans beside it, and as many again of those next door


class Siblings:
    def __init__(self, project: Project, library: PlanLibrary) -> None:
        self._project = project
        self._library = library
        self._intentions: dict[str, Intentions | None] = {}

    def holding(self, work: Tree, claims: Claims, word: str) -> Iterator[tuple[str, Intentions]]:
        """The unfinished plans near this one that hold a word."""
        beside, next_door = [], []
        for path in work.ids:
            if not path.endswith(".md") or path == claims.plan.path:
                continue
            if _is_beside(path, claims):
                beside.append(path)
            elif _is_next_door(path, claims, work):
                next_door.append(path)
        next_door.sort(key=lambda path: not _is_pointed_to(path, claims))
        yield from self._among(_holders(work, beside, word))
        # Such folders pile up, so the ticks must tell which of them are still to be carried out.
        still_open = (path for path in _holders(work, next_door, word) if self._is_open(path))
        yield from self._among(still_open)

    def _among(self, paths: Iterable[str]) -> Iterator[tuple[str, Intentions]]:
        for path in islice(paths, _MOST_READ):
            if path not in self._intentions:
                self._intentions[path] = self._read(path)
            if (intentions := self._intentions[path]) is not None:
                yield path, intentions

    def _is_open(self, path: str) -> bool:
        try:
            return self._library.why_closed(self._project.locate(path)) is None
        except InputError:
            return False

    def _read(self, path: str) -> Intentions | None:
        try:
            plan = self._library.load(self._project.locate(path))
        except InputError:  # not the plan being checked, so not ours to complain of
            return None
        return None if has_ended(plan) else Intentions(extract_claims(plan))


def _holders(work: Tree, paths: Iterable[str], word: str) -> Iterator[str]:
    return (path for path in paths if word.encode() in work.contents.data(work.ids[path]))


def _is_beside(path: str, claims: Claims) -> bool:
    """A long plan keeps its tasks in a folder of their own, and points to them."""
    folder = posixpath.dirname(claims.plan.path)
    if posixpath.dirname(path) == folder:
        return True
    prefix = posixpath.join(folder, "")
    return path.startswith(prefix) and claims.spellings.has_path(path.removeprefix(prefix))


def _is_next_door(path: str, claims: Claims, work: Tree) -> bool:
    """Where each plan has a folder, the others are known by having the same file names, or by being pointed to."""
    folder = posixpath.dirname(claims.plan.path)
    parent = posixpath.dirname(folder)
    other_folder, name = posixpath.split(path)
    if not parent or posixpath.dirname(other_folder) != parent or name.lower() == "readme.md":
        return False
    return f"{folder}/{name}" in work.ids or _is_pointed_to(path, claims)


def _is_pointed_to(path: str, claims: Claims) -> bool:
    """By its own folder and its name, whatever stands before them."""
    return claims.spellings.has_path("/".join(path.split("/")[-2:]))
