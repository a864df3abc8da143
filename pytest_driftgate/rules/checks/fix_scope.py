"""Rule 14: the fix, as planned and as made, stays within the confirmed cause."""

import re
from collections.abc import Iterator

from pytest_driftgate.errors import MeasureError
from pytest_driftgate.plan.tasks import Task
from pytest_driftgate.plan.text import fold
from pytest_driftgate.repo.paths import covers, is_code_path
from pytest_driftgate.rules.paths import FILES_MODIFIED, clean_path, paths_in
from pytest_driftgate.rules.rule import Case, Unchecked

_ACCEPTED = re.compile(
    r"(?<!not )(?<!not yet )(?<!if )(?<!when )(?<!once )(?<!be )\baccepted\b(?!\?|: ?(?:no|false|pending))"
)
_CHANGELOG = re.compile(r"(?:^|/)(?:CHANGE(?:LOG|S)|HISTORY|NEWS|changelog)(?:\.md|\.rst|\.txt)?$")
_TYPE_CONSTRAINT = re.compile(r"type[ -]constraint")


def check_fix_scope(case: Case) -> Iterator[str]:
    state = case.project.relative(case.state.path)
    implicated = case.project.implicated
    if not case.state.has_confirmed_cause:
        yield f"{state}: no entry of root_cause_hypotheses has the status 'confirmed'."
    elif not implicated:
        yield f"{state}: the confirmed hypothesis lists no file_paths."
    if not case.tasks_named("t-fix"):
        yield case.at(1, "the plan has no '### T-fix' task under '## Tasks'.")
    if implicated:
        yield from _declared_outside(case)
        yield from _changed_outside(case, implicated)


def _declared_outside(case: Case) -> Iterator[str]:
    for fix in case.tasks_named("t-fix"):
        declared = fix.field(*FILES_MODIFIED)
        paths = paths_in(case.project, declared.value) if declared else []
        if declared is None or not paths:
            yield case.at(fix.line, "T-fix names no file under 'Files modified:'.")
            continue
        for path in paths:
            if not (case.project.is_test(path) or _CHANGELOG.search(path) or _is_implicated(case, path)):
                yield case.at(declared.line, f"T-fix modifies {path}, which no confirmed hypothesis implicates.")


def _is_implicated(case: Case, path: str) -> bool:
    implicated = case.project.implicated
    if any(covers(entry, path) for entry in implicated):
        return True
    # A plan may write `shipping.py` for `shop/shipping.py`, unless there is such a file too.
    return not case.project.locate(path).exists() and any(entry.endswith(f"/{path}") for entry in implicated)


def _changed_outside(case: Case, implicated: list[str]) -> Iterator[str]:
    try:
        change = case.project.change
    except MeasureError as error:
        raise Unchecked(f"The real change could not be read. {error}") from error
    tests = [clean_path(case.project, test) for test in case.state.red_tests]
    allowed = [*implicated, *tests, *_files_of_separate_tasks(case)]
    for file in change.files:
        # A renamed file has two names, and either counts.
        is_source = any(is_code_path(name) and not case.project.is_test(name) for name in file.names)
        is_allowed = any(covers(entry, name) for entry in allowed for name in file.names)
        if is_source and not is_allowed:
            yield (
                f"{file.names[-1]} changed since {change.base[:10]}, but no confirmed hypothesis implicates it. "
                "Undo that change, or add the file to the hypothesis if it is part of the cause."
            )


def _files_of_separate_tasks(case: Case) -> Iterator[str]:
    for index, task in enumerate(case.tasks):
        declared = task.field(*FILES_MODIFIED, "files")
        if declared and task.id != "t-fix" and (_is_accepted_constraint(task) or _is_guarded(task, case.tasks[:index])):
            yield from paths_in(case.project, declared.value)


def _is_accepted_constraint(task: Task) -> bool:
    text = fold(task.section.text)
    return "t0b" in text and bool(_TYPE_CONSTRAINT.search(text) and _ACCEPTED.search(text))


def _is_guarded(task: Task, earlier: list[Task]) -> bool:
    has_mutation_check = task.field("mutation check", "mutation post-check", "mutation") is not None
    return has_mutation_check and any("char-test" in fold(other.title) for other in earlier)
