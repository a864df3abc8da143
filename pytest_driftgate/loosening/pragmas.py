"""Finds the comments that a change adds to keep code from the floor."""

import re
from collections.abc import Iterator

from pytest_driftgate.project import Project
from pytest_driftgate.results.report import Loosening

_PRAGMA = re.compile(rb"#\s*pragma[:\s]?\s*no\s*(cover|mutate)", re.IGNORECASE)


def added_pragmas(project: Project) -> Iterator[Loosening]:
    """One for each source file that holds more of them than it did."""
    change = project.change
    marked = {}
    for file in change.files:
        if file.path and file.path.endswith(".py") and (found := _pragmas_in(project, file.path)):
            marked[file] = found
    earlier = project.git.files_at(change.base, [file.old_path for file in marked if file.old_path]) if marked else {}
    for file, found in marked.items():
        old_lines = [
            line.strip() for line in earlier.get(file.old_path or "", b"").splitlines() if _PRAGMA.search(line)
        ]
        added = len(found) - len(old_lines)
        if added > 0 and not project.is_test(file.names[-1]):
            first = next((number for number, line in found.items() if line not in old_lines), min(found))
            what = "a pragma that keeps" if added == 1 else f"{added} pragmas that keep"
            yield Loosening(file.names[-1], first, f"adds {what} code out of the floor's scores")


def _pragmas_in(project: Project, path: str) -> dict[int, bytes]:
    """Each line that holds one, by its number."""
    try:
        lines = (project.root / path).read_bytes().splitlines()
    except OSError:  # the floor says what it cannot read
        return {}
    return {number: line.strip() for number, line in enumerate(lines, 1) if _PRAGMA.search(line)}
