"""An edit of some code leaves a trace: in its file, in one that uses it, or in one that it uses."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace

from pytest_driftgate.drift.checks.outcome import CARRY_OUT, Outcome, not_done, reinterpreted
from pytest_driftgate.drift.checks.verify import Checked
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.edits import Edits
from pytest_driftgate.plan.claims.claim import Claim, NameClaim, PathClaim
from pytest_driftgate.repo.paths import is_code_path, may_be_a_migration
from pytest_driftgate.results.spec import Category, Severity


def with_traceless_edits(context: CheckContext, checked: list[Checked]) -> list[Checked]:
    """For the steps whose words do not say what shows them to be done. Each gets one gap at most."""
    edits = Edits(context, context.history.work)
    reported = {entry.line for entry in checked if entry.outcome.severity is Severity.HIGH}
    result = []
    for entry in checked:
        undone = None if entry.line in reported else _undone(context, edits, entry)
        if undone and undone.severity is Severity.HIGH:
            reported.add(entry.line)
        result.append(replace(entry, outcome=undone or entry.outcome))
    return result


def _undone(context: CheckContext, edits: Edits, entry: Checked) -> Outcome | None:
    claim, path = entry.claim, entry.outcome.path
    if claim is None or path is None or entry.outcome.category is not Category.CONFIRMED:
        return None
    if not _is_edited_code(context, claim, path) or context.now.lines(path) != context.history.work.lines(path):
        return None
    if any(edits.is_worked_on(claim, file) for file in set(_files_that_may_show_it(context, edits, claim))):
        return None
    state = f"{path} {edits.why_not_worked_on(path)}. No code that it uses, or that uses it, has changed."
    if claim.has_an_unknown_verb:
        return reinterpreted(f"{state} So the step is done only if it asks for no edit.", CARRY_OUT, path)
    return not_done(state, path)


def _is_edited_code(context: CheckContext, claim: Claim, path: str) -> bool:
    if not claim.is_edited_by_its_step or not is_code_path(path) or path not in context.now.ids:
        return False
    if isinstance(claim, NameClaim):
        return claim.is_written_as_code and path in context.now.definers(claim.name)
    return isinstance(claim, PathClaim)


def _files_that_may_show_it(context: CheckContext, edits: Edits, claim: Claim) -> Iterator[str]:
    trees = context.now, context.history.work
    around = context.around(claim)
    own_files = set()
    for named in (claim, *around.neighbours):
        if isinstance(named, NameClaim):
            own_files.update(context.now.definers(named.name))
            yield from (path for tree in trees for path in tree.holders(named.name))
        elif isinstance(named, PathClaim):
            own_files.update(path for tree in trees for path in context.candidates(named, tree))
            yield from (path for tree in trees for path in tree.holders(_module_name(named.target)))
    yield from own_files
    yield from (path for path in edits.may_differ if not own_files.isdisjoint(context.now.holders(_module_name(path))))
    # Settings or a migration may do the work. No plan need name those, so they may be any step's.
    unnamed = edits.in_this_change - context.named_files
    yield from (path for path in unnamed if not path.endswith((".py", ".md")) or may_be_a_migration(path))
    # Only a list of files that stands apart is the whole task's. The other steps of a section have their own.
    listed = [file for file in around.task_files if file.is_listed]
    yield from (path for file in listed for tree in trees for path in context.candidates(file, tree))


def _module_name(path: str) -> str:
    return posixpath.basename(posixpath.splitext(path.rstrip("/"))[0].removesuffix("/__init__"))
