"""Undo what a run left in a sandbox, so that it cannot fail the next run."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from pytest_driftgate.sandbox.writes import Writes
from pytest_driftgate.storage.own_folder import OwnFolder

_Stamp = tuple[int, int, int]
_NOT_RESTORED = ("__pycache__", ".git")


class Restorer:
    def __init__(self, folder: OwnFolder, watched: Sequence[Path], pristine: Mapping[Path, Path]) -> None:
        """`watched` are folders in `folder`. `pristine` maps those that are copies to what they were copied from."""
        self._folder = folder
        self._watched = [str(path) for path in watched]
        self._pristine = pristine
        self._known: dict[str, _Stamp] = {}
        self._writes = Writes()
        self._put_back: set[str] = set()

    def remember(self) -> None:
        """Take the files as they are now for the state that `reset` returns to."""
        self._known = dict(self._scan())
        self._put_back.clear()
        self._watch()

    def expect(self, path: Path) -> None:
        """We wrote to this file ourselves, and have put it back."""
        self._put_back.add(str(path))

    def is_altered(self) -> bool:
        return dict(self._scan()) != self._known

    def reset(self) -> None:
        expected, self._put_back = self._put_back, set()
        if not self._writes.happened(expected):
            return
        found = dict(self._scan())
        for path, stamp in found.items():
            known = self._known.get(path)
            if known is None or stat.S_IFMT(known[0]) != stat.S_IFMT(stamp[0]):
                with suppress(OSError):
                    self._folder.remove(self._name(path))
        for path, stamp in self._known.items():  # a folder comes before what it holds
            if found.get(path) != stamp:
                with suppress(OSError):
                    self._restore(Path(path), stamp)
        self._watch()

    def _restore(self, path: Path, stamp: _Stamp) -> None:
        name = self._name(path)
        if stat.S_ISDIR(stamp[0]):
            self._folder.folder(name)
            self._folder.set_mode(name, stamp[0])
            return
        for copy, original in self._pristine.items():
            if path.is_relative_to(copy):
                source = original / path.relative_to(copy)
                if _stamp(source.lstat()) == stamp:  # else collecting the tests changed it
                    self._folder.copy_in(source, name)

    def _name(self, path: str | Path) -> Path:
        return Path(path).relative_to(self._folder.path)

    def _watch(self) -> None:
        self._writes.watch([path for path, stamp in self._known.items() if stat.S_ISDIR(stamp[0])])

    def _scan(self) -> Iterator[tuple[str, _Stamp]]:
        waiting = list(self._watched)
        while waiting:
            path = waiting.pop()
            with suppress(OSError):
                status = os.lstat(path)
                yield path, _stamp(status)
                if stat.S_ISDIR(status.st_mode):
                    if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:  # else nothing in it could be put back
                        self._folder.set_mode(self._name(path), status.st_mode | stat.S_IRWXU)
                    waiting += [entry.path for entry in os.scandir(path) if entry.name not in _NOT_RESTORED]


def _stamp(status: os.stat_result) -> _Stamp:
    if stat.S_ISDIR(status.st_mode):
        return status.st_mode, 0, 0
    return status.st_mode, status.st_size, status.st_mtime_ns
