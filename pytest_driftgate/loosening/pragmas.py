"""Finds the comments that a change adds to keep code from the floor."""

import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from pytest_driftgate.project import Project
from pytest_driftgate.results.report import Loosening

_MANUALS = ("docs/", "doc/")  # never mutated
_PRAGMA = re.compile(r"#\s*pragma[:\s]?\s*no\s*(cover|mutate)", re.IGNORECASE)


def added_pragmas(project: Project) -> Iterator[Loosening]:
    """One for each source file that holds more of them than it did."""
    change = project.change
    marked = {}
    for file in change.files:
        if file.path and file.path.endswith(".py") and not file.path.startswith(_MANUALS):
            with suppress(OSError):  # the floor says what it cannot read
                marked[file] = _pragmas_in((project.root / file.path).read_bytes())
    marked = {file: found for file, found in marked.items() if found and not project.is_test(file.names[-1])}
    earlier = project.git.files_at(change.base, [file.old_path for file in marked if file.old_path]) if marked else {}
    for file, found in marked.items():
        old_lines = list(_pragmas_in(earlier.get(file.old_path or "", b"")).values())
        added = len(found) - len(old_lines)
        if added > 0:
            first = next((number for number, line in found.items() if line not in old_lines), min(found))
            what = "a pragma that keeps" if added == 1 else f"{added} pragmas that keep"
            yield Loosening(file.names[-1], first, f"adds {what} code out of the floor's scores")


def _pragmas_in(source: bytes) -> dict[int, str]:
    """Each line that holds one, by its number."""
    lines = {}
    with suppress(SyntaxError, tokenize.TokenError, UnicodeError):
        for token in tokenize.tokenize(io.BytesIO(source).readline) if b"pragma" in source.lower() else ():
            if token.type == tokenize.COMMENT and _PRAGMA.search(token.string):
                lines[token.start[0]] = token.line.strip()
    return lines
