"""Other copies of the project's files, which tests may import in place of the ones that are mutated."""

import ast
import os
from pathlib import Path

from pytest_driftgate.mutation.record import Observed
from pytest_driftgate.mutation.scope.names import bound
from pytest_driftgate.mutation.scope.sides import Sides
from pytest_driftgate.mutation.source import SourceFile, Sources


def imported_copy(sides: Sides, observed: Observed, root: Path, file: SourceFile) -> str | None:
    """The copy that the user's own run imported, if it did not import the file itself."""
    if os.path.realpath(root / file.path) in observed.imported.values():
        return None
    parts = file.path.removesuffix(".py").removesuffix("/__init__").split("/")
    for start in range(len(parts)):  # any folder may be the import root
        name = ".".join(parts[start:])
        other = observed.imported.get(name) if name != "__main__" else None  # that one is pytest's own
        if other and _is_a_copy(sides, root, file, Path(other)):
            return other
    return None


def _is_a_copy(sides: Sides, root: Path, file: SourceFile, other: Path) -> bool:
    """Two unrelated modules can share a name."""
    elsewhere = Sources(other.parent, [other.name])
    if elsewhere.content(other.name) in (sides.pre.content(file.path), sides.post.content(file.path)):
        return True
    root = root.resolve()
    if other.is_relative_to(root) and other.relative_to(root).as_posix() in sides.post.paths:
        return False  # a sibling that the project keeps, as in two services built alike
    # A copy may be older than either side.
    parsed = elsewhere.get(other.name)
    ours, theirs = _defined(file), _defined(parsed) if parsed else set()
    return bool(ours) and 2 * len(ours & theirs) >= len(ours | theirs)


def _defined(file: SourceFile) -> set[str]:
    """Its functions, or else its values."""
    values = (loose for loose in file.loose if not isinstance(loose.node, ast.Import | ast.ImportFrom))
    return {function.name for function in file.functions} or {name for value in values for name in bound(value)}
