"""Runs today's regression test on the code before the fix, and on the work tree."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.mutation.snapshot import read_snapshot
from pytest_driftgate.project import Project
from pytest_driftgate.repo.paths import is_test_path
from pytest_driftgate.sandbox.box import Sandbox, scratch_folder, shadowed_roots
from pytest_driftgate.sandbox.test_run import Invocation, TestOutcome, run_tests
from pytest_driftgate.sandbox.tree import TreeCopy, copy_tree

_SPARE_SECONDS = 15
_PYTEST_CONFIG = ("pyproject.toml", "pytest.ini", "pytest.toml", "tox.ini", "setup.cfg")


def run_on_both_sides(
    project: Project, invocation: Invocation, tests: Sequence[tuple[str, str]]
) -> tuple[list[TestOutcome], list[TestOutcome]]:
    """Raises `MeasureError` where pytest cannot be started."""
    baseline = project.settings.mutation.baseline
    snapshot = read_snapshot(project, project.locate(baseline)) if baseline else None
    with scratch_folder() as folder:
        today = copy_tree(project.git, folder / "today")
        base = copy_tree(project.git, folder / "base", snapshot.commit if snapshot else project.change.base)
        if snapshot:
            snapshot.lay_over(base.root)
        files = snapshot.changes(project, base.root) if snapshot else project.change.files
        for name in {name for file in files for name in file.names}:
            is_a_test = is_test_path(name) or name in _PYTEST_CONFIG or any(name == path for path, _ in tests)
            if is_a_test and name not in project.implicated:
                _bring(name, today, base)
        started = time.monotonic()
        after = _run_in(project, today, folder / "after", invocation, tests, project.settings.mutation.budget)
        patience = _SPARE_SECONDS + 5 * (time.monotonic() - started)  # the bug may be that it never ends
        return _run_in(project, base, folder / "before", invocation, tests, patience), after


def _run_in(
    project: Project,
    tree: TreeCopy,
    folder: Path,
    invocation: Invocation,
    tests: Sequence[tuple[str, str]],
    seconds: float,
) -> list[TestOutcome]:
    sources = [path for path in project.git.tracked_files() if path.endswith(".py") and not is_test_path(path)]
    try:
        box = Sandbox(tree, folder, shadowed_roots(project.root, sources))
    except OSError as error:
        raise MeasureError(f"Cannot copy the project: {error}. TMPDIR sets where copies go.") from None
    node_ids = ["::".join(filter(None, (str(project.locate(path)), name))) for path, name in tests]
    return run_tests(box, invocation, node_ids, seconds)


def _bring(name: str, today: TreeCopy, base: TreeCopy) -> None:
    source, target = today.root / name, base.root / name
    if target.parent.resolve().is_relative_to(base.top):  # a linked folder is today's already
        target.unlink(missing_ok=True)
        if source.is_file():
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(source, target)


def run_on_work_tree(project: Project, tests: Sequence[tuple[str, str]]) -> list[TestOutcome]:
    if project.git.missing:
        raise MeasureError(f"The test runs in a copy that git makes. {project.git.missing}")
    with scratch_folder() as folder:
        tree = copy_tree(project.git, folder / "today")
        return _run_in(project, tree, folder / "box", Invocation(project.root), tests, project.settings.mutation.budget)
