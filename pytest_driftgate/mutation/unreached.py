"""Which lines that no test runs are worth reporting, by coverage.py's idea of a statement."""

from collections.abc import Collection
from pathlib import Path

from pytest_driftgate.mutation.exempt.coverage_settings import CoverageSettings
from pytest_driftgate.mutation.source import SourceFile, statements


def reportable_lines(root: Path, file: SourceFile, unreached: Collection[int]) -> list[int]:
    """Those of the `unreached` lines of `file` that coverage.py would report as missing.

    That leaves out what the project at `root` excludes, such as `# pragma: no cover` and `exclude_also`,
    and what compiles to nothing, such as `global`. The probes have shown what ran, so nothing is traced.
    """
    lines = CoverageSettings(root).lines(file) if unreached else None
    if lines is None:
        return sorted(unreached)
    return sorted(line for line in unreached if _first_line(file, line) in lines.measured)


def _first_line(file: SourceFile, line: int) -> int:
    """Where the innermost statement on a line starts. After a semicolon, that is where the one before it does."""
    spans = [(node.lineno, node.end_lineno or 0, hasattr(node, "body")) for node in statements(file.module)]
    starts = [first for first, last, is_compound in spans if first <= line <= last and not is_compound]
    return min(starts, default=line)
