"""Stage `after`: changed source files that no plan of the run names."""

from collections.abc import Iterator, Sequence

from pytest_driftgate.drift.checks.outcome import Outcome, found
from pytest_driftgate.drift.lookup.context import CheckContext
from pytest_driftgate.drift.lookup.planned_files import PlannedFiles
from pytest_driftgate.repo.paths import is_source_path
from pytest_driftgate.results.spec import Category


def check_strays(context: CheckContext, others: Sequence[CheckContext]) -> Iterator[tuple[str, Outcome]]:
    change = context.project.change
    plans = [(plan, PlannedFiles(plan)) for plan in (context, *others)]

    def is_named(path: str) -> bool:
        return any(path in files or _is_named_by_its_code(plan, path) for plan, files in plans)

    for file in change.files:
        path = file.names[-1]
        if not is_source_path(path) or any(map(is_named, file.names)):
            continue
        is_added = file.old_path is None
        if is_added and path.endswith("__init__.py") and not any(context.history.work.lines(path)):
            continue  # it only marks a package
        verb = "was added" if is_added else "changed"
        if file.path is None:
            verb = "was removed"
        state = f"{path} {verb} since {change.base[:10]}, and the plan does not name it."
        yield path, found(Category.UNDECLARED_SCOPE, state, f"Add {path} to the plan, or undo that change.", path)


def _is_named_by_its_code(context: CheckContext, path: str) -> bool:
    """Whether the plan works on a name that only this file defines, before the change or after it."""
    base, work = context.now, context.history.work
    for module in filter(None, (work.module(path), base.module(path))):
        for definition in module.definitions:
            name = definition.name
            if context.intends.works_on_name(name) and len({*work.definers(name), *base.definers(name)}) <= 1:
                return True
    return False
