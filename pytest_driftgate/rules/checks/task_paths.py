"""Rule 4: each path that a task names exists, or that task or an earlier one creates it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from pytest_driftgate.drift.lookup.resolve import is_outside, same_tail
from pytest_driftgate.errors import MeasureError
from pytest_driftgate.plan.claims.claim import ClaimedAction, Claims, PathClaim
from pytest_driftgate.plan.claims.extract import extract_claims
from pytest_driftgate.plan.tasks import Task
from pytest_driftgate.project import Project
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.rules.paths import clean_path
from pytest_driftgate.rules.rule import Case


def check_task_paths(case: Case) -> Iterator[str]:
    project = case.project
    claims = extract_claims(case.plan)
    known = _files_of(project)
    for task in case.required_tasks():
        first_lines: dict[str, int] = {}
        for claim in _paths_of(task, claims):
            path = clean_path(project, claim.target)
            if _names_a_file(claim):
                first_lines.setdefault(path, claim.line)
            if _creates(claim):
                known.append(path)
        for path in _missing(project, first_lines, known):
            advice = f"Correct it, or write 'Create: {path}' in this task or an earlier one."
            yield case.at(first_lines[path], f"{path} does not exist. {advice}")


def _files_of(project: Project) -> list[str]:
    """Today's and the base's, since the fix may have removed a file that its plan names."""
    files = []
    if not project.git.missing:
        files += project.git.tracked_files()
        files += project.git.untracked_files()
    with suppress(MeasureError):  # the run reports a missing base on its own
        files += project.git.blob_ids(project.change.base)
    return files


def _paths_of(task: Task, claims: Claims) -> Iterator[PathClaim]:
    for block in task.section.blocks:
        for claim in claims.by_block[block]:
            if isinstance(claim, PathClaim):
                yield claim


def _missing(project: Project, paths: Iterable[str], known: list[str]) -> list[str]:
    missing = []
    for path in paths:
        if not project.locate(path).exists() and not any(same_tail(other, path.lstrip("/")) for other in known):
            missing.append(path)
    # A clone cannot tell whether an ignored file exists.
    ignored = project.git.ignored([path for path in missing if not path.startswith(("/", ".."))])
    return sorted(set(missing) - ignored)


def _names_a_file(claim: PathClaim) -> bool:
    if claim.action is ClaimedAction.DISOWNED or claim.is_hedged or claim.is_placeholder or is_outside(claim.target):
        return False
    # A bare `out.json` may be made at run time, and `text/csv` is no file.
    folder, _, name = claim.target.rpartition("/")
    return "." in name and (bool(folder) or name.endswith(".py") or claim.is_firm)


def _creates(claim: PathClaim) -> bool:
    """`Test files:` and "define x in a.py" may make a file. `Files modified:` and "add x to a.py" do not."""
    if claim.action is not ClaimedAction.TOUCH:
        return claim.action is ClaimedAction.CREATE
    return is_test_path(claim.target) or not (claim.is_firm or claim.is_destination)
