"""Verdicts kept between runs, in files named by a digest of all that they depend on."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict
from typing import Any, TypeVar

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.files import write_text
from pytest_driftgate.project import CACHE_FOLDER, Project
from pytest_driftgate.results.load import rebuild

T = TypeVar("T")
_FILES_KEPT = 60


class Cache:
    """A file is replaced in one step and has a checksum, so a clash of two runs or damage is only a miss."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._folder = project.root / CACHE_FOLDER / "mutation"
        # Verdicts that come with a change are not ones that we reached.
        self._is_committed = bool(project.git.run("ls-files", "--", CACHE_FOLDER))

    def load(self, kind: type[T], key: str) -> T | None:
        path = self._folder / key
        with suppress(OSError, ValueError):
            checksum, _, text = path.read_text(encoding="ascii").partition("\n")
            if checksum == _checksum(key, text) and not self._is_committed:
                path.touch()
                return rebuild(kind, json.loads(text))
        return None

    def store(self, key: str, value: Any) -> None:
        text = json.dumps(asdict(value))
        with suppress(MeasureError, OSError):  # a cache that cannot be written costs only time
            _ = self._project.cache_dir  # asking for it makes the folder, and hides it from git
            write_text(self._folder / key, f"{_checksum(key, text)}\n{text}")
            for stale in sorted(self._folder.iterdir(), key=lambda path: path.stat().st_mtime)[:-_FILES_KEPT]:
                stale.unlink()


def _checksum(key: str, text: str) -> str:
    return hashlib.sha256(f"{key}{text}".encode()).hexdigest()
