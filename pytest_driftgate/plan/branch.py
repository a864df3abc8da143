"""What the change since the base did to plan files and state files."""

import os
from functools import cached_property
from pathlib import Path

from pytest_driftgate.plan.places import is_archived, unarchived
from pytest_driftgate.project import Project
from pytest_driftgate.repo.change import Change, ChangedFile, diff_work_tree

MARKDOWN_SUFFIXES = (".md", ".markdown")


class Branch:
    """Raises `MeasureError` wherever it needs a base and the clone has none."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._git = project.git

    @property
    def change(self) -> Change | None:
        return self._project.change_if_any

    @property
    def base(self) -> str:
        if self.change is None and self._git.head is not None:
            return self._git.head
        return self._project.change.base

    def is_edited(self, path: Path) -> bool:
        """Added or edited, and not merely moved. A file that git does not track is new."""
        old_name = self.old_name(path)
        if old_name is None or self.change is None:
            return True
        file = self._changed.get(self.name_of(path))
        is_new_link = path.is_symlink() and self._project.relative(path) in self._changed
        return is_new_link or (file is not None and not file.only_moved)

    def name_of(self, path: Path) -> str:
        """The name under which git holds the file's text, which for a link is its target's."""
        return self._project.relative(Path(os.path.realpath(path)))

    def old_name(self, path: Path) -> str | None:
        name = self.name_of(path)
        if name in self._changed:
            return self._changed[name].old_path
        return name if name in self._tracked else None

    def removed(self) -> list[str]:
        """The files that are gone, and not moved."""
        moved = {file.old_path for file in self._changed.values()}
        files = self.change.files if self.change else ()
        return [file.names[0] for file in files if file.path is None and file.old_path not in moved]

    def archived(self) -> dict[str, str]:
        """The Markdown files that the change puts in an archive, each with the path that it had while open."""
        origins = {}
        for name, file in self._changed.items():
            if name.lower().endswith(MARKDOWN_SUFFIXES) and is_archived(name) and not is_archived(file.old_path or ""):
                origins[name] = file.old_path or unarchived(name)
        return origins

    def old_text(self, old_name: str) -> str:
        content = self._git.run("cat-file", "blob", f"{self.base}:./{old_name}")
        return content.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")

    def origin(self, path: Path) -> str | None:
        """The last commit before a plan of the base was written. Work on the plan comes after it."""
        old_name = self.old_name(path)
        if old_name is None:
            return None
        log = self._git.ask("log", "--follow", "--format=%H %P", self.base, "--", f":(literal){old_name}")
        if not log:
            return None
        first_commit, *parents = log.splitlines()[-1].split()
        return parents[0] if parents else first_commit

    @cached_property
    def _tracked(self) -> set[str]:
        return set(self._git.tracked_files())

    @cached_property
    def _changed(self) -> dict[str, ChangedFile]:
        """By today's name."""
        if self.change is None:
            return {}
        files = list(self.change.files)
        gone = [file.names[0] for file in files if file.path is None]
        if any(name.lower().endswith(MARKDOWN_SUFFIXES) for name in gone):
            # The change leaves out untracked Markdown, so a plan moved by a plain `mv` would look new.
            untracked = [name for name in self._git.untracked_files() if name.lower().endswith(MARKDOWN_SUFFIXES)]
            files += diff_work_tree(self._git, self.change.base, untracked)
        return {file.path: _paired_with_its_open_form(file, gone) for file in files if file.path}


def _paired_with_its_open_form(file: ChangedFile, gone: list[str]) -> ChangedFile:
    """Ticking a plan changes nearly every line, so git sees no move when it is archived too."""
    if file.old_path is None and file.path is not None and unarchived(file.path) in gone:
        return ChangedFile(unarchived(file.path), file.path)
    return file
