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
    paths = []
    for labels in (FILES_MODIFIED, _OTHER_FILES, TEST_FILES):
        if field := task.field(*labels):
            paths += paths_in(project, field.value)
    return paths


def clean_path(project: Project, text: str) -> str:
    """Relative to the root, with forward slashes and no line number or test name."""
    path = _file_part(text.strip().lstrip("@"))
    if path.startswith(("/", "~")):
        from_root = project.relative(project.locate(path))
        if not Path(from_root).is_absolute():
            return from_root
    return posixpath.normpath(path)


def paths_in(project: Project, value: str) -> list[str]:
    """The paths that a field lists, with or without backticks. Remarks in brackets or after a dash are left out."""
    paths = []
    for line in value.split("\n"):
        for token in _tokens_in(line):
            path = _file_part(token)
            if token.lower() not in ("n/a", "and/or") and _LOOKS_LIKE_PATH.fullmatch(path):
                paths.append(clean_path(project, path))
    return list(dict.fromkeys(paths))


def _tokens_in(line: str) -> list[str]:
    """Code spans, which may hold spaces, and then the bare words."""
    line = _LINK.sub(r"`\1`", line)  # first, or a link's target would pass for a remark
    line = _REMARK.sub("", line)
    tokens = _CODE_SPAN.findall(line)
    for word in re.split(r"[\s,;]+", _CODE_SPAN.sub(" ", line)):
        tokens.append(word.strip("*\"'[]").rstrip("."))
    return tokens


def _file_part(text: str) -> str:
    return _PLACE_IN_FILE.sub("", text.replace("\\", "/"))
