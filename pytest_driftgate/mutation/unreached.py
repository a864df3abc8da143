"""Which lines that no test runs are worth reporting, by coverage.py's idea of a statement."""

import os
import warnings
from collections.abc import Collection
from pathlib import Path

from pytest_driftgate.mutation.source import SourceFile

_SETTINGS = (".coveragerc", ".coveragerc.toml", "setup.cfg", "tox.ini", "pyproject.toml")


def reportable_lines(root: Path, file: SourceFile, unreached: Collection[int]) -> list[int]:
    """Those of the `unreached` lines of `file` that coverage.py would report as missing.

    That leaves out what the project at `root` excludes, such as `# pragma: no cover` and `exclude_also`,
    and what compiles to nothing, such as `global`. The probes have shown what ran, so nothing is traced.
    """
    if not unreached:
        return []
    from coverage.exceptions import CoverageException
    from coverage.parser import PythonParser

    parser = PythonParser(text=file.text, filename=file.path, exclude=_exclusions(root))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # the project's own invalid escapes are not ours to report
            parser.parse_source()
    except (CoverageException, SyntaxError):
        return sorted(unreached)
    return sorted(line for line in unreached if parser.first_line(line) in parser.statements)


def _exclusions(root: Path) -> str:
    """Settings that coverage.py rejects exclude only what it does by default."""
    from coverage.config import CoverageConfig
    from coverage.exceptions import CoverageException

    config = CoverageConfig()
    for name in filter(None, [os.environ.get("COVERAGE_RCFILE"), *_SETTINGS]):
        candidate = CoverageConfig()
        try:
            if candidate.from_file(str(root / name), warn=lambda message: None, our_file=name not in _SETTINGS[2:]):
                config = candidate
                break
        except (CoverageException, ValueError):
            break
    return "|".join(f"(?:{pattern})" for pattern in [*config.exclude_list, *config.exclude_also])
