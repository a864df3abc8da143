"""Runs today's regression test on the code before the fix, and on the work tree."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.store.snapshot import read_snapshot
from pytest_driftgate.project import Project
from pytest_driftgate.repo.suite_layout import PYTEST_CONFIG_FILES
from pytest_driftgate.sandbox.box import Sandbox, shadowed_roots
from pytest_driftgate.sandbox.invocation import Invocation
from pytest_driftgate.sandbox.limits import limit_over
from pytest_driftgate.sandbox.test_run import TestOutcome, run_tests
from pytest_driftgate.sandbox.tree import TreeCopy
from pytest_driftgate.sandbox.workspace import Workspace, open_workspace
from pytest_driftgate.storage.own_folder import OutsideFolder, OwnFolder

_SPARE_SECONDS = 15


def run_on_both_sides(
    project: Project, invocation: Invocation, tests: Sequence[tuple[str, str]]
) -> tuple[list[TestOutcome], list[TestOutcome]]:
    """Raises `MeasureError` where pytest cannot be started."""
    baseline = project.settings.mutation.baseline
    snapshot = read_snapshot(project, project.locate(baseline)) if baseline else None
    node_ids = _node_ids(project, tests)
    with _workspace(project) as workspace:
        today = workspace.copy_tree("today")
        if snapshot:
            base = workspace.copy_tree("base", snapshot.commit, to_edit=snapshot.files)
            snapshot.lay_over(base)
            files = snapshot.changes(project, base.root)
        else:
            base = workspace.copy_tree("base", project.change.base)
            files = project.change.files
        for name in {name for file in files for name in file.names}:
            is_a_test = project.is_test(name) or name in PYTEST_CONFIG_FILES or any(name == path for path, _ in tests)
            if is_a_test and name not in project.implicated:
                _bring(name, today, base)
        started = time.monotonic()
        budget = project.settings.mutation.budget
        after, usage = run_tests(_sandbox(project, workspace, today), invocation, node_ids, budget)
        # The bug may be that the code never ends, or never stops taking memory.
        patience = _SPARE_SECONDS + 5 * (time.monotonic() - started)
        limit = limit_over(usage, workspace.headroom)
        before, _ = run_tests(_sandbox(project, workspace, base), invocation, node_ids, patience, limit)
    return before, after


def run_on_work_tree(project: Project, tests: Sequence[tuple[str, str]]) -> list[TestOutcome]:
    if project.git.missing:
        raise MeasureError(f"The test runs in a copy that git makes. {project.git.missing}")
    with _workspace(project) as workspace:
        box = _sandbox(project, workspace, workspace.copy_tree("today"))
        budget = project.settings.mutation.budget
        outcomes, _ = run_tests(box, Invocation(project.root), _node_ids(project, tests), budget)
    return outcomes


@contextmanager
def _workspace(project: Project) -> Iterator[Workspace]:
    try:
        with open_workspace(project) as workspace:
            yield workspace
    except OSError as error:
        raise MeasureError(f"Cannot copy the project: {error}. TMPDIR sets where copies go.") from None


def _sandbox(project: Project, workspace: Workspace, tree: TreeCopy) -> Sandbox:
    sources = [path for path in project.git.tracked_files() if path.endswith(".py") and not project.is_test(path)]
    return workspace.sandbox(tree, shadowed_roots(project.root, sources))


def _node_ids(project: Project, tests: Sequence[tuple[str, str]]) -> list[str]:
    return ["::".join(filter(None, (str(project.locate(path)), name))) for path, name in tests]


def _bring(name: str, today: TreeCopy, base: TreeCopy) -> None:
    source, root = today.root / name, OwnFolder(base.root)
    with suppress(OutsideFolder):  # a linked folder is today's already
        if source.is_file():
            root.copy_in(source, name)
        elif not (base.root / name).is_dir():
            root.remove(name)
