"""The content of files, read once however many commits share it, with an index of the words in it."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path

from pytest_driftgate.repo.git import Git
from pytest_driftgate.repo.python import Module, parse_python

UNREADABLE = "unreadable"  # the id of a link or a submodule, which may lead outside the project
_MAX_BYTES = 4_000_000
_SEPARATORS = bytes(byte if byte > 127 or chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256))


class Contents:
    """Content is known by an id: git's, or for a file that git does not hold, any unique text."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self.on_disk: dict[str, str] = {}
        self._blobs: dict[str, bytes] = {UNREADABLE: b""}
        self._lines: dict[str, list[str]] = {}
        self._modules: dict[str, Module | None] = {}
        self._indexed: set[str] = set()
        self._holders: defaultdict[bytes, list[str]] = defaultdict(list)
        self._spellings: tuple[list[bytes], list[bytes]] = ([], [])  # sorted forwards, and backwards

    def data(self, content_id: str) -> bytes:
        self.load([content_id])
        return self._blobs[content_id]

    def lines(self, content_id: str) -> list[str]:
        if content_id not in self._lines:
            lines = self.data(content_id).splitlines()
            self._lines[content_id] = [line.decode("utf-8-sig", "replace") for line in lines]
        return self._lines[content_id]

    def module(self, content_id: str) -> Module | None:
        if content_id not in self._modules:
            tree = parse_python("\n".join(self.lines(content_id)))
            self._modules[content_id] = Module(tree) if tree else None
        return self._modules[content_id]

    def load(self, ids: Iterable[str]) -> None:
        wanted = [content_id for content_id in ids if content_id not in self._blobs]
        from_git = self._git.read_blobs(content_id for content_id in wanted if content_id not in self.on_disk)
        for content_id in wanted:
            on_disk = self.on_disk.get(content_id)
            data = _read(self._git.root / on_disk) if on_disk else from_git.get(content_id, b"")
            self._blobs[content_id] = data[:_MAX_BYTES].removeprefix(b"\xef\xbb\xbf")

    def index(self, ids: Iterable[str]) -> None:
        fresh = set(ids) - self._indexed
        self.load(fresh)
        self._indexed |= fresh
        holders = self._holders
        for content_id in fresh:
            for word in set(self._blobs[content_id].translate(_SEPARATORS).split()):
                holders[word].append(content_id)

    def holding(self, word: str) -> list[str]:
        return self._holders.get(word.encode(), [])

    def words_like(self, word: str) -> list[str]:
        """Compares only with the words that start or end most alike, since a project has too many for all."""
        if len(self._spellings[0]) != len(self._holders):
            self._spellings = sorted(self._holders), sorted(known[::-1] for known in self._holders)
        alike: set[str] = set()
        for spellings, step in zip(self._spellings, (1, -1), strict=True):
            middle = bisect_left(spellings, word.encode()[::step])
            nearby = spellings[max(middle - 40, 0) : middle + 40]
            alike.update(known[::step].decode(errors="replace") for known in nearby)
        return get_close_matches(word, alike, n=8, cutoff=0.65)


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(min(path.stat().st_size, _MAX_BYTES))
    except OSError:
        return b""
