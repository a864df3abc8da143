"""Paths as plans and states spell them."""

import posixpath
import re
from pathlib import Path

from pytest_driftgate.plan.tasks import Task
from pytest_driftgate.project import Project

FILES_MODIFIED = ("files modified", "file modified", "modified files")
TEST_FILES = ("test files", "test file", "test file(s)")
_OTHER_FILES = ("files", "file", "create", "modify", "files created")
_REMARK = re.compile(r"(?<!\S)\([^()]*\)|\s[-–—#]+\s.*")
_CODE_SPAN = re.compile(r"`([^`]+)`")
_LINK = re.compile(r"\[[^\]]*\]\(([^)]*)\)")
_PLACE_IN_FILE = re.compile(r"::.*|:[A-Za-z_]\w*$|:L?\d[\d,L–—-]*$|#L\d.*")
_LOOKS_LIKE_PATH = re.compile(r".*(?:/.*|\w\.[A-Za-z]\w+|\w\.[chr])|[A-Z]\w+file")


def task_files(project: Project, task: Task) -> list[str]:
    """Those that it declares that it changes, its tests included."""
    fields = (task.field(*labels) for labels in (FILES_MODIFIED, _OTHER_FILES, TEST_FILES))
    return [path for field in fields if field for path in paths_in(project, field.value)]


def clean_path(project: Project, text: str) -> str:
    """Relative to the root, with forward slashes and no line number or test name."""
    path = _PLACE_IN_FILE.sub("", text.strip().lstrip("@").replace("\\", "/"))
    if path.startswith(("/", "~")) and not Path(project.relative(project.locate(path))).is_absolute():
        return project.relative(project.locate(path))
    return posixpath.normpath(path)


def paths_in(project: Project, value: str) -> list[str]:
    """The paths that a field lists, with or without backticks. Remarks in brackets or after a dash are left out."""
    tokens = []
    for line in value.split("\n"):
        line = _REMARK.sub("", _LINK.sub(r"`\1`", line))
        bare_words = re.split(r"[\s,;]+", _CODE_SPAN.sub(" ", line))
        tokens += _CODE_SPAN.findall(line)
        tokens += [word.strip("*\"'[]").rstrip(".") for word in bare_words]
    tokens = [token for token in tokens if token.lower() not in ("n/a", "and/or")]
    spelled = (_PLACE_IN_FILE.sub("", token.replace("\\", "/")) for token in tokens)
    return list(dict.fromkeys(clean_path(project, path) for path in spelled if _LOOKS_LIKE_PATH.fullmatch(path)))
