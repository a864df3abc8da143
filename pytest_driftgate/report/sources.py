"""The files that a report speaks of, for the formats that show or locate them."""

import os
import tokenize
from contextlib import suppress
from pathlib import Path

from pytest_driftgate.project import Project


class Sources:
    def __init__(self, project: Project) -> None:
        self._project = project

    def text(self, name: str) -> str | None:
        """None where it cannot be read. A saved report may name any path, so only the project's and its plans' are."""
        project, path = self._project, self._project.locate(name)
        places = (project.root, *map(project.locate, project.settings.specs))
        with suppress(OSError, ValueError, SyntaxError):
            if any(Path(os.path.realpath(path)).is_relative_to(place.resolve()) for place in places):
                with tokenize.open(path) if path.suffix == ".py" else path.open(encoding="utf-8-sig") as file:
                    return file.read()
        return None

    def in_repository(self, name: str | None) -> str | None:
        """The path from the top of the repository, as CI systems want it. None for a file outside."""
        if name is None:
            return None
        path, git = self._project.locate(name), self._project.git
        top = self._project.root if git.missing else git.top
        return path.relative_to(top).as_posix() if path.is_relative_to(top) else None
