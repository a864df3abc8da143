"""Counts the revisions of a plan and its state that ended in DRIFT since the last CLEAN."""

import hashlib

from pytest_driftgate.rules.rule import Case

MOST_CYCLES = 3


def count_cycle(case: Case, *, drifts: bool) -> int:
    """The same revision counts once, however often it is run. The file holds one digest a line."""
    revision = _digest(case.plan.text.split(), case.state.content)
    with case.project.store.noting_failure():  # where nothing can be written, each run is the first
        folder = case.project.store.cache().folder("cycles")
        path = folder.path / _digest(case.project.relative(case.state.path))
        earlier = path.read_text("ascii", "replace").split() if path.is_file() else []
        revisions = list(dict.fromkeys([*earlier, revision])) if drifts else []
        if revisions != earlier:
            folder.store(path.name, "\n".join(revisions))
        return len(revisions)
    return int(drifts)


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]
