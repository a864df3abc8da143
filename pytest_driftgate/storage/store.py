"""What a gate keeps in the project between runs: `.driftgate/` and the logs. A verdict never depends on keeping it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytest_driftgate.storage.own_folder import OwnFolder

CACHE_FOLDER = ".driftgate"


class Store:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._failures: dict[Path, str] = {}

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"Nothing was stored in {folder}: {reason}." for folder, reason in self._failures.items())

    def cache(self) -> OwnFolder:
        """Made on first use, with a .gitignore that covers all of it. Raises `OSError`."""
        folder = self.folder(self._root / CACHE_FOLDER)
        if not (folder.path / ".gitignore").exists():
            folder.store(".gitignore", "*\n")
        return folder

    def folder(self, path: Path) -> OwnFolder:
        """Raises `OSError`, also for a link in the project: a change could aim that at any folder."""
        if self._root in path.parents:
            return OwnFolder(self._root).folder(path.relative_to(self._root))
        return OwnFolder(Path(os.path.realpath(path)))

    @contextmanager
    def noting_failure(self, folder: Path | str = CACHE_FOLDER) -> Iterator[None]:
        """A read-only checkout gets its verdict, and a note."""
        try:
            yield
        except OSError as error:
            self._failures.setdefault(self._root / folder, error.strerror or str(error))
