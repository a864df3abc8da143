"""git's names for the content of files. A big file is read again only when its size or times have changed."""

import hashlib
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pytest_driftgate.mutation.store.cache import Cache

_KEY = "big-files"
_BIG = 1 << 20
SECONDS_TO_SETTLE = 2.0
"""Some file systems keep times so coarsely that an edit soon after another leaves them as they were."""


@dataclass
class _Known:
    ids: dict[str, str] = field(default_factory=dict)
    """By the file's number, size and times."""


class BlobIds:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._used = _Known()

    def of(self, path: Path) -> str:
        """As git names content, so that a file gives the same digest before and after it is committed."""
        try:
            status = path.stat()
            if status.st_size < _BIG or time.time() - status.st_ctime < SECONDS_TO_SETTLE:
                return _read(path, status.st_size)
            # A tool can put the time of modification back, but not the time of change.
            stamp = f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            self._used.ids[stamp] = self._stored.ids.get(stamp) or _read(path, status.st_size)
            return self._used.ids[stamp]
        except OSError:
            return "absent"

    def keep(self) -> None:
        if self._used.ids and not self._used.ids.items() <= self._stored.ids.items():
            self._cache.store(_KEY, self._used)
            self._stored.ids.update(self._used.ids)

    @cached_property
    def _stored(self) -> _Known:
        return self._cache.load(_Known, _KEY) or _Known()


def _read(path: Path, size: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(b"blob %d\0" % size)).hexdigest()
