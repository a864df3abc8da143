"""Counts the revisions of a plan and its state that ended in DRIFT since the last CLEAN."""

import hashlib
from contextlib import suppress

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.files import write_text
from pytest_driftgate.rules.rule import Case

MOST_CYCLES = 3


def count_cycle(case: Case, *, drifts: bool) -> int:
    """The same revision counts once, however often it is run. The file holds one digest a line."""
    revision = _digest(case.plan.text.split(), case.state.content)
    with suppress(MeasureError):  # where nothing can be written, each run is the first
        path = case.project.cache_dir / "cycles" / _digest(case.project.relative(case.state.path))
        earlier = path.read_text("ascii", "replace").split() if path.is_file() else []
        revisions = list(dict.fromkeys([*earlier, revision])) if drifts else []
        if revisions != earlier:
            write_text(path, "\n".join(revisions))
        return len(revisions)
    return int(drifts)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
